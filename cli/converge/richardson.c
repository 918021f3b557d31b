/* Richardson extrapolation, with Roache's grid convergence index as the band. */
#include "cli/converge/richardson.h"

#include <math.h>
#include <stdbool.h>

static const double formal_order = 2;
static const double safety = 1.25;
static const double wide_safety = 3;

/* An order above the method's is luck, and must not narrow the band. */
static double error_per_change(double ratio, double order)
{
    return 1 / (pow(ratio, fmin(order, formal_order)) - 1);
}

static double spread_of(const double values[GRIDS])
{
    return fmax(values[COARSE], fmax(values[MEDIUM], values[FINE])) -
           fmin(values[COARSE], fmin(values[MEDIUM], values[FINE]));
}

grid_estimate richardson(const double values[GRIDS], const double noise[GRIDS], double ratio)
{
    const double none = (double)NAN;
    const double first = values[MEDIUM] - values[COARSE];
    const double second = values[FINE] - values[MEDIUM];
    const double first_noise = hypot(noise[COARSE], noise[MEDIUM]);
    const double second_noise = hypot(noise[MEDIUM], noise[FINE]);
    if (!isfinite(first + second + first_noise + second_noise))
        return (grid_estimate){GRIDS_UNKNOWN, none, none, none};

    const double spreads = fmax(1, wide_safety * error_per_change(ratio, formal_order));
    const double rough_band = spreads * spread_of(values) + noise[FINE];
    if (fabs(second) <= second_noise)
        return (grid_estimate){GRIDS_WITHIN_NOISE, none, none, rough_band};
    if (fabs(second) >= fabs(first) + first_noise + second_noise)
        return (grid_estimate){GRIDS_DIVERGE, none, none, none};
    /* The change is real, but the noise hides whether it shrinks. */
    if (fabs(second) >= fabs(first) - first_noise - second_noise)
        return (grid_estimate){GRIDS_WITHIN_NOISE, none, none, none};
    if (first * second < 0)
        return (grid_estimate){GRIDS_OSCILLATE, none, none, rough_band};

    const double order = log(first / second) / log(ratio);
    const bool is_regular = fabs(order - formal_order) <= 1;
    const double index = (is_regular ? safety : wide_safety) * (fabs(second) + second_noise) *
                         error_per_change(ratio, order);
    return (grid_estimate){is_regular ? GRIDS_CONVERGE : GRIDS_IRREGULAR, order,
                           values[FINE] + second / (first / second - 1), index + noise[FINE]};
}

const char *grid_verdict_name(grid_verdict verdict)
{
    static const char *const names[] = {
        [GRIDS_CONVERGE] = "converges",   [GRIDS_IRREGULAR] = "irregular",
        [GRIDS_OSCILLATE] = "oscillates", [GRIDS_WITHIN_NOISE] = "within noise",
        [GRIDS_DIVERGE] = "diverges",     [GRIDS_UNKNOWN] = "unknown"};
    return names[verdict];
}
