/* The benchmarks. */
#ifndef PF_CLI_BENCH_CASES_H
#define PF_CLI_BENCH_CASES_H

#include "cli/bench/checks.h"

typedef enum { BENCH_ON_REQUEST, BENCH_GPU_DEFAULT, BENCH_CPU_DEFAULT } bench_use;

typedef struct {
    const char *name;
    const char *about;
    bench_use use;
    bench_check *check;
    const char *text;
} bench_case;

/* Ends with {0}. */
extern const bench_case bench_cases[];

#endif
