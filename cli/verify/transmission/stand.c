#include "cli/verify/transmission/stand.h"

#include "runtime/base/memory.h"

#include <string.h>

enum { BLOCK_ARRAYS = ORACLE_INPUTS, LINE_FLOATS = 64, SHIFT = 4 };

_Static_assert((int)ORACLE_QUANTITIES <= BLOCK_ARRAYS, "a block holds the results too");

unsigned job_inputs(const job *work)
{
    const unsigned seeds = ONLY(GIVEN_TRANSMISSION_SEED) | ONLY(GIVEN_REMOVED_SEED) |
                           ONLY(GIVEN_COUNTS_SEED) | ONLY(GIVEN_LOG_SEED);
    const unsigned needs[ORACLE_QUANTITIES] = {
        [ORACLE_TRANSMISSION] = ONLY(GIVEN_DEPTH),
        [ORACLE_REMOVED] = ONLY(GIVEN_DEPTH),
        [ORACLE_COUNTS] = ONLY(GIVEN_DEPTH) | ONLY(GIVEN_BEAM),
        [ORACLE_LOG_TRANSMISSION] = ONLY(GIVEN_DEPTH),
        [ORACLE_INVERSE] = ONLY(GIVEN_REMOVED),
        [ORACLE_DEPTH_FROM_COUNTS] = ONLY(GIVEN_COUNTS) | ONLY(GIVEN_OPEN_BEAM),
        [ORACLE_DEPTH_GRADIENT] = ONLY(GIVEN_DEPTH) | ONLY(GIVEN_BEAM) | seeds,
        [ORACLE_BEAM_GRADIENT] = ONLY(GIVEN_DEPTH) | ONLY(GIVEN_BEAM) | seeds,
        [ORACLE_INVERSE_GRADIENT] = ONLY(GIVEN_REMOVED) | ONLY(GIVEN_TRANSMISSION_SEED)};
    unsigned inputs = 0;
    for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        inputs |= work->quantities & ONLY(quantity) ? needs[quantity] : 0;
    return inputs;
}

bool job_sums(const job *work, oracle_quantity quantity)
{
    return quantity == ORACLE_BEAM_GRADIENT && work->beam == PF_BEAM_DEVICE_SCALAR;
}

static int64_t result_length(const job *work, oracle_quantity quantity)
{
    if (!(work->quantities & ONLY(quantity)))
        return 0;
    return job_sums(work, quantity) ? 1 : work->length;
}

static int64_t stride_for(int64_t capacity)
{
    return (capacity + SHIFT + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS;
}

pf_status block_create(array_block *block, int64_t capacity)
{
    block->stride = stride_for(capacity);
    return PF_NEW(block->start, BLOCK_ARRAYS * block->stride);
}

oracle_pixel block_pixel(array_block inputs, const job *work, int64_t index)
{
    oracle_pixel pixel;
    for (int input = 0; input < ORACLE_INPUTS; input++) {
        const bool is_beam = input == GIVEN_BEAM || input == GIVEN_OPEN_BEAM;
        pixel.given[input] =
            array_at(inputs, input)[is_beam && work->beam != PF_BEAM_ARRAY ? 0 : index];
    }
    return pixel;
}

pf_status stand_open(stand *opened, pf_device *device, int64_t capacity, void *stream)
{
    const int64_t stride = stride_for(capacity);
    *opened = (stand){.inputs.stride = stride, .results.stride = stride};
    PF_TRY(pf_transmission_create(&opened->workspace, device, capacity, stream));
    PF_TRY(
        pf_transmission_allocate(opened->workspace, BLOCK_ARRAYS * stride, &opened->inputs.start));
    return pf_transmission_allocate(opened->workspace, BLOCK_ARRAYS * stride,
                                    &opened->results.start);
}

pf_status stand_upload(stand *on, const job *work, array_block inputs)
{
    on->first = block_pixel(inputs, work, 0);
    for (int input = 0; input < ORACLE_INPUTS; input++)
        if (job_inputs(work) & ONLY(input))
            PF_TRY(pf_transmission_upload(on->workspace, work->length, array_at(inputs, input),
                                          array_at(on->inputs, input)));
    return PF_OK;
}

pf_status stand_call(const stand *on, const job *work, pf_checking checking)
{
    const float *from[ORACLE_INPUTS];
    float *to[ORACLE_QUANTITIES];
    for (int input = 0; input < ORACLE_INPUTS; input++)
        from[input] = array_at(on->inputs, input);
    for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        to[quantity] = work->quantities & ONLY(quantity) ? array_at(on->results, quantity) : NULL;
    const pf_beam beam = {work->beam, on->first.given[GIVEN_BEAM], from[GIVEN_BEAM]};
    const pf_beam open_beam = {work->beam, on->first.given[GIVEN_OPEN_BEAM], from[GIVEN_OPEN_BEAM]};
    const pf_transmission_outputs outputs = {to[ORACLE_TRANSMISSION], to[ORACLE_REMOVED],
                                             to[ORACLE_COUNTS], to[ORACLE_LOG_TRANSMISSION]};
    const pf_transmission_seeds seeds = {from[GIVEN_TRANSMISSION_SEED], from[GIVEN_REMOVED_SEED],
                                         from[GIVEN_COUNTS_SEED], from[GIVEN_LOG_SEED]};
    pf_transmission *workspace = on->workspace;
    const int64_t length = work->length;
    if (work->quantities & ALL_FORWARD)
        PF_TRY(pf_transmission_forward(workspace, checking, length, from[GIVEN_DEPTH], &beam,
                                       &outputs));
    if (work->quantities & BOTH_GRADIENTS)
        PF_TRY(pf_transmission_gradient(workspace, checking, length, from[GIVEN_DEPTH], &beam,
                                        &seeds, to[ORACLE_DEPTH_GRADIENT],
                                        to[ORACLE_BEAM_GRADIENT]));
    if (to[ORACLE_INVERSE])
        PF_TRY(pf_transmission_inverse(workspace, checking, length, from[GIVEN_REMOVED],
                                       to[ORACLE_INVERSE]));
    if (to[ORACLE_INVERSE_GRADIENT])
        PF_TRY(pf_transmission_inverse_gradient(workspace, checking, length, from[GIVEN_REMOVED],
                                                seeds.transmission, to[ORACLE_INVERSE_GRADIENT]));
    if (to[ORACLE_DEPTH_FROM_COUNTS])
        PF_TRY(pf_transmission_depth_from_counts(workspace, checking, length, from[GIVEN_COUNTS],
                                                 &open_beam, to[ORACLE_DEPTH_FROM_COUNTS]));
    return PF_OK;
}

pf_status stand_download(const stand *on, const job *work, array_block results)
{
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        PF_TRY(pf_transmission_download(on->workspace, result_length(work, quantity),
                                        array_at(on->results, (int)quantity),
                                        array_at(results, (int)quantity)));
    return PF_OK;
}

bool job_results_equal(const job *work, array_block a, array_block b)
{
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        if (memcmp((const void *)array_at(a, (int)quantity),
                   (const void *)array_at(b, (int)quantity),
                   (size_t)result_length(work, quantity) * sizeof(float)) != 0)
            return false;
    return true;
}
