/* The CPU goes tile by tile. Each array of a tile is whole and present, if need be as a padded
 * copy, so that one loop without branches serves every set of outputs and every beam. */
#include "kernels_src/transmission/host.h"

#include "kernels_src/targets.h"
#include "kernels_src/transmission/operations.h"

enum { INPUT, BEAM, FIRST_SEED, SOURCES = FIRST_SEED + PF_SLOTS };

typedef struct {
    uint32_t first, count;
    const float *sources[SOURCES];
    float stand_ins[SOURCES][PF_TILE];
} tile_inputs;

typedef struct {
    float outputs[PF_SLOTS][PF_TILE];
    double terms[PF_TILE];
    uint32_t causes[PF_TILE];
} tile_results;

/* As on the GPU, the padding is pixels that every operation accepts, with seeds of zero. */
PF_INLINE void prepare_stand_ins(const pf_operator_arguments *arguments, tile_inputs *tile)
{
    const float beam = arguments->place == PF_PLACE_host     ? arguments->host_beam
                       : arguments->place == PF_PLACE_scalar ? *arguments->beam
                                                             : 1.0F;
    const float padding[SOURCES] = {[INPUT] = 0.5F, [BEAM] = beam};
    for (int source = 0; source < SOURCES; source++)
        for (int k = 0; k < PF_TILE; k++)
            tile->stand_ins[source][k] = padding[source];
}

/* Only the last tile is short, so a stand-in is overwritten at most once. */
PF_INLINE void find_sources(const pf_operator_arguments *arguments, tile_inputs *tile)
{
    const float *arrays[SOURCES] = {arguments->input,
                                    arguments->place == PF_PLACE_array ? arguments->beam : NULL};
    memcpy(&arrays[FIRST_SEED], arguments->seeds, sizeof arguments->seeds);
    const uint32_t rest = arguments->length - tile->first;
    tile->count = rest < PF_TILE ? rest : PF_TILE;
    for (int source = 0; source < SOURCES; source++) {
        const float *array = arrays[source];
        if (array && tile->count < PF_TILE)
            memcpy(tile->stand_ins[source], array + tile->first, tile->count * sizeof *array);
        tile->sources[source] =
            array && tile->count == PF_TILE ? array + tile->first : tile->stand_ins[source];
    }
}

PF_INLINE void compute(uint32_t operation, bool only_checks, bool wants_first,
                       const tile_inputs *tile, tile_results *restrict results)
{
    const float *const *from = tile->sources;
    for (int k = 0; k < PF_TILE; k++) {
        const pf_pixel pixel = {from[INPUT][k],
                                from[BEAM][k],
                                {from[FIRST_SEED][k], from[FIRST_SEED + 1][k],
                                 from[FIRST_SEED + 2][k], from[FIRST_SEED + 3][k]}};
        if (only_checks) {
            results->causes[k] = pf_pixel_cause(operation, &pixel);
            continue;
        }
        const pf_pixel_result result = pf_operate(operation, wants_first, &pixel);
        PF_UNROLL
        for (int slot = 0; slot < PF_SLOTS; slot++)
            results->outputs[slot][k] = result.outputs[slot];
        if (operation == PF_OPERATION_gradient)
            results->terms[k] = result.beam_term;
        results->causes[k] = result.cause;
    }
}

#define COMPUTE(operation)                                                                         \
    case PF_OPERATION_##operation:                                                                 \
        compute(PF_OPERATION_##operation, only_checks, arguments->outputs[0], tile, results);      \
        break

PF_INLINE void compute_any(const pf_operator_arguments *arguments, bool only_checks,
                           const tile_inputs *tile, tile_results *results)
{
    switch (arguments->operation) {
    default:
        COMPUTE(forward);
        COMPUTE(gradient);
        COMPUTE(inverse);
        COMPUTE(inverse_gradient);
        COMPUTE(depth_from_counts);
    }
}

PF_INLINE void raise_causes(pf_status_slot status, const tile_inputs *tile, const uint32_t *causes)
{
    uint32_t any = 0;
    for (int k = 0; k < PF_TILE; k++)
        any |= causes[k];
    for (uint32_t k = 0; any != 0 && k < tile->count; k++)
        if (causes[k] != PF_CAUSE_NONE)
            pf_raise(status, tile->first + k, causes[k]);
}

/* Overwrites the values. */
PF_INLINE double sum_tile(double values[PF_TILE])
{
    for (size_t count = PF_TILE / 2; count > 0; count /= 2)
        for (size_t k = 0; k < count; k++)
            values[k] = values[2 * k] + values[2 * k + 1];
    return values[0];
}

PF_INLINE void store(const pf_operator_arguments *arguments, const tile_inputs *tile,
                     tile_results *results)
{
    for (int slot = 0; slot < PF_SLOTS; slot++)
        if (arguments->outputs[slot])
            memcpy(arguments->outputs[slot] + tile->first, results->outputs[slot],
                   tile->count * sizeof(float));
    if (arguments->tile_sums && arguments->operation == PF_OPERATION_gradient)
        arguments->tile_sums[tile->first / PF_TILE] = sum_tile(results->terms);
}

PF_INLINE void run_groups(const pf_operator_arguments *arguments, bool only_checks, int64_t first,
                          int64_t end)
{
    tile_inputs tile;
    tile_results results;
    prepare_stand_ins(arguments, &tile);
    for (tile.first = (uint32_t)first * arguments->group_pixels;
         tile.first < end * arguments->group_pixels && tile.first < arguments->length;
         tile.first += PF_TILE) {
        find_sources(arguments, &tile);
        compute_any(arguments, only_checks, &tile, &results);
        raise_causes(arguments->status, &tile, results.causes);
        if (!only_checks)
            store(arguments, &tile, &results);
    }
}

#define FUNCTION(name, only_checks, set)                                                           \
    PF_TARGET_##set static void name##_##set(const void *arguments, int64_t first, int64_t end)    \
    {                                                                                              \
        run_groups(arguments, only_checks, first, end);                                            \
    }

FUNCTION(operate, false, baseline)
FUNCTION(operate, false, avx2)
FUNCTION(operate, false, avx512)
FUNCTION(check, true, baseline)
FUNCTION(check, true, avx2)

static void sum(const void *untyped, int64_t first, int64_t end)
{
    const pf_sum_arguments *arguments = untyped;
    for (int64_t tile = first; tile < end; tile++) {
        double values[PF_TILE] = {0};
        for (int64_t k = 0; k < PF_TILE && tile * PF_TILE + k < arguments->count; k++)
            values[k] = arguments->values[tile * PF_TILE + k];
        pf_store_sum(arguments, tile, sum_tile(values));
    }
}

pf_operator_functions pf_host_operator(pf_instruction_set set)
{
    static const pf_operator_functions functions[PF_SET_COUNT] = {
        {operate_baseline, check_baseline, sum},
        {operate_avx2, check_avx2, sum},
        {operate_avx512, check_avx2, sum}};
    return functions[set];
}
