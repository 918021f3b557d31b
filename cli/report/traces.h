/* The columns of series.csv, read in one pass and in memory that does not grow with its rows. */
#ifndef PF_CLI_REPORT_TRACES_H
#define PF_CLI_REPORT_TRACES_H

#include "runtime/base/memory.h"

#include <stdio.h>

enum { TRACE_BINS = 1024, MOST_QUANTITIES = 32, MOST_OWNERS = 8 };

/* A column's least and greatest value in each bin of consecutive rows, in the order of time. A bin
 * without a finite value holds NaN. */
typedef struct {
    size_t column;
    const char *owner;    /* a body's or a probe's name, or NULL */
    const char *quantity; /* the rest of the heading */
    int group;            /* the same for the same quantity */
    double times[2 * TRACE_BINS];
    double values[2 * TRACE_BINS];
} trace;

typedef struct {
    PF_LIST(trace) traces;
    int groups;
    size_t left_out; /* columns past the limits above */
    int64_t rows;
    int64_t rows_per_bin;
    char *headings;
} trace_set;

/* Reads all whole rows. The set needs releasing even if this fails, which it does only for want of
 * memory; the caller checks the stream. */
pf_status traces_read(trace_set *set, const pf_plan *plan, FILE *series);
void traces_release(trace_set *set);

/* How many times and values each trace has. */
size_t traces_length(const trace_set *set);

#endif
