/* Runs that are stopped, killed and continued, in the scratch folder of tests/support/command.h. */
#ifndef PF_TESTS_BATCH_H
#define PF_TESTS_BATCH_H

#include "tests/support/command.h"

/* ramp.yaml: 101 steps of a channel with a patch, a ramped inlet, a probe, and averages from step
 * 20 on. It is sampled every third step, and writes mean fields every 50. */
void write_ramp_case(void);

/* The state hash, series.csv, the statistics and the field files of two runs are the same. */
void assert_same_outputs(const char *folder, const char *reference);

/* The step of the folder's newest checkpoint, or −1. */
long newest_checkpoint(const char *folder);

/* How many paths match a shell pattern. */
size_t count_matches(const char *pattern);

/* Runs a shell command, which must succeed. */
void assert_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Kills runs at seeded moments, each followed by the same command, until `kills` have struck and
 * a fifth as many have left a checkpoint half written. */
void assert_kills_do_no_harm(int kills);

#endif
