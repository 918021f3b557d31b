/* Only differences of pressure move the fluid, while the lattice turns pressure into density. So
 * the spec's pressures count from an ambient one, and an outlet may well be at 101325. */
#ifndef PF_ENGINE_CASE_PRESSURE_H
#define PF_ENGINE_CASE_PRESSURE_H

#include "engine/case/sections.h"

/* Sets the ambient pressure, takes it off the outlets' and the initial pressure, and warns of
 * pressures that the lattice cannot carry. Needs the fluid, the faces and the initial flow. */
pf_status pf_settle_pressures(pf_spec *spec, const pf_node *root);

#endif
