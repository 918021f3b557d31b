/* What the planner asks of a shape. */
#ifndef PF_BOUNDARIES_SHAPE_H
#define PF_BOUNDARIES_SHAPE_H

#include "kernels_src/shape.h"

/* Moves the surface outward, or inward for a negative distance. Corners stay sharp. */
void pf_shape_inflate(pf_shape *shape, double distance);

/* How far the shape reaches from its centre along an axis. */
double pf_shape_reach(const pf_shape *shape, int axis);

/* To the surface, and negative inside. */
double pf_shape_distance(const pf_shape *shape, pf_point point);

/* The t for which from + t·(to − from) is inside. */
pf_interval pf_shape_intersect(const pf_shape *shape, pf_point from, pf_point to);

#endif
