/* The gate: trials, their report and the verdict. */
#ifndef PF_CLI_VERIFY_GATE_H
#define PF_CLI_VERIFY_GATE_H

#include "cli/verify/trial.h"

typedef struct {
    const char *name;
    pf_case *description;
} gate_case;

/* Prints the report, writes verify.json unless `folder` is NULL, and returns an exit code.
 * `no_gpu_reason` is NULL unless the GPU is skipped. */
int gate_judge(const trial_setup *setup, const gate_case *cases, int count,
               const char *no_gpu_reason, const char *folder);

#endif
