#include "cli/verify/transmission/suites.h"

#include "cli/verify/transmission/seeded.h"
#include "kernels_src/dialect.h"
#include "runtime/base/memory.h"

#include <float.h>

enum { NEIGHBOURS = 3, BITS_OF_INFINITY = 0x7f800000, BITS_OF_ONE = 0x3f800000 };

/* Each comes with both neighbours, as far as they are valid. */
static const float edge_depths[] = {0.0F,
                                    -0.0F,
                                    0x1p-149F,
                                    0x1p-126F,
                                    0x1p-25F,
                                    (float)(M_LN2 / 2),
                                    64,
                                    (float)(126 * M_LN2),
                                    (float)(149 * M_LN2),
                                    (float)(150 * M_LN2),
                                    110,
                                    (float)(278 * M_LN2),
                                    512,
                                    FLT_MAX};
static const float edge_beams[] = {0.0F, -0.0F, 0x1p-149F, 0x1p-126F, 1, 1e30F, FLT_MAX};

/* The depth, the beam, and the seeds of the transmission, the removed, the counts and the log. */
static const oracle_pixel gradient_cases[] = {
    {{0.7F, 1e6F, 3, 0, 0, 0}}, /* each seed alone */
    {{0.7F, 1e6F, 0, 3, 0, 0}},
    {{0.7F, 1e6F, 0, 0, 3, 0}},
    {{0.7F, 1e6F, 0, 0, 0, 3}},
    {{0.7F, 1e6F, 0, 0, 0, 0}},
    {{1, 1, 0x1p100F, 0x1p100F, 0, 1}}, /* terms that cancel */
    {{1, 0x1p50F, 0, 0x1p100F, 0x1p50F, 1}},
    {{0, 1, -0x1p100F, 1, 0, 0x1p100F}},
    {{0, 0x1p100F, -0x1p100F, 0x1p100F, 1, 0x1p100F}},
    {{110, 1e30F, 0, 0, 1, 0}}, /* products that outlive the transmission */
    {{150, 1, 1e30F, 0, 0, 0}},
    {{150, 1, 0, 0, 1e30F, 0}},
    {{270, FLT_MAX, 0, 0, FLT_MAX, 0}},
    {{100, FLT_MAX, 0, 0, FLT_MAX, 0}},
    {{2, 0, 1, -2, 1e30F, 3}}, /* no beam */
    {{2, 0, 0, 0, 5, 0}},
    {{0x1p-149F, 0x1p-149F, 0x1p-149F, -0x1p-149F, 0x1p-149F, 0x1p-149F}}};

/* Of all floats, those whose true result is nearest to a midpoint: within 2^−26 ULP. Each serves as
 * a depth and as a removed fraction. With a beam, the counts are that near to rounding to zero. */
static const oracle_pixel hardest_cases[] = {
    {{0x1p-25F}}, /* for the transmission */
    {{0x1.c1c4b8p-10F}},
    {{0x1.e1dbe2p-8F}},
    {{0x1.d2259ap+3F}},
    {{0x1p-24F}}, /* for the removed fraction */
    {{0x1.eb97f8p-19F}},
    {{0x1.f676d8p-9F}},
    {{0x1.6a09e6p-24F}}, /* for the inverse */
    {{0x1.7ffffap-21F}},
    {{0x1.32eed8p-19F}},
    {{0x1.1fffcap-17F}},
    {{0x1.dfff6ap-17F}},
    {{0x1.8dc024p-16F}},
    {{0x1.0016ap-10F}},
    {{0x1.1d9188p-9F}},
    {{0x1.2b786cp+4F, 0x1.007e58p-123F}}, /* for the counts */
    {{0x1.6fdd34p+4F, 0x1.1ff606p-117F}},
    {{0x1.451436p+6F, 0x1.2fe614p-33F}},
    {{0x1.bb0a28p+6F, 0x1.bb7f9p+9F}}};

static suite shard_of(suite whole, const suite_settings *settings)
{
    const int64_t length = settings->exhaustive ? whole.work.length : 0;
    whole.first = length * settings->shard / settings->shards;
    whole.work.length = length * (settings->shard + 1) / settings->shards - whole.first;
    return whole;
}

