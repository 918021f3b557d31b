/* series.csv: a header, then a row a sample. The calls that return a value print their error and
 * return an exit code. After a failed write the file is closed, and ends with a whole row. */
#ifndef PF_CLI_RESULTS_SERIES_H
#define PF_CLI_RESULTS_SERIES_H

#include "cli/results/reading.h"

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#define SERIES_FILE "series.csv"

typedef struct {
    const pf_plan_info *plan;
    FILE *file;
    off_t whole_bytes; /* up to the latest flush */
    char path[PATH_MAX];
} series;

/* The series starts as zeros, and is closed in either case. The file must not exist. */
int series_open(series *table, const pf_plan *plan, const char *folder);

/* A failure shows in the next flush. */
void series_add(series *table, const reading *sample);
int series_flush(series *table);
int series_close(series *table);

#endif
