/* As many of a part's open edges reach a vertex as leave it, so they form loops. Any triangles that
 * span a loop close it, since those that overlap face opposite ways and cancel. */
#include "boundaries/mesh/soup.h"

#include <stdlib.h>

enum { MOST_CHOICES = 16, MOST_CORNERS_SEARCHED = 256 };

typedef struct {
    uint64_t start; /* the part, above the vertex */
    uint32_t end;
    uint32_t taken; /* in the first edge with this start: how many of those have been followed */
    bool is_free;
} open_edge;

typedef struct {
    uint32_t vertex;
    uint32_t before, after;
    double sharpness;
} corner;

typedef struct {
    pf_soup *soup;
    PF_LIST(open_edge) edges;
    PF_LIST(corner) loop;
} capper;

static int compare_edges(const void *untyped_a, const void *untyped_b)
{
    const open_edge *a = untyped_a;
    const open_edge *b = untyped_b;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->end != b->end ? (a->end > b->end) - (a->end < b->end) : a->is_free - b->is_free;
}

static pf_status list_open_edges(capper *work)
{
    const pf_soup *soup = work->soup;
    for (size_t e = 0; e < 3 * soup->own_triangles; e++) {
        const pf_triangle *own = &soup->triangles.items[e / 3];
        const int32_t twin = pf_edge_twin(soup, e);
        if (twin >= 0 && soup->triangles.items[twin / 3].side == pf_agreeing_side(soup, e))
            continue;
        const uint64_t start = (uint64_t)own->part << 32 | pf_edge_vertex(soup, e, own->side < 0);
        PF_TRY(PF_APPEND(&work->edges, (open_edge){start, pf_edge_vertex(soup, e, own->side > 0), 0,
                                                   twin != PF_EDGE_CROWDED}));
    }
    if (work->edges.count > 0)
        qsort(work->edges.items, work->edges.count, sizeof(open_edge), compare_edges);
    return PF_OK;
}

/* The cosine of the angle at the middle vertex. */
static double sharpness(const pf_soup *soup, uint32_t before, uint32_t vertex, uint32_t after)
{
    const pf_point back = pf_minus(soup->vertices[before], soup->vertices[vertex]);
    const pf_point ahead = pf_minus(soup->vertices[after], soup->vertices[vertex]);
    const double lengths = pf_length(back) * pf_length(ahead);
    return lengths > 0 ? pf_dot(back.at, ahead.at) / lengths : 1;
}

static size_t first_edge_from(const capper *work, uint64_t start)
{
    size_t low = 0;
    for (size_t high = work->edges.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (work->edges.items[middle].start < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Takes the edge that turns back most, so that a crack's two rims make one thin loop. */
static open_edge take_edge(const capper *work, uint64_t start, uint32_t before)
{
    open_edge *edges = work->edges.items;
    open_edge *first = &edges[first_edge_from(work, start)];
    open_edge *next = first + first->taken++;
    open_edge *best = next;
    for (open_edge *edge = next + 1;
         edge < edges + work->edges.count && edge - next < MOST_CHOICES && edge->start == start;
         edge++)
        if (sharpness(work->soup, before, (uint32_t)start, edge->end) >
            sharpness(work->soup, before, (uint32_t)start, best->end))
            best = edge;
    const open_edge chosen = *best;
    best->end = next->end;
    best->is_free = next->is_free;
    return chosen;
}

static pf_status follow_loop(capper *work, uint64_t start)
{
    const pf_soup *soup = work->soup;
    const pf_point *vertices = soup->vertices;
    const uint32_t origin = (uint32_t)start;
    pf_point area = {{0, 0, 0}};
    bool is_hole = false;
    work->loop.count = 0;
    uint32_t before = origin;
    uint32_t vertex = origin;
    do {
        const open_edge edge = take_edge(work, start - origin + vertex, before);
        const uint32_t index = (uint32_t)work->loop.count;
        PF_TRY(PF_APPEND(&work->loop, (corner){vertex, index - 1, index + 1, 0}));
        area = pf_moved(area, 0.5,
                        pf_double_area(vertices[origin], vertices[vertex], vertices[edge.end]));
        is_hole |= edge.is_free;
        before = vertex;
        vertex = edge.end;
    } while (vertex != origin);
    work->loop.items[0].before = (uint32_t)work->loop.count - 1;
    work->loop.items[work->loop.count - 1].after = 0;
    pf_part *part = &soup->parts.items[start >> 32];
    part->holes += is_hole;
    part->opening += is_hole ? pf_length(area) : 0;
    return PF_OK;
}

static void measure_corner(const capper *work, uint32_t index)
{
    corner *loop = work->loop.items;
    loop[index].sharpness = sharpness(work->soup, loop[loop[index].before].vertex,
                                      loop[index].vertex, loop[loop[index].after].vertex);
}

/* Cuts off the sharpest corner near the last one, which zips a crack up from its end. */
static pf_status fill_loop(const capper *work, int32_t part)
{
    corner *loop = work->loop.items;
    uint32_t tip = 0;
    for (uint32_t k = 0; k < work->loop.count; k++) {
        measure_corner(work, k);
        tip = loop[k].sharpness > loop[tip].sharpness ? k : tip;
    }
    for (size_t left = work->loop.count; left >= 3; left--) {
        const corner cut = loop[tip];
        const pf_triangle cap = {
            {loop[cut.after].vertex, cut.vertex, loop[cut.before].vertex}, .side = 1, .part = part};
        PF_TRY(PF_APPEND(&work->soup->triangles, cap));
        loop[cut.before].after = cut.after;
        loop[cut.after].before = cut.before;
        measure_corner(work, cut.before);
        measure_corner(work, cut.after);
        tip = cut.before;
        uint32_t other = cut.after;
        for (size_t k = 0; k < left && k < MOST_CORNERS_SEARCHED; k++, other = loop[other].after)
            tip = loop[other].sharpness > loop[tip].sharpness ? other : tip;
    }
    return PF_OK;
}

static pf_status cap_all(capper *work)
{
    PF_TRY(list_open_edges(work));
    const open_edge *edges = work->edges.items;
    for (size_t first = 0; first < work->edges.count;) {
        const size_t next = first + edges[first].taken;
        if (next == work->edges.count || edges[next].start != edges[first].start) {
            first = next;
            continue;
        }
        PF_TRY(follow_loop(work, edges[first].start));
        PF_TRY(fill_loop(work, (int32_t)(edges[first].start >> 32)));
    }
    return PF_OK;
}

pf_status pf_soup_cap(pf_soup *soup)
{
    capper work = {.soup = soup};
    const pf_status status = cap_all(&work);
    pf_free(work.edges.items);
    pf_free(work.loop.items);
    return status;
}
