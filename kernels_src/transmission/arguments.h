/* The transmission operator's kernels, and what they are given. */
#ifndef PF_KERNELS_TRANSMISSION_ARGUMENTS_H
#define PF_KERNELS_TRANSMISSION_ARGUMENTS_H

#include "kernels_src/dialect.h"

typedef enum {
    PF_OPERATION_forward,
    PF_OPERATION_gradient,
    PF_OPERATION_inverse,
    PF_OPERATION_inverse_gradient,
    PF_OPERATION_depth_from_counts,
    PF_PIXEL_OPERATIONS
} pf_pixel_operation;

/* Where the beam is, in the order of pf_beam_kind. */
typedef enum {
    PF_PLACE_none,
    PF_PLACE_host,
    PF_PLACE_scalar,
    PF_PLACE_array,
    PF_PLACE_COUNT
} pf_beam_place;

/* The slots of the outputs and of their seeds. The other operations use the first, but for the
 * gradient of an array beam. In a set of outputs, bit k stands for slot k. */
enum { PF_SLOT_TRANSMISSION, PF_SLOT_REMOVED, PF_SLOT_COUNTS, PF_SLOT_LOG, PF_SLOTS };
enum { PF_SLOT_BEAM_GRADIENT = 1 };

/* X(operation, set of outputs, place of the beam) */
/* clang-format off */
#define PF_WITH_EACH_BEAM(X, operation, set)                                                       \
    X(operation, set, host) X(operation, set, scalar) X(operation, set, array)
#define PF_OPERATOR_KERNELS(X)                                                                     \
    X(forward, 1, none) X(forward, 2, none) X(forward, 3, none) X(forward, 8, none)                \
    X(forward, 9, none) X(forward, 10, none) X(forward, 11, none)                                  \
    PF_WITH_EACH_BEAM(X, forward, 4) PF_WITH_EACH_BEAM(X, forward, 5)                              \
    PF_WITH_EACH_BEAM(X, forward, 6) PF_WITH_EACH_BEAM(X, forward, 7)                              \
    PF_WITH_EACH_BEAM(X, forward, 12) PF_WITH_EACH_BEAM(X, forward, 13)                            \
    PF_WITH_EACH_BEAM(X, forward, 14) PF_WITH_EACH_BEAM(X, forward, 15)                            \
    X(gradient, 1, none) PF_WITH_EACH_BEAM(X, gradient, 1)                                         \
    X(gradient, 2, scalar) X(gradient, 2, array) X(gradient, 3, scalar) X(gradient, 3, array)      \
    X(inverse, 1, none) X(inverse_gradient, 1, none) PF_WITH_EACH_BEAM(X, depth_from_counts, 1)
/* clang-format on */

enum {
    PF_TILE = 256,         /* values that one round of the sum's tree turns into one */
    PF_THREAD_PIXELS = 4,  /* a 16-byte access */
    PF_MOST_THREADS = 256, /* in a group, which holds whole tiles */
};

typedef enum {
    PF_CAUSE_NONE,
    PF_CAUSE_DEPTH,
    PF_CAUSE_REMOVED,
    PF_CAUSE_COUNTS,
    PF_CAUSE_BEAM,
    PF_CAUSE_DIVISOR, /* a beam that must be above zero */
    PF_CAUSE_INVERSE_SEED,
    PF_CAUSE_SEED, /* and one more for each further slot */
    PF_CAUSE_DEPTH_OVERFLOW = PF_CAUSE_SEED + PF_SLOTS,
    PF_CAUSE_REMOVED_OVERFLOW,
    PF_CAUSE_BEAM_OVERFLOW,
    PF_CAUSE_COUNT
} pf_cause;

/* The status is the least word that any pixel has raised, and all ones if none has. From the top a
 * word holds the call's number, whether the cause is an overflow, the index and the cause. */
enum { PF_STATUS_INDEX_SHIFT = 4, PF_STATUS_OVERFLOW_SHIFT = 36, PF_STATUS_CALL_SHIFT = 37 };

typedef struct {
    uint64_t *word;
    uint64_t call; /* already shifted */
} pf_status_slot;

PF_INLINE void pf_raise(pf_status_slot status, uint32_t index, uint32_t cause)
{
    const uint64_t overflow = cause >= PF_CAUSE_DEPTH_OVERFLOW;
    pf_atomic_min(status.word, status.call | overflow << PF_STATUS_OVERFLOW_SHIFT |
                                   (uint64_t)index << PF_STATUS_INDEX_SHIFT | cause);
}

/* Arrays that a call does not use are NULL. */
typedef struct {
    const float *input; /* the depth, the removed fraction or the counts */
    const float *beam;
    const float *seeds[PF_SLOTS];
    float *outputs[PF_SLOTS];
    double *tile_sums; /* of a device scalar's gradient */
    pf_status_slot status;
    float host_beam;
    uint32_t length;
    uint32_t group_pixels;
    uint32_t operation; /* a pf_pixel_operation */
    uint32_t place;     /* a pf_beam_place */
    uint32_t aligned;   /* whether every array starts at a multiple of 16 bytes */
} pf_operator_arguments;

/* A round of the tree: each group adds a tile, padded with +0, in neighbouring pairs, then pairs of
 * pairs, and so on. The last round has one group, and a `total` in place of `sums`. */
typedef struct {
    const double *values;
    double *sums;
    float *total;
    pf_status_slot status;
    uint32_t count;
} pf_sum_arguments;

#endif
