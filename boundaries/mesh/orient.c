/* A patch is what can be reached across edges that have one twin. A part is the patches whose free
 * edges meet, as do the faces of a model that were meshed one by one. */
#include "boundaries/mesh/soup.h"

/* The patch faces the way that most of its area does in the file. */
static void flood_patch(const pf_soup *soup, uint32_t seed, int32_t *queue)
{
    pf_triangle *triangles = soup->triangles.items;
    size_t count = 0;
    queue[count++] = (int32_t)seed;
    triangles[seed].side = 1;
    double vote = 0;
    for (size_t k = 0; k < count; k++) {
        pf_triangle *own = &triangles[queue[k]];
        own->part = (int32_t)seed;
        vote += own->side * pf_length(pf_triangle_area(soup, own));
        for (size_t e = 0; e < 3; e++) {
            if (own->twins[e] < 0 || triangles[own->twins[e] / 3].side != 0)
                continue;
            queue[count++] = own->twins[e] / 3;
            triangles[own->twins[e] / 3].side = pf_agreeing_side(soup, 3 * (size_t)queue[k] + e);
        }
    }
    for (size_t k = 0; k < count && vote < 0; k++)
        triangles[queue[k]].side *= -1;
}

/* Until parts are numbered, `part` leads to an earlier triangle of the same one, or to itself. */
static int32_t first_of_part(pf_triangle *triangles, int32_t t)
{
    while (triangles[t].part != t) {
        triangles[t].part = triangles[triangles[t].part].part;
        t = triangles[t].part;
    }
    return t;
}

static void join_patches(const pf_soup *soup, int32_t *triangle_at)
{
    pf_triangle *triangles = soup->triangles.items;
    memset(triangle_at, 0xff, soup->vertex_count * sizeof *triangle_at);
    for (size_t e = 0; e < 3 * soup->triangles.count; e++) {
        for (size_t end = 0; end < 2 && pf_edge_twin(soup, e) == PF_EDGE_FREE; end++) {
            int32_t *earlier = &triangle_at[pf_edge_vertex(soup, e, end)];
            const int32_t own = first_of_part(triangles, (int32_t)(e / 3));
            const int32_t other = *earlier < 0 ? own : first_of_part(triangles, *earlier);
            *earlier = triangles[own].part = triangles[other].part = own < other ? own : other;
        }
    }
}

pf_status pf_soup_orient(pf_soup *soup)
{
    pf_triangle *triangles = soup->triangles.items;
    int32_t *scratch = NULL;
    PF_TRY(PF_NEW(scratch, soup->vertex_count));
    for (uint32_t t = 0; t < soup->triangles.count; t++)
        if (triangles[t].side == 0)
            flood_patch(soup, t, scratch);
    join_patches(soup, scratch);
    pf_free(scratch);
    for (size_t t = 0; t < soup->triangles.count; t++) {
        const bool is_first = (size_t)triangles[t].part == t;
        triangles[t].part =
            is_first ? (int32_t)soup->parts.count : triangles[triangles[t].part].part;
        if (is_first)
            PF_TRY(PF_APPEND(&soup->parts, (pf_part){0}));
    }
    return PF_OK;
}
