/* Where each link leads, and what cuts it. */
#ifndef PF_ORACLE_LINKS_H
#define PF_ORACLE_LINKS_H

#include "oracle/flow.h"

/* Fills in the links and cuts of a level's live cells and ghosts. False when memory runs out. */
bool oracle_trace_links(const oracle_flow *flow, oracle_level *level);

/* The live cell that a link leads to without being cut or mirrored, or ORACLE_NONE. */
int32_t oracle_live_neighbour(const oracle_flow *flow, const oracle_level *level, int32_t cell,
                              int direction);

#endif