suite suite_describe(suite_id id, const suite_settings *settings)
{
    const int64_t points = settings->points;
    const int64_t edges = NEIGHBOURS * PF_COUNT_OF(edge_depths) * PF_COUNT_OF(edge_beams);
    const unsigned of_beam =
        ONLY(ORACLE_COUNTS) | ONLY(ORACLE_DEPTH_FROM_COUNTS) | (unsigned)BOTH_GRADIENTS;
    const suite suites[SUITE_COUNT] = {
        {"range", 0, {points, ALL_FORWARD, PF_BEAM_HOST_SCALAR}},
        {"weak", 0, {points, ALL_FORWARD, PF_BEAM_ARRAY}},
        {"tail", 0, {points, ALL_FORWARD, PF_BEAM_DEVICE_SCALAR}},
        {"inverse", 0, {points, ONLY(ORACLE_INVERSE), PF_BEAM_NONE}},
        {"edges", 0, {edges, ALL_QUANTITIES, PF_BEAM_ARRAY}},
        {"gradients", 0, {PF_COUNT_OF(gradient_cases), BOTH_GRADIENTS, PF_BEAM_ARRAY}},
        {"hardest",
         0,
         {PF_COUNT_OF(hardest_cases), ALL_FORWARD | ONLY(ORACLE_INVERSE), PF_BEAM_ARRAY}},
        {"seeded", 0, {settings->samples, ALL_QUANTITIES, PF_BEAM_ARRAY}},
        {"seeded-scalar", 0, {settings->samples, of_beam, PF_BEAM_DEVICE_SCALAR}},
        {"every-depth", 0, {BITS_OF_INFINITY + 1, ALL_FORWARD, PF_BEAM_ARRAY}},
        {"every-removed", 0, {BITS_OF_ONE + 1, ONLY(ORACLE_INVERSE), PF_BEAM_NONE}}};
    return id >= SUITE_EVERY_DEPTH ? shard_of(suites[id], settings) : suites[id];
}

static oracle_pixel sweep_pixel(suite_id id, double share)
{
    static const struct {
        double from, to;
        bool geometric;
        float beam;
    } sweeps[SWEEPS] = {{0, 20, false, 1e6F},
                        {1e-12, 0.1, true, 1e6F},
                        {80, 200, false, 1e30F},
                        {1e-12, 0.9, true, 0}};
    const double from = sweeps[id].from;
    const double to = sweeps[id].to;
    const double value =
        sweeps[id].geometric ? from * pow(to / from, share) : from + (to - from) * share;
    oracle_pixel pixel = {.given[GIVEN_BEAM] = sweeps[id].beam};
    pixel.given[id == SUITE_INVERSE ? GIVEN_REMOVED : GIVEN_DEPTH] = (float)value;
    return pixel;
}

/* Lets the depth serve the inverses too, within their ranges. */
static oracle_pixel with_inverses(oracle_pixel pixel)
{
    const float depth = pixel.given[GIVEN_DEPTH];
    pixel.given[GIVEN_REMOVED] = depth < 1 ? depth : nextafterf(1, 0);
    pixel.given[GIVEN_COUNTS] = fmaxf(depth, 0x1p-149F);
    pixel.given[GIVEN_OPEN_BEAM] = fmaxf(pixel.given[GIVEN_BEAM], 0x1p-149F);
    return pixel;
}

static oracle_pixel edge_pixel(size_t index)
{
    const float beam = edge_beams[index % PF_COUNT_OF(edge_beams)];
    index /= PF_COUNT_OF(edge_beams);
    const float middle = edge_depths[index / NEIGHBOURS];
    const float towards[NEIGHBOURS] = {0, middle, FLT_MAX};
    const float depth = nextafterf(middle, towards[index % NEIGHBOURS]);
    return with_inverses((oracle_pixel){{depth, beam, 0.75F, -1.5F, 0.5F, 0x1p-140F}});
}

/* Index 0 is −0, and the floats from +0 up follow. */
static float nth_float(int64_t index)
{
    return index == 0 ? -0.0F : pf_bits_float((uint32_t)(index - 1));
}

/* With the one beam that brings the counts nearest to rounding to zero, where there is one. */
static oracle_pixel exhaustive_depth(int64_t index)
{
    const float depth = nth_float(index);
    const bool has_brink = depth > 0.5F && depth < 193;
    const double beam = has_brink ? fmin(0x1p-150 * exp((double)depth), (double)FLT_MAX) : 1e30;
    return (oracle_pixel){{depth, (float)beam}};
}

oracle_pixel suite_pixel(suite_id id, const suite_settings *settings, int64_t index)
{
    switch (id) {
    case SUITE_EDGES: return edge_pixel((size_t)index);
    case SUITE_GRADIENTS: return gradient_cases[index];
    case SUITE_HARDEST: return with_inverses(hardest_cases[index]);
    case SUITE_SEEDED: return seeded_wild_pixel(settings->seed, index);
    case SUITE_SEEDED_SCALAR: return seeded_image_pixel(settings->seed, index, DEPTHS_MIXED);
    case SUITE_EVERY_DEPTH: return exhaustive_depth(index);
    case SUITE_EVERY_REMOVED: return (oracle_pixel){.given[GIVEN_REMOVED] = nth_float(index)};
    default: return sweep_pixel(id, (double)index / (double)(settings->points - 1));
    }
}
