/* Rays, and their walk through the cells of one level.
 *
 * A cell owns its low faces, so a ray along a face belongs to one cell. Each level finds a plane's
 * crossing by the same arithmetic, so the levels agree on which side of it a ray is. */
#ifndef PF_KERNELS_LIGHT_RAY_H
#define PF_KERNELS_LIGHT_RAY_H

#include "kernels_src/light/layouts.h"

/* The points origin + t·direction for t in the span. The direction has length 1. */
typedef struct {
    pf_point origin, direction;
    double inverse[3]; /* 0 along an axis that the ray does not move along */
    pf_interval span;
} pf_ray;

PF_INLINE pf_ray pf_ray_of(pf_point origin, pf_point direction, double length)
{
    pf_ray ray = {origin, direction, {0, 0, 0}, {0, length}};
    PF_UNROLL
    for (int a = 0; a < 3; a++)
        if (pf_abs(direction.at[a]) > 1e-100)
            ray.inverse[a] = 1 / direction.at[a];
    return ray;
}

PF_INLINE double pf_ray_crossing(const pf_ray *ray, int axis, double plane)
{
    return (plane - ray->origin.at[axis]) * ray->inverse[axis];
}

/* The part of the ray's span in a box. */
PF_INLINE pf_interval pf_ray_clip(const pf_ray *ray, pf_point low, pf_point high)
{
    pf_interval span = ray->span;
    PF_UNROLL
    for (int a = 0; a < 3; a++) {
        const double at = ray->origin.at[a];
        span = pf_overlap(span, ray->inverse[a] == 0
                                    ? pf_everywhere_if(at >= low.at[a] && at < high.at[a])
                                    : pf_between(pf_ray_crossing(ray, a, low.at[a]),
                                                 pf_ray_crossing(ray, a, high.at[a])));
    }
    return span;
}

typedef struct {
    uint32_t place[3]; /* of the cell at hand, as in pf_grid_position */
    uint32_t step[3];
    double next[3]; /* where the ray leaves that cell along each axis */
    double pitch[3];
    pf_interval rest; /* of the span; the walk is over when it is empty */
} pf_walk;

/* The cell in which the ray goes on from t. Crossings overrule the rounded position. */
PF_INLINE double pf_cell_along(const pf_ray *ray, const pf_grid *grid, int axis, double t)
{
    const double origin = ray->origin.at[axis];
    if (ray->inverse[axis] == 0)
        return floor(origin * grid->cells_per_length);
    const double sign = ray->inverse[axis] > 0 ? 1 : -1;
    const double at = fma(t, ray->direction.at[axis], origin) * grid->cells_per_length;
    const double plane = floor(at + 0.5);
    const bool passed = pf_ray_crossing(ray, axis, plane * grid->cell) <= t;
    return plane - 0.5 + (passed ? 0.5 : -0.5) * sign;
}

/* `span` lies in the level's bounds, and is not empty. */
PF_INLINE pf_walk pf_walk_begin(const pf_ray *ray, const pf_grid *grid, pf_interval span)
{
    pf_walk walk;
    walk.rest = span;
    PF_UNROLL
    for (int a = 0; a < 3; a++) {
        const bool rises = ray->inverse[a] > 0;
        const double cell = pf_greater(pf_lesser(pf_cell_along(ray, grid, a, span.enter),
                                                 grid->high.at[a] * grid->cells_per_length - 1),
                                       grid->low.at[a] * grid->cells_per_length);
        walk.place[a] = 2 * (uint32_t)((int32_t)cell - grid->corner[a]);
        walk.step[a] = rises ? 2U : 0U - 2U;
        walk.pitch[a] = pf_abs(ray->inverse[a]) * grid->cell;
        walk.next[a] = ray->inverse[a] == 0
                           ? PF_INFINITY
                           : pf_ray_crossing(ray, a, (rises ? cell + 1 : cell) * grid->cell);
    }
    return walk;
}

PF_INLINE bool pf_walk_goes_on(const pf_walk *walk)
{
    return walk->rest.enter < walk->rest.leave;
}

/* Returns the chord in the cell at hand, and moves on. At an edge or a corner, all axes step. */
PF_INLINE double pf_walk_on(pf_walk *walk)
{
    const double end = pf_lesser(pf_lesser(walk->next[0], walk->next[1]),
                                 pf_lesser(walk->next[2], walk->rest.leave));
    const double chord = end - walk->rest.enter;
    walk->rest.enter = end;
    PF_UNROLL
    for (int a = 0; a < 3; a++) {
        const bool crosses = walk->next[a] <= end;
        walk->next[a] = fma(crosses ? 1.0 : 0.0, walk->pitch[a], walk->next[a]);
        walk->place[a] = crosses ? walk->place[a] + walk->step[a] : walk->place[a];
    }
    return chord;
}

#endif
