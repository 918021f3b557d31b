/* Flows with closed forms, at a fixed tau, so that the Mach number falls with the cell. */
#include "tests/support/flows.h"

#include <stdio.h>

static const double LEAST_ORDER = 1.8;

/* The slope of log error over log cell, by least squares, for cells that halve. */
static double order_of(const char *name, const double *errors, int count)
{
    double covariance = 0;
    double variance = 0;
    for (int k = 0; k < count; k++) {
        print_message("%s: %.3g\n", name, errors[k]);
        covariance -= (k - (count - 1) / 2.0) * log2(errors[k]);
        variance += pow(k - (count - 1) / 2.0, 2);
    }
    print_message("%s: order %.2f\n", name, covariance / variance);
    return covariance / variance;
}

static void taylor_green(const double at[3], const void *amplitude, double velocity[3])
{
    velocity[0] = *(const double *)amplitude * sin(2 * M_PI * at[0]) * cos(2 * M_PI * at[1]);
    velocity[1] = -*(const double *)amplitude * cos(2 * M_PI * at[0]) * sin(2 * M_PI * at[1]);
}

/* Tau is 0.55 on level 0, and the patch's edges follow no line of symmetry. */
static void taylor_green_across_a_patch(void **state)
{
    const double viscosity = 1.0 / 48;
    double errors[4];
    for (int k = 0; k < 4; k++) {
        const int cells = 16 << k;
        pf_simulation *simulation = start_flow(
            "domain: {size: [1, 1], cell: %.17g}\nfluid: {viscosity: %.17g}\n"
            "time: {step: %.17g, end: 0.5}\nnumerics: {collision: %s}\n"
            "faces: {x_min: periodic, x_max: periodic, y_min: periodic, y_max: periodic}\n"
            "refine: [{level: 1, min: [0.1875, 0.3125], max: [0.625, 0.8125]}]\n"
            "initial: {velocity: ['sin(2*pi*x)*cos(2*pi*y)', '-cos(2*pi*x)*sin(2*pi*y)'],\n"
            "          pressure: '(cos(4*pi*x) + cos(4*pi*y))/4'}\n",
            1.0 / cells, viscosity, 0.8 / cells / cells, (const char *)*state);
        run_to_end(simulation);
        const double amplitude = exp(-8 * M_PI * M_PI * viscosity * pf_simulation_time(simulation));
        errors[k] = error_against(simulation, taylor_green, &amplitude).relative;
        pf_simulation_destroy(simulation);
    }
    assert_true(order_of("Taylor-Green", errors, 4) >= LEAST_ORDER);
}

/* Taylor–Green flow has no shear stress along the axes. These waves have, and in 3D they cross the
 * patch's edges and corners in every plane. They too solve the equations exactly. */
static void shear_waves(const double at[3], const void *context, double velocity[3])
{
    const double amplitude = ((const double *)context)[0];
    const int dimensions = (int)((const double *)context)[1];
    for (int a = 0; a < dimensions; a++)
        velocity[a] = amplitude * (sin(2 * M_PI * at[(a + dimensions - 1) % dimensions]) +
                                   (dimensions == 3 ? cos(2 * M_PI * at[(a + 1) % 3]) : 0));
}

static void shear_across_a_patch(void **state)
{
    const bool solid = *state != NULL;
    const char *flow =
        solid ? "refine: [{level: 1, min: [0.25, 0.375, 0.125], max: [0.625, 0.875, 0.5]}]\n"
                "initial:\n  velocity: ['sin(2*pi*z) + cos(2*pi*y)', 'sin(2*pi*x) + cos(2*pi*z)',\n"
                "             'sin(2*pi*y) + cos(2*pi*x)']\n"
                "  pressure: '-sin(2*pi*z)*cos(2*pi*y) - sin(2*pi*x)*cos(2*pi*z)\n"
                "             - sin(2*pi*y)*cos(2*pi*x)'\n"
              : "refine: [{level: 1, min: [0.1875, 0.3125], max: [0.625, 0.8125]}]\n"
                "initial: {velocity: [sin(2*pi*y), sin(2*pi*x)], pressure: "
                "cos(2*pi*x)*cos(2*pi*y)}\n";
    const double viscosity = 0.125;
    const int count = solid ? 3 : 4;
    double errors[4];
    for (int k = 0; k < count; k++) {
        const int cells = 16 << k;
        pf_simulation *simulation = start_flow(
            "domain: {size: [1, 1%s], cell: %.17g}\nfluid: {viscosity: %g}\n"
            "time: {step: %.17g, end: 0.05}\n"
            "faces: {x_min: periodic, x_max: periodic, y_min: periodic, y_max: periodic%s}\n%s",
            solid ? ", 1" : "", 1.0 / cells, viscosity, 0.4 / cells / cells,
            solid ? ", z_min: periodic, z_max: periodic" : "", flow);
        run_to_end(simulation);
        const double context[2] = {
            exp(-4 * M_PI * M_PI * viscosity * pf_simulation_time(simulation)), solid ? 3 : 2};
        errors[k] = error_against(simulation, shear_waves, context).relative;
        pf_simulation_destroy(simulation);
    }
    assert_true(order_of("shear waves", errors, count) >= LEAST_ORDER);
}

