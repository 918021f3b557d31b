/* Species, and what light does to them, against closed forms. */
#include "tests/support/clouds.h"
#include "tests/support/reactors.h"
#include "tests/support/species.h"

#include <stdio.h>

static void a_gaussian_converges_across_patch_edges(void **state)
{
    (void)state;
    const double coarse = cloud_error_in_2d(64, 0);
    assert_cloud_order(coarse, cloud_error_in_2d(128, 0));
}

/* Absorption 3 at a concentration of 4, photolysis 0.5 and an irradiance of 2, lit from x = 1. */
static double bleaching_front(const double at[3], const void *context)
{
    const double shade = exp(3 * 4 * (1 - at[0]));
    return 4 * shade / (shade + exp(0.5 * 2 * *(const double *)context) - 1);
}

static void a_front_bleaches_its_way_through_three_levels(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow(
        "domain: {size: [1, 0.125], cell: 0.015625}\nfluid: {viscosity: 1e-3}\ntime: {step: 0.01}\n"
        "refine: [{level: 1, min: [0.3, 0], max: [0.7, 0.08]}, {level: 2, min: [0.45, 0], max: "
        "[0.55, 0.04]}]\n"
        "species: [{name: dye, initial: 4, absorption: 3, photolysis: 0.5}]\n"
        "light: {sources: [{type: beam, direction: [-1, 0], irradiance: 2}]}");
    assert_false(warns_of(pf_simulation_plan(simulation), "bleaches too slowly"));
    for (int k = 1; k <= 5; k++) {
        assert_ok(pf_simulation_step(simulation, 200));
        const double error =
            field_error_against(simulation, "species.dye", bleaching_front, &(double){2.0 * k})
                .largest;
        printf("time %d: within %.4f of the first concentration\n", 2 * k, error / 4);
        assert_true(error < 0.01 * 4);
    }
    pf_simulation_destroy(simulation);
}

static void light_that_lags_behind_the_bleaching_is_warned_of(void **state)
{
    (void)state;
    pf_plan *plan = plan_of(
        "units: lattice\ndomain: {size: [4, 4]}\nfluid: {viscosity: 0.1}\n"
        "species: [{name: dye, absorption: 1, photolysis: 0.01}]\n"
        "light: {every_steps: 5, sources: [{type: beam, direction: [1, 0], irradiance: 2}]}");
    assert_true(warns_of(plan, "up to 9.5 % of \"dye\""));
    pf_plan_destroy(plan);
}

#define LIT_BOX(side)                                                                              \
    "units: lattice\ndomain: {size: [" #side ", " #side                                            \
    "]}\nfluid: {viscosity: 0.1}\n" PERIODIC_2D "probes: [{name: here, at: [0.5, 0.5]}]\n"         \
    "light: {dose: true, sources: [{type: beam, direction: [0, -1], irradiance: 0.1}]}\n"

/* Each step's change is below half a unit in the last place, so plain FP32 would keep 1. */
static void a_slow_decay_and_the_dose_add_up(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow(LIT_BOX(1) "species: [{name: a, initial: 1, photolysis: 2e-7}]");
    assert_ok(pf_simulation_step(simulation, 1000000));
    assert_near(quantity_of(simulation, "here", "species.a"), exp(-0.02), 6e-8);
    assert_near(quantity_of(simulation, "here", "dose"), 1e5, 1e-2);
    pf_simulation_destroy(simulation);
}

/* The larger box is all inner cells, and the smaller all border cells. */
static void any_rate_is_exact(void **state)
{
    (void)state;
    static const double depths[] = {1e-4, 0.12, 0.13, 3, 20, 1e4, 1e38};
    for (size_t k = 0; k < 2 * sizeof depths / sizeof *depths; k++) {
        const double depth = depths[k / 2];
        pf_simulation *simulation =
            start_flow("%sspecies: [{name: a, initial: 1e9, photolysis: %.17g}]",
                       k % 2 ? LIT_BOX(8) : LIT_BOX(1), 10 * depth);
        assert_ok(pf_simulation_step(simulation, 3));
        const double expected = 1e9 * exp(-3 * depth);
        assert_near(quantity_of(simulation, "here", "species.a"), expected, 1e-5 * expected);
        pf_simulation_destroy(simulation);
    }
}

