/* `units` and `domain`. */
#include "engine/case/sections.h"

#include <inttypes.h>

const char *const pf_unit_systems[] = {"SI", "lattice", NULL};

static const pf_key side_item = {.type = PF_VALUE_POSITIVE, .example = "2"};

const pf_key pf_domain_keys[] = {
    {"size", PF_VALUE_VECTOR, &side_item, .example = "[2, 1]", .counts_axes = true},
    {"cell", PF_VALUE_POSITIVE, .example = "0.01"},
    PF_POINT_KEY("origin"),
    {0}};

pf_status pf_read_units(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    spec->units = section ? pf_unit_systems[(int)section->number] : "";
    return PF_OK;
}

bool pf_in_lattice_units(const pf_spec *spec)
{
    return strcmp(spec->units, "lattice") == 0;
}

static pf_status read_dimensions(pf_spec *spec, const pf_node *size)
{
    if (size->children.count < 2)
        return PF_REFUSE(size, "the list is too short; give two numbers for 2D, or three for 3D");
    spec->dimensions = (int)size->children.count;
    return PF_OK;
}

static pf_status read_cell(pf_spec *spec, const pf_node *section)
{
    spec->cell = pf_node_number(section, "cell", 1);
    if (!pf_in_lattice_units(spec))
        return pf_require_key(section, pf_domain_keys, "cell");
    if (spec->cell != 1)
        return PF_REFUSE(pf_node_find(section, "cell"),
                         "the cell is 1 in lattice units, not %g; remove it, or remove `units`",
                         spec->cell);
    return PF_OK;
}

static pf_status count_cells(pf_spec *spec, const pf_node *side, int axis)
{
    const double exact = side->number / spec->cell;
    const double whole = round(exact);
    if (whole < 1)
        return PF_REFUSE(side,
                         "%g is less than one cell of %g; use a smaller domain.cell, in the same "
                         "unit as the size",
                         side->number, spec->cell);
    if (whole > PF_MAX_AXIS_CELLS)
        return PF_REFUSE(side,
                         "%g is %.10g cells of %g, more than the limit of %d along an axis; use a "
                         "larger domain.cell, in the same unit as the size",
                         side->number, whole, spec->cell, PF_MAX_AXIS_CELLS);
    spec->cells[axis] = (int64_t)whole;
    if (fabs(exact - whole) <= 1e-9 * whole)
        return PF_OK;
    return pf_spec_warn(spec, side,
                        "%.12g is %.12g cells, so the size used is %.12g (%.0f cells); choose a "
                        "domain.cell that divides it",
                        side->number, exact, whole * spec->cell, whole);
}

/* Beyond these bounds, positions lose the digits that tell cells apart, or volumes overflow. */
static pf_status check_scale(const pf_spec *spec, const pf_node *section)
{
    if (spec->cell < 1e-30 || spec->cell > 1e30)
        return PF_REFUSE(pf_node_find(section, "cell"),
                         "%g is outside 1e-30 to 1e30; use another unit of length", spec->cell);
    for (int axis = 0; axis < spec->dimensions; axis++)
        if (fabs(spec->origin[axis]) > 1e10 * spec->cell)
            return PF_REFUSE(pf_node_find(section, "origin"),
                             "%g is more than 1e10 cells from zero; move the case nearer",
                             spec->origin[axis]);
    return PF_OK;
}

pf_status pf_read_domain(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    PF_TRY(pf_require_section(root, "domain"));
    PF_TRY(pf_require_key(section, pf_domain_keys, "size"));
    const pf_node *size = pf_node_find(section, "size");
    PF_TRY(read_dimensions(spec, size));
    PF_TRY(read_cell(spec, section));
    PF_TRY(pf_read_vector(spec, section, "origin", spec->origin));
    PF_TRY(check_scale(spec, section));
    spec->cells[2] = 1;
    double total = 1;
    for (int axis = 0; axis < spec->dimensions; axis++) {
        PF_TRY(count_cells(spec, size->children.items[axis], axis));
        total *= (double)spec->cells[axis];
    }
    if (total > (double)PF_MAX_LEVEL_CELLS)
        return PF_REFUSE(section,
                         "%.0f cells are more than the limit of %" PRId64
                         " on a level; use a larger domain.cell",
                         total, PF_MAX_LEVEL_CELLS);
    return pf_node_place(section, &spec->domain_place);
}
