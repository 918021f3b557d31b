/* `fluid` and its `initial` flow. */
#include "engine/case/pressure.h"

const pf_key pf_fluid_keys[] = {{"viscosity", PF_VALUE_POSITIVE, .example = "1.0e-3"},
                                {"density", PF_VALUE_POSITIVE, .example = "1"},
                                PF_POINT_KEY("acceleration"),
                                {0}};

const pf_key pf_initial_keys[] = {
    PF_VELOCITY_KEY, {"pressure", PF_VALUE_EXPRESSION, .example = "0"}, {0}};

pf_status pf_read_fluid(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    PF_TRY(pf_require_section(root, "fluid"));
    PF_TRY(pf_require_key(section, pf_fluid_keys, "viscosity"));
    spec->viscosity = pf_node_number(section, "viscosity", 0);
    spec->density = pf_node_number(section, "density", 1);
    if (spec->density < 1e-60 || spec->density > 1e60)
        return PF_REFUSE(pf_node_find(section, "density"),
                         "%g is outside 1e-60 to 1e60; use another unit of mass", spec->density);
    if (spec->viscosity * spec->time_step / (spec->cell * spec->cell) > 1e30)
        return PF_REFUSE(pf_node_find(section, "viscosity"),
                         "%g is more than 1e30 in lattice units; check its unit", spec->viscosity);
    return pf_read_vector(spec, section, "acceleration", spec->acceleration);
}

/* The entry of the first far field, or NULL. */
static const pf_node *find_stream(const pf_spec *spec, const pf_node *root)
{
    for (int face = 0; face < PF_FACE_COUNT; face++)
        if (spec->faces[face].type == PF_FACE_FAR_FIELD)
            return pf_node_find(pf_node_find(root, "faces"), pf_face_name((pf_face)face));
    return NULL;
}

pf_status pf_read_initial(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    const pf_node *start = pf_node_find(section, "velocity") ? section : find_stream(spec, root);
    PF_TRY(pf_read_velocity(spec, start, spec->initial_velocity));
    PF_TRY(pf_read_pressure(spec, section, &spec->initial_pressure));
    return pf_settle_pressures(spec, root);
}
