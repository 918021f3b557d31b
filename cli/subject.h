/* For a command whose operand can name a subject with options of its own, as in
 * "patchflow verify transmission". */
#ifndef PF_CLI_SUBJECT_H
#define PF_CLI_SUBJECT_H

#include "cli/options.h"

#include <stdint.h>

/* Whether the line has this word as an operand, and not as the value of one of `options`. */
bool subject_is_named(const char *subject, const option *options, int argc, char **argv);

/* Reads an option's value, in digits or as a power such as 2^26. Prints its error and returns an
 * exit code. */
int option_whole_number(const char *name, const char *text, int64_t least, int64_t most,
                        int64_t *value);

#endif
