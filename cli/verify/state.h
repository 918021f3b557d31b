/* The populations on the engine's side, and how far they lie from the oracle's. */
#ifndef PF_CLI_VERIFY_STATE_H
#define PF_CLI_VERIFY_STATE_H

#include "cli/verify/reference.h"

/* f − w over the bounds of each level. */
typedef struct {
    int count;
    pf_populations levels[PF_MAX_LEVELS];
} state_copy;

/* A measured value and the most that rounding explains. */
typedef struct {
    double value;
    double limit;
} finding;

typedef struct {
    finding cosine_gap; /* 1 − cosine */
    finding difference; /* the largest */
    int level;          /* the place of that difference */
    int64_t cell[3];
    int direction;
} agreement;

/* NaN never holds. */
static inline bool finding_holds(finding found)
{
    return found.value <= found.limit;
}

/* `state` starts zeroed. The caller releases it even after a failure. */
pf_status state_create(state_copy *state, const pf_plan *plan);
void state_release(state_copy *state);

pf_status state_read(state_copy *state, pf_simulation *simulation);

/* Puts the oracle in the case's initial state. */
void state_start_reference(reference *side);

/* Gives `state` and the oracle the same input: the case's initial flow, plus waves and noise that
 * depend on the seed alone. */
void state_seed(state_copy *state, reference *side, uint32_t seed);

/* Compares the oracle's live cells with `state`. */
agreement state_compare(const state_copy *state, const reference *side);

#endif
