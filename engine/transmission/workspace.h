/* The inside of a transmission workspace. */
#ifndef PF_ENGINE_TRANSMISSION_WORKSPACE_H
#define PF_ENGINE_TRANSMISSION_WORKSPACE_H

#include "kernels_src/transmission/arguments.h"
#include "runtime/queue.h"

#include <patchflow/transmission.h>

struct pf_transmission {
    pf_transmission_info info;
    pf_sources sources;
    pf_queue *queue;
    int threads; /* in a group */
    const pf_kernel *kernels[PF_PIXEL_OPERATIONS][1 << PF_SLOTS][PF_PLACE_COUNT];
    const pf_kernel *check, *sum;

    uint64_t *statuses; /* on the device, one for each pf_checking; all ones when clear */
    uint64_t *fetched;  /* pinned */
    double *scratch;    /* the rounds of the sum's tree, one after another */
    uint64_t unchecked_calls;
    int64_t bad_index;

    pf_status failure; /* of the device, which lasts */
    char failure_message[PF_MESSAGE_SIZE];
};

enum { PF_TRANSMISSION_THREADS = 256 };

/* As pf_transmission_create, with 64, 128, 192 or 256 threads a group. */
pf_status pf_transmission_create_with(pf_transmission **created, pf_device *device,
                                      int64_t capacity, void *cuda_stream, int threads);

typedef pf_status pf_transmission_work(pf_transmission *workspace, const void *context);

/* Repeats the device's failure, if there has been one. */
pf_status pf_transmission_require_health(const pf_transmission *workspace);

/* Does the work with the queue entered, and keeps a failure of the device. */
pf_status pf_transmission_enter(pf_transmission *workspace, pf_transmission_work *work,
                                const void *context);

/* These two need the queue entered. */

/* Refuses a stream under capture, which a wait would ruin. */
pf_status pf_transmission_require_no_capture(pf_transmission *workspace);

/* Refuses an array whose first or last element is in no memory that the device knows. */
pf_status pf_transmission_require_reach(pf_transmission *workspace, const char *name,
                                        const float *array, int64_t length);

static inline int64_t pf_tiles_of(int64_t count)
{
    return (count + PF_TILE - 1) / PF_TILE;
}

#endif
