/* What the transmission benchmark times, and how. */
#ifndef PF_CLI_BENCH_TRANSMISSION_RECORDS_H
#define PF_CLI_BENCH_TRANSMISSION_RECORDS_H

#include "cli/verify/transmission/score.h"
#include "cli/verify/transmission/seeded.h"
#include "runtime/queue.h"

enum { LEAST_BATCHES = 5, MOST_BATCHES = 101, WORKLOAD_CALLS = 4, SMALL_GROUP = 128 };

typedef enum {
    MANNER_PLAIN,
    MANNER_SMALL_GROUPS,
    MANNER_UNALIGNED,
    MANNER_GRAPH,
    MANNER_CHECKED /* by the wall clock */
} workload_manner;

typedef struct {
    const char *name;
    pf_beam_kind beam;
    workload_manner manner;
    unsigned calls[WORKLOAD_CALLS]; /* the quantities of each; 0 for no call */
} workload;

/* Ends with one that has no name. */
extern const workload workloads[];

typedef struct {
    int64_t iterations, warm_up, batches;
} timing_settings;

/* Seconds an iteration. */
typedef struct {
    double samples[MOST_BATCHES];
    double median, least, most;
} spread;

typedef struct {
    const workload *timed;
    depth_range depths;
    int64_t length;
    int threads;
    uint64_t bytes; /* read and written by an iteration, each once */
    uint64_t status_bytes, scratch_bytes;
    const char *wrong; /* the name of a quantity that failed its check; it is then not timed */
    spread work, copy;
} record;

/* The arrays for one length. Their contents repeat with a period, so that the oracle need only see
 * the first, and the rest is compared with that. */
typedef struct {
    int64_t length, period;
    depth_range depths;
    pf_pool *pool;
    pf_queue *queue; /* owns the stream, and times it */
    stand on;
    pf_transmission *small_groups;
    double creation_seconds;     /* of that workspace, which comes first and so may compile */
    array_block inputs, results; /* on the host, a period each */
    float *later_periods;
} testbed;

/* The caller closes it, also after a failure. */
pf_status testbed_open(testbed *bed, pf_device *device, int64_t length);
void testbed_close(testbed *bed);

pf_status testbed_fill(testbed *bed, depth_range depths);
bool testbed_can_run(const testbed *bed, const workload *timed);

/* Names a quantity of the workload that is wrong in `on`'s results, or gives NULL. */
pf_status testbed_check(testbed *bed, const stand *on, const workload *timed, const char **wrong);

pf_status record_take(record *taken, testbed *bed, const workload *timed,
                      const timing_settings *settings);

#endif
