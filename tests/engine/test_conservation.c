/* Mass and momentum across patches and at walls. */
#include "tests/support/flows.h"

/* One rounding of a population near 0.01 is 5e-10, and such errors mostly cancel over the cells. */
static const double ROUNDING = 1e-9;

static void assert_conserved(pf_simulation *simulation, int steps, const double acceleration[3])
{
    const pf_totals before = totals_of(simulation);
    assert_ok(pf_simulation_step(simulation, steps));
    const pf_totals after = totals_of(simulation);
    const double bound = ROUNDING * sqrt(steps);
    assert_near(after.mass / before.mass, 1, bound);
    for (int a = 0; a < 3; a++)
        assert_near((after.momentum[a] - before.momentum[a]) / before.mass, acceleration[a] * steps,
                    bound);
    assert_true(fabs(before.momentum[0] / before.mass) > 0.01);
    pf_simulation_destroy(simulation);
}

/* On each level two patches overlap, a third touches them and makes an L, and a fourth meets them
 * at a corner only. Level 1 also reaches the periodic seam. */
static void three_levels_in_2d(void **state)
{
    assert_conserved(
        start_flow(
            "units: lattice\ndomain: {size: [40, 36]}\nfluid: {viscosity: 0.01}\n" PERIODIC_2D
            "numerics: {collision: %s}\n"
            "initial: {velocity: ['0.03 + 0.04*sin(pi*y/18)', '0.04*cos(pi*x/10) - 0.02'], "
            "pressure: '0.002*cos(pi*x/20)'}\n"
            "refine:\n"
            "  - {level: 1, min: [0, 5], max: [18, 16]}\n"
            "  - {level: 1, min: [12, 7], max: [29, 16]}\n"
            "  - {level: 1, min: [4, 16], max: [14, 30]}\n"
            "  - {level: 1, min: [29, 16], max: [35, 23]}\n"
            "  - {level: 2, min: [6, 8], max: [15, 12]}\n"
            "  - {level: 2, min: [12, 9], max: [22, 12]}\n"
            "  - {level: 2, min: [6, 12], max: [10, 24]}\n"
            "  - {level: 2, min: [22, 12], max: [24.5, 14]}\n",
            (const char *)*state),
        1000, (double[]){0, 0, 0});
}

static void three_levels_in_3d(void **state)
{
    assert_conserved(
        start_flow(
            "units: lattice\ndomain: {size: [16, 14, 12]}\nfluid: {viscosity: 0.01}\n" PERIODIC_3D
            "numerics: {collision: %s}\ninitial:\n"
            "  velocity: ['0.03 + 0.03*sin(pi*y/7)', '0.03*cos(pi*z/6) - 0.02', '0.01 + "
            "0.03*sin(pi*x/8)']\n"
            "refine:\n"
            "  - {level: 1, min: [0, 2, 2], max: [8, 7, 8]}\n"
            "  - {level: 1, min: [6, 3, 3], max: [12, 7, 7]}\n"
            "  - {level: 1, min: [2, 7, 2], max: [6, 12, 8]}\n"
            "  - {level: 1, min: [12, 7, 7], max: [14, 9, 10]}\n"
            "  - {level: 2, min: [3, 4, 4], max: [6, 5.5, 6]}\n"
            "  - {level: 2, min: [5, 4.5, 4], max: [9, 5.5, 5.5]}\n"
            "  - {level: 2, min: [3, 5.5, 4], max: [4.5, 9, 6]}\n"
            "  - {level: 2, min: [9, 5.5, 5.5], max: [10, 6, 6]}\n",
            (const char *)*state),
        150, (double[]){0, 0, 0});
}

static void a_force_adds_its_momentum(void **state)
{
    assert_conserved(start_flow("units: lattice\ndomain: {size: [24, 20]}\n" PERIODIC_2D
                                "fluid: {viscosity: 0.05, acceleration: [1e-5, -2e-5]}\n"
                                "numerics: {collision: %s}\n"
                                "initial: {velocity: ['0.02 + 0.02*sin(pi*y/10)', 0]}\n",
                                (const char *)*state),
                     100, (double[]){1e-5, -2e-5, 0});
}

