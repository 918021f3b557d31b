#include "tests/support/clouds.h"

#include "tests/support/species.h"

#include <stdio.h>

/* A periodic Gaussian that has drifted and spread. */
typedef struct {
    int dimensions;
    double center[3];
    double first_variance;
    double variance;
} gaussian;

static double gaussian_at(const double at[3], const void *context)
{
    const gaussian *cloud = context;
    double value = 1;
    for (int a = 0; a < cloud->dimensions; a++) {
        const double distance = remainder(at[a] - cloud->center[a], 1);
        value *= sqrt(cloud->first_variance / cloud->variance) *
                 exp(-distance * distance / (2 * cloud->variance));
    }
    return value;
}

/* The cloud starts outside the patches, crosses them on a slant, and ends outside again. */
double cloud_error_in_2d(int cells, double diffusivity)
{
    pf_simulation *simulation =
        start_flow("domain: {size: [1, 1], cell: %.17g}\nfluid: {viscosity: 0.01}\n"
                   "reference: {speed: 1, length: 1}\ntime: {end: 0.5}\n" PERIODIC_2D
                   "initial: {velocity: [1, 0.5]}\n"
                   "refine: [{level: 1, min: [0.375, 0.3125], max: [0.6875, 0.625]},\n"
                   "         {level: 2, min: [0.4375, 0.40625], max: [0.5625, 0.53125]}]\n"
                   "species: [{name: dye, diffusivity: %g,\n"
                   "           initial: 'exp(-((x-0.3)^2 + (y-0.375)^2) / 0.005)'}]",
                   1.0 / cells, diffusivity);
    const double before = species_totals_of(simulation, "dye").total;
    assert_near(before, 0.005 * M_PI, 1e-3 * before);
    run_to_end(simulation);
    const pf_species_totals after = species_totals_of(simulation, "dye");
    assert_near(after.total, before, 2e-8 * before);
    assert_true(after.min >= 0 && after.max <= 1);
    const gaussian cloud = {2, {0.8, 0.625}, 0.0025, 0.0025 + diffusivity};
    const double error =
        field_error_against(simulation, "species.dye", gaussian_at, &cloud).relative;
    printf("%d cells, diffusivity %g: error %.3g, drift %.2g\n", cells, diffusivity, error,
           after.total / before - 1);
    pf_simulation_destroy(simulation);
    return error;
}

double cloud_error_in_3d(int cells)
{
    pf_simulation *simulation = start_flow(
        "domain: {size: [1, 1, 1], cell: %.17g}\nfluid: {viscosity: 0.01}\n"
        "reference: {speed: 1, length: 1}\ntime: {end: 0.125, lattice_speed: 0.1}\n" PERIODIC_3D
        "initial: {velocity: [1, 0.5, -0.25]}\n"
        "refine: [{level: 1, min: [0.5, 0.375, 0.375], max: [0.625, 0.625, 0.625]}]\n"
        "species: [{name: dye, initial: 'exp(-((x-0.5)^2 + (y-0.5)^2 + (z-0.5)^2) / 0.0128)'}]",
        1.0 / cells);
    const double before = species_totals_of(simulation, "dye").total;
    run_to_end(simulation);
    assert_near(species_totals_of(simulation, "dye").total, before, 2e-8 * before);
    const gaussian cloud = {3, {0.625, 0.5625, 0.46875}, 0.0064, 0.0064};
    const double error =
        field_error_against(simulation, "species.dye", gaussian_at, &cloud).relative;
    printf("%d cells in 3D: error %.3g\n", cells, error);
    pf_simulation_destroy(simulation);
    return error;
}

void assert_cloud_order(double coarse, double fine)
{
    printf("order %.2f\n", log2(coarse / fine));
    assert_true(log2(coarse / fine) >= 1.7);
}
