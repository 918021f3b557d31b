/* Builds the tree in linear time: facets are sorted along a Morton curve, and a node parts them
 * where their codes first differ. */
#include "boundaries/mesh/mesh.h"

#include <float.h>

enum { AXIS_BITS = 20, DIGIT_BITS = 10, LEAF_FACETS = 4 };

/* In cells: far more than the rounding of a line that passes a box. */
static const double PADDING = 1e-6;

typedef struct {
    uint64_t code;
    size_t facet;
} ranking;

void pf_mesh_destroy(pf_mesh *mesh)
{
    if (!mesh)
        return;
    pf_free(mesh->facets.items);
    pf_free(mesh->nodes.items);
    pf_free(mesh);
}

static pf_interval extent_of(const pf_facet *facet, int axis)
{
    const pf_interval two = pf_between(facet->corners[0].at[axis], facet->corners[1].at[axis]);
    const double third = facet->corners[2].at[axis];
    return (pf_interval){pf_lesser(two.enter, third), pf_greater(two.leave, third)};
}

static double middle_of(const pf_facet *facet, int axis)
{
    const pf_interval extent = extent_of(facet, axis);
    return (extent.enter + extent.leave) / 2;
}

/* Puts two zeros between each two bits. */
static uint64_t spread_bits(uint64_t bits)
{
    bits = (bits | bits << 32) & 0x001f00000000ffffU;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffU;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2) & 0x1249249249249249U;
}

static void encode(const pf_facets *facets, ranking *ranks)
{
    double low[3] = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    double high[3] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (size_t f = 0; f < facets->count; f++) {
        for (int a = 0; a < 3; a++) {
            low[a] = pf_lesser(low[a], middle_of(&facets->items[f], a));
            high[a] = pf_greater(high[a], middle_of(&facets->items[f], a));
        }
    }
    double side = PADDING;
    for (int a = 0; a < 3; a++)
        side = pf_greater(side, high[a] - low[a]);
    for (size_t f = 0; f < facets->count; f++) {
        ranks[f] = (ranking){0, f};
        for (int a = 0; a < 3; a++) {
            const double share = (middle_of(&facets->items[f], a) - low[a]) / side;
            ranks[f].code |= spread_bits((uint64_t)(share * ((1 << AXIS_BITS) - 1))) << a;
        }
    }
}

/* A radix sort. Its passes are even in number, so the result is back in `ranks`. */
static void sort_ranks(ranking *ranks, ranking *spare, size_t count)
{
    enum { DIGITS = 1 << DIGIT_BITS };
    for (int pass = 0; pass < 3 * AXIS_BITS / DIGIT_BITS; pass++) {
        const ranking *from = pass % 2 ? spare : ranks;
        ranking *to = pass % 2 ? ranks : spare;
        size_t starts[DIGITS + 1] = {0};
        for (size_t k = 0; k < count; k++)
            starts[(from[k].code >> pass * DIGIT_BITS) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t k = 0; k < count; k++)
            to[starts[(from[k].code >> pass * DIGIT_BITS) % DIGITS]++] = from[k];
    }
}

static pf_status reorder(pf_facets *facets, const ranking *ranks)
{
    pf_facet *sorted = NULL;
    PF_TRY(PF_NEW(sorted, facets->count));
    for (size_t k = 0; k < facets->count; k++)
        sorted[k] = facets->items[ranks[k].facet];
    pf_free(facets->items);
    *facets = (pf_facets){sorted, facets->count, facets->count};
    return PF_OK;
}

static size_t find_split(const ranking *ranks, size_t first, size_t end)
{
    const uint64_t differences = ranks[first].code ^ ranks[end - 1].code;
    if (differences == 0)
        return (first + end) / 2;
    const int bit = 63 - __builtin_clzll(differences);
    while (end - first > 1) {
        const size_t middle = (first + end) / 2;
        *(ranks[middle - 1].code >> bit & 1 ? &end : &first) = middle;
    }
    return first;
}

static float rounded_up(double value)
{
    return (float)(value + PADDING + fabs(value) * (double)FLT_EPSILON);
}

static void widen(pf_tree_node *node, int axis, float low, float high)
{
    node->low[axis] = pf_least(node->low[axis], low);
    node->high[axis] = pf_greatest(node->high[axis], high);
}

static pf_status add_node(pf_mesh *mesh, const ranking *ranks, size_t first, size_t end)
{
    const size_t index = mesh->nodes.count;
    pf_tree_node node = {
        {FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}, 0, (uint32_t)first};
    PF_TRY(PF_APPEND(&mesh->nodes, node));
    if (end - first <= LEAF_FACETS) {
        for (size_t k = 3 * first; k < 3 * end; k++) {
            const pf_interval extent = extent_of(&mesh->facets.items[k / 3], (int)(k % 3));
            widen(&node, (int)(k % 3), -rounded_up(-extent.enter), rounded_up(extent.leave));
        }
    } else {
        const size_t ends[3] = {first, find_split(ranks, first, end), end};
        for (int half = 0; half < 2; half++) {
            const size_t child = mesh->nodes.count;
            PF_TRY(add_node(mesh, ranks, ends[half], ends[half + 1]));
            for (int a = 0; a < 3; a++)
                widen(&node, a, mesh->nodes.items[child].low[a], mesh->nodes.items[child].high[a]);
        }
    }
    node.after = (uint32_t)mesh->nodes.count;
    mesh->nodes.items[index] = node;
    return PF_OK;
}

pf_status pf_mesh_index(pf_mesh *mesh)
{
    const size_t count = mesh->facets.count;
    ranking *ranks = NULL;
    PF_TRY(PF_NEW(ranks, 2 * count));
    encode(&mesh->facets, ranks);
    sort_ranks(ranks, ranks + count, count);
    pf_status status = reorder(&mesh->facets, ranks);
    if (status == PF_OK)
        status = add_node(mesh, ranks, 0, count);
    pf_free(ranks);
    PF_TRY(status);
    return PF_APPEND(&mesh->nodes, (pf_tree_node){.first = (uint32_t)count});
}
