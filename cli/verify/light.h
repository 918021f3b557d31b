/* A simulation's light against the oracle's. Of the engine's work the oracle takes the validated
 * case and the concentrations. */
#ifndef PF_CLI_VERIFY_LIGHT_H
#define PF_CLI_VERIFY_LIGHT_H

#include "cli/verify/state.h"

/* The largest relative difference in the fluence rate, over up to `most` cells of each level, and
 * over the probes and the detectors' depths.
 *
 * The cells are left out between updates, while their fluence rate lags. The probes are left out
 * before the first step. */
pf_status light_compare(pf_simulation *simulation, int64_t most, finding *found);

#endif
