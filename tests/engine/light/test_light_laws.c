/* Light against closed forms, and against the oracle. */
#include "cli/verify/light.h"
#include "runtime/base/memory.h"
#include "tests/support/light.h"
#include "tests/support/species.h"

#include <patchflow/fields.h>

#define STILL "fluid: {viscosity: 0.01}\nreference: {speed: 1, length: 1}\n"
#define THREE_LEVELS                                                                               \
    "domain: {size: [2, 1], cell: 0.05}\n" STILL                                                   \
    "refine: [{level: 2, min: [0.8, 0.4], max: [1.2, 0.6]}]\n"

static void assert_close(double got, double expected, double share)
{
    assert_near(got, expected, share * fabs(expected));
}

typedef double cell_law(const double at[3], double cell, const void *context);

/* The largest relative error of the fluence rate, over the live cells where the law is not NaN. */
static double worst_error(pf_simulation *simulation, cell_law *law, const void *context)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    double worst = -1;
    for (int l = 0; l < pf_plan_describe(plan)->levels; l++) {
        const pf_level_info *level = pf_plan_level(plan, l);
        const size_t count = (size_t)box_cells(&level->bounds);
        double *values = test_malloc(count * sizeof *values);
        uint8_t *kinds = test_malloc(count);
        assert_ok(
            pf_simulation_read_field(simulation, "fluence_rate", l, &level->bounds, values, count));
        assert_ok(pf_plan_cell_kinds(plan, l, &level->bounds, kinds));
        for (size_t k = 0; k < count; k++) {
            int64_t cell[3];
            double at[3] = {0, 0, 0};
            box_position(&level->bounds, (int64_t)k, cell);
            for (int a = 0; a < pf_plan_describe(plan)->dimensions; a++)
                at[a] = ((double)cell[a] + 0.5) * level->cell;
            const double expected = law(at, level->cell, context);
            if (kinds[k] != PF_CELL_LIVE || isnan(expected))
                continue;
            assert_true(isfinite(values[k]));
            worst = fmax(worst, values[k] == expected ? 0 : fabs(values[k] / expected - 1));
        }
        test_free(kinds);
        test_free(values);
    }
    assert_true(worst >= 0);
    return worst;
}

typedef struct {
    double size[2];
    double direction[2]; /* of length 1 */
    double attenuation;
} slab;

/* The mean over the cell's chord of 7·exp(−attenuation·path). */
static double beer_lambert(const double at[3], double cell, const void *context)
{
    const slab *box = context;
    double path = HUGE_VAL;
    for (int a = 0; a < 2; a++)
        if (box->direction[a] != 0)
            path = fmin(path,
                        (at[a] - (box->direction[a] < 0 ? box->size[a] : 0)) / box->direction[a]);
    const double half =
        box->attenuation * cell / 2 / fmax(fabs(box->direction[0]), fabs(box->direction[1]));
    return 7 * exp(-box->attenuation * path) * (cell > 0 ? sinh(half) / half : 1);
}

static void check_slab(const char *domain, slab box)
{
    pf_simulation *lit =
        start_flow("%sspecies: [{name: dye, initial: 0.5, absorption: %.17g}]\nprobes: [{name: p, "
                   "at: [1, 0]}, {name: q, at: [%g, %g]}]\n"
                   "light: {absorption: %.17g, sources: [{type: beam, direction: [%.17g, %.17g], "
                   "irradiance: 7}]}",
                   domain, 1.5 * box.attenuation, box.size[0], box.size[1], box.attenuation / 4,
                   box.direction[0], box.direction[1]);
    assert_ok(pf_simulation_step(lit, 1));
    assert_true(worst_error(lit, beer_lambert, &box) < 1e-6);
    assert_close(quantity_of(lit, "p", "fluence_rate"),
                 beer_lambert((const double[]){1, 0, 0}, 0, &box), 1e-9);
    assert_close(quantity_of(lit, "q", "fluence_rate"),
                 beer_lambert((const double[]){box.size[0], box.size[1], 0}, 0, &box), 1e-9);
    pf_simulation_destroy(lit);
}

