#include "cli/verify/transmission/seeded.h"

#include <float.h>
#include <math.h>

enum { DRAWS_PER_PIXEL = 64, LEAST_POWER = -150, MOST_POWER = 127, MOST_SEED_POWER = 100 };

/* SplitMix64 (Steele, Lea and Flood, 2014), whose nth number needs none of the others. */
static double draw(uint64_t *counter)
{
    uint64_t bits = ++*counter * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static uint64_t counter_for(uint32_t seed, int64_t index)
{
    return (uint64_t)seed * 0xd1342543de82ef95 + (uint64_t)index * DRAWS_PER_PIXEL;
}

static double between(uint64_t *counter, double least, double most)
{
    return least + (most - least) * draw(counter);
}

/* Above zero, with an even chance for each power of two up to 2^most. */
static float of_any_size(uint64_t *counter, double most)
{
    return fmaxf((float)exp2(between(counter, LEAST_POWER, most)), 0x1p-149F);
}

static float draw_depth(uint64_t *counter, depth_range range)
{
    const int kind = range == DEPTHS_MIXED ? (int)between(counter, 0, 3) : (int)range;
    if (kind == DEPTHS_MIXED)
        return (float)exp(between(counter, -12 * M_LN10, -M_LN10));
    return (float)(kind == DEPTHS_TAIL ? between(counter, 64, 200) : between(counter, 0, 20));
}

/* The inputs of the inverses are the pixel's own outputs, with 1 % of noise on the counts. */
static void add_measurements(uint64_t *counter, float *given)
{
    const double depth = (double)given[GIVEN_DEPTH];
    given[GIVEN_REMOVED] = fminf((float)-expm1(-depth), 0x1.fffffep-1F);
    given[GIVEN_OPEN_BEAM] = fmaxf(given[GIVEN_BEAM], 0x1p-149F);
    const double counts = (double)given[GIVEN_BEAM] * exp(-depth) * between(counter, 0.99, 1.01);
    given[GIVEN_COUNTS] = (float)fmin(fmax(counts, 0x1p-149), (double)FLT_MAX);
}

oracle_pixel seeded_image_pixel(uint32_t seed, int64_t index, depth_range range)
{
    uint64_t counter = counter_for(seed, index);
    oracle_pixel pixel;
    pixel.given[GIVEN_DEPTH] = draw_depth(&counter, range);
    pixel.given[GIVEN_BEAM] =
        (float)((range == DEPTHS_TAIL ? 1e30 : 1e6) * between(&counter, 0.5, 1));
    for (int input = GIVEN_TRANSMISSION_SEED; input <= GIVEN_LOG_SEED; input++)
        pixel.given[input] = (float)between(&counter, -1, 1);
    add_measurements(&counter, pixel.given);
    return pixel;
}

static float draw_seed(uint64_t *counter, double most)
{
    const double kind = draw(counter);
    const float size = of_any_size(counter, most);
    return kind < 0.25 ? 0 : kind < 0.625 ? size : -size;
}

oracle_pixel seeded_wild_pixel(uint32_t seed, int64_t index)
{
    uint64_t counter = counter_for(seed, index);
    oracle_pixel pixel;
    float *given = pixel.given;
    const double kind = draw(&counter);
    given[GIVEN_DEPTH] = kind < 0.125  ? of_any_size(&counter, MOST_POWER)
                         : kind < 0.25 ? (float)between(&counter, 0, 300)
                                       : draw_depth(&counter, DEPTHS_MIXED);
    given[GIVEN_BEAM] = draw(&counter) < 0.02 ? 0 : of_any_size(&counter, MOST_POWER);
    const double counts_power =
        log2((double)given[GIVEN_BEAM]) - (double)given[GIVEN_DEPTH] / M_LN2;
    for (int input = GIVEN_TRANSMISSION_SEED; input <= GIVEN_LOG_SEED; input++)
        given[input] = draw_seed(
            &counter, MOST_SEED_POWER - (input == GIVEN_COUNTS_SEED ? fmax(counts_power, 0) : 0));
    if (draw(&counter) < 0.1) /* terms that nearly cancel */
        given[GIVEN_REMOVED_SEED] = nextafterf(given[GIVEN_TRANSMISSION_SEED], 0);
    add_measurements(&counter, given);
    if (draw(&counter) < 0.25)
        given[GIVEN_COUNTS] = of_any_size(&counter, MOST_POWER);
    else if (draw(&counter) < 0.1)
        given[GIVEN_COUNTS] = nextafterf(given[GIVEN_OPEN_BEAM], 1);
    return pixel;
}