/* Each corner of a patch has a first-order error of its own, and a round patch is all corners. */
static void shear_across_a_stepped_edge(void **state)
{
    (void)state;
    double errors[4];
    for (int k = 0; k < 4; k++) {
        const int cells = 16 << k;
        char rows[128 * 80] = "";
        for (int y = 0; y < cells; y++) {
            const double half = sqrt(0.27 * 0.27 - pow((y + 0.5) / cells - 0.55, 2));
            if (half > 0.5 / cells)
                (void)snprintf(rows + strlen(rows), sizeof rows - strlen(rows),
                               "  - {level: 1, min: [%.9g, %.9g], max: [%.9g, %.9g]}\n",
                               round((0.42 - half) * cells) / cells, (double)y / cells,
                               round((0.42 + half) * cells) / cells, (y + 1.0) / cells);
        }
        pf_simulation *simulation =
            start_flow("domain: {size: [1, 1], cell: %.17g}\nfluid: {viscosity: 0.125}\n"
                       "time: {step: %.17g, end: 0.15}\n" PERIODIC_2D
                       "initial: {velocity: [sin(2*pi*y), sin(2*pi*x)], pressure: "
                       "cos(2*pi*x)*cos(2*pi*y)}\nrefine:\n%s",
                       1.0 / cells, 0.4 / cells / cells, rows);
        run_to_end(simulation);
        const double context[2] = {exp(-M_PI * M_PI / 2 * pf_simulation_time(simulation)), 2};
        errors[k] = error_against(simulation, shear_waves, context).relative;
        pf_simulation_destroy(simulation);
    }
    assert_true(order_of("stepped edge", errors, 4) >=
                1.5); /* first order along one line of cells */
}

/* Between a circle of radius 1 that spins at rate 1 and a resting one of radius 2. */
static void couette(const double at[3], const void *unused, double velocity[3])
{
    (void)unused;
    const double rate = (4 / (at[0] * at[0] + at[1] * at[1]) - 1) / 3;
    velocity[0] = -rate * at[1];
    velocity[1] = rate * at[0];
}

static void couette_between_circles(void **state)
{
    const double viscosity = 0.2;
    const double torque = 16 * M_PI * viscosity / 3;
    double errors[3];
    for (int k = 0; k < 3; k++) {
        const double cell = 0.125 / (1 << k);
        pf_simulation *simulation = start_flow(
            "domain: {origin: [-2.137, -2.071], size: [4.25, 4.25], cell: %.17g}\n"
            "fluid: {viscosity: %g}\ntime: {step: %.17g, end: 7}\nnumerics: {collision: %s}\n"
            "bodies:\n"
            "  - {name: outer, shape: circle, center: [0, 0], radius: 2, invert: true}\n"
            "  - {name: inner, shape: circle, center: [0, 0], radius: 1, spin: 1}\n",
            cell, viscosity, cell * cell / 2, (const char *)*state);
        run_to_end(simulation);
        errors[k] = error_against(simulation, couette, NULL).relative;
        assert_near(force_of(simulation, "inner").torque[2], -torque, 2 * cell * cell * torque);
        assert_near(force_of(simulation, "outer").torque[2], torque, 2 * cell * cell * torque);
        pf_simulation_destroy(simulation);
    }
    assert_true(order_of("Couette", errors, 3) >= LEAST_ORDER);
}

/* A channel of width 1 and viscosity 1, from rest under an acceleration of 8. */
static void channel_start(const double at[3], const void *time, double velocity[3])
{
    velocity[0] = 4 * at[1] * (1 - at[1]);
    for (int n = 1; n < 99; n += 2)
        velocity[0] -= 32 / pow(n * M_PI, 3) * sin(n * M_PI * at[1]) *
                       exp(-n * n * M_PI * M_PI * *(const double *)time);
}

static void channel_start_on_odd_and_even_steps(void **state)
{
    double errors[2][3];
    for (int k = 0; k < 3; k++) {
        const double cell = 0.125 / (1 << k);
        pf_simulation *simulation = start_flow(
            "domain: {size: [0.25, 1], cell: %.17g}\nfluid: {viscosity: 1, acceleration: [8, 0]}\n"
            "time: {step: %.17g, end: 0.05}\nnumerics: {collision: %s}\n"
            "faces: {x_min: periodic, x_max: periodic}\n",
            cell, cell * cell / 10, (const char *)*state);
        run_to_end(simulation);
        for (int parity = 0; parity < 2; parity++) {
            const double time = pf_simulation_time(simulation);
            errors[parity][k] = error_against(simulation, channel_start, &time).relative;
            assert_ok(pf_simulation_step(simulation, 1));
        }
        pf_simulation_destroy(simulation);
    }
    assert_true(order_of("channel, even step", errors[0], 3) >= LEAST_ORDER);
    assert_true(order_of("channel, odd step", errors[1], 3) >= LEAST_ORDER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(taylor_green_across_a_patch, "central"),
        cmocka_unit_test_prestate(taylor_green_across_a_patch, "bgk"),
        cmocka_unit_test(shear_across_a_patch),
        cmocka_unit_test_prestate(shear_across_a_patch, "3D"),
        cmocka_unit_test(shear_across_a_stepped_edge),
        cmocka_unit_test_prestate(couette_between_circles, "central"),
        cmocka_unit_test_prestate(couette_between_circles, "bgk"),
        cmocka_unit_test_prestate(channel_start_on_odd_and_even_steps, "central"),
        cmocka_unit_test_prestate(channel_start_on_odd_and_even_steps, "bgk")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
