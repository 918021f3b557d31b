/* What one result on three grids says about its error. docs/convergence.md has the formulas. */
#ifndef PF_CLI_CONVERGE_RICHARDSON_H
#define PF_CLI_CONVERGE_RICHARDSON_H

enum { COARSE, MEDIUM, FINE, GRIDS };

typedef enum {
    GRIDS_CONVERGE,
    GRIDS_IRREGULAR, /* they converge, at an order far from the method's */
    GRIDS_OSCILLATE,
    GRIDS_WITHIN_NOISE,
    GRIDS_DIVERGE,
    GRIDS_UNKNOWN /* some grid has no value */
} grid_verdict;

/* NaN stands for what the values do not support. */
typedef struct {
    grid_verdict verdict;
    double order;
    double extrapolated;
    double band; /* on either side of the fine value */
} grid_estimate;

/* `noise` is each value's own uncertainty, and `ratio`, above 1, that of one cell to the next. */
grid_estimate richardson(const double values[GRIDS], const double noise[GRIDS], double ratio);

const char *grid_verdict_name(grid_verdict verdict);

#endif
