/* What a run writes of its light: the detectors' files and pictures, and the budget. The calls that
 * return an int print their error and return an exit code. */
#ifndef PF_CLI_DETECTORS_H
#define PF_CLI_DETECTORS_H

#include <jansson.h>
#include <patchflow/light.h>

#define DETECTORS_FOLDER "detectors"

/* Records the detectors that are due. All are at a run's first step and at its last. */
int detectors_write(const char *folder, pf_simulation *simulation, bool is_first, bool is_last);

/* The summary's `light`, which the caller releases; it stays NULL for a case without a source. */
int light_describe(pf_simulation *simulation, json_t **light);

/* Prints it as a table. Accepts NULL. */
void light_print(json_t *light);

#endif