static void a_uniform_absorber_follows_beer_and_lambert(void **state)
{
    (void)state;
    static const double directions[][2] = {{1, 0},  {-1, 0},     {0, 1},
                                           {0, -1}, {0.6, -0.8}, {-M_SQRT1_2, M_SQRT1_2}};
    for (size_t k = 0; k < 2 * PF_COUNT_OF(directions); k++)
        check_slab(THREE_LEVELS,
                   (slab){{2, 1}, {directions[k / 2][0], directions[k / 2][1]}, k % 2 ? 2 : 30});
    const char *row = "domain: {size: [8192, 2], cell: 1}\n" STILL;
    check_slab(row, (slab){{8192, 2}, {1, 0}, 0.005});
    check_slab(row, (slab){{8192, 2}, {-1, 1e-9}, 0.005});
}

static void absorbed_and_escaped_are_each_exact(void **state)
{
    (void)state;
    static const double depths[] = {1e-8, 0.3, 60};
    for (size_t k = 0; k < PF_COUNT_OF(depths); k++) {
        pf_simulation *lit = start_flow(
            THREE_LEVELS "species: [{name: dye, initial: 0.25, absorption: %.17g}]\n"
                         "light: {sources: [{type: beam, direction: [-1, 0], irradiance: 7}]}",
            2 * depths[k]);
        const pf_light_budget budget = budget_of(lit, NULL);
        assert_close(budget.emitted, 7, 1e-14);
        assert_close(budget.absorbed, -7 * expm1(-depths[k]), 1e-10);
        assert_close(budget.escaped, 7 * exp(-depths[k]), 1e-10);
        assert_true(budget.blocked == 0);
        pf_simulation_destroy(lit);
    }
}

/* A ball of radius R at a distance d takes (1 − √(1 − R²/d²))/2 of a point's light, and a disc
 * asin(R/d)/π. */
static void budgets_count_shadows_and_vessels(void **state)
{
    (void)state;
    pf_simulation *lit =
        start_flow("domain: {size: [1, 1, 1], cell: 0.125}\n" STILL
                   "bodies: [{shape: sphere, center: [0.5, 0.5, 0.5], radius: 0.25}]\n"
                   "light:\n  sources:\n"
                   "    - {name: far, type: point, at: [0.5, 3.5, 4.5], power: 2}\n"
                   "    - {name: slant, type: beam, direction: [1, 2, -2], irradiance: 3}\n"
                   "refine: [{level: 3, min: [0, 0, 0], max: [0.01, 0.01, 0.01]}]\n");
    assert_close(budget_of(lit, "far").blocked, 1 - sqrt(1 - 0.0625 / 25), 1e-3);
    assert_close(budget_of(lit, "far").escaped, 2, 1e-12);
    assert_close(budget_of(lit, "slant").emitted, 5, 1e-12);
    assert_close(budget_of(lit, "slant").blocked, 3 * M_PI / 16, 5e-3);
    assert_close(budget_of(lit, NULL).emitted, 7, 1e-12);
    pf_simulation_destroy(lit);

    lit = start_flow("domain: {size: [1, 1], cell: 0.05}\n" STILL "bodies:\n"
                     "  - {shape: circle, center: [0.5, 0.5], radius: 0.4, invert: true}\n"
                     "  - {shape: circle, center: [0.5, 0.5], radius: 0.1, transparent: true, "
                     "absorption: 3, transmittance: 0.9}\n"
                     "probes: [{name: wall, at: [0.9, 0.5]}]\n"
                     "light: {absorption: 2, sources: [{type: point, at: [0.5, 0.5], power: 5}]}");
    const double through = 5 * 0.9 * exp(-0.3 - 0.6);
    assert_close(budget_of(lit, NULL).blocked, through, 1e-8);
    assert_close(budget_of(lit, NULL).absorbed, 5 - through, 1e-8);
    assert_ok(pf_simulation_step(lit, 1));
    assert_close(quantity_of(lit, "wall", "fluence_rate"), through / (2 * M_PI * 0.4), 1e-8);
    pf_simulation_destroy(lit);
}

/* A lamp of power 30 from z = 0.25 to 0.75, through cells' centres. In 2D it runs along y. */
static double line_lamp(const double at[3], double cell, const void *context)
{
    const bool flat = *(const int *)context == 2;
    const double rho = hypot(at[0] - 0.525, flat ? 0 : at[1] - 0.525);
    const double a = at[flat ? 1 : 2] - 0.25;
    const double b = a - 0.5;
    if (rho < cell / 2 && a * b < 0)
        return NAN;
    if (flat)
        return 60 / (2 * M_PI) *
               (rho < cell / 2 ? fabs(log(a / b)) : asinh(a / rho) - asinh(b / rho));
    return 60 / (4 * M_PI) *
           (rho < cell / 2 ? 1 / b - 1 / a : (atan(a / rho) - atan(b / rho)) / rho);
}

