/* A cell's flow in a form that no level, time step or collision shows in: kinematic pressure,
 * momentum and strain rate. The first two are linear in the populations, so means keep them. */
#ifndef PF_ENGINE_REMAP_FLOW_H
#define PF_ENGINE_REMAP_FLOW_H

#include "engine/plan/plan.h"

/* The pressure comes first, and the rest is zero in a fluid at rest. */
int pf_flow_component_count(const pf_lattice *lattice);

/* From populations after collision, as f − w, and back. */
void pf_flow_from_populations(const pf_lattice *lattice, const pf_level_record *record,
                              const float *f, double *flow);
void pf_flow_to_populations(const pf_level_plan *level, const double *flow, float *f);

#endif
