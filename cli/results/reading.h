/* Every body's force and every probe's values at one step. The calls return an exit code. */
#ifndef PF_CLI_RESULTS_READING_H
#define PF_CLI_RESULTS_READING_H

#include <patchflow/patchflow.h>

typedef struct {
    int64_t step;
    pf_force *forces; /* in the plan's order */
    pf_probe *probes;
} reading;

/* The reading starts as zeros, and is released in either case. */
int reading_create(reading *values, const pf_plan_info *plan);
void reading_release(reading *values);

int reading_take_sample(reading *values, const pf_simulation *simulation, int64_t index);
int reading_take_last(reading *values, const pf_simulation *simulation);

/* Results list a torque's axes from this one on: z alone in 2D. */
int first_torque_axis(const pf_plan_info *plan);

#endif
