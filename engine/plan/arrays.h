/* The list of all that a simulation keeps on its device. The preflight, the allocation, the reset
 * and the hash walk this list, so a new array needs only its line in arrays.c. */
#ifndef PF_ENGINE_PLAN_ARRAYS_H
#define PF_ENGINE_PLAN_ARRAYS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    PF_ROLE_TABLE,      /* uploaded once */
    PF_ROLE_WORK,       /* reset by initialize */
    PF_ROLE_STATE,      /* the same, and part of the state, in an order that ignores the blocks */
    PF_ROLE_POPULATIONS /* reset too; the schedule says which buffer is the state */
} pf_array_role;

typedef struct {
    const char *name;
    pf_array_role role;
    size_t bytes;
    const void *content; /* or NULL, to repeat `fill` */
    uint32_t fill;
} pf_array;

typedef enum {
    PF_ARRAY_BUFFER_0,
    PF_ARRAY_BUFFER_1,
    PF_ARRAY_OUTLET_MEMORY,
    PF_ARRAY_PARCELS,
    PF_ARRAY_RECORD,
    PF_ARRAY_NEIGHBOURS,
    PF_ARRAY_WORD_SETS,
    PF_ARRAY_WORDS,
    PF_ARRAY_CORNERS,
    PF_ARRAY_EXPLOSIONS,
    PF_ARRAY_CROSSING_SLOTS,
    PF_ARRAY_CROSSINGS,
    PF_ARRAY_COALESCENCES,
    PF_ARRAY_COPIES,
    PF_ARRAY_LINKS,
    PF_ARRAY_BOUNCES,
    PF_ARRAY_PROBE_POINTS,
    PF_LEVEL_ARRAY_COUNT
} pf_level_array;

typedef enum {
    PF_ARRAY_BALANCE,
    PF_ARRAY_CLOCK,
    PF_ARRAY_SUMS,
    PF_ARRAY_CHANNELS,
    PF_ARRAY_TOTALS,
    PF_ARRAY_SAMPLES,
    PF_ARRAY_SURFACES,
    PF_ARRAY_CODE,
    PF_SHARED_ARRAY_COUNT
} pf_shared_array;

#endif
