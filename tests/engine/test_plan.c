/* What the planner counts, schedules, refuses and warns of. */
#include "engine/plan/plan.h"
#include "tests/support/flows.h"

#include <stdio.h>

#define CIRCLE "bodies: [{name: c, shape: circle, center: [15.5, 11.5], radius: 4.3}]\n"

/* The stages of the first step, as "halo0 step0 ...". Frees the plan. */
static void assert_stages(pf_plan *plan, const char *expected)
{
    char text[512] = "";
    const pf_phase *phase = &plan->schedule.phases[0];
    for (size_t k = 0; k < phase->stages.count; k++) {
        const pf_stage *stage = &phase->stages.items[k];
        (void)snprintf(
            text + strlen(text), sizeof text - strlen(text), "%s%s%d", k > 0 ? " " : "",
            pf_kernel_describe(stage->kernel, &plan->levels[0].structure, PF_SET_BASELINE).name,
            stage->level);
    }
    assert_string_equal(text, expected);
    pf_plan_destroy(plan);
}

static void stages_without_work_are_left_out(void **state)
{
    (void)state;
#define BOX "units: lattice\ndomain: {size: [32, 24]}\nfluid: {viscosity: 0.1}\n" PERIODIC_2D
    pf_plan *plain = plan_of(BOX "numerics: {blocks: [[16, 12]]}\n");
    assert_int_equal(pf_plan_level(plain, 0)->blocks, 4);
    assert_int_equal(pf_plan_level(plain, 0)->plain_blocks, 4);
    assert_stages(plain, "step0 tally0");
    assert_stages(plan_of(BOX CIRCLE "numerics: {blocks: [[16, 12]]}\n"), "boundary0 step0 tally0");
    assert_stages(plan_of(BOX CIRCLE "numerics: {blocks: [[12, 16]]}\n"),
                  "halo0 boundary0 step0 tally0");
    assert_stages(plan_of(BOX CIRCLE
                          "refine: [{level: 2, around: c, distance: 1}]\nprobes: [{at: [1, 1]}]\n"),
                  "explode0 explode1 halo2 boundary2 step2 halo2 boundary2 step2 halo1 step1 "
                  "explode1 halo2 boundary2 step2 halo2 boundary2 step2 halo1 step1 halo0 step0 "
                  "probe0 tally0");
}

static void covered_and_solid_blocks_are_not_stored(void **state)
{
    (void)state;
    pf_plan *plan = plan_of("units: lattice\ndomain: {size: [48, 48]}\nfluid: {viscosity: 0.1}\n"
                            "numerics: {blocks: [[4, 4]]}\n"
                            "refine: [{level: 1, min: [6, 6], max: [26, 26]}]\n"
                            "bodies: [{shape: box, min: [32, 32], max: [44, 44]}]\n");
    assert_int_equal(pf_plan_level(plan, 0)->live_cells, 48 * 48 - 20 * 20 - 12 * 12);
    assert_int_equal(pf_plan_level(plan, 0)->blocks, 12 * 12 - 4 * 4 - 3 * 3);
    assert_int_equal(pf_plan_level(plan, 1)->blocks, 10 * 10);
    assert_int_equal(pf_plan_level(plan, 1)->plain_blocks, 8 * 8);
    assert_int_equal(pf_plan_describe(plan)->updates_per_step, 1760 + 2 * 1600);
    assert_near(pf_plan_level(plan, 1)->tau, 1.1, 1e-12);
    assert_null(pf_plan_level(plan, 2));
    pf_plan_destroy(plan);
}

static void assert_refusal(const char *text, const char *place, const char *cause)
{
    pf_plan *plan = NULL;
    assert_refused(try_plan(&plan, text), PF_ERROR_CASE, place);
    assert_contains(pf_last_error(), cause);
    assert_null(plan);
}

static void bad_geometry_is_refused_with_its_line(void **state)
{
    (void)state;
    assert_refusal("units: lattice\ndomain: {size: [512, 512, 512]}\nfluid: {viscosity: 0.1}\n"
                   "refine: [{level: 11, min: [9, 9, 9], max: [9.001, 9.001, 9.001]}]\n",
                   "t.yaml:2:", "places for a cell");
    assert_refusal(BOX CIRCLE "probes: [{name: p, at: [15, 12]}]\n",
                   "t.yaml:6:", "inside the solid of body \"c\"");
    assert_refusal(BOX "bodies: [{shape: circle, center: [9, 9.3], radius: 0.01}]\n",
                   "t.yaml:5:", "touches no fluid");
    assert_refusal(BOX "bodies:\n"
                       "  - {shape: circle, center: [16, 12], radius: 3}\n"
                       "  - {shape: circle, center: [16, 12], radius: 9, invert: true}\n",
                   "t.yaml:6:", "list it after");
    assert_refusal("units: lattice\ndomain: {size: [4000, 4000, 4000]}\nfluid: {viscosity: 0.1}\n",
                   "t.yaml:2:", "a plan holds at most");
    assert_refusal("units: lattice\ndomain: {size: [2, 100000, 100000]}\nfluid: {viscosity: 0.1}\n",
                   "t.yaml:2:", "rows of cells");
    assert_refusal("units: lattice\ndomain: {size: [60000, 60000, 1]}\nfluid: {viscosity: 0.1}\n",
                   "t.yaml:2:", "a plan holds at most");
    assert_refusal("units: lattice\ndomain: {size: [99, 99, 99]}\nfluid: {viscosity: 0.1}\n"
                   "bodies: [{name: b, shape: sphere, center: [50, 50, 50], radius: 30}]\n"
                   "refine: [{level: 11, around: b, distance: 1}]\n",
                   "t.yaml:5:", "rows of cells");
}

