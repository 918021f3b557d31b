/* The gate: trials, their report and the verdict. */
#ifndef PF_CLI_VERIFY_GATE_H
#define PF_CLI_VERIFY_GATE_H

#include "cli/verify/trial.h"

typedef struct {
    const char *name;
    pf_case *description;
} gate_case;

typedef struct {
    const trial_setup *setup;
    const gate_case *cases;
    int count;
    bool with_operator;        /* the transmission operator is judged too */
    const char *no_gpu_reason; /* NULL unless the GPU is skipped */
    const char *case_path;     /* NULL for built-in cases */
    const char *folder;        /* for verify.json, or NULL */
} gate_request;

/* Prints the report and returns an exit code. */
int gate_judge(const gate_request *asked);

#endif
