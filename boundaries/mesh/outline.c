#include "boundaries/mesh/mesh.h"

#include <stdlib.h>

enum { MOST_VISITS = 1 << 24 };

/* Its ends are in ascending order, and `side` says which way the outline runs. */
typedef struct {
    pf_point ends[2];
    int side;
} edge;

static int compare_points(pf_point a, pf_point b)
{
    const int axis = a.at[0] == b.at[0];
    return (a.at[axis] > b.at[axis]) - (a.at[axis] < b.at[axis]);
}

static int compare_edges(const void *untyped_a, const void *untyped_b)
{
    const edge *a = untyped_a;
    const edge *b = untyped_b;
    const int order = compare_points(a->ends[0], b->ends[0]);
    return order != 0 ? order : compare_points(a->ends[1], b->ends[1]);
}

/* True if a loop has no width to speak of, as when all its points lie in a row. */
static bool encloses_nothing(const pf_point *points, size_t count)
{
    double area = 0;
    double reach = 0;
    for (size_t k = 1; k < count; k++) {
        area += fabs(pf_double_area(points[0], points[k - 1], points[k]).at[2]);
        reach = pf_greater(reach, pf_length(pf_minus(points[k], points[0])));
    }
    return area <= 1e-5 * reach;
}

static pf_status add_wall(pf_mesh *mesh, const edge *base, int side)
{
    pf_point corners[4] = {base->ends[0], base->ends[1], base->ends[1], base->ends[0]};
    for (int k = 0; k < 4; k++)
        corners[k].at[2] = k < 2 ? -1 : 1;
    PF_TRY(PF_APPEND(&mesh->facets, (pf_facet){{corners[0], corners[1], corners[2]}, side, 0}));
    return PF_APPEND(&mesh->facets, (pf_facet){{corners[0], corners[2], corners[3]}, side, 0});
}

/* An edge that is run along in both directions is a sheet. */
static pf_status add_walls(pf_mesh *mesh, const edge *edges, size_t count, bool all_sheets)
{
    int side = 0;
    for (size_t k = 0; k < count; k++) {
        side += edges[k].side;
        if (k + 1 < count && compare_edges(&edges[k], &edges[k + 1]) == 0)
            continue;
        if (edges[k].side != 0)
            PF_TRY(add_wall(mesh, &edges[k], all_sheets ? 0 : side));
        side = 0;
    }
    return pf_mesh_index(mesh);
}

pf_status pf_mesh_from_outline(pf_mesh *mesh, const pf_point *points, size_t count)
{
    edge *edges = NULL;
    PF_TRY(PF_NEW(edges, count));
    for (size_t k = 0; k < count; k++) {
        const pf_point next = points[(k + 1) % count];
        const int side = compare_points(next, points[k]);
        edges[k] = side > 0 ? (edge){{points[k], next}, side} : (edge){{next, points[k]}, side};
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    mesh->is_flat = true;
    const bool is_sheet = encloses_nothing(points, count);
    mesh->repairs.sheets = is_sheet;
    const pf_status status = add_walls(mesh, edges, count, is_sheet);
    pf_free(edges);
    return status;
}

/* Of an edge whose ends lie on either side of a line, the share before the line; otherwise 0. */
static double share_before(const pf_point *ends, const pf_point *line)
{
    const double noise = 1e-7 * pf_length(pf_minus(line[1], line[0]));
    const double start = pf_double_area(line[0], line[1], ends[0]).at[2];
    const double end = pf_double_area(line[0], line[1], ends[1]).at[2];
    return start * end < 0 && fmin(fabs(start), fabs(end)) > noise ? start / (start - end) : 0;
}

static bool is_beside(const pf_tree_node *node, const pf_point *ends)
{
    for (int a = 0; a < 2; a++)
        if (pf_greater(ends[0].at[a], ends[1].at[a]) < (double)node->low[a] ||
            pf_lesser(ends[0].at[a], ends[1].at[a]) > (double)node->high[a])
            return true;
    return false;
}

/* The first two corners of each facet span its edge. Returns the share as above. */
static double find_crossing(const pf_mesh *mesh, const pf_point *ends, size_t *visits)
{
    const pf_tree_node *nodes = mesh->nodes.items;
    for (uint32_t n = 0; n < nodes[0].after; ++*visits) {
        const pf_tree_node *node = nodes + n;
        const bool misses = is_beside(node, ends);
        n = misses ? node->after : n + 1;
        if (misses || node->after != n)
            continue;
        for (uint32_t f = node->first; f < node[1].first; f++) {
            const pf_point *other = mesh->facets.items[f].corners;
            const double share = share_before(ends, other);
            if (share > 0 && share_before(other, ends) > 0)
                return share;
        }
    }
    return 0;
}

bool pf_outline_crosses(const pf_mesh *mesh, pf_point *where)
{
    size_t visits = 0;
    for (size_t f = 0; f < mesh->facets.count && visits < MOST_VISITS; f++) {
        const pf_facet *facet = &mesh->facets.items[f];
        const pf_point *ends = facet->corners;
        const bool is_base = facet->side != 0 && ends[0].at[2] == ends[1].at[2];
        const double share = is_base ? find_crossing(mesh, ends, &visits) : 0;
        if (share > 0) {
            *where = pf_moved(ends[0], share, pf_minus(ends[1], ends[0]));
            return true;
        }
    }
    return false;
}
