/* The schedule is data: the stages of each level-0 step, with their buffers named. */
#ifndef PF_ENGINE_PLAN_SCHEDULE_H
#define PF_ENGINE_PLAN_SCHEDULE_H

#include "engine/case/spec.h"
#include "kernels_src/table.h"
#include "runtime/base/memory.h"

typedef struct {
    pf_kernel_id kernel;
    int level;
    int source;    /* the buffer that holds the level's state; the other is the destination */
    int substep;   /* the level's steps since the level-0 step began */
    int64_t items; /* of a list, or blocks; never 0 */
} pf_stage;

/* One level-0 step. */
typedef struct {
    int state[PF_MAX_LEVELS]; /* each level's buffer when it begins */
    PF_LIST(pf_stage) stages;
} pf_phase;

/* The phases repeat in a cycle. A simulation starts in the first, with all states in buffer 0. */
enum { PF_PHASE_COUNT = 2 };
typedef struct {
    pf_phase phases[PF_PHASE_COUNT];
} pf_schedule;

#endif
