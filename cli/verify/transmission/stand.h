/* A test stand: a workspace with a device array for each of the oracle's inputs and quantities. */
#ifndef PF_CLI_VERIFY_TRANSMISSION_STAND_H
#define PF_CLI_VERIFY_TRANSMISSION_STAND_H

#include "oracle/transmission.h"

#include <patchflow/transmission.h>

/* Sets of quantities, and of inputs, have a bit for each. */
#define ONLY(member) (1U << (member))
enum {
    ALL_FORWARD = ONLY(ORACLE_INVERSE) - 1,
    BOTH_GRADIENTS = ONLY(ORACLE_DEPTH_GRADIENT) | ONLY(ORACLE_BEAM_GRADIENT),
    ALL_QUANTITIES = ONLY(ORACLE_QUANTITIES) - 1
};

/* A scalar beam is the first element of its array. A host scalar has no gradient, and a device
 * scalar's is the first element of the result. */
typedef struct {
    int64_t length;
    unsigned quantities;
    pf_beam_kind beam;
} job;

/* Arrays in one block, on the host or on a device. */
typedef struct {
    float *start;
    int64_t stride; /* leaves room to shift every array by up to four elements */
} array_block;

typedef struct {
    pf_transmission *workspace;
    array_block inputs, results;
    oracle_pixel first; /* the host's copy, for its scalar beams */
} stand;

static inline float *array_at(array_block block, int number)
{
    return block.start + number * block.stride;
}

unsigned job_inputs(const job *work);
bool job_sums(const job *work, oracle_quantity quantity);

/* A block on the host for the inputs or the results, which the caller frees with pf_free. */
pf_status block_create(array_block *block, int64_t capacity);
oracle_pixel block_pixel(array_block inputs, const job *work, int64_t index);

/* pf_transmission_destroy(opened->workspace) releases it, also after a failure. */
pf_status stand_open(stand *opened, pf_device *device, int64_t capacity, void *stream);

pf_status stand_upload(stand *on, const job *work, array_block inputs);
pf_status stand_call(const stand *on, const job *work, pf_checking checking);
pf_status stand_download(const stand *on, const job *work, array_block results);

/* Whether two blocks of the host hold the same bits for the job. */
bool job_results_equal(const job *work, array_block a, array_block b);

#endif
