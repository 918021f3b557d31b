/* Convex shapes. A circle is a ball in the plane z = 0, which a 2D case never leaves. */
#ifndef PF_BOUNDARIES_SHAPE_H
#define PF_BOUNDARIES_SHAPE_H

#include <stdbool.h>

typedef struct {
    double at[3];
} pf_point;

typedef enum { PF_SHAPE_BALL, PF_SHAPE_BOX, PF_SHAPE_CYLINDER } pf_shape_kind;

typedef struct {
    pf_shape_kind kind;
    pf_point center;
    double radius;
    double half_size[3]; /* of a box, infinite along z in 2D; a cylinder's half length is [0] */
    double axis[3];      /* of a cylinder, of length 1 */
} pf_shape;

/* Moves the surface outward, or inward for a negative distance. Corners stay sharp. */
void pf_shape_inflate(pf_shape *shape, double distance);

/* How far the shape reaches from its centre along an axis. */
double pf_shape_reach(const pf_shape *shape, int axis);

/* To the surface, and negative inside. */
double pf_shape_distance(const pf_shape *shape, pf_point point);

/* The t for which from + t·(to − from) is inside; empty when enter >= leave. */
typedef struct {
    double enter, leave;
} pf_interval;

pf_interval pf_shape_intersect(const pf_shape *shape, pf_point from, pf_point to);

#endif