/* Each step's push is 2.6 units in the momentum's last place, which plain rounding would make 3. */
static void a_tiny_force_is_not_rounded_away(void **state)
{
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [4, 64]}\n" PERIODIC_2D
                   "fluid: {viscosity: 0.01, acceleration: [9.7e-9, 0]}\n"
                   "numerics: {collision: %s}\n"
                   "initial: {velocity: ['0.047 + 0.01*sin(pi*y/32)', 0]}\n",
                   (const char *)*state);
    const pf_totals before = totals_of(simulation);
    assert_ok(pf_simulation_step(simulation, 2000));
    assert_near((totals_of(simulation).momentum[0] - before.momentum[0]) / before.mass / 2000,
                9.7e-9, 9.7e-11);
    pf_simulation_destroy(simulation);
}

/* The spinning body lies across block edges and the periodic face, and a patch lies along a wall.
 */
static void a_box_with_a_body_on_its_seams_keeps_its_mass(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [40, 32]}\nfluid: {viscosity: 0.02}\n"
                   "numerics: {blocks: [[16, 16]]}\nfaces: {" PERIODIC_X
                   ", y_max: {type: wall, velocity: [0.05, 0]}}\n"
                   "bodies: [{shape: circle, center: [1.3, 16.2], radius: 6.1, spin: 0.005}]\n"
                   "refine: [{level: 1, min: [12, 0], max: [26, 7]}, {level: 1, min: [15, 27], "
                   "max: [24, 32]}]\n");
    const double mass = totals_of(simulation).mass;
    for (int k = 0; k < 4; k++) {
        assert_ok(pf_simulation_step(simulation, 5000));
        assert_near(totals_of(simulation).mass / mass, 1, 1e-6);
    }
    pf_simulation_destroy(simulation);
}

/* A moving wall carries mass along itself, by an amount that differs between levels. */
static void a_cavity_with_one_refined_corner_keeps_its_mass(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [20, 20]}\nfluid: {viscosity: 0.05}\n"
                   "faces: {y_max: {type: wall, velocity: [0.1, 0]}}\n"
                   "refine: [{level: 2, min: [16, 16], max: [20, 20]}]\n");
    assert_ok(pf_simulation_step(simulation, 2000));
    assert_near(totals_of(simulation).mass / 400, 1, 1e-6);
    pf_simulation_destroy(simulation);
}

/* In a steady periodic flow the body bears the whole force on the fluid. */
static void drag_balances_the_driving_force(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("domain: {size: [3.2, 2.4], cell: 0.1}\n" PERIODIC_2D
                   "fluid: {viscosity: 0.1, density: 800, acceleration: [0.02, 0.01]}\n"
                   "time: {step: 0.01}\n"
                   "bodies: [{name: b, shape: circle, center: [1.55, 1.15], radius: 0.6}]\n"
                   "refine: [{level: 1, around: b, distance: 0.2}]\n");
    assert_ok(pf_simulation_step(simulation, 8000));
    const double mass = totals_of(simulation).mass;
    assert_near(mass, 800 * (3.2 * 2.4 - M_PI * 0.36), 0.005 * mass);
    assert_near(force_of(simulation, "b").force[0], 0.02 * mass, 1e-4 * 0.02 * mass);
    assert_near(force_of(simulation, "b").force[1], 0.01 * mass, 1e-4 * 0.02 * mass);
    pf_simulation_destroy(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(three_levels_in_2d, "central"),
        cmocka_unit_test_prestate(three_levels_in_2d, "bgk"),
        cmocka_unit_test_prestate(three_levels_in_3d, "central"),
        cmocka_unit_test_prestate(three_levels_in_3d, "cumulant, subgrid: smagorinsky"),
        cmocka_unit_test_prestate(three_levels_in_3d, "bgk"),
        cmocka_unit_test_prestate(a_force_adds_its_momentum, "central"),
        cmocka_unit_test_prestate(a_force_adds_its_momentum, "bgk"),
        cmocka_unit_test_prestate(a_tiny_force_is_not_rounded_away, "central"),
        cmocka_unit_test_prestate(a_tiny_force_is_not_rounded_away, "bgk"),
        cmocka_unit_test(a_box_with_a_body_on_its_seams_keeps_its_mass),
        cmocka_unit_test(a_cavity_with_one_refined_corner_keeps_its_mass),
        cmocka_unit_test(drag_balances_the_driving_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
