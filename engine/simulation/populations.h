/* Populations as the caller's dense boxes. */
#ifndef PF_ENGINE_SIMULATION_POPULATIONS_H
#define PF_ENGINE_SIMULATION_POPULATIONS_H

#include "engine/simulation/simulation.h"

/* Refuses a box that cannot be its level's whole state. Touches no device. */
pf_status pf_populations_check_state(const pf_plan *plan, const pf_populations *given);

/* Needs the device current. */
pf_status pf_populations_upload(pf_simulation *simulation, const pf_populations *given);

#endif
