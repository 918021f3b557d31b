/* One item of the survey kernel, which finds a node's profiles, and how others read them. */
#ifndef PF_KERNELS_SPECIES_SURVEY_H
#define PF_KERNELS_SPECIES_SURVEY_H

#include "kernels_src/species/arguments.h"
#include "kernels_src/species/transport.h"

PF_INLINE pf_node_record *pf_node_at(const pf_nodes *nodes, int component, int64_t node)
{
    return nodes->records + component * nodes->count + node;
}

PF_INLINE float pf_node_speed(const pf_nodes *nodes, int64_t node, int side)
{
    return pf_node_at(nodes, PF_CARRIER, node)->half[side / 2];
}

PF_INLINE float pf_node_offset(const pf_node_record *record, int side)
{
    return pf_side_offset(record->shift, record->reach, record->half[side / 2], side);
}

/* A ghost's value, less its coarse cell's. With `normal` at −1 it is the value at the ghost's
 * centre when the fine step begins. With an axis it is the value in the middle of that step, on the
 * side that the ghost shares with the fine level. */
PF_INLINE float pf_ghost_offset(int dimensions, const pf_coarser *coarser, pf_patch_side side,
                                int component, int normal)
{
    const pf_node_record *coarse = pf_node_at(&coarser->nodes, component, side.node);
    const float time = (float)(2 * coarser->turn + (normal >= 0)) / (float)coarser->turns;
    float offset = time * coarse->shift;
    PF_UNROLL
    for (int a = 0; a < dimensions; a++) {
        const float distance = a == normal ? 1.0F : 0.5F;
        offset = fmaf(side.sibling >> a & 1 ? distance : -distance, coarse->half[a], offset);
    }
    return pf_within(offset, coarse->reach);
}

/* The mean of a covered cell's live children, less `value`. */
PF_INLINE float pf_cover_step(int dimensions, const pf_cover *cover, const float *finer,
                              float value)
{
    float sum = 0;
    float count = 0;
    PF_UNROLL
    for (int child = 0; child < 1 << dimensions; child++) {
        if (cover->children[child] >= 0) {
            sum += finer[cover->children[child]] - value;
            count += 1;
        }
    }
    return sum / count;
}

/* A scalar beyond a side, less `value`. Walls and openings mirror the cell. */
PF_INLINE float pf_step_beyond(int dimensions, const pf_survey_arguments *arguments,
                               pf_beside beside, int component, float value)
{
    const int64_t index = pf_beside_index(beside);
    const int kind = pf_beside_kind_of(beside);
    if (kind == PF_BESIDE_CELL)
        return arguments->arrays.source[index + component * arguments->arrays.block_cells] - value;
    if (kind == PF_BESIDE_FINER)
        return pf_cover_step(dimensions, arguments->covers + index,
                             arguments->finer + component * arguments->finer_block_cells, value);
    if (kind != PF_BESIDE_COARSER)
        return 0;
    const pf_coarser *coarser = &arguments->coarser;
    const pf_patch_side side = coarser->sides[index];
    return pf_node_at(&coarser->nodes, component, side.node)->value - value +
           pf_ghost_offset(dimensions, coarser, side, component, -1);
}

PF_INLINE void pf_survey_item(const pf_lattice *lattice, const pf_survey_arguments *arguments,
                              int64_t item)
{
    const int dimensions = lattice->dimensions;
    const pf_carried_arrays *arrays = &arguments->arrays;
    const pf_node_entry entry = arguments->entries[item];
    const float *own = arrays->source + pf_carrier_index(arrays, entry.block, entry.cell);
    pf_node_record carrier = {own[PF_CARRIER], 0, 0, {0, 0, 0}};
    PF_UNROLL
    for (int a = 0; a < dimensions; a++) {
        const int64_t index = ((int64_t)entry.block * dimensions + a) * arrays->block_cells;
        carrier.half[a] = arrays->record->pace * arrays->velocity[index + entry.cell];
    }
    *pf_node_at(&arguments->nodes, PF_CARRIER, item) = carrier;
    for (int k = 1; k < arrays->components; k++) {
        const float value = own[k * arrays->block_cells];
        float steps[6] = {0, 0, 0, 0, 0, 0};
        PF_UNROLL
        for (int side = 0; side < 2 * dimensions; side++)
            steps[side] = pf_step_beyond(dimensions, arguments, entry.sides[side], k, value);
        const pf_profile profile = pf_profile_of(dimensions, steps, carrier.half);
        const pf_node_record record = {value,
                                       profile.shift,
                                       profile.reach,
                                       {profile.half[0], profile.half[1], profile.half[2]}};
        *pf_node_at(&arguments->nodes, k, item) = record;
    }
}

#endif
