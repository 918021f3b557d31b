/* One item of the border kernel, which moves a cell near a wall, an opening or a patch edge. */
#ifndef PF_KERNELS_SPECIES_BORDER_H
#define PF_KERNELS_SPECIES_BORDER_H

#include "kernels_src/species/cells.h"
#include "kernels_src/species/survey.h"

/* One component of one border cell. */
typedef struct {
    const pf_border_arguments *arguments;
    int dimensions;
    int64_t node;
    int component;
    float value;
} pf_border_cell;

PF_INLINE double pf_border_time(const pf_border_arguments *arguments)
{
    const pf_level_record *record = arguments->feeds.record;
    return ((double)arguments->arrays.clock->steps + arguments->middle) *
           (record->time_step / record->refinement);
}

/* Counts what an opening brings in, or with a negative flux takes out, at this value. An outlet
 * always counts a trickle, so that its mean is defined while nothing flows. */
PF_INLINE void pf_meter(const pf_border_cell *cell, const pf_opening *opening, float inflow,
                        float value)
{
    const pf_carried_arrays *arrays = &cell->arguments->arrays;
    pf_exact_sum *sums = cell->arguments->stations + cell->component;
    const float amount = arrays->record->volume * value;
    const float fed = opening->feeds ? pf_greatest(inflow, 0.0F) : 0.0F;
    const float drained = opening->outlet >= 0 ? pf_greatest(-inflow, 0x1p-50F) : 0.0F;
    if (fed > 0)
        pf_exact_add(sums + PF_STATION_FED * arrays->components, fed * amount);
    if (drained > 0)
        pf_exact_add(sums + (PF_FIRST_OUTLET_STATION + opening->outlet) * arrays->components,
                     drained * amount);
    pf_exact_add(sums + PF_STATION_WITHDRAWN * arrays->components,
                 (fed - inflow - drained) * amount);
}

/* Adds to what the coarse cell gains through a patch side. */
PF_INLINE void pf_pass(const pf_border_cell *cell, int64_t side, float gain)
{
    const pf_border_arguments *arguments = cell->arguments;
    float *passed = arguments->passed + side * arguments->arrays.components + cell->component;
    *passed = arguments->coarser.turn == 0 ? gain : *passed + gain;
}

/* What the finer level has passed to a coarse cell through one side. */
PF_INLINE float pf_received(const pf_border_cell *cell, int64_t index)
{
    const pf_border_arguments *arguments = cell->arguments;
    const pf_cover *cover = arguments->covers + index;
    float sum = 0;
    PF_UNROLL
    for (int k = 0; k < 1 << (cell->dimensions - 1); k++)
        if (cover->sides[k] >= 0)
            sum += arguments->finer_passed[(int64_t)cover->sides[k] * arguments->arrays.components +
                                           cell->component];
    return sum / (float)(1 << cell->dimensions);
}

/* The outward speed that a surface prescribes. What is left of a speed along it is rounding. */
PF_INLINE float pf_prescribed_speed(const pf_border_cell *cell, const pf_opening *opening)
{
    const pf_border_arguments *arguments = cell->arguments;
    const pf_feeds *feeds = &arguments->feeds;
    const pf_site site = {feeds->surfaces,         feeds->code,      feeds->record,
                          arguments->arrays.clock, opening->surface, pf_border_time(arguments)};
    const pf_prescribed given = pf_site_prescribe(&site, opening->at, 0, cell->dimensions);
    float speed = 0;
    float size = 0;
    PF_UNROLL
    for (int a = 0; a < cell->dimensions; a++) {
        speed = fmaf(given.velocity[a], opening->outward[a], speed);
        size += fabsf(given.velocity[a]) * fabsf(opening->outward[a]);
    }
    return fabsf(speed) > 1e-5F * size ? arguments->arrays.record->pace * speed : 0.0F;
}

