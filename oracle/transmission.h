/* The reference for the transmission operator, and its error bounds (docs/transmission.md). MPFR
 * takes the FP32 inputs exactly, works to 100 digits and rounds once. Any thread may call these. */
#ifndef PF_ORACLE_TRANSMISSION_H
#define PF_ORACLE_TRANSMISSION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ORACLE_TRANSMISSION,
    ORACLE_REMOVED,
    ORACLE_COUNTS,
    ORACLE_LOG_TRANSMISSION,
    ORACLE_INVERSE,
    ORACLE_DEPTH_FROM_COUNTS,
    ORACLE_DEPTH_GRADIENT,
    ORACLE_BEAM_GRADIENT,
    ORACLE_INVERSE_GRADIENT,
    ORACLE_QUANTITIES
} oracle_quantity;

typedef enum {
    GIVEN_DEPTH,
    GIVEN_BEAM,
    GIVEN_TRANSMISSION_SEED, /* also the seed of the inverse */
    GIVEN_REMOVED_SEED,
    GIVEN_COUNTS_SEED,
    GIVEN_LOG_SEED,
    GIVEN_REMOVED,
    GIVEN_COUNTS,
    GIVEN_OPEN_BEAM, /* that those counts are set against */
    ORACLE_INPUTS
} oracle_input;

typedef struct {
    float given[ORACLE_INPUTS];
} oracle_pixel;

typedef struct {
    double reference; /* the true value, to the nearest double */
    float rounded;    /* the true value, to the nearest float */
    double error;     /* from the true value: in its ULP, or for a gradient in budgets */
    double margin;    /* from the true value to the nearest midpoint of two floats, in ULP */
    bool holds;
    bool by_mpfr;
} oracle_verdict;

const char *oracle_quantity_name(oracle_quantity quantity);
bool oracle_is_gradient(oracle_quantity quantity);

/* How many floats apart two are, with both zeros as one. */
int64_t oracle_ulp_distance(float a, float b);

oracle_verdict oracle_judge(oracle_quantity quantity, const oracle_pixel *pixel, float result);

/* The same `holds`, some 100 times sooner. The C library's FP64 functions, trusted to 2^−44, pass
 * a result that is clearly right, and MPFR decides all others. */
oracle_verdict oracle_screen(oracle_quantity quantity, const oracle_pixel *pixel, float result);

/* The gradient of a scalar beam over `length` pixels, which repeat the first `period`. */
oracle_verdict oracle_judge_beam_total(const float *depths, const float *counts_seeds,
                                       int64_t period, int64_t length, float result);

/* Whether MPFR was built for threads. Each thread calls oracle_release_caches before it ends. */
bool oracle_allows_threads(void);
void oracle_release_caches(void);

#endif
