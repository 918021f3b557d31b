#include "cli/bench/transmission/records.h"

#include "cli/clock.h"
#include "engine/transmission/workspace.h"

#include <stdlib.h>

enum {
    OF_DEPTH = ONLY(ORACLE_DEPTH_GRADIENT),
    TRANSMISSION = ONLY(ORACLE_TRANSMISSION),
    REMOVED = ONLY(ORACLE_REMOVED),
    COUNTS = ONLY(ORACLE_COUNTS),
    LOGARITHM = ONLY(ORACLE_LOG_TRANSMISSION)
};

const workload workloads[] = {
    {"forward", PF_BEAM_HOST_SCALAR, MANNER_PLAIN, {ALL_FORWARD}},
    {"forward", PF_BEAM_DEVICE_SCALAR, MANNER_PLAIN, {ALL_FORWARD}},
    {"forward", PF_BEAM_ARRAY, MANNER_PLAIN, {ALL_FORWARD}},
    {"gradient", PF_BEAM_HOST_SCALAR, MANNER_PLAIN, {OF_DEPTH}},
    {"gradient", PF_BEAM_DEVICE_SCALAR, MANNER_PLAIN, {BOTH_GRADIENTS}},
    {"gradient", PF_BEAM_ARRAY, MANNER_PLAIN, {BOTH_GRADIENTS}},
    {"four launches",
     PF_BEAM_HOST_SCALAR,
     MANNER_PLAIN,
     {TRANSMISSION, REMOVED, COUNTS, LOGARITHM}},
    {"transmission alone", PF_BEAM_NONE, MANNER_PLAIN, {TRANSMISSION}},
    {"removed alone", PF_BEAM_NONE, MANNER_PLAIN, {REMOVED}},
    {"counts alone", PF_BEAM_HOST_SCALAR, MANNER_PLAIN, {COUNTS}},
    {"log alone", PF_BEAM_NONE, MANNER_PLAIN, {LOGARITHM}},
    {"forward and gradient", PF_BEAM_DEVICE_SCALAR, MANNER_PLAIN, {ALL_FORWARD, BOTH_GRADIENTS}},
    {"the two as a graph", PF_BEAM_DEVICE_SCALAR, MANNER_GRAPH, {ALL_FORWARD, BOTH_GRADIENTS}},
    {"checked forward", PF_BEAM_HOST_SCALAR, MANNER_CHECKED, {ALL_FORWARD}},
    {"checked gradient", PF_BEAM_HOST_SCALAR, MANNER_CHECKED, {OF_DEPTH}},
    {"forward", PF_BEAM_HOST_SCALAR, MANNER_SMALL_GROUPS, {ALL_FORWARD}},
    {"gradient", PF_BEAM_HOST_SCALAR, MANNER_SMALL_GROUPS, {OF_DEPTH}},
    {"unaligned forward", PF_BEAM_HOST_SCALAR, MANNER_UNALIGNED, {ALL_FORWARD}},
    {"inverse", PF_BEAM_NONE, MANNER_PLAIN, {ONLY(ORACLE_INVERSE)}},
    {"inverse gradient", PF_BEAM_NONE, MANNER_PLAIN, {ONLY(ORACLE_INVERSE_GRADIENT)}},
    {"depth from counts", PF_BEAM_ARRAY, MANNER_PLAIN, {ONLY(ORACLE_DEPTH_FROM_COUNTS)}},
    {0}};

typedef struct {
    testbed *bed;
    record *taken;
    const timing_settings *settings;
    stand on;
    const pf_program *graph; /* or NULL */
} measuring;

static uint64_t bytes_of(const workload *timed, int64_t length)
{
    const unsigned beams = ONLY(GIVEN_BEAM) | ONLY(GIVEN_OPEN_BEAM);
    int arrays = 0;
    for (int call = 0; call < WORKLOAD_CALLS; call++) {
        const job work = {length, timed->calls[call], timed->beam};
        const bool scalar = timed->beam != PF_BEAM_ARRAY;
        arrays += __builtin_popcount(job_inputs(&work) & ~(scalar ? beams : 0));
        arrays += __builtin_popcount(work.quantities & ~(scalar ? ONLY(ORACLE_BEAM_GRADIENT) : 0));
    }
    return (uint64_t)arrays * (uint64_t)length * sizeof(float);
}