PF_INLINE float pf_opening_inflow(const pf_border_cell *cell, const pf_opening *opening, int side)
{
    const float own = pf_node_speed(&cell->arguments->nodes, cell->node, side);
    const float outward =
        opening->is_free ? (side % 2 ? own : -own) : pf_prescribed_speed(cell, opening);
    const float inflow = outward > 0 ? -fmaf(outward, cell->value, outward) : -outward;
    pf_meter(cell, opening, inflow, 1);
    return inflow;
}

/* The speed on a patch side comes from the fine level alone. The coarse centre is 1.5 cells off. */
PF_INLINE float pf_patch_inflow(const pf_border_cell *cell, int64_t index, int side)
{
    const pf_border_arguments *arguments = cell->arguments;
    const pf_beside behind = arguments->borders[cell->node].sides[side ^ 1];
    float speed = pf_node_speed(&arguments->nodes, cell->node, side);
    if (pf_beside_kind_of(behind) == PF_BESIDE_CELL)
        speed += 0.5F * (speed - pf_node_speed(&arguments->nodes, pf_beside_index(behind), side));
    const float coarse =
        pf_node_at(&arguments->coarser.nodes, PF_CARRIER, arguments->coarser.sides[index].node)
            ->value;
    const float outflow = pf_carrier_flux(
        side % 2 ? speed : -speed, arguments->arrays.record->pace * (PF_CARRIER_MIXING / 1.5F),
        cell->value, coarse);
    pf_pass(cell, index, outflow);
    return -outflow;
}

PF_INLINE float pf_node_inflow(const pf_border_cell *cell, int64_t other, int side)
{
    const pf_nodes *nodes = &cell->arguments->nodes;
    return pf_plain_inflow(cell->arguments->arrays.record->pace, side,
                           pf_node_speed(nodes, cell->node, side),
                           pf_node_speed(nodes, other, side), cell->value,
                           pf_node_at(nodes, PF_CARRIER, other)->value);
}

/* The carrier that enters through a side. */
PF_INLINE float pf_border_inflow(const pf_border_cell *cell, pf_beside beside, int side)
{
    const int64_t index = pf_beside_index(beside);
    switch (pf_beside_kind_of(beside)) {
    case PF_BESIDE_CELL: return pf_node_inflow(cell, index, side);
    case PF_BESIDE_OPENING: return pf_opening_inflow(cell, cell->arguments->openings + index, side);
    case PF_BESIDE_COARSER: return pf_patch_inflow(cell, index, side);
    case PF_BESIDE_FINER: return pf_received(cell, index);
    default: return 0;
    }
}

/* Nothing diffuses through an opening, and what flows back into an outlet has the cell's value. */
PF_INLINE float pf_opening_gain(const pf_border_cell *cell, const pf_opening *opening, float inflow,
                                float own_offset)
{
    const pf_border_arguments *arguments = cell->arguments;
    float value = inflow > 0 ? cell->value : cell->value + own_offset;
    if (inflow > 0 && opening->feeds)
        value = (float)pf_feed_value(&arguments->feeds, &arguments->arrays, opening->surface,
                                     cell->component, opening->at, pf_border_time(arguments));
    pf_meter(cell, opening, inflow, value);
    return inflow * (value - cell->value);
}

PF_INLINE float pf_node_eddy(const pf_border_arguments *arguments, int64_t node)
{
    const pf_node_entry *entry = arguments->entries + node;
    return arguments->arrays
        .eddies[(int64_t)entry->block * arguments->arrays.block_cells + entry->cell];
}

/* The diffusion number on the side toward a node. */
PF_INLINE float pf_side_diffusion(const pf_border_cell *cell, int64_t other)
{
    const pf_border_arguments *arguments = cell->arguments;
    const pf_carried_record *record = arguments->arrays.record;
    const float molecular = record->rates[cell->component].diffusion;
    if (!arguments->arrays.eddies)
        return molecular;
    return molecular + pf_side_eddy(record->pace, pf_node_eddy(arguments, cell->node),
                                    pf_node_eddy(arguments, other));
}

