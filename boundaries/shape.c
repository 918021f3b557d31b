#include "boundaries/shape.h"

#include <math.h>

void pf_shape_inflate(pf_shape *shape, double distance)
{
    shape->radius += distance;
    for (int a = 0; a < 3; a++)
        shape->half_size[a] += distance;
}

double pf_shape_reach(const pf_shape *shape, int axis)
{
    if (shape->kind == PF_SHAPE_BALL)
        return shape->radius;
    if (shape->kind == PF_SHAPE_BOX)
        return shape->half_size[axis];
    const double cosine = fabs(shape->axis[axis]);
    return shape->half_size[0] * cosine + shape->radius * sqrt(fmax(0, 1 - cosine * cosine));
}

/* To a product of intervals, given the signed distance to each. */
static double product_distance(const double beyond[3])
{
    const double outside[3] = {fmax(beyond[0], 0), fmax(beyond[1], 0), fmax(beyond[2], 0)};
    const double farthest = fmax(beyond[0], fmax(beyond[1], beyond[2]));
    return farthest > 0 ? sqrt(pf_dot(outside, outside)) : farthest;
}

double pf_shape_distance(const pf_shape *shape, pf_point point)
{
    pf_point offset = pf_minus(point, shape->center);
    if (shape->kind == PF_SHAPE_BALL)
        return pf_length(offset) - shape->radius;
    double beyond[3] = {-INFINITY, -INFINITY, -INFINITY};
    if (shape->kind == PF_SHAPE_BOX) {
        for (int a = 0; a < 3; a++)
            beyond[a] = fabs(offset.at[a]) - shape->half_size[a];
    } else {
        beyond[0] = fabs(pf_split_along(shape->axis, &offset)) - shape->half_size[0];
        beyond[1] = pf_length(offset) - shape->radius;
    }
    return product_distance(beyond);
}

pf_interval pf_shape_intersect(const pf_shape *shape, pf_point from, pf_point to)
{
    return pf_shape_interval(shape, from, pf_minus(to, from));
}
