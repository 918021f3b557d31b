/* Reading species, for tests. All of these assert success. */
#ifndef PF_TESTS_SPECIES_H
#define PF_TESTS_SPECIES_H

#include "tests/support/flows.h"

#include <patchflow/species.h>

pf_species_totals species_totals_of(pf_simulation *simulation, const char *species);
double quantity_of(const pf_simulation *simulation, const char *place, const char *name);

/* A field's distance from a known one, over the live cells of all levels. */
typedef double exact_field(const double at[3], const void *context);
typedef struct {
    double relative; /* in the L2 norm, by volume */
    double largest;
} field_error;

field_error field_error_against(pf_simulation *simulation, const char *name, exact_field *exact,
                                const void *context);

/* An exact_field whose context is its value. */
double uniform_field(const double at[3], const void *context);

#endif
