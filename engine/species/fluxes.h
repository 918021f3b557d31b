/* The fluxes through the openings, as means over the steps from `average_from` on. */
#ifndef PF_ENGINE_SPECIES_FLUXES_H
#define PF_ENGINE_SPECIES_FLUXES_H

#include "engine/simulation/simulation.h"

/* In the case's units, and NaN before the first of those steps. */
typedef struct {
    double stations[PF_FIRST_OUTLET_STATION + PF_MAX_OUTLETS][PF_MAX_COMPONENTS];
    double outflow[PF_MAX_COMPONENTS]; /* all that leaves, less what flows back in */
} pf_mean_fluxes;

/* Needs the device current. */
pf_status pf_fetch_mean_fluxes(pf_simulation *simulation, pf_mean_fluxes *fluxes);

#endif
