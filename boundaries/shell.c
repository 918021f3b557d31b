#include "boundaries/shell.h"

#include <math.h>

/* In cells: longer than any link, so that no cell outside the shell has a link to the surface. */
static const double LEAST_DEPTH = 1.75;

/* Keeps a cell at exactly the distance in, however its distance rounds. */
static const double SLACK = 1e-6;

/* The range of the shape's signed distance that the shell takes up. */
static pf_interval depths(const pf_shell *shell)
{
    const double solid_side = LEAST_DEPTH * shell->cell;
    const double fluid_side = fmax(shell->distance + SLACK * shell->cell, solid_side);
    return shell->solid->invert ? (pf_interval){-fluid_side, solid_side}
                                : (pf_interval){-solid_side, fluid_side};
}

pf_box pf_shell_bounds(const pf_shell *shell)
{
    const pf_shape *shape = &shell->solid->shape;
    pf_box box = {{0, 0, 0}, {1, 1, 1}};
    for (int a = 0; a < shell->dimensions; a++) {
        const double reach = pf_shape_reach(shape, a) + depths(shell).leave;
        const double low = floor((shape->center.at[a] - reach) / shell->cell);
        const double high = ceil((shape->center.at[a] + reach) / shell->cell);
        box.min[a] = (int64_t)fmin(fmax(low, 0), shell->size[a]);
        box.size[a] = (int64_t)fmin(fmax(high, 0), shell->size[a]) - box.min[a];
    }
    return box;
}

/* A distance changes by at most a cell per cell, so the walk can skip to where it may next matter.
 */
static pf_status append_row(pf_cellset *set, const pf_shell *shell, pf_run row)
{
    const pf_interval range = depths(shell);
    pf_point point = {
        {0, (row.y + 0.5) * shell->cell, shell->dimensions == 3 ? (row.z + 0.5) * shell->cell : 0}};
    bool was_inside = false;
    for (int32_t x = row.first; x < row.end;) {
        point.at[0] = (x + 0.5) * shell->cell;
        const double distance = pf_shape_distance(&shell->solid->shape, point);
        const double clearance = fmin(distance - range.enter, range.leave - distance);
        const int32_t skip = (int32_t)fmin(fmax(fabs(clearance) / shell->cell, 1), row.end - x);
        if (clearance >= 0 && was_inside)
            set->items[set->count - 1].end += skip;
        else if (clearance >= 0)
            PF_TRY(PF_APPEND(set, (pf_run){x, x + skip, row.y, row.z}));
        was_inside = clearance >= 0;
        x += skip;
    }
    return PF_OK;
}

pf_status pf_shell_append(pf_cellset *set, const pf_shell *shell)
{
    if (shell->solid->shape.kind == PF_SHAPE_MESH)
        return pf_mesh_shell_append(set, shell, depths(shell));
    const pf_box box = pf_shell_bounds(shell);
    pf_run row = {(int32_t)box.min[0], (int32_t)(box.min[0] + box.size[0]), 0, 0};
    for (row.z = (int32_t)box.min[2]; row.z < box.min[2] + box.size[2]; row.z++)
        for (row.y = (int32_t)box.min[1]; row.y < box.min[1] + box.size[1]; row.y++)
            PF_TRY(append_row(set, shell, row));
    return PF_OK;
}
