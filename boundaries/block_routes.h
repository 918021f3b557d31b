/* Routes all populations of one block. */
#ifndef PF_BOUNDARIES_BLOCK_ROUTES_H
#define PF_BOUNDARIES_BLOCK_ROUTES_H

#include "boundaries/routes.h"

bool pf_block_has_live_cell(const pf_domain *domain, int level, const pf_box *box);

/* Appends the block's entries in the order of their slots, and its words unless it is plain. */
pf_status pf_route_block(const pf_router *router, const pf_box *box);

#endif
