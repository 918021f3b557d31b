/* From a file's triangles to closed surfaces and sheets. */
#include "boundaries/mesh/soup.h"

/* Openings as a share of a part's area: a cube without a face has 1/5, and a bowl 1/2. */
static const double SHEET_OPENING = 1.0 / 3, CRACK_OPENING = 1e-3;

/* A cavity may touch the surface around it with the rest of its area. */
static const double ENCLOSED_SHARE = 0.8;

enum { MOST_EDGE_SAMPLES = 32 };
enum { MOST_SAMPLES = 4096, FEW_TRIANGLES = 256, MOST_NEW_FACETS = 1 << 20, SHORT_EDGE = 16 };

static double diagonal_of(const pf_point *points, size_t count)
{
    pf_point low = points[0];
    pf_point high = points[0];
    for (size_t k = 0; k < count; k++) {
        for (int a = 0; a < 3; a++) {
            low.at[a] = pf_lesser(low.at[a], points[k].at[a]);
            high.at[a] = pf_greater(high.at[a], points[k].at[a]);
        }
    }
    return pf_length(pf_minus(high, low));
}

/* Returns the part with the largest volume. */
static const pf_part *measure_parts(const pf_soup *soup)
{
    for (size_t t = 0; t < soup->triangles.count; t++) {
        const pf_triangle *triangle = &soup->triangles.items[t];
        pf_part *part = &soup->parts.items[triangle->part];
        const pf_point area = pf_triangle_area(soup, triangle);
        const pf_point offset = pf_minus(soup->vertices[triangle->corners[0]], soup->vertices[0]);
        part->volume += triangle->side * pf_dot(area.at, offset.at) / 3;
        if (t >= soup->own_triangles)
            continue;
        part->area += pf_length(area);
        part->triangles++;
        part->reversed += triangle->side < 0;
    }
    const pf_part *largest = soup->parts.items;
    for (size_t p = 0; p < soup->parts.count; p++)
        if (fabs(soup->parts.items[p].volume) > fabs(largest->volume))
            largest = &soup->parts.items[p];
    return largest;
}

/* Fluid that is inside needs something around it. */
static bool is_sheet(const pf_part *part, pf_openings openings, bool holds_fluid)
{
    if (fabs(part->volume) <= 1e-6 * part->area * sqrt(part->area))
        return true;
    if (openings == PF_OPENINGS_CLOSE || holds_fluid)
        return false;
    return part->opening >
           part->area * (openings == PF_OPENINGS_KEEP ? CRACK_OPENING : SHEET_OPENING);
}

static pf_facet facet_of(const pf_soup *soup, const pf_triangle *triangle)
{
    pf_facet facet = {.side = triangle->side * soup->parts.items[triangle->part].sign,
                      .part = triangle->part};
    for (int k = 0; k < 3; k++)
        facet.corners[k] = soup->vertices[triangle->corners[k]];
    return facet;
}

/* Returns the square of its length, and gives the corner at which it starts. */
static double longest_edge(const pf_facet *facet, int *start)
{
    double longest = -1;
    for (int k = 0; k < 3; k++) {
        const pf_point edge = pf_minus(facet->corners[(k + 1) % 3], facet->corners[k]);
        *start = pf_dot(edge.at, edge.at) > longest ? k : *start;
        longest = pf_greater(longest, pf_dot(edge.at, edge.at));
    }
    return longest;
}

/* CAD makes a pipe of slivers as long as itself, whose boxes would each hold most of the others.
 * Returns the square of the length beyond which edges are halved. */
static double choose_edge_limit(const pf_soup *soup)
{
    if (soup->triangles.count < FEW_TRIANGLES)
        return HUGE_VAL;
    double limit = fmax(soup->size * soup->size / 1024, SHORT_EDGE * SHORT_EDGE);
    double squares = 0;
    for (size_t t = 0; t < soup->triangles.count; t++) {
        const pf_facet facet = facet_of(soup, &soup->triangles.items[t]);
        int start = 0;
        const double square = longest_edge(&facet, &start);
        squares += square > limit ? square : 0;
    }
    return fmax(limit, 4 * squares / MOST_NEW_FACETS);
}

/* Both facets at an edge halve it alike, so no gap opens. */
static pf_status add_facet(pf_mesh *mesh, const pf_facet *facet, double limit)
{
    int start = 0;
    if (longest_edge(facet, &start) <= limit)
        return PF_APPEND(&mesh->facets, *facet);
    const int end = (start + 1) % 3;
    pf_facet halves[2] = {*facet, *facet};
    halves[0].corners[end] = halves[1].corners[start] =
        pf_scaled(pf_moved(facet->corners[start], 1, facet->corners[end]), 0.5);
    PF_TRY(add_facet(mesh, &halves[0], limit));
    return add_facet(mesh, &halves[1], limit);
}

