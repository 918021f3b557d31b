/* A case as the oracle sees it. Of the engine's work it takes only the validated case and the cells
 * that each level covers. */
#ifndef PF_CLI_VERIFY_REFERENCE_H
#define PF_CLI_VERIFY_REFERENCE_H

#include "engine/case/spec.h"
#include "oracle/flow.h"

typedef struct {
    pf_spec *spec;
    pf_plan *plan;
    uint8_t *kinds[PF_MAX_LEVELS]; /* the plan's, over each level's bounds */
    oracle_body *bodies;
    oracle_port ports[PF_MAX_PORTS];
    oracle_flow *flow;
} reference;

/* Refuses a case that is too large for the oracle. `side` starts zeroed and must not move; the
 * caller releases it even after a failure. */
pf_status reference_build(reference *side, const pf_case *description);
void reference_release(reference *side);

oracle_body reference_body(const pf_spec *spec, const pf_body_spec *body);

/* How many level-0 steps the oracle can take in a reasonable time. */
int reference_steps(const reference *side);

/* The case's `initial` flow in lattice units, at a place in level-0 cells. */
oracle_condition reference_initial_flow(const reference *side, const double at[3]);

/* Counts the cells that the plan and the oracle take for different kinds. */
int64_t reference_disputed_cells(const reference *side);

int64_t box_cells(const pf_box *box);

/* The position of a box's cell, counted as [z][y][x]. */
void box_position(const pf_box *box, int64_t index, int64_t position[3]);

#endif
