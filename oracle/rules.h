/* The link rules. Each is for the cut link from `cell` along `direction`, in the level's next step,
 * and gives the population that arrives along the opposite direction. */
#ifndef PF_ORACLE_RULES_H
#define PF_ORACLE_RULES_H

#include "oracle/flow.h"

/* At the middle of the level's next step. */
oracle_condition oracle_condition_at(const oracle_flow *flow, const oracle_level *level,
                                     int surface, const double at[3]);

bool oracle_is_outlet(const oracle_flow *flow, const oracle_cut *cut);

/* T, which a population gains from the motion of the wall. */
double oracle_wall_gain(const oracle_flow *flow, const oracle_level *level,
                        const oracle_link *link);

/* For walls, inlets and bodies. `from_behind` is the population that arrives along `direction`, or
 * NULL if it can turn round in a ghost. Adds to the flow's loads and leak. */
double oracle_wall_rule(oracle_flow *flow, const oracle_level *level, int32_t cell, int direction,
                        const double *from_behind);

#endif
