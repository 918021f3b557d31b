#include "cli/bench/timing.h"

#include "cli/clock.h"
#include "runtime/queue.h"

#include <math.h>

static const double batch_seconds = 0.2;

/* Does its work `repeats` times, and waits for the device. */
typedef pf_status repeated_work(void *context, int64_t repeats);

static pf_status time_batch(repeated_work *work, void *context, int64_t repeats, double *seconds)
{
    const double began = clock_seconds();
    const pf_status status = work(context, repeats);
    *seconds = clock_seconds() - began;
    return status;
}

/* Finding the batch's length also warms the device. It becomes a multiple of `period`. */
static pf_status size_batch(repeated_work *work, void *context, int64_t period, int64_t *repeats)
{
    double seconds = 0;
    for (*repeats = period;; *repeats *= 2) {
        PF_TRY(time_batch(work, context, *repeats, &seconds));
        if (seconds >= batch_seconds / 4)
            break;
    }
    const int64_t periods = *repeats / period;
    *repeats = period * (int64_t)ceil((double)periods * batch_seconds / seconds);
    return time_batch(work, context, *repeats, &seconds);
}

static pf_status measure(repeated_work *work, void *context, int64_t period, double amount,
                         timing *measured)
{
    PF_TRY(size_batch(work, context, period, &measured->repeats));
    double rates[TIMING_BATCHES] = {0}; /* in rising order */
    for (int batch = 0; batch < TIMING_BATCHES; batch++) {
        PF_TRY(time_batch(work, context, measured->repeats, &measured->seconds[batch]));
        const double rate = amount * (double)measured->repeats / measured->seconds[batch];
        int place = batch;
        for (; place > 0 && rates[place - 1] > rate; place--)
            rates[place] = rates[place - 1];
        rates[place] = rate;
    }
    measured->least = rates[0];
    measured->median = rates[TIMING_BATCHES / 2];
    measured->most = rates[TIMING_BATCHES - 1];
    return PF_OK;
}

static pf_status take_steps(void *simulation, int64_t steps)
{
    return pf_simulation_step(simulation, steps);
}

pf_status timing_of_steps(pf_simulation *simulation, timing *measured)
{
    /* Every batch holds the same number of samples, unless they are too rare to matter. */
    const pf_plan_info *info = pf_plan_describe(pf_simulation_plan(simulation));
    const int64_t period =
        info->sample_every > 0 && info->sample_every <= 100 ? info->sample_every : 1;
    return measure(take_steps, simulation, period, (double)info->updates_per_step, measured);
}

typedef struct {
    pf_queue *queue;
    void *buffers[2];
    size_t bytes;
} copy_work;

/* To and fro, as the steps go between their two buffers. */
static pf_status make_copies(void *context, int64_t copies)
{
    const copy_work *work = context;
    for (int64_t copy = 0; copy < copies; copy++)
        PF_TRY(pf_queue_copy(work->queue, work->buffers[1 - copy % 2], work->buffers[copy % 2],
                             work->bytes));
    return pf_queue_wait(work->queue);
}

static pf_status measure_copies(copy_work *work, timing *measured)
{
    const uint32_t pattern = 0x3c23d70a; /* zeros could be faster */
    for (int index = 0; index < 2; index++) {
        PF_TRY(pf_queue_allocate(work->queue, work->bytes, &work->buffers[index]));
        PF_TRY(pf_queue_fill(work->queue, work->buffers[index], pattern, work->bytes / 4));
    }
    PF_TRY(pf_queue_wait(work->queue));
    return measure(make_copies, work, 2, 2 * (double)work->bytes, measured);
}

pf_status timing_of_copy(pf_device *device, uint64_t bytes, timing *measured)
{
    static const pf_sources no_kernels = {0};
    copy_work work = {.bytes = bytes};
    PF_TRY(pf_queue_open(&work.queue, device, &no_kernels));
    pf_status status = pf_queue_enter(work.queue);
    if (status == PF_OK)
        status = pf_queue_leave_after(work.queue, measure_copies(&work, measured));
    const pf_status closed = pf_queue_close(&work.queue);
    if (work.queue != NULL)
        pf_queue_abandon(work.queue);
    return status != PF_OK ? status : closed;
}
