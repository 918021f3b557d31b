/* What a run keeps in a checkpoint beside the state: the attachments "run.json" and
 * "run.histories" of docs/batch.md. The calls that return an int print their error and return an
 * exit code. */
#ifndef PF_CLI_RUN_LEDGER_H
#define PF_CLI_RUN_LEDGER_H

#include "cli/run/job.h"

/* Writes a checkpoint of the run as it stands. */
int ledger_write_checkpoint(run_job *job);

/* Fills the run from job->source. In a checkpoint that a program of the user's wrote there is no
 * ledger, and the statistics start at its step. */
int ledger_load(run_job *job);

/* The checkpoint's record of --restart, which the caller releases; NULL if it has none. */
json_t *ledger_read_origin(const pf_checkpoint *checkpoint);

#endif
