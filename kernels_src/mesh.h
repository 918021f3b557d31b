/* Triangles in a flat tree of boxes, and where a line crosses them. The planner and the kernels
 * share this arithmetic.
 *
 * The test is that of Woop, Benthin and Wald (2013), with exact signs, and with ties decided as if
 * the line were moved aside a little. So a line enters a closed surface exactly as often as it
 * leaves, and the reversed line crosses the same facets. */
#ifndef PF_KERNELS_MESH_H
#define PF_KERNELS_MESH_H

#include "kernels_src/shape.h"

typedef struct {
    pf_point corners[3];
    int32_t side; /* 1 if they run counter-clockwise seen from outside, else −1; 0 for a sheet */
    int32_t part;
} pf_facet;

/* Nodes are in depth-first order, so a walk needs no stack. One more node ends the list. */
typedef struct {
    float low[3], high[3];
    uint32_t after; /* the first node that is not below this one */
    uint32_t first; /* of the facets below; a leaf's end at the next node's first */
} pf_tree_node;

typedef struct {
    const pf_tree_node *nodes;
    const pf_facet *facets;
} pf_tree;

/* The points from + t·step, in axes that are turned so that the step is longest along the last. */
typedef struct {
    int axes[3];
    double from[3];
    double inverse[3];
    double shear[2];
} pf_line;

PF_INLINE double pf_component(pf_point point, int axis)
{
    return axis == 0 ? point.at[0] : axis == 1 ? point.at[1] : point.at[2];
}

PF_INLINE pf_line pf_line_of(pf_point from, pf_point step)
{
    int longest = pf_abs(step.at[1]) > pf_abs(step.at[0]) ? 1 : 0;
    longest = pf_abs(step.at[2]) > pf_abs(pf_component(step, longest)) ? 2 : longest;
    pf_line line;
    PF_UNROLL
    for (int k = 0; k < 3; k++) {
        line.axes[k] = (longest + 1 + k) % 3;
        const double along = pf_component(step, line.axes[k]);
        line.from[k] = pf_component(from, line.axes[k]);
        line.inverse[k] = pf_abs(along) > 1e-100 ? 1 / along : 1e100;
        if (k < 2)
            line.shear[k] = along / pf_component(step, longest);
    }
    return line;
}

PF_INLINE bool pf_line_meets_node(const pf_line *line, const pf_tree_node *node, double after)
{
    pf_interval span = {after, PF_INFINITY};
    PF_UNROLL
    for (int k = 0; k < 3; k++) {
        const double low = (double)node->low[line->axes[k]] - line->from[k];
        const double high = (double)node->high[line->axes[k]] - line->from[k];
        span = pf_overlap(span, pf_between(low * line->inverse[k], high * line->inverse[k]));
    }
    return span.enter <= span.leave;
}

/* A corner as seen along the line, and the t at which the line is level with it. */
PF_INLINE pf_point pf_line_view(const pf_line *line, const pf_point *corner)
{
    const double along = corner->at[line->axes[2]] - line->from[2];
    const pf_point view = {{corner->at[line->axes[0]] - line->from[0] - line->shear[0] * along,
                            corner->at[line->axes[1]] - line->from[1] - line->shear[1] * along,
                            along * line->inverse[2]}};
    return view;
}

/* The side of an edge on which the line passes, or 0 for an edge that is seen as a point. */
PF_INLINE int pf_edge_side(pf_point a, pf_point b, double *weight)
{
    const double left = a.at[0] * b.at[1];
    const double right = a.at[1] * b.at[0];
    double side = left - right;
    *weight = pf_abs(side);
    if (side == 0) {
        side = fma(a.at[0], b.at[1], -left) - fma(a.at[1], b.at[0], -right);
        *weight = pf_abs(side);
    }
    if (side == 0)
        side = a.at[1] != b.at[1] ? a.at[1] - b.at[1] : b.at[0] - a.at[0];
    return (side > 0) - (side < 0);
}

/* 1 if the line crosses at *t along the corners' normal, −1 if against it, and 0 if it misses. */
PF_INLINE int pf_line_crosses(const pf_line *line, const pf_facet *facet, double *t)
{
    const pf_point a = pf_line_view(line, &facet->corners[0]);
    const pf_point b = pf_line_view(line, &facet->corners[1]);
    const pf_point c = pf_line_view(line, &facet->corners[2]);
    double weights[3];
    const int side = pf_edge_side(b, c, &weights[0]);
    if (side == 0 || pf_edge_side(c, a, &weights[1]) != side ||
        pf_edge_side(a, b, &weights[2]) != side)
        return 0;
    const double rise = weights[1] * (b.at[2] - a.at[2]) + weights[2] * (c.at[2] - a.at[2]);
    const double total = weights[0] + weights[1] + weights[2];
    *t = total > 0 ? a.at[2] + rise / total : a.at[2];
    return line->inverse[2] > 0 ? side : -side;
}

/* What lies along a line beyond some t. */
typedef struct {
    double surface; /* these two are the next crossings, or infinite */
    double sheet;
    int winding; /* the closed surfaces around the line until `surface`, less the cavities */
} pf_outlook;

/* `shift` is added to each t before it is compared or returned. The part `ignored` has no say. */
PF_INLINE pf_outlook pf_tree_look(pf_tree tree, const pf_line *line, double shift, double after,
                                  int32_t ignored)
{
    pf_outlook seen = {PF_INFINITY, PF_INFINITY, 0};
    const uint32_t end = tree.nodes[0].after;
    for (uint32_t n = 0; n < end;) {
        const pf_tree_node *node = tree.nodes + n;
        const bool meets = pf_line_meets_node(line, node, after - shift);
        n = meets ? n + 1 : node->after;
        if (!meets || node->after != n)
            continue;
        PF_ROLLED
        for (uint32_t f = node->first; f < node[1].first; f++) {
            const pf_facet *facet = tree.facets + f;
            double t = 0;
            const int sense = pf_line_crosses(line, facet, &t);
            if (sense == 0 || t + shift <= after || facet->part == ignored)
                continue;
            seen.winding += sense * facet->side;
            if (facet->side == 0)
                seen.sheet = pf_lesser(t + shift, seen.sheet);
            else
                seen.surface = pf_lesser(t + shift, seen.surface);
        }
    }
    return seen;
}

enum { PF_NO_PART = -1 };

#endif
