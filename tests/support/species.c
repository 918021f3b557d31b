#include "tests/support/species.h"

#include "levels/box.h"

#include <patchflow/fields.h>

pf_species_totals species_totals_of(pf_simulation *simulation, const char *species)
{
    pf_species_totals totals;
    assert_ok(pf_simulation_species_totals(simulation, species, &totals));
    return totals;
}

double quantity_of(const pf_simulation *simulation, const char *place, const char *name)
{
    double value = 0;
    assert_ok(pf_simulation_quantity(simulation, place, name, PF_LAST, &value));
    return value;
}

field_error field_error_against(pf_simulation *simulation, const char *name, exact_field *exact,
                                const void *context)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    const pf_plan_info *info = pf_plan_describe(plan);
    double squares[2] = {0, 0};
    double largest = 0;
    for (int l = 0; l < info->levels; l++) {
        const pf_level_info *level = pf_plan_level(plan, l);
        const size_t count = (size_t)pf_box_cells(&level->bounds);
        double *values = test_malloc(count * sizeof *values);
        uint8_t *kinds = test_malloc(count);
        assert_ok(pf_simulation_read_field(simulation, name, l, &level->bounds, values, count));
        assert_ok(pf_plan_cell_kinds(plan, l, &level->bounds, kinds));
        const double volume = pow(level->cell, info->dimensions);
        for (size_t i = 0; i < count; i++) {
            if (kinds[i] != PF_CELL_LIVE)
                continue;
            const pf_cell cell = pf_box_cell(&level->bounds, (int64_t)i);
            double at[3] = {0, 0, 0};
            for (int a = 0; a < info->dimensions; a++)
                at[a] = info->origin[a] + (cell.at[a] + 0.5) * level->cell;
            const double expected = exact(at, context);
            assert_true(isfinite(values[i]));
            squares[0] += volume * (values[i] - expected) * (values[i] - expected);
            squares[1] += volume * expected * expected;
            largest = fmax(largest, fabs(values[i] - expected));
        }
        test_free(kinds);
        test_free(values);
    }
    return (field_error){sqrt(squares[0] / squares[1]), largest};
}

double uniform_field(const double at[3], const void *context)
{
    (void)at;
    return *(const double *)context;
}
