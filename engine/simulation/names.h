/* Finds a plan's bodies and probes by name. A miss lists the names that there are. */
#ifndef PF_ENGINE_SIMULATION_NAMES_H
#define PF_ENGINE_SIMULATION_NAMES_H

#include <patchflow/patchflow.h>

pf_status pf_find_body(const pf_plan *plan, const char *name, int *index);
pf_status pf_find_surface(const pf_plan *plan, const char *name, int *index);
pf_status pf_find_probe(const pf_plan *plan, const char *name, int *index);
pf_status pf_find_source(const pf_plan *plan, const char *name, int *index);
pf_status pf_find_detector(const pf_plan *plan, const char *name, int *index);
pf_status pf_find_species(const pf_plan *plan, const char *name, int *index);
pf_status pf_find_outlet(const pf_plan *plan, const char *name, int *index);
pf_status pf_find_quantity(const pf_plan *plan, const char *place, const char *name, int *index);

#endif
