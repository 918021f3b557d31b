/* The weights that give the flow's value at a point from the live cells around it. */
#ifndef PF_BOUNDARIES_STENCIL_H
#define PF_BOUNDARIES_STENCIL_H

#include "boundaries/domain.h"

enum {
    PF_STENCIL_REACH = 3,
    PF_STENCIL_MOST = 8 * PF_STENCIL_REACH * PF_STENCIL_REACH * PF_STENCIL_REACH
};

typedef struct {
    int level;
    int count;              /* 0 if the point sees no live cell */
    const pf_solid *inside; /* the body that holds the point, unless it is on its surface */
    pf_cell cells[PF_STENCIL_MOST];
    double weights[PF_STENCIL_MOST];
} pf_stencil;

/* The point is in level-0 cells. */
void pf_stencil_build(pf_stencil *stencil, const pf_domain *domain, pf_point point);

#endif
