/* The columns by which a run is judged: whether it has converged, as `time.converged` asks, and
 * whether its statistics cover a settled flow. */
#ifndef PF_CLI_RESULTS_WATCH_H
#define PF_CLI_RESULTS_WATCH_H

#include "cli/results/stopping.h"
#include "cli/results/tally.h"

#include <jansson.h>

typedef struct {
    const tally *totals;
    PF_LIST(size_t) columns;
    watched_signal *signals; /* one for each of those */
    int first_block;         /* from which the run has converged; −1 while it has not */
} watch;

/* Refuses a `time.converged` that names no column. The watch starts as zeros, and is released in
 * either case. Both calls that return an int print their error and return an exit code. */
int watch_create(watch *judge, const pf_plan *plan, const tally *totals);
void watch_release(watch *judge);

/* The same refusals, for a plan that is not run. */
int watch_check_plan(const pf_plan *plan);

/* The most steps that may follow `step` before watch_update. */
int64_t watch_steps_to_go(const watch *judge, int64_t step);

/* Judges the run, whose samples up to `step` are in the tally. */
void watch_update(watch *judge, int64_t step);

static inline bool watch_has_converged(const watch *judge)
{
    return judge->first_block >= 0;
}

/* The step from which the statistics count: later than output.average_from, if a run has converged
 * after a transient. */
int64_t watch_window_start(const watch *judge);

/* For a run that is done: a list of what is wrong with its statistics. NULL if memory runs out. */
json_t *watch_warnings(const watch *judge);

#endif