static pf_status work_once(const measuring *self)
{
    const workload *timed = self->taken->timed;
    if (self->graph != NULL)
        return pf_queue_replay(self->bed->queue, self->graph);
    for (int call = 0; call < WORKLOAD_CALLS; call++)
        PF_TRY(stand_call(&self->on, &(job){self->bed->length, timed->calls[call], timed->beam},
                          timed->manner == MANNER_CHECKED ? PF_CHECKED : PF_UNCHECKED));
    return PF_OK;
}

/* The inputs are random numbers, as a copy's should be. */
static pf_status copy_once(const measuring *self)
{
    const stand *on = &self->bed->on;
    return pf_queue_copy(self->bed->queue, on->results.start, on->inputs.start,
                         self->taken->bytes / 2);
}

static pf_status time_batch(const measuring *self, pf_status (*once)(const measuring *),
                            int64_t iterations, double *seconds)
{
    PF_TRY(pf_queue_start_timer(self->bed->queue));
    const double began = clock_seconds();
    for (int64_t done = 0; done < iterations; done++)
        PF_TRY(once(self));
    const double ended = clock_seconds();
    PF_TRY(pf_queue_stop_timer(self->bed->queue, seconds));
    if (once == work_once && self->taken->timed->manner == MANNER_CHECKED)
        *seconds = ended - began;
    return PF_OK;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void summarise(spread *times, const timing_settings *settings)
{
    const size_t count = (size_t)settings->batches;
    double sorted[MOST_BATCHES];
    for (size_t batch = 0; batch < count; batch++)
        sorted[batch] = times->samples[batch] /= (double)settings->iterations;
    qsort(sorted, count, sizeof *sorted, by_value);
    times->least = sorted[0];
    times->median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    times->most = sorted[count - 1];
}

/* The work and the copy take turns, so that a drifting clock moves both. */
static pf_status time_both(const measuring *self)
{
    const timing_settings *settings = self->settings;
    record *taken = self->taken;
    double unused = 0;
    PF_TRY(time_batch(self, copy_once, settings->warm_up, &unused));
    PF_TRY(time_batch(self, work_once, settings->warm_up, &unused));
    for (int64_t batch = 0; batch < settings->batches; batch++) {
        PF_TRY(time_batch(self, work_once, settings->iterations, &taken->work.samples[batch]));
        PF_TRY(time_batch(self, copy_once, settings->iterations, &taken->copy.samples[batch]));
    }
    summarise(&taken->work, settings);
    summarise(&taken->copy, settings);
    return PF_OK;
}

static pf_status capture(measuring *self)
{
    PF_TRY(pf_queue_begin_capture(self->bed->queue));
    const pf_status status = work_once(self);
    const pf_status ended = pf_queue_end_capture(self->bed->queue, &self->graph);
    return status != PF_OK ? status : ended;
}

static pf_status check_and_time(measuring *self)
{
    const array_block results = self->bed->on.results;
    const uint32_t not_a_number = UINT32_MAX;
    if (self->taken->timed->manner == MANNER_GRAPH)
        PF_TRY(capture(self));
    PF_TRY(pf_queue_fill(self->bed->queue, results.start, not_a_number,
                         (size_t)(ORACLE_QUANTITIES * results.stride)));
    PF_TRY(work_once(self));
    PF_TRY(pf_transmission_status(self->on.workspace));
    PF_TRY(testbed_check(self->bed, &self->on, self->taken->timed, &self->taken->wrong));
    return self->taken->wrong == NULL ? time_both(self) : PF_OK;
}

pf_status record_take(record *taken, testbed *bed, const workload *timed,
                      const timing_settings *settings)
{
    measuring self = {bed, taken, settings, bed->on, NULL};
    if (timed->manner == MANNER_SMALL_GROUPS)
        self.on.workspace = bed->small_groups;
    if (timed->manner == MANNER_UNALIGNED)
        self.on.results.start++;
    const pf_transmission_info *info = pf_transmission_describe(self.on.workspace);
    *taken = (record){.timed = timed,
                      .depths = bed->depths,
                      .length = bed->length,
                      .threads = self.on.workspace->threads,
                      .bytes = bytes_of(timed, bed->length),
                      .status_bytes = info->status_bytes,
                      .scratch_bytes = info->scratch_bytes};
    PF_TRY(pf_queue_enter(bed->queue));
    return pf_queue_leave_after(bed->queue, check_and_time(&self));
}
