/* The oracle's verdicts on many results, summed up. */
#ifndef PF_CLI_VERIFY_TRANSMISSION_SCORE_H
#define PF_CLI_VERIFY_TRANSMISSION_SCORE_H

#include "cli/verify/transmission/stand.h"
#include "runtime/base/pool.h"

typedef struct {
    oracle_pixel pixel;
    float result;
    oracle_verdict verdict;
} specimen;

/* Of one quantity. All zero is empty. */
typedef struct {
    int64_t judged, by_mpfr, wrong;
    specimen worst;   /* the first wrong result, or else the one with the largest error */
    specimen hardest; /* the true value nearest to a midpoint of two floats */
} score;

void score_add(score *sum, const specimen *one);
void score_merge(score *sum, const score *part);

/* The threads that may call the oracle: as many as the CPU device has. */
pf_status score_create_pool(pf_pool **pool, const pf_device *device);

/* Screens the job's results into a score for each quantity. The sum of a scalar beam's gradient is
 * taken to cover `summed` pixels, which repeat those of the job. */
void score_job(score scores[ORACLE_QUANTITIES], pf_pool *pool, const job *work, array_block inputs,
               array_block results, int64_t summed);

#endif
