/* One cell of the vorticity kernel. */
#ifndef PF_KERNELS_FIELDS_VORTICITY_H
#define PF_KERNELS_FIELDS_VORTICITY_H

#include "kernels_src/fields/arguments.h"
#include "kernels_src/flow/cells.h"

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

/* Finds a cell by its coordinates, among blocks that are sorted by z, y and x. False unless it is
 * live. */
PF_INLINE bool pf_find_cell(const pf_block_tables *blocks, int64_t count, const int *at,
                            pf_address *found)
{
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = (low + count) / 2;
        int order = 0;
        int cell = 0;
        PF_UNROLL
        for (int a = 2; a >= 0; a--) {
            const int offset = at[a] - blocks->corners[3 * middle + a];
            if (order == 0) {
                order = (offset >= blocks->shape[a]) - (offset < 0);
                cell = order == 0 ? cell * blocks->shape[a] + offset : 0;
            }
        }
        if (order == 0) {
            found->block = middle;
            found->cell = cell;
            return pf_word_of(blocks, middle, cell) != PF_DEAD_CELL;
        }
        if (order > 0)
            low = middle + 1;
        else
            count = middle;
    }
    return false;
}

typedef struct {
    bool known;
    float velocity[3];
} pf_neighbour;

PF_INLINE pf_neighbour pf_velocity_at(const pf_lattice *lattice, const pf_block_tables *blocks,
                                      const float *velocity, pf_address at)
{
    pf_neighbour value = {true, {0, 0, 0}};
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++)
        value.velocity[a] =
            velocity[(at.block * lattice->dimensions + a) * pf_cells_per_block(blocks) + at.cell];
    return value;
}

/* Moves to the next cell of the level, if there is a way. */
PF_INLINE pf_neighbour pf_next_cell(const pf_lattice *lattice, const pf_derive_arguments *arguments,
                                    int axis, int sign, pf_address *at)
{
    const bool moved = pf_move(lattice, arguments, axis, sign, at);
    pf_neighbour value = pf_velocity_at(lattice, &arguments->blocks, arguments->velocity, *at);
    value.known = moved;
    return value;
}

/* The mean over the children of the next cell, if it is covered and they are all live. */
PF_INLINE pf_neighbour pf_next_covered(const pf_lattice *lattice,
                                       const pf_derive_arguments *arguments, int axis, int sign,
                                       pf_address from)
{
    int at[3];
    pf_cell_coordinates(&arguments->blocks, from.block, from.cell, at);
    at[axis] += sign;
    if (arguments->periodic_axes >> axis & 1)
        at[axis] =
            (at[axis] + arguments->blocks.level_cells[axis]) % arguments->blocks.level_cells[axis];
    pf_neighbour mean = {true, {0, 0, 0}};
    PF_ROLLED
    for (int k = 0; k < pf_ghost_count(lattice); k++) {
        const int place[3] = {2 * at[0] + (k & 1), 2 * at[1] + (k >> 1 & 1), 2 * at[2] + (k >> 2)};
        pf_address child;
        mean.known = pf_find_cell(&arguments->finer_blocks, arguments->finer_count, place, &child);
        if (!mean.known)
            break;
        const pf_neighbour value =
            pf_velocity_at(lattice, &arguments->finer_blocks, arguments->finer_velocity, child);
        PF_UNROLL
        for (int a = 0; a < lattice->dimensions; a++)
            mean.velocity[a] += value.velocity[a] / (float)pf_ghost_count(lattice);
    }
    return mean;
}

/* The velocity's derivative along an axis from three cells in a row: central, or else one-sided.
 * They are of the cell's own level where it has three, since levels err differently. Between nested
 * patches it may have only two, and a covered cell is the third. A gap between walls that is two
 * cells wide allows only first order, and one of a single cell gives zero. */
PF_INLINE void pf_velocity_slope(const pf_lattice *lattice, const pf_derive_arguments *arguments,
                                 pf_address own, int axis, float *slope)
{
    pf_address below = own;
    pf_address above = own;
    pf_neighbour low = pf_next_cell(lattice, arguments, axis, -1, &below);
    pf_neighbour high = pf_next_cell(lattice, arguments, axis, 1, &above);
    pf_neighbour far = {false, {0, 0, 0}};
    if (low.known != high.known) {
        pf_address beyond = high.known ? above : below;
        const int sign = high.known ? 1 : -1;
        far = pf_next_cell(lattice, arguments, axis, sign, &beyond);
        if (!far.known)
            far = pf_next_covered(lattice, arguments, axis, sign, beyond);
    }
    if (!far.known && !low.known)
        low = pf_next_covered(lattice, arguments, axis, -1, own);
    if (!far.known && !high.known)
        high = pf_next_covered(lattice, arguments, axis, 1, own);

    const pf_neighbour center =
        pf_velocity_at(lattice, &arguments->blocks, arguments->velocity, own);
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        const float rise = (high.known ? high.velocity[a] : center.velocity[a]) -
                           (low.known ? low.velocity[a] : center.velocity[a]);
        const float half_to_far =
            (high.known ? 0.5F : -0.5F) * (far.velocity[a] - center.velocity[a]);
        slope[a] = low.known && high.known ? 0.5F * rise
                   : far.known             ? 2 * rise - half_to_far
                                           : rise;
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

#endif
