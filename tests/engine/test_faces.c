/* Faces and walls, on flows whose answer is known. */
#include "tests/support/flows.h"

static const double at_rest[3] = {0, 0, 0};

/* Without relaxation, a lone population moves on unchanged and is back after one period. */
static void assert_period(int width, int height)
{
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [%d, %d]}\nfluid: {viscosity: 1e12}\n" PERIODIC_2D
        "numerics: {collision: bgk}\n",
        width, height);
    pf_populations state = populations_of(simulation, 0, PF_POPULATIONS_DEVIATION);
    assert_int_equal(state.count, 9 * width * height);
    float *diagonal = state.values + 5 * width * height;
    diagonal[width * height - 1] = 0.0078125F;
    assert_ok(pf_simulation_initialize_populations(simulation, &state, 1));
    for (int step = 1; step < 2 * width; step += 16) {
        assert_ok(pf_simulation_step(simulation, step - pf_simulation_steps(simulation)));
        assert_ok(pf_simulation_read_populations(simulation, &state));
        assert_near((double)diagonal[(step - 1) % height * width + (step - 1) % width], 0.0078125,
                    1e-7);
    }
    test_free(state.values);
    pf_simulation_destroy(simulation);
}

static void periodic_boxes_have_exactly_their_period(void **state)
{
    (void)state;
    assert_period(250, 33);
    assert_period(17, 1);
}

/* Memory starts as NaN, so a corner that nothing writes would show. */
static void a_duct_is_finite_where_its_faces_meet(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [8, 8, 8]}\nfluid: {viscosity: 0.05}\n"
        "faces: {x_min: {type: inlet, velocity: [0.02, 0, 0]}, x_max: outlet, z_max: slip}\n");
    assert_ok(pf_simulation_step(simulation, 1500));
    assert_near(totals_of(simulation).momentum[0] / 512, 0.02, 1e-4);
    pf_simulation_destroy(simulation);
}

static void an_inlet_of_speed_zero_leaves_the_fluid_at_rest(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [16, 8]}\nfluid: {viscosity: 0.05}\n"
                   "faces: {x_min: {type: inlet, velocity: [0, 0]}, x_max: outlet}\n");
    assert_ok(pf_simulation_step(simulation, 100));
    assert_near(error_against(simulation, uniform_flow, at_rest).largest, 0, 0);
    pf_simulation_destroy(simulation);
}

static void uniform_flow_passes_patches_on_every_kind_of_face(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [14, 10, 8]}\nfluid: {viscosity: 0.02}\n"
        "numerics: {collision: bgk}\n"
        "faces: {x_min: {type: inlet, velocity: [0.05, 0, 0]}, x_max: outlet, y_min: slip,\n"
        "        y_max: {type: wall, velocity: [0.05, 0, 0]}, " PERIODIC_Z
        "}\ninitial: {velocity: [0.05, 0, 0]}\nrefine:\n"
        "  - {level: 1, min: [0, 0, 0], max: [4, 4, 3]}\n"
        "  - {level: 1, min: [6, 7, 2], max: [9, 10, 8]}\n"
        "  - {level: 2, min: [12, 0, 3], max: [14, 2, 5]}\n");
    assert_ok(pf_simulation_step(simulation, 60));
    assert_near(error_against(simulation, uniform_flow, (double[]){0.05, 0, 0}).largest, 0, 1e-6);
    pf_simulation_destroy(simulation);
}

/* The noise holds the checkerboard on the outlet's face, which is its least stable mode. */
static void an_outlet_is_stable_in_3d(void **state)
{
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [12, 8, 8]}\nfluid: {viscosity: %s}\n"
        "faces: {x_min: {type: inlet, velocity: [0.05, 0, 0]}, x_max: outlet, " PERIODIC_Y
        ", " PERIODIC_Z "}\n"
        "initial: {velocity: ['0.05 + 1e-4*(sin(pi*y)*sin(pi*z) + sin(x*y*z))', 0, 0]}\n",
        (const char *)*state);
    assert_ok(pf_simulation_step(simulation, 1500));
    assert_near(error_against(simulation, uniform_flow, (double[]){0.05, 0, 0}).largest, 0, 1e-4);
    pf_simulation_destroy(simulation);
}

/* The largest speed that is left once a pulse has met the outlet, over the pulse's own. */
static double echo(const char *absorb)
{
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [400, 1]}\nfluid: {viscosity: 0.002}\n"
        "numerics: {collision: bgk}\nfaces: {x_max: {type: outlet, absorb: %s}, " PERIODIC_Y "}\n"
        "initial: {velocity: ['1e-3*exp(-((x-300)/12)^2)', 0], pressure: "
        "'1e-3/sqrt(3)*exp(-((x-300)/12)^2)'}\n",
        absorb);
    assert_ok(pf_simulation_step(simulation, 350));
    const double left = error_against(simulation, uniform_flow, at_rest).largest;
    pf_simulation_destroy(simulation);
    return left / 1e-3;
}

static void an_outlet_lets_sound_leave(void **state)
{
    (void)state;
    assert_true(echo("true") < 0.05);
    assert_true(echo("false") > 0.9);
}

static void poiseuille(const double at[3], const void *unused, double velocity[3])
{
    (void)unused;
    velocity[0] = 1e-4 / (2 * 0.1) * at[1] * (16 - at[1]);
}

