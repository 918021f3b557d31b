#include "boundaries/shape.h"

#include <math.h>

static const pf_interval everywhere = {-INFINITY, INFINITY};
static const pf_interval nowhere = {INFINITY, -INFINITY};

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static pf_point difference(pf_point a, pf_point b)
{
    return (pf_point){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

/* Removes a vector's part along the axis, and returns that part. */
static double split_along(const double axis[3], pf_point *vector)
{
    const double along = dot(axis, vector->at);
    for (int a = 0; a < 3; a++)
        vector->at[a] -= along * axis[a];
    return along;
}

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
    return farthest > 0 ? sqrt(dot(outside, outside)) : farthest;
}

double pf_shape_distance(const pf_shape *shape, pf_point point)
{
    pf_point offset = difference(point, shape->center);
    if (shape->kind == PF_SHAPE_BALL)
        return sqrt(dot(offset.at, offset.at)) - shape->radius;
    double beyond[3] = {-INFINITY, -INFINITY, -INFINITY};
    if (shape->kind == PF_SHAPE_BOX) {
        for (int a = 0; a < 3; a++)
            beyond[a] = fabs(offset.at[a]) - shape->half_size[a];
    } else {
        beyond[0] = fabs(split_along(shape->axis, &offset)) - shape->half_size[0];
        beyond[1] = sqrt(dot(offset.at, offset.at)) - shape->radius;
    }
    return product_distance(beyond);
}

static pf_interval overlap(pf_interval a, pf_interval b)
{
    return (pf_interval){fmax(a.enter, b.enter), fmin(a.leave, b.leave)};
}

static pf_interval slab_interval(double start, double step, double half_size)
{
    if (step == 0)
        return fabs(start) <= half_size ? everywhere : nowhere;
    const double low = (-half_size - start) / step;
    const double high = (half_size - start) / step;
    return (pf_interval){fmin(low, high), fmax(low, high)};
}

/* From the point of closest approach, which keeps its digits for a short link on a large ball. */
static pf_interval ball_interval(pf_point start, pf_point step, double radius)
{
    const double length_squared = dot(step.at, step.at);
    if (length_squared < 1e-30)
        return dot(start.at, start.at) <= radius * radius ? everywhere : nowhere;
    const double closest = -dot(start.at, step.at) / length_squared;
    for (int a = 0; a < 3; a++)
        start.at[a] += closest * step.at[a];
    const double half_chord_squared = radius * radius - dot(start.at, start.at);
    if (half_chord_squared <= 0)
        return nowhere;
    const double half = sqrt(half_chord_squared / length_squared);
    return (pf_interval){closest - half, closest + half};
}

pf_interval pf_shape_intersect(const pf_shape *shape, pf_point from, pf_point to)
{
    pf_point start = difference(from, shape->center);
    pf_point step = difference(to, from);
    if (shape->kind == PF_SHAPE_BALL)
        return ball_interval(start, step, shape->radius);
    if (shape->kind == PF_SHAPE_BOX) {
        pf_interval inside = everywhere;
        for (int a = 0; a < 3; a++)
            inside = overlap(inside, slab_interval(start.at[a], step.at[a], shape->half_size[a]));
        return inside;
    }
    const double start_along = split_along(shape->axis, &start);
    const double step_along = split_along(shape->axis, &step);
    return overlap(slab_interval(start_along, step_along, shape->half_size[0]),
                   ball_interval(start, step, shape->radius));
}
