/* The species' part of summary.json: their totals, and what light has done at each outlet. */
#ifndef PF_CLI_RESULTS_SPECIES_H
#define PF_CLI_RESULTS_SPECIES_H

#include <jansson.h>
#include <patchflow/patchflow.h>

/* Both are NULL until they are read. The owner releases them. */
typedef struct {
    json_t *figures; /* by species */
    json_t *warnings;
} species_results;

/* Prints its warnings or its error, and returns an exit code. */
int species_read(species_results *results, pf_simulation *simulation);

/* Returns the summary with the results in it. On failure it releases that and returns NULL. */
json_t *species_add(json_t *summary, const species_results *results);

/* Prints the figures of one species of a summary. */
void species_print(json_t *species);

#endif
