#include "boundaries/borders.h"

#include "boundaries/border_nodes.h"

/* One level, and all levels' nodes. */
typedef struct {
    const pf_border_request *request;
    const pf_node_map *maps;
    int level;
} linker;

static int64_t carrier_index(const linker *job, int level, pf_spot spot)
{
    return pf_spot_index(&job->request->tables[level]->blocks, spot, job->request->components);
}

/* The cell next to this one, across a periodic face if need be. It may lie outside the domain. */
static pf_cell cell_beside(const linker *job, pf_cell cell, int side)
{
    const pf_nest *nest = &job->request->domain->nest;
    const int axis = side / 2;
    cell.at[axis] += side % 2 ? 1 : -1;
    if (nest->periodic[axis])
        cell.at[axis] = pf_wrap(cell.at[axis], nest->levels[job->level].size[axis]);
    return cell;
}

/* A surface's unit normal at a cut, with either sign. */
static pf_point normal_at(const linker *job, const pf_shape *shape, const pf_hop *cut)
{
    const double scale = pf_level_scale(job->level);
    pf_point point = shape->center;
    for (int a = 0; a < 3; a++)
        point.at[a] += cut->at.at[a] * scale;
    if (shape->kind == PF_SHAPE_MESH)
        return pf_shape_facet_normal(shape, point);
    pf_point normal = {{0, 0, 0}};
    double square = 0;
    for (int a = 0; a < job->request->domain->lattice->dimensions; a++) {
        pf_point ahead = point;
        pf_point behind = point;
        ahead.at[a] += 1e-4 * scale;
        behind.at[a] -= 1e-4 * scale;
        normal.at[a] = pf_shape_distance(shape, ahead) - pf_shape_distance(shape, behind);
        square += normal.at[a] * normal.at[a];
    }
    for (int a = 0; square > 0 && a < 3; a++)
        normal.at[a] /= sqrt(square);
    return normal;
}

/* At a port, a side takes the flow that falls on its shadow along the normal. */
static void weigh_port_side(const linker *job, const pf_port *port, const pf_hop *cut,
                            pf_opening *opening)
{
    const double share =
        pf_port_heading(port, job->request->domain->lattice->velocity[cut->direction]) *
        pf_port_profile(port, pf_scaled(cut->at, pf_level_scale(job->level)));
    for (int a = 0; a < 3; a++)
        opening->outward[a] = (float)(-share * port->normal.at[a]);
}

/* A side takes the share n_a² of the flow through the sloping surface that it stands for, so a
 * surface that moves along itself lets nothing through. */
static pf_status link_opening(const linker *job, const pf_hop *cut, int side, pf_beside *beside)
{
    const pf_border_surface *surface = &job->request->surfaces[cut->surface];
    if (!surface->open)
        return PF_OK;
    pf_point normal = {{side / 2 == 0, side / 2 == 1, side / 2 == 2}};
    if (surface->shape)
        normal = normal_at(job, surface->shape, cut);
    pf_opening opening = {.surface = cut->surface,
                          .outlet = (int16_t)surface->outlet,
                          .is_free = pf_domain_is_outlet(job->request->domain, cut->surface),
                          .feeds = surface->feeds};
    for (int a = 0; a < 3; a++) {
        opening.at[a] = (float)cut->at.at[a];
        opening.outward[a] = (float)((side % 2 ? 1 : -1) * normal.at[a] * normal.at[side / 2]);
    }
    const pf_port *port = pf_domain_port(job->request->domain, cut->surface);
    if (port)
        weigh_port_side(job, port, cut, &opening);
    pf_borders *borders = job->request->borders[job->level];
    *beside = pf_beside_make(PF_BESIDE_OPENING, (int64_t)borders->openings.count);
    return PF_APPEND(&borders->openings, opening);
}

static pf_status link_coarser(const linker *job, pf_cell ghost, pf_beside *beside)
{
    const pf_node_map *coarser = &job->maps[job->level - 1];
    const pf_spot parent = pf_blocks_spot(&coarser->tables->blocks, pf_cell_parent(ghost));
    pf_borders *borders = job->request->borders[job->level];
    *beside = pf_beside_make(PF_BESIDE_COARSER, (int64_t)borders->patch_sides.count);
    return PF_APPEND(&borders->patch_sides,
                     (pf_patch_side){pf_node_map_find(coarser, parent), pf_cell_sibling(ghost)});
}

/* The fine level's links decide what is open, whatever the coarse link meets. That level is done.
 */
