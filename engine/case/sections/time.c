/* `reference` and `time`, which fix the time step between them. */
#include "engine/case/sections.h"

static const double default_lattice_speed = 0.05;

const pf_key pf_reference_keys[] = {{"speed", PF_VALUE_POSITIVE, .example = "1"},
                                    {"length", PF_VALUE_POSITIVE, .example = "0.1"},
                                    {"area", PF_VALUE_POSITIVE, .example = "0.01"},
                                    {0}};

const pf_key pf_time_keys[] = {
    {"end", PF_VALUE_NOT_NEGATIVE, .example = "8", .excludes = "steps"},
    {"steps", PF_VALUE_WHOLE, .example = "1000", .most = PF_MAX_STEPS, .excludes = "end"},
    {"lattice_speed", PF_VALUE_POSITIVE, .example = "0.05", .excludes = "step"},
    {"step", PF_VALUE_POSITIVE, .example = "5.0e-4", .excludes = "lattice_speed"},
    {0}};

pf_status pf_read_reference(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    if (pf_node_count(section) == 0 &&
        (pf_in_lattice_units(spec) || pf_node_find(pf_node_find(root, "time"), "step")))
        return PF_OK;
    PF_TRY(pf_require_section(root, "reference"));
    PF_TRY(pf_require_key(section, pf_reference_keys, "speed"));
    PF_TRY(pf_require_key(section, pf_reference_keys, "length"));
    const double length = pf_node_number(section, "length", 0);
    spec->has_reference = true;
    spec->reference_speed = pf_node_number(section, "speed", 0);
    spec->reference_length = length;
    if (spec->dimensions == 3) {
        spec->reference_area = pf_node_number(section, "area", M_PI * length * length / 4);
        return PF_OK;
    }
    spec->reference_area = length;
    return pf_forbid_key(section, "area", "a 2D case, whose forces are per unit depth,");
}

static pf_status read_time_step(pf_spec *spec, const pf_node *section)
{
    const pf_node *step = pf_node_find(section, "step");
    if (pf_in_lattice_units(spec)) {
        spec->time_step = 1;
        if (step && step->number != 1)
            return PF_REFUSE(step,
                             "the step is 1 in lattice units, not %g; remove it, or remove `units`",
                             step->number);
        return pf_forbid_key(section, "lattice_speed", "a case in lattice units");
    }
    const double speed = pf_node_number(section, "lattice_speed", default_lattice_speed);
    if (speed >= sqrt(1.0 / 3))
        return PF_REFUSE(pf_node_find(section, "lattice_speed"),
                         "%g cells a step is at or past the speed of sound, 0.577; use about %g",
                         speed, default_lattice_speed);
    spec->time_step = step ? step->number : speed * spec->cell / spec->reference_speed;
    return PF_OK;
}

pf_status pf_read_time(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    PF_TRY(read_time_step(spec, section));
    if (spec->time_step < 1e-30 || spec->time_step > 1e30)
        return PF_REFUSE(section ? section : pf_node_find(root, "reference"),
                         "the time step, %g, is outside 1e-30 to 1e30; use another unit of time",
                         spec->time_step);
    spec->steps = -1;
    PF_TRY(pf_read_steps(spec, section, "end", "steps", &spec->steps));
    const pf_node *end = pf_node_find(section, "end");
    if (end && end->number > 0 && spec->steps == 0)
        return pf_spec_warn(spec, end,
                            "%g is under half a step of %g, so no step is taken; raise it",
                            end->number, spec->time_step);
    return PF_OK;
}
