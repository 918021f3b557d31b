/* Populations as the caller's dense boxes. */
#ifndef PF_ENGINE_SIMULATION_POPULATIONS_H
#define PF_ENGINE_SIMULATION_POPULATIONS_H

#include "engine/simulation/simulation.h"

typedef struct {
    const pf_populations *items;
    size_t count;
} pf_population_boxes;

/* Refuses boxes that cannot be the whole state. Touches no device. */
pf_status pf_populations_check_state(const pf_plan *plan, pf_population_boxes given);

/* Needs the device current. */
pf_status pf_populations_upload(pf_simulation *simulation, pf_population_boxes given);

#endif
