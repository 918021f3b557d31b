/* What an audit of the transmission operator prints and writes. */
#ifndef PF_CLI_VERIFY_TRANSMISSION_REPORT_H
#define PF_CLI_VERIFY_TRANSMISSION_REPORT_H

#include "cli/verify/transmission/audit.h"

#include <jansson.h>

/* A row for each quantity of each suite, or for each quantity alone. */
void audit_print_suites(const audit *found, const trial_setup *setup);
void audit_print_summary(const audit *found, const trial_setup *setup);

/* These give NULL when memory runs out. */
json_t *audit_describe_suites(const audit *found, const trial_setup *setup);
json_t *audit_describe_sweeps(const audit *found);

/* Writes the files below. Prints its error and returns an exit code. */
int audit_draw(const audit *found, const char *folder);

#define AUDIT_FIGURES "outputs.svg", "outputs.png", "weak.svg", "weak.png", "tail.svg", "tail.png"

#endif
