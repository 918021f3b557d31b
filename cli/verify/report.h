/* What the gate prints and writes. */
#ifndef PF_CLI_VERIFY_REPORT_H
#define PF_CLI_VERIFY_REPORT_H

#include "cli/verify/trial.h"

#include <jansson.h>

void verify_print_quality_heading(void);
void verify_print_quality(const trial_setup *setup, const trial_result *result);
void verify_print_times(const trial_setup *setup, const trial_result *results, int count);

/* An entry of verify.json's `cases`, or NULL when memory runs out. */
json_t *verify_describe(const trial_setup *setup, const trial_result *result);

#endif
