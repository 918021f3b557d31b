/* Rates by the wall clock, in batches that are long enough for it. */
#ifndef PF_CLI_BENCH_TIMING_H
#define PF_CLI_BENCH_TIMING_H

#include <patchflow/patchflow.h>

enum { TIMING_BATCHES = 5 };

typedef struct {
    int64_t repeats; /* steps or copies in a batch */
    double seconds[TIMING_BATCHES];
    double median; /* these three are per second */
    double least;
    double most;
} timing;

/* Rates of cell updates. */
pf_status timing_of_steps(pf_simulation *simulation, timing *measured);

/* Rates of bytes read plus bytes written, between two buffers of this size. */
pf_status timing_of_copy(pf_device *device, uint64_t bytes, timing *measured);

#endif
