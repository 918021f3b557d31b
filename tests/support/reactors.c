#include "tests/support/reactors.h"

#include "tests/support/species.h"

#include <stdio.h>

enum { STREAMLINES = 200, STATIONS = 60 };

/* Sums over streamlines. */
typedef struct {
    double flow;
    double surviving;
    double dose;
} quadrature;

/* `exposure` is the fluence rate's integral along the streamline. The photolysis rate is 1. */
static void add_streamline(quadrature *sums, double area, double speed, double exposure)
{
    sums->flow += area * speed;
    sums->surviving += area * speed * exp(-exposure / speed);
    sums->dose += area * exposure;
}

static void check_outlet(pf_simulation *simulation, quadrature sums)
{
    run_to_end(simulation);
    pf_disinfection result;
    assert_ok(pf_simulation_disinfection(simulation, "germ", "x_max", &result));
    const double survival = sums.surviving / sums.flow;
    printf("survival %.5f against %.5f (%+.2f %%); mean dose %.4f against %.4f; flushed %.4f\n",
           result.survival, survival, 100 * (result.survival / survival - 1), result.mean_dose,
           sums.dose / sums.flow, result.flushed);
    assert_near(result.survival, survival, 0.02 * survival);
    assert_near(quantity_of(simulation, "x_max", "species.germ"), 5 * survival, 0.1 * survival);
    assert_near(result.log_reduction, -log10(survival), 0.01);
    assert_near(result.equivalent_dose, -log(survival), 0.02);

    /* The slowest streamlines have the highest doses, and have not all arrived. */
    assert_true(result.mean_dose > 0.9 * sums.dose / sums.flow);
    assert_true(result.mean_dose < 1.01 * sums.dose / sums.flow);
    pf_simulation_destroy(simulation);
}

void check_lit_channel(int cells)
{
    const double length = 2;
    const double irradiance = 2;
    const double absorption = 1.5;
    quadrature sums = {0, 0, 0};
    for (int k = 0; k < STREAMLINES; k++) {
        const double y = (k + 0.5) / STREAMLINES;
        add_streamline(&sums, 1, 6 * y * (1 - y), length * irradiance * exp(-absorption * (1 - y)));
    }
    check_outlet(
        start_flow(
            "domain: {size: [%g, 1], cell: %.17g}\nfluid: {viscosity: 0.05}\n"
            "reference: {speed: 1, length: 1}\ntime: {end: 16}\noutput: {average_from: 14}\n"
            "faces: {x_min: {type: inlet, velocity: ['6*y*(1-y)', 0]}, x_max: outlet}\n"
            "initial: {velocity: ['6*y*(1-y)', 0]}\n"
            "species: [{name: germ, inlets: {x_min: 5}, photolysis: 1}]\n"
            "light: {absorption: %g, sources: [{type: beam, direction: [0, -1], irradiance: %g}]}",
            length, 1.0 / cells, absorption, irradiance),
        sums);
}

/* Between radii 1 and 2, with a peak near 1.5. */
#define ANNULAR_PROFILE "3 * (4 - (y^2+z^2) + 3 * log((y^2+z^2) / 4) / log(4))"

static double annular_speed(double r)
{
    return 3 * (4 - r * r + 3 * log(r / 2) / log(2));
}

void check_annular_reactor(int cells)
{
    const double length = 4;
    const double lamp[2] = {1, 3};
    const double power = 40;
    const double absorption = 0.8;
    const double transmittance = 0.9;
    quadrature sums = {0, 0, 0};
    for (int k = 0; k < STREAMLINES; k++) {
        const double r = 1 + (k + 0.5) / STREAMLINES;
        double exposure = 0;
        for (int i = 0; i < STATIONS; i++) {
            for (int j = 0; j < STATIONS; j++) {
                const double x = length * (i + 0.5) / STATIONS;
                const double distance =
                    hypot(r, x - lamp[0] - (lamp[1] - lamp[0]) * (j + 0.5) / STATIONS);
                exposure +=
                    exp(-absorption * distance * (r - 1) / r) / (4 * M_PI * distance * distance);
            }
        }
        add_streamline(&sums, r, annular_speed(r),
                       exposure * transmittance * power * length / (STATIONS * STATIONS));
    }
    check_outlet(
        start_flow("domain: {origin: [0, -2, -2], size: [%g, 4, 4], cell: %.17g}\nfluid: "
                   "{viscosity: 0.05}\n"
                   "reference: {speed: 1, length: 1}\ntime: {end: 32}\noutput: {average_from: 28}\n"
                   "faces: {x_min: {type: inlet, velocity: ['" ANNULAR_PROFILE
                   "', 0, 0]}, x_max: outlet}\n"
                   "initial: {velocity: ['" ANNULAR_PROFILE "', 0, 0]}\n"
                   "bodies: [{shape: cylinder, from: [-1, 0, 0], to: [9, 0, 0], radius: 2, invert: "
                   "true},\n"
                   "         {shape: cylinder, from: [-1, 0, 0], to: [9, 0, 0], radius: 1,\n"
                   "          transparent: true, transmittance: %g}]\n"
                   "species: [{name: germ, inlets: {x_min: 5}, photolysis: 1}]\n"
                   "light: {absorption: %g, sources: [{type: line, from: [%g, 0, 0], to: [%g, 0, "
                   "0], power: %g}]}",
                   length, 1.0 / cells, transmittance, absorption, lamp[0], lamp[1], power),
        sums);
}