static pf_status link_finer(const linker *job, pf_cell covered, int side, pf_beside *beside)
{
    const int finer = job->level + 1;
    const pf_node_map *map = &job->maps[finer];
    const int dimensions = map->domain->lattice->dimensions;
    pf_cover cover;
    memset(&cover, 0xff, sizeof cover);
    int open = 0;
    for (int k = 0; k < 1 << dimensions; k++) {
        pf_cell child;
        for (int a = 0; a < 3; a++)
            child.at[a] = 2 * covered.at[a] + (k >> a & 1);
        if (pf_domain_kind(map->domain, finer, child) != PF_CELL_LIVE)
            continue;
        const pf_spot spot = pf_blocks_spot(&map->tables->blocks, child);
        cover.children[k] = carrier_index(job, finer, spot);
        if ((k >> side / 2 & 1) == side % 2)
            continue;
        const pf_beside facing =
            job->request->borders[finer]->nodes.items[pf_node_map_find(map, spot)].sides[side ^ 1];
        if (pf_beside_kind_of(facing) == PF_BESIDE_COARSER)
            cover.sides[open++] = (int32_t)pf_beside_index(facing);
    }
    if (open == 0)
        return PF_OK;
    pf_borders *borders = job->request->borders[job->level];
    *beside = pf_beside_make(PF_BESIDE_FINER, (int64_t)borders->covers.count);
    return PF_APPEND(&borders->covers, cover);
}

/* For a side without a live cell of the same level beyond it. Leaves a wall as it is. */
static pf_status link_other(const linker *job, pf_cell cell, int side, pf_beside *beside)
{
    const pf_node_map *map = &job->maps[job->level];
    const pf_cell next = cell_beside(job, cell, side);
    if (pf_cellset_contains(&map->domain->nest.levels[job->level].covered, next))
        return link_finer(job, next, side, beside);
    const pf_hop hop = pf_side_follow(map, cell, side);
    if (hop.kind == PF_HOP_GHOST)
        return link_coarser(job, hop.cell, beside);
    return hop.kind == PF_HOP_CUT ? link_opening(job, &hop, side, beside) : PF_OK;
}

static pf_status link_node(const linker *job, size_t node)
{
    const pf_node_map *map = &job->maps[job->level];
    pf_borders *borders = job->request->borders[job->level];
    pf_node_entry *entry = &borders->nodes.items[node];
    const pf_spot spot = {entry->block, entry->cell};
    for (int side = 0; side < 2 * map->domain->lattice->dimensions; side++) {
        pf_spot neighbour;
        const bool plain = pf_side_neighbour(map, spot, side, &neighbour);
        if (plain)
            entry->sides[side] =
                pf_beside_make(PF_BESIDE_CELL, carrier_index(job, job->level, neighbour));
        else
            PF_TRY(link_other(job, pf_spot_cell(map->tables, spot), side, &entry->sides[side]));
        if (node < borders->borders.count)
            borders->borders.items[node].sides[side] =
                (uint32_t)(plain ? pf_beside_make(PF_BESIDE_CELL, pf_node_map_find(map, neighbour))
                                 : entry->sides[side]);
    }
    return PF_OK;
}

static pf_status build(const pf_border_request *request, pf_node_map *maps)
{
    const int levels = request->domain->nest.count;
    for (int l = 0; l < levels; l++) {
        maps[l] =
            (pf_node_map){.domain = request->domain, .level = l, .tables = request->tables[l]};
        PF_TRY(pf_node_map_build(&maps[l], request->borders[l]));
    }
    for (linker job = {request, maps, levels - 1}; job.level >= 0; job.level--)
        for (size_t node = 0; node < request->borders[job.level]->nodes.count; node++)
            PF_TRY(link_node(&job, node));
    return PF_OK;
}

pf_status pf_borders_build(const pf_border_request *request)
{
    pf_node_map *maps = NULL;
    PF_TRY(PF_NEW(maps, request->domain->nest.count));
    const pf_status status = build(request, maps);
    for (int l = 0; l < request->domain->nest.count; l++)
        pf_node_map_free(&maps[l]);
    pf_free(maps);
    return status;
}

void pf_borders_free(pf_borders *borders)
{
    pf_free(borders->skip_sets);
    pf_free(borders->skips.items);
    pf_free(borders->nodes.items);
    pf_free(borders->borders.items);
    pf_free(borders->openings.items);
    pf_free(borders->patch_sides.items);
    pf_free(borders->covers.items);
    *borders = (pf_borders){0};
}
