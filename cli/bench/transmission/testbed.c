#include "cli/bench/transmission/records.h"

#include "cli/clock.h"
#include "engine/transmission/workspace.h"
#include "runtime/base/memory.h"

/* A prime, so that no group of threads lines up with it. */
enum { PERIOD = 65521, PERIODS_AT_ONCE = 64, SEED = 1 };

static int64_t least_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

pf_status testbed_open(testbed *bed, pf_device *device, int64_t length)
{
    static const pf_sources no_kernels = {0};
    *bed = (testbed){.length = length, .period = least_of(length, PERIOD)};
    PF_TRY(score_create_pool(&bed->pool, device));
    PF_TRY(block_create(&bed->inputs, bed->period));
    PF_TRY(block_create(&bed->results, bed->period));
    PF_TRY(PF_NEW(bed->later_periods, least_of(length, PERIODS_AT_ONCE * bed->period)));
    PF_TRY(pf_queue_open(&bed->queue, device, &no_kernels));
    void *stream = pf_queue_stream(bed->queue);
    const double began = clock_seconds();
    PF_TRY(pf_transmission_create_with(&bed->small_groups, device, length, stream, SMALL_GROUP));
    bed->creation_seconds = clock_seconds() - began;
    return stand_open(&bed->on, device, length, stream);
}

void testbed_close(testbed *bed)
{
    pf_transmission_destroy(bed->small_groups);
    pf_transmission_destroy(bed->on.workspace);
    (void)pf_queue_close(&bed->queue);
    pf_queue_abandon(bed->queue);
    pf_free(bed->later_periods);
    pf_free(bed->results.start);
    pf_free(bed->inputs.start);
    pf_pool_destroy(bed->pool);
}

static pf_status repeat_inputs(const testbed *bed)
{
    for (int input = 0; input < ORACLE_INPUTS; input++) {
        float *array = array_at(bed->on.inputs, input);
        for (int64_t filled = bed->period; filled < bed->length; filled *= 2)
            PF_TRY(pf_queue_copy(bed->queue, array + filled, array,
                                 (size_t)least_of(filled, bed->length - filled) * sizeof *array));
    }
    return pf_queue_wait(bed->queue);
}

pf_status testbed_fill(testbed *bed, depth_range depths)
{
    bed->depths = depths;
    for (int64_t index = 0; index < bed->period; index++) {
        const oracle_pixel pixel = seeded_image_pixel(SEED, index, depths);
        for (int input = 0; input < ORACLE_INPUTS; input++)
            array_at(bed->inputs, input)[index] = pixel.given[input];
    }
    PF_TRY(stand_upload(&bed->on, &(job){bed->period, ALL_QUANTITIES, PF_BEAM_ARRAY}, bed->inputs));
    PF_TRY(pf_queue_enter(bed->queue));
    return pf_queue_leave_after(bed->queue, repeat_inputs(bed));
}

bool testbed_can_run(const testbed *bed, const workload *timed)
{
    return timed->manner != MANNER_GRAPH || pf_queue_can_capture(bed->queue);
}

static pf_status check_repeats(testbed *bed, const stand *on, int quantity, bool *repeats)
{
    const int64_t step = PERIODS_AT_ONCE * bed->period;
    *repeats = true;
    for (int64_t first = bed->period; first < bed->length; first += step) {
        const int64_t count = least_of(step, bed->length - first);
        PF_TRY(pf_transmission_download(
            on->workspace, count, array_at(on->results, quantity) + first, bed->later_periods));
        for (int64_t start = 0; start < count; start += bed->period)
            *repeats &= memcmp((const void *)(bed->later_periods + start),
                               (const void *)array_at(bed->results, quantity),
                               (size_t)least_of(bed->period, count - start) * sizeof(float)) == 0;
    }
    return PF_OK;
}

pf_status testbed_check(testbed *bed, const stand *on, const workload *timed, const char **wrong)
{
    job work = {.length = bed->period, .beam = timed->beam};
    for (int call = 0; call < WORKLOAD_CALLS; call++)
        work.quantities |= timed->calls[call];
    score scores[ORACLE_QUANTITIES] = {0};
    PF_TRY(stand_download(on, &work, bed->results));
    score_job(scores, bed->pool, &work, bed->inputs, bed->results, bed->length);
    *wrong = NULL;
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++) {
        bool repeats = true;
        if (work.quantities & ONLY(quantity) && !job_sums(&work, quantity))
            PF_TRY(check_repeats(bed, on, (int)quantity, &repeats));
        if (!repeats || scores[quantity].wrong > 0)
            *wrong = oracle_quantity_name(quantity);
    }
    return PF_OK;
}
