/* The lid-driven cavity at Re 1000, on three levels, against Botella and Peyret (1998), Computers &
 * Fluids 27, 421-433. Their square is mirrored here, so that the lid moves along +x. */
#include "tests/support/flows.h"

#include <stdio.h>

enum { STATIONS = 17 };

/* {y, u} on the line x = 0.5, and {x, v} on the line y = 0.5. */
static const double published[2][STATIONS][2] = {{{1.0000, 1.0000000},
                                                  {0.9766, 0.6644227},
                                                  {0.9688, 0.5808359},
                                                  {0.9609, 0.5169277},
                                                  {0.9531, 0.4723329},
                                                  {0.8516, 0.3372212},
                                                  {0.7344, 0.1886747},
                                                  {0.6172, 0.0570178},
                                                  {0.5000, -0.0620561},
                                                  {0.4531, -0.1081999},
                                                  {0.2813, -0.2803696},
                                                  {0.1719, -0.3885691},
                                                  {0.1016, -0.3004561},
                                                  {0.0703, -0.2228955},
                                                  {0.0625, -0.2023300},
                                                  {0.0547, -0.1812881},
                                                  {0.0000, 0.0000000}},
                                                 {{1.0000, 0.0000000},
                                                  {0.9688, -0.2279225},
                                                  {0.9609, -0.2936869},
                                                  {0.9531, -0.3553213},
                                                  {0.9453, -0.4103754},
                                                  {0.9063, -0.5264392},
                                                  {0.8594, -0.4264545},
                                                  {0.8047, -0.3202137},
                                                  {0.5000, 0.0257995},
                                                  {0.2344, 0.3253592},
                                                  {0.2266, 0.3339924},
                                                  {0.1563, 0.3769189},
                                                  {0.0938, 0.3330442},
                                                  {0.0781, 0.3099097},
                                                  {0.0703, 0.2962703},
                                                  {0.0625, 0.2807056},
                                                  {0.0000, 0.0000000}}};

static void centre_lines(void **state)
{
    (void)state;
    char probes[2 * STATIONS * 48] = "";
    for (int k = 0; k < 2 * STATIONS; k++) {
        const double place = published[k / STATIONS][k % STATIONS][0];
        (void)snprintf(probes + strlen(probes), sizeof probes - strlen(probes),
                       "  - {at: [%g, %g]}\n", k < STATIONS ? 0.5 : place,
                       k < STATIONS ? place : 0.5);
    }
    pf_simulation *simulation =
        start_flow("domain: {size: [1, 1], cell: 0.0078125}\nfluid: {viscosity: 0.001}\n"
                   "reference: {speed: 1, length: 1}\ntime: {end: 100}\n"
                   "faces: {y_max: {type: wall, velocity: ['min(t, 1)', 0]}}\n"
                   "refine:\n"
                   "  - {level: 1, min: [0, 0.75], max: [1, 1]}\n"
                   "  - {level: 1, min: [0.8125, 0], max: [1, 1]}\n"
                   "  - {level: 2, min: [0, 0.9375], max: [1, 1]}\n"
                   "probes:\n%s",
                   probes);
    run_to_end(simulation);
    double largest = 0;
    for (int k = 0; k < 2 * STATIONS; k++) {
        const pf_probe probe =
            probe_of(simulation, pf_plan_probe_name(pf_simulation_plan(simulation), k));
        const double expected = published[k / STATIONS][k % STATIONS][1];
        assert_near(probe.velocity[k / STATIONS], expected, 0.005);
        largest = fmax(largest, fabs(probe.velocity[k / STATIONS] - expected));
    }
    print_message("largest error: %.5f of the lid's speed\n", largest);
    pf_simulation_destroy(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(centre_lines)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
