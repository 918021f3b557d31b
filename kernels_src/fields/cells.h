/* One cell of the kernels that derive fields from the populations, and average them. */
#ifndef PF_KERNELS_FIELDS_CELLS_H
#define PF_KERNELS_FIELDS_CELLS_H

#include "kernels_src/fields/arguments.h"
#include "kernels_src/flow/moments.h"

PF_INLINE uint32_t pf_word_of(const pf_block_tables *blocks, int64_t block, int cell)
{
    const int64_t set = blocks->word_sets[block];
    return set < 0 ? 0 : blocks->words[set * pf_cells_per_block(blocks) + cell];
}

/* What this leaves in a dead cell is never read. */
PF_INLINE void pf_flow_cell(const pf_lattice *lattice, const pf_derive_arguments *arguments,
                            const pf_fluid *fluid, int64_t block, int cell)
{
    const int cells = pf_cells_per_block(&arguments->blocks);
    float f[PF_MAX_DIRECTIONS];
    PF_UNROLL
    for (int q = 0; q < lattice->directions; q++)
        f[q] = pf_load(arguments->source + (block * lattice->directions + q) * cells + cell);
    pf_moments m;
    pf_moments_take(lattice, f, &m);
    arguments->density[block * cells + cell] = m.density;
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++)
        arguments->velocity[(block * lattice->dimensions + a) * cells + cell] =
            pf_flow_velocity(fluid, &m, a);
}

/* A live cell. */
typedef struct {
    int64_t block;
    int cell;
} pf_address;

/* Follows the halo's copy into a cell, if it crosses a periodic seam rather than a slip face. */
PF_INLINE bool pf_cross_seam(const pf_lattice *lattice, const pf_derive_arguments *arguments,
                             int direction, pf_address *at)
{
    const int cells = pf_cells_per_block(&arguments->blocks);
    const int64_t wanted = (at->block * lattice->directions + direction) * cells + at->cell;
    int64_t low = 0;
    int64_t high = arguments->copy_count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        const pf_copy copy = arguments->copies[middle];
        if (pf_slot_index(copy.to) == wanted && pf_slot_direction(copy.from) == direction) {
            at->block = pf_slot_index(copy.from) / cells / lattice->directions;
            at->cell = (int)(pf_slot_index(copy.from) % cells);
            return true;
        }
        if (pf_slot_index(copy.to) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* Moves one cell along an axis, with a sign of −1 or 1. False where a wall, a face that is not
 * periodic or another level is in the way. */
PF_INLINE bool pf_move(const pf_lattice *lattice, const pf_derive_arguments *arguments, int axis,
                       int sign, pf_address *at)
{
    const pf_block_tables *blocks = &arguments->blocks;
    const int arriving = 2 * axis + (sign > 0 ? 2 : 1);
    if (pf_word_of(blocks, at->block, at->cell) >> arriving & 1)
        return pf_cross_seam(lattice, arguments, arriving, at);
    const int side = blocks->shape[axis];
    const int stride = (axis > 0 ? blocks->shape[0] : 1) * (axis > 1 ? blocks->shape[1] : 1);
    const int next = at->cell / stride % side + sign;
    at->cell += sign * stride;
    if (next < 0 || next == side) {
        const int neighbour = pf_neighbour_index(lattice, axis == 0 ? sign : 0,
                                                 axis == 1 ? sign : 0, axis == 2 ? sign : 0);
        at->block = blocks->neighbours[at->block * pf_neighbour_count(lattice) + neighbour];
        at->cell -= sign * side * stride;
    }
    return true;
}

/* The velocity's derivative along an axis, to second order: central, or else one-sided. A gap of
 * two cells allows only first order, and one of a single cell gives zero. */
PF_INLINE void pf_velocity_slope(const pf_lattice *lattice, const pf_derive_arguments *arguments,
                                 pf_address own, int axis, float *slope)
{
    pf_address low = own;
    pf_address high = own;
    const bool has_low = pf_move(lattice, arguments, axis, -1, &low);
    const bool has_high = pf_move(lattice, arguments, axis, 1, &high);
    pf_address first = high;
    pf_address second = low;
    float weights[2] = {0.5F, -0.5F};
    if (has_low != has_high) {
        const int sign = has_high ? 1 : -1;
        first = second = has_high ? high : low;
        const bool has_second = pf_move(lattice, arguments, axis, sign, &second);
        weights[0] = (float)sign * (has_second ? 2.0F : 1.0F);
        weights[1] = has_second ? (float)sign * -0.5F : 0.0F;
    }
    const int cells = pf_cells_per_block(&arguments->blocks);
    const int64_t stride = (int64_t)lattice->dimensions * cells;
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        const float *values = arguments->velocity + a * cells;
        const float center = values[own.block * stride + own.cell];
        slope[a] = weights[0] * (values[first.block * stride + first.cell] - center) +
                   weights[1] * (values[second.block * stride + second.cell] - center);
    }
}

PF_INLINE void pf_vorticity_cell(const pf_lattice *lattice, const pf_derive_arguments *arguments,
                                 int64_t block, int cell)
{
    const pf_block_tables *blocks = &arguments->blocks;
    if (pf_word_of(blocks, block, cell) == PF_DEAD_CELL)
        return;
    const pf_address own = {block, cell};
    float slopes[3][3] = {{0}}; /* [axis][component] */
    PF_UNROLL
    for (int axis = 0; axis < lattice->dimensions; axis++)
        pf_velocity_slope(lattice, arguments, own, axis, slopes[axis]);
    const int components = pf_vorticity_components(lattice);
    PF_UNROLL
    for (int k = 0; k < components; k++) {
        const int b = components == 1 ? 0 : (k + 1) % 3;
        const int c = (b + 1) % 3;
        arguments->vorticity[(block * components + k) * pf_cells_per_block(blocks) + cell] =
            (slopes[b][c] - slopes[c][b]) * (float)(1 << blocks->level);
    }
}

/* Welford's update, in which a small swing about a large mean loses no digits. The caller counts
 * the sample first, and both apply to live cells alone. */
PF_INLINE void pf_count_sample(const pf_average_arguments *arguments, int64_t block, int cell)
{
    const int planes = pf_statistic_planes(arguments->components);
    arguments->statistics[block * planes * pf_cells_per_block(&arguments->blocks) + cell] += 1;
}

PF_INLINE void pf_average_component(const pf_average_arguments *arguments, int64_t block, int cell,
                                    int component)
{
    const int cells = pf_cells_per_block(&arguments->blocks);
    const int components = arguments->components;
    double *count = arguments->statistics + block * pf_statistic_planes(components) * cells + cell;
    double *mean = count + pf_mean_plane(component) * cells;
    double *squares = count + pf_squares_plane(components, component) * cells;
    const double value = (double)arguments->values[(block * components + component) * cells + cell];
    const double before = value - *mean;
    const double updated = *mean + before / *count;
    *mean = updated;
    *squares += before * (value - updated);
}

/* After a fault the buffers no longer swap, so the schedule's spare one may hold the state. */
PF_INLINE bool pf_fields_are_stopped(const pf_clock *clock)
{
    return clock && pf_is_stopped(clock);
}

#endif