static pf_status add_facets(pf_mesh *mesh, const pf_soup *soup)
{
    const double limit = choose_edge_limit(soup);
    PF_TRY(PF_RESERVE(&mesh->facets, soup->triangles.count));
    for (size_t t = 0; t < soup->triangles.count; t++) {
        const pf_facet facet = facet_of(soup, &soup->triangles.items[t]);
        if (t < soup->own_triangles || facet.side != 0)
            PF_TRY(add_facet(mesh, &facet, limit));
    }
    return pf_mesh_index(mesh);
}

typedef struct {
    size_t triangles;
    double sampled, enclosed; /* areas */
    bool overlaps;
} nesting;

/* A sliver may pass through another part far from its own centre. */
static bool passes_through(const pf_mesh *mesh, const pf_facet *facet)
{
    int start = 0;
    const int count = (int)fmin(sqrt(longest_edge(facet, &start)) / 2, MOST_EDGE_SAMPLES);
    const pf_point edge = pf_minus(facet->corners[(start + 1) % 3], facet->corners[start]);
    for (int k = 0; k < count; k++) {
        const pf_point point = pf_moved(facet->corners[start], (k + 0.5) / count, edge);
        if (pf_mesh_winding(mesh, point, facet->part) != 0)
            return true;
    }
    return false;
}

static void sample_nesting(const pf_mesh *mesh, const pf_soup *soup, const pf_triangle *triangle,
                           nesting *found)
{
    if (found->triangles++ % (1 + soup->parts.items[triangle->part].triangles / MOST_SAMPLES) != 0)
        return;
    pf_point center = {{0, 0, 0}};
    for (int k = 0; k < 3; k++)
        center = pf_moved(center, 1.0 / 3, soup->vertices[triangle->corners[k]]);
    const double area = pf_length(pf_triangle_area(soup, triangle));
    found->sampled += area;
    found->enclosed += pf_mesh_winding(mesh, center, triangle->part) % 2 != 0 ? area : 0;
    const pf_facet facet = facet_of(soup, triangle);
    found->overlaps = found->overlaps || found->enclosed > 0 || passes_through(mesh, &facet);
}

static bool is_cavity(const nesting *found)
{
    return found->enclosed > ENCLOSED_SHARE * found->sampled;
}

/* A part within another is a cavity if the file has it face the other way than the largest, or if
 * the fluid is inside. Other parts that overlap unite. */
static pf_status turn_cavities(pf_mesh *mesh, const pf_soup *soup, const pf_part *largest,
                               bool inverted)
{
    nesting *found = NULL;
    PF_TRY(PF_NEW(found, soup->parts.count));
    for (size_t t = 0; t < soup->own_triangles; t++) {
        const pf_triangle *triangle = &soup->triangles.items[t];
        const pf_part *part = &soup->parts.items[triangle->part];
        if (part != largest && part->sign != 0 && (inverted || part->sign != largest->sign))
            sample_nesting(mesh, soup, triangle, &found[triangle->part]);
    }
    for (size_t f = 0; f < mesh->facets.count; f++)
        mesh->facets.items[f].side *= is_cavity(&found[mesh->facets.items[f].part]) ? -1 : 1;
    for (size_t p = 0; p < soup->parts.count; p++) {
        soup->parts.items[p].sign *= is_cavity(&found[p]) ? -1 : 1;
        soup->repairs->cavities += is_cavity(&found[p]);
        soup->repairs->united += inverted && found[p].overlaps && !is_cavity(&found[p]);
    }
    pf_free(found);
    return PF_OK;
}

static void count_repairs(const pf_soup *soup)
{
    pf_repairs *repairs = soup->repairs;
    for (size_t p = 0; p < soup->parts.count; p++) {
        const pf_part *part = &soup->parts.items[p];
        if (part->sign == 0) {
            repairs->sheets++;
            continue;
        }
        repairs->solids++;
        repairs->holes += part->holes;
        repairs->flipped += part->sign > 0 ? part->reversed : part->triangles - part->reversed;
    }
}

static pf_status repair(pf_mesh *mesh, pf_soup *soup, pf_openings openings, bool inverted)
{
    PF_TRY(pf_soup_weld(soup));
    if (soup->triangles.count == 0)
        return PF_OK;
    PF_TRY(pf_soup_orient(soup));
    PF_TRY(pf_soup_cap(soup));
    const pf_part *largest = measure_parts(soup);
    for (pf_part *part = soup->parts.items; part < soup->parts.items + soup->parts.count; part++)
        if (!is_sheet(part, openings, inverted && part == largest))
            part->sign = part->volume > 0 ? 1 : -1;
    PF_TRY(add_facets(mesh, soup));
    PF_TRY(turn_cavities(mesh, soup, largest, inverted));
    count_repairs(soup);
    return PF_OK;
}

pf_status pf_mesh_from_triangles(pf_mesh *mesh, const pf_point *corners, size_t count,
                                 pf_openings openings, bool inverted)
{
    pf_soup soup = {corners, count, diagonal_of(corners, count), .repairs = &mesh->repairs};
    const pf_status status = repair(mesh, &soup, openings, inverted);
    pf_free(soup.triangles.items);
    pf_free(soup.parts.items);
    return status;
}