static void a_line_lamp_in_clear_fluid_has_its_closed_form(void **state)
{
    (void)state;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        const char *more = dimensions == 3 ? "0.525, " : "";
        pf_simulation *lit = start_flow("domain: {size: [1, 1%s], cell: 0.05}\n" STILL
                                        "light: {sources: [{type: line, from: [0.525, %s0.25], to: "
                                        "[0.525, %s0.75], power: 30}]}",
                                        dimensions == 3 ? ", 1" : "", more, more);
        assert_true(worst_error(lit, line_lamp, &dimensions) < 1e-6);
        pf_simulation_destroy(lit);
    }
}

/* Sievert's integral by many midpoints, for a probe beside that lamp in a dark fluid. */
static void twelve_points_resolve_an_absorbing_fluid(void **state)
{
    (void)state;
    pf_simulation *lit = start_flow("units: SI\ndomain: {size: [1, 1, 1], cell: 0.25}\n" STILL
                                    "probes: [{name: p, at: [0.53, 0.5, 0.4]}]\n"
                                    "light: {uvt: 70, sources: [{type: line, from: [0.5, 0.5, 0], "
                                    "to: [0.5, 0.5, 1], power: 30}]}");
    assert_ok(pf_simulation_step(lit, 1));
    double sum = 0;
    for (int k = 0; k < 10000; k++) {
        const double r = hypot(0.03, (k + 0.5) / 10000 - 0.4);
        sum += 30e-4 * pow(0.7, 100 * r) / (4 * M_PI * r * r);
    }
    assert_close(quantity_of(lit, "p", "fluence_rate"), sum, 2e-3);
    pf_simulation_destroy(lit);
}

static double plate_shadow(const double at[3], double cell, const void *context)
{
    (void)cell;
    (void)context;
    return at[0] > 0.51 && at[1] > 0.3 && at[1] < 0.7 ? 0 : 2;
}

static void a_plate_thinner_than_a_cell_casts_a_shadow(void **state)
{
    (void)state;
    for (int swept = 0; swept < 2; swept++) {
        pf_simulation *lit = start_flow(
            THREE_LEVELS "species: [{name: dye, absorption: %d}]\n"
                         "bodies: [{shape: box, min: [0.51, 0.3], max: [0.511, 0.7]}]\n"
                         "light: {sources: [{type: beam, direction: [1, 0], irradiance: 2}]}",
            swept);
        assert_true(worst_error(lit, plate_shadow, NULL) == 0);
        assert_close(budget_of(lit, NULL).blocked, 0.8, 1e-12);
        pf_simulation_destroy(lit);
    }
}

static void assert_agrees_with_oracle(const case_text *given, uint64_t block_seed)
{
    pf_simulation *lit = create_on("cpu:1", random_plan(given, block_seed));
    assert_ok(pf_simulation_initialize(lit));
    assert_ok(pf_simulation_step(lit, 4));
    finding found;
    assert_ok(light_compare(lit, 300, &found));
    if (!finding_holds(found) || found.value == 0)
        fail_msg("%g from the oracle:\n%s", found.value, given->text);
    pf_simulation_destroy(lit);
}

static void random_cases_agree_with_the_oracle(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        const case_text given = random_lit_case(seed);
        assert_agrees_with_oracle(&given, seed % 2 ? seed : 0);
        if (seed <= 3)
            assert_same_light(&given, seed % 2 ? "cpu:2" : "mock", seed);
    }
}

static void sweeps_agree_with_the_oracle_in_all_directions(void **state)
{
    (void)state;
    for (int k = 0; k < 10; k++) {
        const case_text given = swept_case(k < 4 ? 2 : 3, k < 4 ? k : k - 4, true);
        assert_agrees_with_oracle(&given, 0);
        assert_same_light(&given, "cpu:2", 1 + (uint64_t)k);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_uniform_absorber_follows_beer_and_lambert),
        cmocka_unit_test(absorbed_and_escaped_are_each_exact),
        cmocka_unit_test(budgets_count_shadows_and_vessels),
        cmocka_unit_test(a_line_lamp_in_clear_fluid_has_its_closed_form),
        cmocka_unit_test(twelve_points_resolve_an_absorbing_fluid),
        cmocka_unit_test(a_plate_thinner_than_a_cell_casts_a_shadow),
        cmocka_unit_test(random_cases_agree_with_the_oracle),
        cmocka_unit_test(sweeps_agree_with_the_oracle_in_all_directions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
