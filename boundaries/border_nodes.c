#include "boundaries/border_nodes.h"

/* What `numbers` holds until the nodes are numbered. A cell's mark only falls. */
enum { NO_NODE = -1, NEIGHBOUR = -2, BORDER = -3 };

static const int32_t MOST_NODES = 1 << 29; /* a pf_border_entry has three bits for the kind */

static uint32_t word_at(const pf_level_tables *tables, pf_spot spot)
{
    const int64_t set = tables->word_sets[spot.block];
    return set < 0 ? 0 : tables->routes.words.items[set * tables->blocks.cells + spot.cell];
}

/* The direction of the population that arrives through a side. */
static int arriving_through(int side)
{
    return side + 1;
}

pf_hop pf_side_follow(const pf_node_map *map, pf_cell cell, int side)
{
    return pf_domain_follow(map->domain, map->level, cell, pf_opposite(arriving_through(side)));
}

bool pf_side_neighbour(const pf_node_map *map, pf_spot spot, int side, pf_spot *neighbour)
{
    const pf_blocks *blocks = &map->tables->blocks;
    const pf_cell cell = pf_spot_cell(map->tables, spot);
    const int direction = arriving_through(side);
    if (!(word_at(map->tables, spot) >> direction & 1)) {
        const int32_t *row =
            map->tables->neighbours + (int64_t)spot.block * pf_neighbour_count(blocks->lattice);
        *neighbour = pf_slot_spot(blocks, pf_blocks_pulled_slot(blocks, row, cell, direction));
        return true;
    }
    const pf_hop hop = pf_side_follow(map, cell, side);
    if (hop.kind != PF_HOP_LIVE || hop.direction == direction) /* which a slip face has turned */
        return false;
    *neighbour = pf_blocks_spot(blocks, hop.cell);
    return true;
}

static int32_t *number_at(const pf_node_map *map, pf_spot spot)
{
    return map->numbers.items + (int64_t)(map->sets[spot.block] - 1) * map->tables->blocks.cells +
           spot.cell;
}

int32_t pf_node_map_find(const pf_node_map *map, pf_spot spot)
{
    return map->sets[spot.block] > 0 ? *number_at(map, spot) : NO_NODE;
}

static pf_status mark(pf_node_map *map, pf_spot spot, int32_t kind)
{
    const size_t cells = (size_t)map->tables->blocks.cells;
    if (map->sets[spot.block] == 0) {
        PF_TRY(PF_RESERVE(&map->numbers, cells));
        for (size_t i = 0; i < cells; i++)
            map->numbers.items[map->numbers.count++] = NO_NODE;
        map->sets[spot.block] = (int32_t)(map->numbers.count / cells);
    }
    int32_t *number = number_at(map, spot);
    *number = *number < kind ? *number : kind;
    return PF_OK;
}

static pf_status mark_around(pf_node_map *map, pf_spot spot, int32_t kind)
{
    pf_spot neighbour;
    for (int side = 0; side < 2 * map->domain->lattice->dimensions; side++)
        if (pf_side_neighbour(map, spot, side, &neighbour))
            PF_TRY(mark(map, neighbour, kind));
    return mark(map, spot, kind);
}

/* The kernel for inner cells finds the two cells around a block in the blocks next to it. */
static bool is_too_thin(const pf_blocks *blocks)
{
    bool thin = false;
    for (int a = 0; a < blocks->lattice->dimensions; a++)
        thin |= blocks->shape[a] < 2;
    return thin;
}

static pf_status mark_borders(pf_node_map *map)
{
    const pf_blocks *blocks = &map->tables->blocks;
    const uint32_t sides = (1U << (2 * blocks->lattice->dimensions + 1)) - 2;
    const bool thin = is_too_thin(blocks);
    for (pf_spot spot = {0, 0}; spot.block < blocks->count; spot.block++) {
        if (!thin && map->tables->word_sets[spot.block] < 0)
            continue;
        for (spot.cell = 0; spot.cell < blocks->cells; spot.cell++) {
            const uint32_t word = word_at(map->tables, spot);
            if (word != PF_DEAD_CELL && (thin || (word & sides) != 0))
                PF_TRY(mark_around(map, spot, BORDER));
        }
    }
    return PF_OK;
}

static pf_status number_marked(pf_node_map *map, pf_borders *borders, int32_t kind)
{
    const pf_blocks *blocks = &map->tables->blocks;
    for (pf_spot spot = {0, 0}; spot.block < blocks->count; spot.block++) {
        for (spot.cell = 0; map->sets[spot.block] > 0 && spot.cell < blocks->cells; spot.cell++) {
            if (*number_at(map, spot) != kind)
                continue;
            if (borders->nodes.count >= (size_t)MOST_NODES)
                return PF_FAIL(PF_ERROR_CASE,
                               "species: level %d has more than %d cells near walls and edges; use "
                               "a larger domain.cell, or numerics.blocks with no side of 1",
                               map->level, MOST_NODES);
            *number_at(map, spot) = (int32_t)borders->nodes.count;
            PF_TRY(PF_APPEND(&borders->nodes, (pf_node_entry){spot.block, spot.cell, {0}}));
        }
    }
    return PF_OK;
}

/* Runs while the border cells are the only nodes. */
static pf_status list_skips(const pf_node_map *map, pf_borders *borders)
{
    const pf_blocks *blocks = &map->tables->blocks;
    PF_TRY(PF_NEW(borders->skip_sets, blocks->count));
    for (pf_spot spot = {0, 0}; spot.block < blocks->count; spot.block++) {
        const bool plain = map->sets[spot.block] == 0 && map->tables->word_sets[spot.block] < 0;
        borders->skip_sets[spot.block] =
            plain ? -1 : (int32_t)(borders->skips.count / (size_t)blocks->cells);
        for (spot.cell = 0; !plain && spot.cell < blocks->cells; spot.cell++)
            PF_TRY(PF_APPEND(&borders->skips, word_at(map->tables, spot) == PF_DEAD_CELL ||
                                                  pf_node_map_find(map, spot) >= 0));
    }
    borders->has_inner_cells = (int64_t)borders->nodes.count < map->tables->routes.live_cells;
    return PF_OK;
}

static pf_status mark_neighbours(pf_node_map *map, const pf_borders *borders)
{
    for (size_t k = 0; k < borders->nodes.count; k++) {
        const pf_spot spot = {borders->nodes.items[k].block, borders->nodes.items[k].cell};
        pf_spot neighbour;
        for (int side = 0; side < 2 * map->domain->lattice->dimensions; side++)
            if (pf_side_neighbour(map, spot, side, &neighbour) &&
                pf_node_map_find(map, neighbour) < 0)
                PF_TRY(mark(map, neighbour, NEIGHBOUR));
    }
    return PF_OK;
}

pf_status pf_node_map_build(pf_node_map *map, pf_borders *borders)
{
    PF_TRY(PF_NEW(map->sets, map->tables->blocks.count));
    PF_TRY(mark_borders(map));
    PF_TRY(number_marked(map, borders, BORDER));
    PF_TRY(list_skips(map, borders));
    PF_TRY(PF_NEW(borders->borders.items, borders->nodes.count));
    borders->borders.count = borders->nodes.count;
    PF_TRY(mark_neighbours(map, borders));
    return number_marked(map, borders, NEIGHBOUR);
}

void pf_node_map_free(pf_node_map *map)
{
    pf_free(map->sets);
    pf_free(map->numbers.items);
}
