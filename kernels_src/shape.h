/* Convex shapes, and where a line meets one. The planner and the kernels share this arithmetic.
 * A circle is a ball in the plane z = 0, which a 2D case never leaves. */
#ifndef PF_KERNELS_SHAPE_H
#define PF_KERNELS_SHAPE_H

#include "kernels_src/elementary.h"

typedef struct {
    double at[3];
} pf_point;

typedef enum { PF_SHAPE_BALL, PF_SHAPE_BOX, PF_SHAPE_CYLINDER, PF_SHAPE_MESH } pf_shape_kind;

typedef struct {
    pf_shape_kind kind;
    pf_point center;
    double radius;
    double half_size[3]; /* of a box, infinite along z in 2D; a cylinder's half length is [0] */
    double axis[3];      /* of a cylinder, of length 1 */
    const struct pf_mesh *mesh; /* on the host; it lies within half_size of the centre */
} pf_shape;

/* Empty when enter >= leave. */
typedef struct {
    double enter, leave;
} pf_interval;

/* Unlike fmin and fmax, these are one instruction on a CPU, and pick the same zero everywhere. */
PF_INLINE double pf_lesser(double a, double b)
{
    return a < b ? a : b;
}

PF_INLINE double pf_greater(double a, double b)
{
    return a > b ? a : b;
}

PF_INLINE double pf_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

PF_INLINE pf_point pf_minus(pf_point a, pf_point b)
{
    const pf_point result = {{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
    return result;
}

PF_INLINE pf_point pf_scaled(pf_point vector, double factor)
{
    const pf_point result = {{vector.at[0] * factor, vector.at[1] * factor, vector.at[2] * factor}};
    return result;
}

/* start + times·step */
PF_INLINE pf_point pf_moved(pf_point start, double times, pf_point step)
{
    PF_UNROLL
    for (int a = 0; a < 3; a++)
        start.at[a] += times * step.at[a];
    return start;
}

PF_INLINE pf_point pf_cross(pf_point a, pf_point b)
{
    const pf_point result = {{a.at[1] * b.at[2] - a.at[2] * b.at[1],
                              a.at[2] * b.at[0] - a.at[0] * b.at[2],
                              a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
    return result;
}

PF_INLINE double pf_length(pf_point vector)
{
    return sqrt(pf_dot(vector.at, vector.at));
}

/* Removes a vector's part along an axis of length 1, and returns that part. */
PF_INLINE double pf_split_along(const double axis[3], pf_point *vector)
{
    const double along = pf_dot(axis, vector->at);
    PF_UNROLL
    for (int a = 0; a < 3; a++)
        vector->at[a] -= along * axis[a];
    return along;
}

PF_INLINE pf_interval pf_everywhere_if(bool inside)
{
    const double leave = inside ? PF_INFINITY : -PF_INFINITY;
    const pf_interval result = {-leave, leave};
    return result;
}

PF_INLINE pf_interval pf_overlap(pf_interval a, pf_interval b)
{
    const pf_interval result = {pf_greater(a.enter, b.enter), pf_lesser(a.leave, b.leave)};
    return result;
}

PF_INLINE pf_interval pf_between(double a, double b)
{
    const pf_interval result = {pf_lesser(a, b), pf_greater(a, b)};
    return result;
}

PF_INLINE pf_interval pf_slab_interval(double start, double step, double half_size)
{
    if (step == 0)
        return pf_everywhere_if(pf_abs(start) <= half_size);
    return pf_between((-half_size - start) / step, (half_size - start) / step);
}

/* From the point of closest approach, which keeps its digits for a short link on a large ball. */
PF_INLINE pf_interval pf_ball_interval(pf_point start, pf_point step, double radius)
{
    const double length_squared = pf_dot(step.at, step.at);
    if (length_squared < 1e-30)
        return pf_everywhere_if(pf_dot(start.at, start.at) <= radius * radius);
    const double closest = -pf_dot(start.at, step.at) / length_squared;
    start = pf_moved(start, closest, step);
    const double half_chord_squared = radius * radius - pf_dot(start.at, start.at);
    if (half_chord_squared <= 0)
        return pf_everywhere_if(false);
    const double half = sqrt(half_chord_squared / length_squared);
    const pf_interval result = {closest - half, closest + half};
    return result;
}

/* The t for which from + t·step is inside a shape that is no mesh. */
PF_INLINE pf_interval pf_shape_interval(const pf_shape *shape, pf_point from, pf_point step)
{
    pf_point start = pf_minus(from, shape->center);
    pf_interval inside = pf_everywhere_if(true);
    if (shape->kind == PF_SHAPE_BOX) {
        PF_UNROLL
        for (int a = 0; a < 3; a++)
            inside =
                pf_overlap(inside, pf_slab_interval(start.at[a], step.at[a], shape->half_size[a]));
        return inside;
    }
    if (shape->kind == PF_SHAPE_CYLINDER) {
        const double start_along = pf_split_along(shape->axis, &start);
        const double step_along = pf_split_along(shape->axis, &step);
        inside = pf_slab_interval(start_along, step_along, shape->half_size[0]);
    }
    return pf_overlap(inside, pf_ball_interval(start, step, shape->radius));
}

#endif
