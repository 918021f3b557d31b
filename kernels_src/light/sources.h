/* The ray from a point back to an emitter, and what it would bring through a vacuum. */
#ifndef PF_KERNELS_LIGHT_SOURCES_H
#define PF_KERNELS_LIGHT_SOURCES_H

#include "kernels_src/light/ray.h"

typedef struct {
    pf_ray ray;
    double strength; /* the fluence rate per unit of the source's power */
} pf_sightline;

/* A point of a line, and its share of the mean of 1/r² along the line, or of 1/r in 2D. */
typedef struct {
    double fraction;
    double weight;
} pf_line_point;

/* A line as a point sees it. */
typedef struct {
    double a, b; /* the distances to its ends */
    double length;
    double detour; /* a + b − length, above zero */
} pf_line_ends;

/* The variable is the tangent of half the angle from the bisector of the two ends.
 * In it, 1/r² is as smooth as 1/(1 + x²) at any distance, and on the axis too. */
PF_INLINE pf_line_point pf_point_by_angle(pf_line_ends ends, const pf_emitter *emitter)
{
    const double a = ends.a;
    const double b = ends.b;
    const double x = emitter->node;
    const double cosine = sqrt(ends.detour * (a + b + ends.length) / (4 * a * b));
    const double bend = (1 - cosine) / (1 + cosine) * x;
    const double before = a * (1 + x) * (1 - bend);
    const double after = b * (1 - x) * (1 + bend);
    const pf_line_point point = {before / (before + after),
                                 emitter->weight /
                                     (a * b * cosine * (1 + cosine) * (1 + bend * x))};
    return point;
}

/* The variable is the integral of 1/r itself, along which r is a sum of two exponentials. */
PF_INLINE pf_line_point pf_point_by_logarithm(pf_line_ends ends, const pf_emitter *emitter)
{
    const double a = ends.a;
    const double b = ends.b;
    const double ratio = (a + b + ends.length) / ends.detour;
    const double whole = pf_log(ratio);
    const double growth = pf_exp(whole * (1 + emitter->node) / 2);
    const double rest = ratio / growth;
    const double before = (growth - 1) * (a * (ratio - 1 / rest) + b * (growth - 1)) / growth;
    const double after = (rest - 1) * (b * (ratio - 1 / growth) + a * (rest - 1)) / rest;
    const pf_line_point point = {before + after > 0 ? before / (before + after) : 0.5,
                                 emitter->weight * whole / (2 * ends.length)};
    return point;
}

PF_INLINE pf_line_point pf_line_point_for(const pf_source *source, const pf_emitter *emitter,
                                          pf_point target, double core, int dimensions)
{
    pf_point offset = pf_minus(target, source->from);
    const double along = pf_split_along(source->axis.at, &offset);
    const double left = source->length - along;
    const double beyond = pf_lesser(pf_lesser(along, left), 0);
    const double across = pf_greater(pf_dot(offset.at, offset.at), core * core - beyond * beyond);
    const double a = sqrt(along * along + across);
    const double b = sqrt(left * left + across);
    const pf_line_ends ends = {a, b, source->length,
                               (along > 0 ? across / (a + along) : a - along) +
                                   (left > 0 ? across / (b + left) : b - left)};
    return dimensions == 3 ? pf_point_by_angle(ends, emitter)
                           : pf_point_by_logarithm(ends, emitter);
}

/* `cell` is the size of the cell at the target. */
PF_INLINE pf_sightline pf_sightline_to(const pf_source *sources, const pf_emitter *emitter,
                                       pf_point target, double cell, int dimensions)
{
    const pf_source *source = sources + emitter->source;
    pf_point direction = pf_scaled(source->axis, -1);
    double distance = PF_INFINITY;
    double strength = source->spread;
    if (source->kind != PF_LIGHT_BEAM) {
        const double core = source->core * cell;
        pf_point from = source->from;
        if (source->kind == PF_LIGHT_LINE) {
            const pf_line_point point =
                pf_line_point_for(source, emitter, target, core, dimensions);
            from = pf_moved(from, point.fraction * source->length, source->axis);
            strength *= point.weight;
        }
        const pf_point offset = pf_minus(from, target);
        distance = pf_length(offset);
        if (distance > 1e-100)
            direction = pf_scaled(offset, 1 / distance);
        const double reach = pf_greater(distance, core);
        if (source->kind == PF_LIGHT_POINT)
            strength /= dimensions == 3 ? reach * reach : reach;
    }
    const pf_sightline path = {pf_ray_of(target, direction, distance), strength};
    return path;
}

#endif