/* The eddy diffusivity on a patch side is the fine cell's. */
PF_INLINE float pf_patch_gain(const pf_border_cell *cell, int64_t index, int side, float inflow,
                              float own_offset)
{
    const pf_coarser *coarser = &cell->arguments->coarser;
    const pf_patch_side patch = coarser->sides[index];
    const float step =
        pf_node_at(&coarser->nodes, cell->component, patch.node)->value - cell->value;
    const float offset =
        pf_ghost_offset(cell->dimensions, coarser, patch, cell->component, side / 2);
    const float diffused =
        pf_side_diffusion(cell, cell->node) *
        (step + pf_ghost_offset(cell->dimensions, coarser, patch, cell->component, -1));
    pf_pass(cell, index, pf_side_gain(-inflow, 0, -step, offset, own_offset) - diffused);
    return pf_side_gain(inflow, 0, step, own_offset, offset) + diffused;
}

/* What a scalar gains through a side, as in pf_side_gain. */
PF_INLINE float pf_border_gain(const pf_border_cell *cell, pf_beside beside, int side, float inflow)
{
    const pf_border_arguments *arguments = cell->arguments;
    const int64_t index = pf_beside_index(beside);
    const float own_offset =
        pf_node_offset(pf_node_at(&arguments->nodes, cell->component, cell->node), side);
    switch (pf_beside_kind_of(beside)) {
    case PF_BESIDE_CELL:
        return pf_side_gain(
            inflow, pf_side_diffusion(cell, index),
            pf_node_at(&arguments->nodes, cell->component, index)->value - cell->value, own_offset,
            pf_node_offset(pf_node_at(&arguments->nodes, cell->component, index), side ^ 1));
    case PF_BESIDE_OPENING:
        return pf_opening_gain(cell, arguments->openings + index, inflow, own_offset);
    case PF_BESIDE_COARSER: return pf_patch_gain(cell, index, side, inflow, own_offset);
    case PF_BESIDE_FINER: return pf_received(cell, index);
    default: return 0;
    }
}

PF_INLINE void pf_border_item(const pf_lattice *lattice, const pf_border_arguments *arguments,
                              int64_t item)
{
    const pf_carried_arrays *arrays = &arguments->arrays;
    if (pf_is_stopped(arrays->clock))
        return;
    const int dimensions = lattice->dimensions;
    const pf_border_entry entry = arguments->borders[item];
    const int64_t block = arguments->entries[item].block;
    const int in_block = arguments->entries[item].cell;
    const int64_t first = pf_carrier_index(arrays, block, in_block);
    const float fluence_rate =
        arrays->fluence_rate ? arrays->fluence_rate[block * arrays->block_cells + in_block] : 0.0F;

    pf_border_cell cell = {arguments, dimensions, item, PF_CARRIER,
                           pf_node_at(&arguments->nodes, PF_CARRIER, item)->value};
    float inflows[6] = {0, 0, 0, 0, 0, 0};
    for (int side = 0; side < 2 * dimensions; side++)
        inflows[side] = pf_border_inflow(&cell, entry.sides[side], side);
    const float carrier = pf_carrier_advance(dimensions, cell.value, inflows);
    const float per_carrier = 1.0F / (1.0F + carrier);
    arrays->destination[first] = carrier;

    for (cell.component = 1; cell.component < arrays->components; cell.component++) {
        const int64_t index = first + cell.component * arrays->block_cells;
        cell.value = pf_node_at(&arguments->nodes, cell.component, item)->value;
        float gains[6] = {0, 0, 0, 0, 0, 0};
        for (int side = 0; side < 2 * dimensions; side++)
            gains[side] = pf_border_gain(&cell, entry.sides[side], side, inflows[side]);
        const pf_rates rates = arrays->record->rates[cell.component];
        const pf_amount old = {cell.value, arrays->rests[index]};
        const pf_amount next =
            pf_amount_advance(old, per_carrier * pf_sum_of_sides(dimensions, gains), rates,
                              fluence_rate, pf_decays_slowly(rates, fluence_rate));
        arrays->destination[index] = next.value;
        arrays->rests[index] = next.rest;
    }
}

#endif