static void a_lit_channel_matches_its_quadrature(void **state)
{
    (void)state;
    check_lit_channel(24);
}

static pf_disinfection disinfection_at(pf_simulation *simulation, const char *outlet)
{
    pf_disinfection result;
    assert_ok(pf_simulation_disinfection(simulation, "germ", outlet, &result));
    return result;
}

/* A wall splits the feed, and the germs are all in the part that leaves by x_max. */
static void an_outlet_that_nothing_has_reached_is_not_disinfected(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [30, 12]}\nfluid: {viscosity: 0.05}\n"
        "faces: {x_min: {type: inlet, velocity: [0.05, 0]}, x_max: outlet, y_max: outlet}\n"
        "bodies: [{shape: box, min: [-1, 7], max: [31, 8], transparent: true},\n"
        "         {shape: box, min: [20, 7.5], max: [31, 13], transparent: true}]\n"
        "species: [{name: germ, inlets: {x_min: '(y < 7) * (t > 1500)'}, photolysis: 1e-3},\n"
        "          {name: salt, inlets: {x_min: 1}}]\n"
        "light: {sources: [{type: beam, direction: [0, 1], irradiance: 1}]}\n"
        "output: {average_from_steps: 100}");
    static const int64_t steps[] = {10, 1400, 200, 1000};
    for (size_t k = 0; k < sizeof steps / sizeof *steps; k++) {
        assert_ok(pf_simulation_step(simulation, steps[k]));
        const pf_disinfection early = disinfection_at(simulation, "x_max");
        assert_true(early.flushed < PF_FLUSHED);
        assert_true(isnan(early.survival) && isnan(early.log_reduction));
        assert_true(isnan(early.mean_dose) && isnan(early.equivalent_dose));
    }
    assert_ok(pf_simulation_step(simulation, 13000));
    const pf_disinfection reached = disinfection_at(simulation, "x_max");
    assert_true(reached.survival > exp(-1e-3 * 30 / 0.05) && reached.survival < 0.65);
    const pf_disinfection other = disinfection_at(simulation, "y_max");
    assert_true(other.flushed >= PF_FLUSHED && other.arrived == 0 && isnan(other.survival));

    pf_disinfection result;
    assert_refused(pf_simulation_disinfection(simulation, "salt", "x_max", &result),
                   PF_ERROR_ARGUMENT, "has no survival");
    assert_refused(pf_simulation_disinfection(simulation, "germ", "x_min", &result),
                   PF_ERROR_ARGUMENT, "no outlet \"x_min\"");
    pf_simulation_destroy(simulation);
}

/* Only the slowest fluid, with the highest dose, is left when the averages begin. */
static void the_tail_of_a_pulse_gives_no_survival(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [20, 8]}\nfluid: {viscosity: 0.05}\n"
                   "faces: {x_min: {type: inlet, velocity: [0.05, 0]}, x_max: outlet}\n"
                   "species: [{name: germ, inlets: {x_min: 'exp(-t / 100)'}, photolysis: 0.01}]\n"
                   "light: {sources: [{type: beam, direction: [0, 1], irradiance: 1}]}\n"
                   "output: {average_from_steps: 1000}");
    assert_ok(pf_simulation_step(simulation, 1500));
    const pf_disinfection tail = disinfection_at(simulation, "x_max");
    assert_true(tail.flushed > 2 && tail.arrived > PF_ARRIVED);
    assert_true(isnan(tail.survival) && isnan(tail.equivalent_dose));
    pf_simulation_destroy(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gaussian_converges_across_patch_edges),
        cmocka_unit_test(a_front_bleaches_its_way_through_three_levels),
        cmocka_unit_test(light_that_lags_behind_the_bleaching_is_warned_of),
        cmocka_unit_test(a_slow_decay_and_the_dose_add_up),
        cmocka_unit_test(any_rate_is_exact),
        cmocka_unit_test(a_lit_channel_matches_its_quadrature),
        cmocka_unit_test(the_tail_of_a_pulse_gives_no_survival),
        cmocka_unit_test(an_outlet_that_nothing_has_reached_is_not_disinfected)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