static void two_outlets_drive_a_channel_by_their_pressures(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [20, 16]}\nfluid: {viscosity: 0.1}\n"
                   "faces: {x_min: {type: outlet, pressure: 2e-3, absorb: false}, x_max: {type: "
                   "outlet, absorb: false}}\n"
                   "probes: [{name: p, at: [5, 0]}]\n");
    assert_ok(pf_simulation_step(simulation, 3000));
    assert_true(error_against(simulation, poiseuille, NULL).relative < 0.01);
    assert_near(probe_of(simulation, "p").pressure, 1.5e-3, 1.5e-5);
    pf_simulation_destroy(simulation);
}

static double couette_shear(double lower_speed)
{
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [4, 16]}\nfluid: {viscosity: 0.1}\n"
        "faces: {" PERIODIC_X "}\nbodies:\n"
        "  - {name: lower, shape: box, min: [-1, -1], max: [5, 1.3], velocity: [%g, 0]}\n"
        "  - {name: upper, shape: box, min: [-1, 13.8], max: [5, 17], velocity: [%g, 0]}\n",
        lower_speed, lower_speed + 0.08);
    assert_ok(pf_simulation_step(simulation, 3000));
    const double shear = force_of(simulation, "lower").force[0] / 4;
    assert_near(force_of(simulation, "upper").force[0] / 4, -shear, 1e-4 * shear);
    pf_simulation_destroy(simulation);
    return shear;
}

static void shear_does_not_depend_on_the_frame(void **state)
{
    (void)state;
    const double exact = 0.1 * 0.08 / 12.5;
    assert_near(couette_shear(0), exact, 1e-3 * exact);
    assert_near(couette_shear(-0.04), exact, 1e-3 * exact);
}

/* A disc 0.4 cells thick cuts the box in two, with the higher pressure on one side. */
static void a_thin_plate_is_a_wall_at_any_angle(void **state)
{
    (void)state;
    for (int k = 0; k < 3; k++) {
        const double angle = (double[]){0, 30, 90}[k] * M_PI / 180;
        const double x = cos(angle);
        const double y = sin(angle);
        pf_simulation *simulation =
            start_flow("units: lattice\ndomain: {size: [12, 12, 4]}\nfluid: {viscosity: 0.1}\n"
                       "bodies: [{shape: cylinder, from: [%.17g, %.17g, 2], to: [%.17g, %.17g, 2], "
                       "radius: 12}]\n"
                       "initial: {pressure: '1e-3*((x-6)*%.17f + (y-6)*%.17f > 0)'}\n"
                       "probes: [{name: high, at: [9, 9, 2]}, {name: low, at: [3, 3, 2]}]\n",
                       6 - 0.2 * x, 6 - 0.2 * y, 6 + 0.2 * x, 6 + 0.2 * y, x, y);
        assert_ok(pf_simulation_step(simulation, 200));
        assert_near(probe_of(simulation, "high").pressure, 1e-3, 1e-7);
        assert_near(probe_of(simulation, "low").pressure, 0, 1e-7);
        pf_simulation_destroy(simulation);
    }
}

static pf_force channel_force(const char *collision, bool slab)
{
    const char *z = slab ? ", 0" : "";
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [48, 24%s]}\nfluid: {viscosity: 0.03}\n"
                   "numerics: {collision: %s}\n"
                   "faces: {x_min: {type: inlet, velocity: ['0.04*min(t/100, 1)*y*(24-y)/144', "
                   "0%s]}, x_max: outlet%s}\n"
                   "bodies: [{name: b, radius: 4.2, %s}]\n"
                   "refine: [{level: 1, min: [8, 4%s], max: [24, 19%s]}]\n",
                   slab ? ", 1" : "", collision, z, slab ? ", " PERIODIC_Z : "",
                   slab ? "shape: cylinder, from: [15, 11.3, -1], to: [15, 11.3, 2]"
                        : "shape: circle, center: [15, 11.3]",
                   z, slab ? ", 1" : "");
    assert_ok(pf_simulation_step(simulation, 400));
    const pf_force force = force_of(simulation, "b");
    pf_simulation_destroy(simulation);
    return force;
}

/* BGK on D3Q19 reduces to D2Q9 exactly. Central moments split the trace off in two or three
 * dimensions, which gives the slab another bulk viscosity. */
static void a_thin_slab_flows_like_the_plane(void **state)
{
    (void)state;
    for (int k = 0; k < 2; k++) {
        const pf_force plane = channel_force(k ? "central" : "bgk", false);
        const pf_force slab = channel_force(k ? "central" : "bgk", true);
        for (int a = 0; a < 3; a++)
            assert_near(slab.force[a], plane.force[a], (k ? 2e-3 : 2e-5) * plane.force[0]);
        assert_true(plane.force[0] > 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(periodic_boxes_have_exactly_their_period),
        cmocka_unit_test(a_duct_is_finite_where_its_faces_meet),
        cmocka_unit_test(an_inlet_of_speed_zero_leaves_the_fluid_at_rest),
        cmocka_unit_test(uniform_flow_passes_patches_on_every_kind_of_face),
        cmocka_unit_test_prestate(an_outlet_is_stable_in_3d, "0.0005"),
        cmocka_unit_test_prestate(an_outlet_is_stable_in_3d, "0.1"),
        cmocka_unit_test(an_outlet_lets_sound_leave),
        cmocka_unit_test(two_outlets_drive_a_channel_by_their_pressures),
        cmocka_unit_test(shear_does_not_depend_on_the_frame),
        cmocka_unit_test(a_thin_plate_is_a_wall_at_any_angle),
        cmocka_unit_test(a_thin_slab_flows_like_the_plane)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
