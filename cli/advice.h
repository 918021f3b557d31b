/* What `run` and `check` tell the user about a plan. */
#ifndef PF_CLI_ADVICE_H
#define PF_CLI_ADVICE_H

#include <jansson.h>
#include <patchflow/patchflow.h>

/* Lists of strings, or NULL if memory runs out. The warnings are the plan's, and one more if the
 * samples miss the statistics' window. */
json_t *advice_warnings(const pf_plan *plan);
json_t *advice_notes(const pf_plan *plan);

/* Prints and frees such a list. Returns an exit code. */
int advice_print_warnings(json_t *warnings);

/* Prints the notes to standard output and the warnings to standard error. Returns an exit code. */
int advice_print(const pf_plan *plan);

/* The same for what only the end of a run shows. */
json_t *advice_add_final(json_t *warnings, const pf_plan *plan, const pf_totals *final);
int advice_print_final(const pf_plan *plan, const pf_totals *final);

/* "SI", "lattice", or "case" when the case does not name its units. */
const char *units_of(const pf_plan_info *plan);

#endif
