#include "io/fields/layout.h"

#include "engine/fields/plane.h"

/* The level-0 cells that the view overlaps by more than rounding. */
static pf_box region_of(const pf_plan *plan)
{
    const pf_view_spec *view = &plan->spec->field_view;
    pf_box region = {{0, 0, 0}, {1, 1, 1}};
    for (int a = 0; a < plan->info.dimensions; a++) {
        region.min[a] = pf_layer_at(plan, 0, a, a == view->normal ? view->position : view->min[a]);
        const int64_t last = pf_layer_at(plan, 0, a, view->max[a] - 1e-6 * plan->spec->cell);
        if (a != view->normal && last > region.min[a])
            region.size[a] = last + 1 - region.min[a];
    }
    return region;
}

/* Grows one of the boxes first <= k < end by `more`, if that continues it along the axis. */
static bool join(pf_file_box *boxes, size_t first, size_t end, const pf_box *more, int axis)
{
    for (size_t k = first; k < end; k++) {
        pf_box *box = &boxes[k].cells;
        bool fits = box->min[axis] + box->size[axis] == more->min[axis];
        for (int a = 0; a < 3; a++)
            fits &= a == axis || (box->min[a] == more->min[a] && box->size[a] == more->size[a]);
        if (fits) {
            box->size[axis] += more->size[axis];
            return true;
        }
    }
    return false;
}

static pf_status add_layer(pf_file_level *level, const pf_cellset *set, const pf_box *layer)
{
    const size_t first = level->boxes.count;
    for (int64_t row = 0; row < layer->size[1]; row++) {
        const pf_cell start = pf_box_row(layer, row);
        pf_box part;
        for (size_t k = pf_cellset_seek(set, start); pf_run_within(set, k, layer, start, &part);
             k++)
            if (!join(level->boxes.items, first, level->boxes.count, &part, 1))
                PF_TRY(PF_APPEND(&level->boxes, (pf_file_box){.cells = part}));
    }
    return PF_OK;
}

/* Joins rows into rectangles, and those into boxes. */
static pf_status add_tile(pf_file_level *level, const pf_cellset *set, const pf_box *tile)
{
    const size_t first = level->boxes.count;
    for (int64_t z = 0; z < tile->size[2]; z++) {
        const pf_box layer = {{tile->min[0], tile->min[1], tile->min[2] + z},
                              {tile->size[0], tile->size[1], 1}};
        const size_t below = level->boxes.count;
        PF_TRY(add_layer(level, set, &layer));
        size_t kept = below;
        for (size_t k = below; k < level->boxes.count; k++)
            if (!join(level->boxes.items, first, below, &level->boxes.items[k].cells, 2))
                level->boxes.items[kept++] = level->boxes.items[k];
        level->boxes.count = kept;
    }
    return PF_OK;
}

static void place_boxes(pf_file_layout *layout, int index)
{
    pf_file_level *level = &layout->levels[index];
    const pf_box whole = pf_box_refine(&layout->region, 3, index);
    for (size_t k = 0; k < level->boxes.count; k++) {
        pf_file_box *box = &level->boxes.items[k];
        for (int a = 0; a < 3; a++) {
            box->shown.min[a] = a == layout->flat_axis ? 0 : box->cells.min[a] - whole.min[a];
            box->shown.size[a] = a == layout->flat_axis ? whole.size[a] : box->cells.size[a];
        }
        box->first = level->rows;
        level->rows += pf_box_cells(&box->shown);
    }
}

/* `set` is scratch. */
static pf_status build_level(pf_file_layout *layout, const pf_plan *plan, int index,
                             pf_cellset *set)
{
    const pf_view_spec *view = &plan->spec->field_view;
    const pf_nest_level *cells = &plan->domain.nest.levels[index];
    pf_file_level *level = &layout->levels[index];
    pf_box region = pf_box_refine(&layout->region, plan->info.dimensions, index);
    if (view->normal >= 0) {
        region.min[view->normal] = pf_layer_at(plan, index, view->normal, view->position);
        region.size[view->normal] = 1;
    }
    const int side = pf_field_tile_side(plan);
    PF_TRY(pf_cellset_unite(set, &cells->active, &cells->covered));
    PF_TRY(pf_cellset_coarsen(&level->tiles.cells, set, (const int32_t[]){0, 0, 0},
                              (const int[]){side, side, side}));
    PF_TRY(pf_numbering_finish(&level->tiles));
    const int64_t tiles = pf_numbering_size(&level->tiles);
    PF_TRY(PF_NEW(level->starts, tiles + 1));
    for (int64_t k = 0; k < tiles; k++) {
        const pf_box whole = pf_box_of_tile(pf_numbering_cell(&level->tiles, k), side);
        const pf_box tile = pf_box_overlap(&whole, &region);
        if (!pf_box_is_empty(&tile))
            PF_TRY(add_tile(level, set, &tile));
        level->starts[k + 1] = level->boxes.count;
    }
    place_boxes(layout, index);
    layout->level_count += level->rows > 0;
    return PF_OK;
}

pf_status pf_file_layout_build(pf_file_layout *layout, const pf_plan *plan)
{
    layout->region = region_of(plan);
    layout->flat_axis = plan->info.dimensions == 2 ? 2 : plan->spec->field_view.normal;
    pf_cellset scratch = {0};
    pf_status status = PF_OK;
    for (int l = 0; l < plan->info.levels && status == PF_OK; l++)
        status = build_level(layout, plan, l, &scratch);
    pf_cellset_free(&scratch);
    return status;
}

void pf_file_layout_free(pf_file_layout *layout)
{
    for (int l = 0; l < PF_MAX_LEVELS; l++) {
        pf_free(layout->levels[l].boxes.items);
        pf_numbering_free(&layout->levels[l].tiles);
        pf_free(layout->levels[l].starts);
    }
}
