#include "boundaries/regions.h"

static int64_t root_at(pf_regions *regions, int level, pf_spot spot)
{
    const pf_level_tables *tables = regions->tables[level];
    const int64_t set = tables->word_sets[spot.block];
    int64_t node =
        regions->first_nodes[level] +
        (set < 0 ? spot.block : tables->blocks.count + set * tables->blocks.cells + spot.cell);
    while (regions->parents[node] != node) {
        regions->parents[node] = regions->parents[regions->parents[node]];
        node = regions->parents[node];
    }
    return node;
}

int64_t pf_region_of(pf_regions *regions, int level, pf_slot slot)
{
    return root_at(regions, level, pf_slot_spot(&regions->tables[level]->blocks, slot));
}

static void join(pf_regions *regions, int64_t a, int64_t b)
{
    regions->parents[a > b ? a : b] = a > b ? b : a;
}

/* A neighbour with words makes the join from its own side. */
static void join_plain_block(pf_regions *regions, int level, int32_t block)
{
    const pf_level_tables *tables = regions->tables[level];
    const pf_lattice *lattice = regions->domain->lattice;
    const int32_t *row = tables->neighbours + (int64_t)block * pf_neighbour_count(lattice);
    for (int a = 0; a < lattice->dimensions; a++) {
        const int32_t next = row[pf_neighbour_index(lattice, a == 0, a == 1, a == 2)];
        if (tables->word_sets[next] < 0)
            join(regions, root_at(regions, level, (pf_spot){block, 0}),
                 root_at(regions, level, (pf_spot){next, 0}));
    }
}

static void join_pulls(pf_regions *regions, int level, pf_spot spot, uint32_t word)
{
    const pf_level_tables *tables = regions->tables[level];
    const pf_blocks *blocks = &tables->blocks;
    const int32_t *row =
        tables->neighbours + (int64_t)spot.block * pf_neighbour_count(blocks->lattice);
    int stride = 1;
    for (int a = 0; a < blocks->lattice->dimensions; stride *= blocks->shape[a++]) {
        const int position = spot.cell / stride % blocks->shape[a];
        for (int q = 2 * a + 1; q <= 2 * a + 2; q++) {
            const bool from_below = q % 2;
            const bool at_edge = position == (from_below ? 0 : blocks->shape[a] - 1);
            if ((word >> q & 1) || (!at_edge && !from_below))
                continue;
            const pf_spot other =
                at_edge ? pf_slot_spot(blocks, pf_blocks_pulled_slot(blocks, row,
                                                                     pf_spot_cell(tables, spot), q))
                        : (pf_spot){spot.block, spot.cell - stride};
            join(regions, root_at(regions, level, spot), root_at(regions, level, other));
        }
    }
}

static void join_blocks(pf_regions *regions, int level)
{
    const pf_level_tables *tables = regions->tables[level];
    const int cells = tables->blocks.cells;
    for (int32_t block = 0; block < tables->blocks.count; block++) {
        const int64_t set = tables->word_sets[block];
        if (set < 0)
            join_plain_block(regions, level, block);
        for (int32_t cell = 0; set >= 0 && cell < cells; cell++) {
            const uint32_t word = tables->routes.words.items[set * cells + cell];
            if (word != PF_DEAD_CELL)
                join_pulls(regions, level, (pf_spot){block, cell}, word);
        }
    }
}

static bool is_axial(const pf_regions *regions, pf_slot slot)
{
    return pf_slot_direction(slot) <= 2 * regions->domain->lattice->dimensions;
}

static void join_slots(pf_regions *regions, int level, pf_slot to, pf_slot from)
{
    if (from != PF_NO_SLOT && is_axial(regions, to))
        join(regions, pf_region_of(regions, level, to), pf_region_of(regions, level, from));
}

/* Seams, the rim and the edge to the coarser level. */
static void join_lists(pf_regions *regions, int level)
{
    const pf_level_tables *tables = regions->tables[level];
    const pf_routes *routes = &tables->routes;
    for (size_t k = 0; k < routes->copies.count; k++)
        join_slots(regions, level, routes->copies.items[k].to, routes->copies.items[k].from);
    for (size_t k = 0; k < routes->coalescences.count; k++)
        join_slots(regions, level, routes->coalescences.items[k].to,
                   routes->coalescences.items[k].base);
    for (size_t k = 0; k < tables->crossing_count; k++) {
        const pf_slot slot = tables->crossing_slots[k];
        if (!is_axial(regions, slot))
            continue;
        const pf_cell cell = pf_spot_cell(tables, pf_slot_spot(&tables->blocks, slot));
        const pf_hop hop =
            pf_domain_follow(regions->domain, level, cell, pf_opposite(pf_slot_direction(slot)));
        const pf_spot parent =
            pf_blocks_spot(&regions->tables[level - 1]->blocks, pf_cell_parent(hop.cell));
        join(regions, pf_region_of(regions, level, slot), root_at(regions, level - 1, parent));
    }
}

pf_status pf_regions_find(pf_regions *regions)
{
    const int levels = regions->domain->nest.count;
    PF_TRY(PF_NEW(regions->first_nodes, levels));
    int64_t count = 0;
    for (int l = 0; l < levels; l++) {
        regions->first_nodes[l] = count;
        count += regions->tables[l]->blocks.count + (int64_t)regions->tables[l]->routes.words.count;
    }
    PF_TRY(PF_NEW(regions->parents, count));
    for (int64_t node = 0; node < count; node++)
        regions->parents[node] = node;
    for (int l = 0; l < levels; l++) {
        join_blocks(regions, l);
        join_lists(regions, l);
    }
    return PF_OK;
}

void pf_regions_free(pf_regions *regions)
{
    pf_free(regions->first_nodes);
    pf_free(regions->parents);
}
