/* The suites, run on the CPU and the GPU and set against the oracle. */
#ifndef PF_CLI_VERIFY_TRANSMISSION_AUDIT_H
#define PF_CLI_VERIFY_TRANSMISSION_AUDIT_H

#include "cli/verify/transmission/score.h"
#include "cli/verify/transmission/suites.h"
#include "cli/verify/trial.h"

typedef struct {
    suite run; /* of length 0 if it was left out */
    score scores[ORACLE_QUANTITIES];
    bool bits_differ;
} suite_result;

/* The scores are of the last device, and the first must have the same bits. */
typedef struct {
    suite_settings settings;
    suite_result suites[SUITE_COUNT];
    specimen *points[SWEEPS][ORACLE_QUANTITIES]; /* judged by MPFR; NULL where a sweep has none */
    void (*tamper)(const job *work, array_block results); /* NULL, or a test's way to be wrong */
} audit;

/* Takes an audit that is zero but for its settings. A wrong result is no failure. The caller
 * releases the audit either way. */
pf_status audit_run(audit *found, const trial_setup *setup);
void audit_release(audit *found);

bool audit_passes(const audit *found);

#endif