/* Frees the plan. */
static void assert_warning(pf_plan *plan, const char *cause, const char *fix)
{
    assert_true(warns_of(plan, cause));
    assert_true(warns_of(plan, fix));
    pf_plan_destroy(plan);
}

static void warnings_say_what_to_change(void **state)
{
    (void)state;
    pf_plan *good = plan_of(BOX CIRCLE "initial: {velocity: [0.1, 0]}\n");
    assert_int_equal(pf_plan_describe(good)->warnings, 0);
    assert_near(pf_plan_describe(good)->mach, 0.1 * sqrt(3), 1e-6);
    pf_plan_destroy(good);

    assert_warning(
        plan_of("domain: {size: [2, 1], cell: 0.1}\nfluid: {viscosity: 0.1}\n"
                "reference: {speed: 1, length: 1}\ntime: {end: 9}\n"
                "faces: {x_min: {type: inlet, velocity: ['min(t, 4)', 0]}, x_max: outlet}\n"),
        "Mach number reaches 0.35", "time.lattice_speed to 0.014");
    assert_warning(
        plan_of(BOX "bodies: [{shape: circle, center: [16, 12], radius: 5, spin: 0.04}]\n"),
        "Mach number reaches 0.35", "time step");
    assert_warning(plan_of("units: lattice\ndomain: {size: [8, 8]}\nfluid: {viscosity: 0.001}\n"
                           "numerics: {collision: bgk}\n"),
                   "tau is 0.503", "central");
    assert_warning(plan_of("units: lattice\ndomain: {size: [8, 8]}\nfluid: {viscosity: 1}\n"),
                   "tau is 3.5", "shorten the time step");
    assert_warning(plan_of(BOX "bodies: [{shape: circle, center: [16, 12], radius: 1.5}]\n"),
                   "under-resolved", "to level 2");
    assert_warning(plan_of(BOX CIRCLE "refine: [{level: 1, min: [4, 4], max: [16, 20]}]\n"),
                   "crosses the edge", "{level: 1, around: c,");
}

#define WATER                                                                                      \
    "domain: {size: [0.02, 0.002], cell: 0.0001}\n"                                                \
    "fluid: {viscosity: 1e-6, density: 1000, acceleration: [0, %s]}\n"                             \
    "reference: {speed: 0.01, length: 0.002}\n"
#define INFLOW "x_min: {type: inlet, velocity: [%s, 0]}"

static void pressures_and_openings_that_cannot_work_get_warnings(void **state)
{
    (void)state;
    pf_plan *good = plan_of(WATER "faces: {" INFLOW ", x_max: {type: outlet, pressure: 101325}}\n",
                            "0", "0.01");
    assert_int_equal(pf_plan_describe(good)->warnings, 0);
    assert_near(pf_plan_describe(good)->ambient_pressure, 101325, 0);
    pf_plan_destroy(good);

    assert_warning(
        plan_of(WATER "faces: {x_max: {type: outlet, pressure: 101325}}\ninitial: {pressure: 0}\n",
                "0"),
        "t.yaml:4:9: faces.x_max: its pressure is 101325 away", "initial.pressure");
    assert_warning(
        plan_of(WATER "faces: {x_min: {type: outlet, pressure: 0.6}, x_max: outlet}\n", "0"),
        "differs from x_min's", "absorb: false");
    assert_warning(plan_of(WATER, "-9.81"), "head of 19.6", "leave it out");
    assert_warning(plan_of(WATER "faces: {x_max: outlet}\n", "-0.01"), "pours out", "add -10*y");
    assert_warning(plan_of(WATER "faces: {" INFLOW ", x_max: outlet}\n", "0", "1"),
                   "a speed of 1 at \"x_min\"", "check that speed");
    assert_warning(plan_of(WATER "faces: {" INFLOW ", x_max: outlet}\n", "0", "sqrt(0.0019 - y)/9"),
                   "is not finite at [0, 0.00", "make it finite");
    assert_warning(
        plan_of(WATER "faces: {" INFLOW ", x_max: outlet}\n"
                      "bodies: [{shape: box, min: [0, 0], max: [0.019, 0.002], invert: true}]\n",
                "0", "0"),
        "outlet x_max touches no fluid", "reach that face");
}

static void growth_is_noted(void **state)
{
    (void)state;
    pf_plan *plan = plan_of(BOX "refine: [{level: 2, min: [8, 8], max: [12, 12]}]\n");
    assert_contains(pf_plan_note(plan, 0), "level 1 grew by 144 cells");
    pf_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_without_work_are_left_out),
        cmocka_unit_test(covered_and_solid_blocks_are_not_stored),
        cmocka_unit_test(bad_geometry_is_refused_with_its_line),
        cmocka_unit_test(warnings_say_what_to_change),
        cmocka_unit_test(pressures_and_openings_that_cannot_work_get_warnings),
        cmocka_unit_test(growth_is_noted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
