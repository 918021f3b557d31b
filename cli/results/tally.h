/* The running statistics of every body and probe. Each body's and probe's struct is all of its
 * state, and holds no pointer. */
#ifndef PF_CLI_RESULTS_TALLY_H
#define PF_CLI_RESULTS_TALLY_H

#include "cli/results/history.h"
#include "cli/results/reading.h"
#include "cli/results/statistic.h"

typedef struct {
    statistic drag;
    statistic lift;
    statistic force[3];
    statistic torque[3];
    history side_force[2]; /* along y and z */
} body_tally;

typedef struct {
    statistic pressure;
    statistic velocity[3];
} probe_tally;

typedef struct {
    const pf_plan_info *plan;
    body_tally *bodies;
    probe_tally *probes;
    int64_t samples; /* from average_from on */
} tally;

/* Returns an exit code. The tally starts as zeros, and is released in either case. */
int tally_create(tally *totals, const pf_plan_info *plan);
void tally_release(tally *totals);

void tally_add_sample(tally *totals, const reading *sample);

/* The final step gives each `last`, and the whole of each STAT if no sample has counted. */
void tally_add_final(tally *totals, const reading *final);

/* Of the side force that swings the most. NaN in a steady flow, or without `reference`. */
double tally_strouhal(const tally *totals, int body);

#endif
