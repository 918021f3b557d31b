/* The rule of the links that hold a pressure, in the terms of rules.h. */
#ifndef PF_ORACLE_OUTLETS_H
#define PF_ORACLE_OUTLETS_H

#include "oracle/flow.h"

/* Also moves the link's memory. */
double oracle_outlet_rule(const oracle_flow *flow, oracle_level *level, int32_t cell,
                          int direction);

#endif
