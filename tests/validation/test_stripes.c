/* Patch edges at a high Reynolds number, with the planner's own numerics. */
#include "tests/support/fields.h"

/* Upstream of a body the flow has no vorticity, so any there is an error, such as a stripe from a
 * patch edge. Under a hundredth of the wake's, it does not show in a picture. */
static void a_cylinder_at_re_100000_leaves_no_stripes(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(
        "domain: {origin: [-4, -3], size: [10, 6], cell: 0.25}\nfluid: {viscosity: 1e-5}\n"
        "reference: {speed: 1, length: 1}\ntime: {end: 15}\ninitial: {velocity: [1, 0]}\n"
        "faces: {x_min: {type: inlet, velocity: [1, 0]}, x_max: outlet, y_min: slip, y_max: slip}\n"
        "bodies: [{name: cylinder, shape: circle, center: [0, 0.05], radius: 0.5}]\n"
        "refine:\n  - {level: 1, min: [-2, -2], max: [3.5, 2]}\n"
        "  - {level: 2, min: [-1.5, -1.25], max: [2, 1.25]}\n"
        "  - {level: 3, min: [-1, -0.75], max: [1, 0.75]}\n");
    run_to_end(flow);
    double upstream = 0;
    double wake = 0;
    for (int level = 0; level < 4; level++) {
        const level_field vorticity = field_of(flow, "vorticity", level);
        for (int64_t k = 0; k < vorticity.cells; k++) {
            const int64_t column = vorticity.box.min[0] + k % vorticity.box.size[0];
            double *largest = ldexp(0.25 * (double)column, -level) - 4 < -0.9 ? &upstream : &wake;
            *largest = fmax(*largest, fabs(vorticity.values[k]));
        }
        test_free(vorticity.values);
    }
    assert_true(wake > 20);
    assert_near(upstream, 0, 0.2);
    pf_simulation_destroy(flow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cylinder_at_re_100000_leaves_no_stripes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
