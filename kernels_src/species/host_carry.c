/* The CPU's kernel for inner cells. A piece of a block is copied into a tile, with two cells around
 * it, and all loops run over that at unit stride. */
#include "kernels_src/species/host.h"

#include "kernels_src/species/arguments.h"
#include "kernels_src/species/transport.h"
#include "kernels_src/targets.h"

enum { MARGIN = 2, TILE_CELLS = 12 * 12 * 12, PIECE_CELLS = 1024, LONGEST_ROW = 32 };

/* The tile always has room for a whole piece, so its strides are constants. */
PF_INLINE int stride_along(int dimensions, int axis)
{
    const int side = pf_piece_side(dimensions) + 2 * MARGIN;
    return axis == 0 ? 1 : axis == 1 ? side : side * side;
}

PF_INLINE int stride_to(int dimensions, int side)
{
    return (side % 2 ? 1 : -1) * stride_along(dimensions, side / 2);
}

PF_INLINE int spot_of(int dimensions, int y, int z)
{
    return MARGIN + (y + MARGIN) * stride_along(dimensions, 1) +
           (dimensions == 2 ? 0 : (z + MARGIN) * stride_along(dimensions, 2));
}

typedef struct {
    const pf_carry_arguments *arguments;
    int64_t block;
    const int32_t *neighbours;
    const uint8_t *skips; /* of the block, or NULL */
    int corner[3];
    int size[3];

    float values[TILE_CELLS];
    float speeds[3][TILE_CELLS];
    float eddies[TILE_CELLS];
    float offsets[6][TILE_CELLS];
    float inflows[6][PIECE_CELLS];
    float per_carrier[PIECE_CELLS];
} piece;

/* A row of the piece. */
typedef struct {
    int spot;   /* in the tile */
    int number; /* in the piece */
    int cell;   /* in the block */
} row;

PF_INLINE row row_of(int dimensions, const piece *part, int index)
{
    const int32_t *shape = part->arguments->shape;
    const int y = index % part->size[1];
    const int z = index / part->size[1];
    return (row){spot_of(dimensions, y, z), index * pf_piece_side(dimensions),
                 ((part->corner[2] + z) * shape[1] + part->corner[1] + y) * shape[0] +
                     part->corner[0]};
}

/* Moves a coordinate near the block into it, and returns which way the block that holds it lies. */
PF_INLINE int fold(int *at, int side)
{
    const int way = *at < 0 ? -1 : *at >= side;
    *at -= way * side;
    return way;
}

PF_INLINE void copy_row(int dimensions, float *restrict to, const float *restrict from, int count)
{
    if (count == pf_piece_side(dimensions))
        memcpy(to, from, (size_t)pf_piece_side(dimensions) * sizeof *to);
    else
        memcpy(to, from, (size_t)count * sizeof *to);
}

/* Copies one component of an array into a tile, with `margin` cells around the piece. */
PF_INLINE void gather(const pf_lattice *lattice, const piece *part, const float *array,
                      int components, int margin, float *tile)
{
    const int dimensions = lattice->dimensions;
    const int32_t *shape = part->arguments->shape;
    const int64_t block_values = (int64_t)components * part->arguments->arrays.block_cells;
    const int depth = dimensions == 2 ? 0 : margin;
    for (int z = -depth; z < part->size[2] + depth; z++) {
        for (int y = -margin; y < part->size[1] + margin; y++) {
            int at[2] = {part->corner[1] + y, part->corner[2] + z};
            const int way[2] = {fold(&at[0], shape[1]), fold(&at[1], shape[2])};
            const int32_t *blocks =
                part->neighbours + pf_neighbour_index(lattice, 0, way[0], way[1]);
            const float *from = array + (at[1] * shape[1] + at[0]) * shape[0];
            float *to = tile + spot_of(dimensions, y, z);
            copy_row(dimensions, to, from + blocks[0] * block_values + part->corner[0],
                     part->size[0]);
            PF_UNROLL
            for (int k = 0; k < 2 * margin; k++) {
                const int x = k < margin ? k - margin : part->size[0] + k - margin;
                int within = part->corner[0] + x;
                const int64_t block = blocks[fold(&within, shape[0])];
                to[x] = from[block * block_values + within];
            }
        }
    }
}

PF_INLINE void store_row(int dimensions, const piece *part, row line, float *to, const float *from)
{
    if (!part->skips) {
        copy_row(dimensions, to + line.cell, from, part->size[0]);
        return;
    }
    for (int i = 0; i < part->size[0]; i++)
        if (!part->skips[line.cell + i])
            to[line.cell + i] = from[i];
}

PF_INLINE void move_carrier(int dimensions, piece *part, row line, float *destination)
{
    const float pace = part->arguments->arrays.record->pace;
    float carriers[LONGEST_ROW];
    PF_INDEPENDENT
    for (int i = 0; i < pf_piece_side(dimensions); i++) {
        const float *own = part->values + line.spot + i;
        float inflows[6] = {0};
        PF_UNROLL
        for (int side = 0; side < 2 * dimensions; side++) {
            const float *speed = part->speeds[side / 2] + line.spot + i;
            const int other = stride_to(dimensions, side);
            inflows[side] = pf_plain_inflow(pace, side, *speed, speed[other], *own, own[other]);
            part->inflows[side][line.number + i] = inflows[side];
        }
        carriers[i] = pf_carrier_advance(dimensions, *own, inflows);
        part->per_carrier[line.number + i] = 1.0F / (1.0F + carriers[i]);
    }
    store_row(dimensions, part, line, destination, carriers);
}

/* For all of the tile from the first cell that needs them to the last. */
PF_INLINE void find_offsets(int dimensions, piece *part)
{
    const int layer = stride_along(dimensions, dimensions - 1);
    const int end =
        spot_of(dimensions, part->size[1] - 1, part->size[2] - 1) + part->size[0] + layer;
    for (int spot = spot_of(dimensions, 0, 0) - layer; spot < end; spot++) {
        float steps[6] = {0};
        float speed[3] = {0};
        PF_UNROLL
        for (int side = 0; side < 2 * dimensions; side++) {
            steps[side] = part->values[spot + stride_to(dimensions, side)] - part->values[spot];
            speed[side / 2] = part->speeds[side / 2][spot];
        }
        const pf_profile own = pf_profile_of(dimensions, steps, speed);
        PF_UNROLL
        for (int side = 0; side < 2 * dimensions; side++)
            part->offsets[side][spot] =
                pf_side_offset(own.shift, own.reach, own.half[side / 2], side);
    }
}

/* A row's scalars, before and after a step. */
typedef struct {
    float values[LONGEST_ROW];
    float rests[LONGEST_ROW];
    float changes[LONGEST_ROW];
    float fluence_rates[LONGEST_ROW];
} amounts;

PF_INLINE void find_changes(int dimensions, const piece *part, row line, float molecular,
                            bool has_eddies, amounts *cells)
{
    const float pace = part->arguments->arrays.record->pace;
    for (int i = 0; i < pf_piece_side(dimensions); i++) {
        const int spot = line.spot + i;
        float gains[6] = {0};
        PF_UNROLL
        for (int side = 0; side < 2 * dimensions; side++) {
            const int other = spot + stride_to(dimensions, side);
            const float diffusion =
                has_eddies ? molecular + pf_side_eddy(pace, part->eddies[spot], part->eddies[other])
                           : molecular;
            gains[side] = pf_side_gain(part->inflows[side][line.number + i], diffusion,
                                       part->values[other] - part->values[spot],
                                       part->offsets[side][spot], part->offsets[side ^ 1][other]);
        }
        cells->values[i] = part->values[spot];
        cells->changes[i] = part->per_carrier[line.number + i] * pf_sum_of_sides(dimensions, gains);
    }
}

/* A constant `all_slowly` leaves a loop without branches. */
PF_INLINE void advance(int dimensions, pf_rates rates, bool all_slowly, amounts *cells)
{
    for (int i = 0; i < pf_piece_side(dimensions); i++) {
        const float fluence_rate = cells->fluence_rates[i];
        const pf_amount next = pf_amount_advance(
            (pf_amount){cells->values[i], cells->rests[i]}, cells->changes[i], rates, fluence_rate,
            all_slowly || pf_decays_slowly(rates, fluence_rate));
        cells->values[i] = next.value;
        cells->rests[i] = next.rest;
    }
}

PF_INLINE void move_scalar(int dimensions, const piece *part, row line, int component,
                           amounts *cells)
{
    const pf_carried_arrays *arrays = &part->arguments->arrays;
    const pf_rates rates = arrays->record->rates[component];
    const int64_t first = pf_carrier_index(arrays, part->block, component * arrays->block_cells);
    copy_row(dimensions, cells->rests, arrays->rests + first + line.cell, part->size[0]);
    if (arrays->fluence_rate)
        copy_row(dimensions, cells->fluence_rates,
                 arrays->fluence_rate + part->block * arrays->block_cells + line.cell,
                 part->size[0]);
    if (arrays->eddies)
        find_changes(dimensions, part, line, rates.diffusion, true, cells);
    else
        find_changes(dimensions, part, line, rates.diffusion, false, cells);
    int fast = 0;
    for (int i = 0; i < pf_piece_side(dimensions); i++)
        fast += !pf_decays_slowly(rates, cells->fluence_rates[i]);
    if (fast == 0)
        advance(dimensions, rates, true, cells);
    else
        advance(dimensions, rates, false, cells);
    store_row(dimensions, part, line, arrays->destination + first, cells->values);
    store_row(dimensions, part, line, arrays->rests + first, cells->rests);
}

PF_INLINE void carry_piece(const pf_lattice *lattice, piece *part)
{
    const int dimensions = lattice->dimensions;
    const pf_carried_arrays *arrays = &part->arguments->arrays;
    const int rows = part->size[1] * part->size[2];
    const float pace = arrays->record->pace;
    for (int a = 0; a < dimensions; a++) {
        gather(lattice, part, arrays->velocity + a * arrays->block_cells, dimensions, 1,
               part->speeds[a]);
        for (int spot = 0; pace != 1 && spot < TILE_CELLS; spot++)
            part->speeds[a][spot] *= pace;
    }
    if (arrays->eddies)
        gather(lattice, part, arrays->eddies, 1, 1, part->eddies);
    gather(lattice, part, arrays->source, arrays->components, 1, part->values);
    for (int k = 0; k < rows; k++)
        move_carrier(dimensions, part, row_of(dimensions, part, k),
                     arrays->destination + pf_carrier_index(arrays, part->block, 0));

    amounts cells = {0};
    for (int component = 1; component < arrays->components; component++) {
        gather(lattice, part, arrays->source + component * arrays->block_cells, arrays->components,
               MARGIN, part->values);
        find_offsets(dimensions, part);
        for (int k = 0; k < rows; k++)
            move_scalar(dimensions, part, row_of(dimensions, part, k), component, &cells);
    }
}

PF_INLINE void carry_groups(const pf_lattice *lattice, const pf_carry_arguments *arguments,
                            int64_t first, int64_t end)
{
    if (pf_is_stopped(arguments->arrays.clock))
        return;
    const int side = pf_piece_side(lattice->dimensions);
    piece part = {.arguments = arguments};
    for (int64_t group = first; group < end; group++) {
        part.block = group;
        for (int a = 0; a < 3; a++) {
            const int length = arguments->shape[a];
            const int pieces = (length + side - 1) / side;
            part.corner[a] = (int)(part.block % pieces) * side;
            part.size[a] = length - part.corner[a] < side ? length - part.corner[a] : side;
            part.block /= pieces;
        }
        const int64_t set = arguments->skip_sets[part.block];
        part.neighbours = arguments->neighbours + part.block * pf_neighbour_count(lattice);
        part.skips = set < 0 ? NULL : arguments->skips + set * arguments->arrays.block_cells;
        carry_piece(lattice, &part);
    }
}

/* The stage needs only a lattice's dimensions. */
#define CARRY_KERNEL(lattice, set)                                                                 \
    PF_TARGET_##set static void carry_##lattice##_##set(const void *arguments, int64_t first,      \
                                                        int64_t end)                               \
    {                                                                                              \
        carry_groups(&pf_##lattice, arguments, first, end);                                        \
    }
CARRY_KERNEL(D2Q9, baseline)
CARRY_KERNEL(D2Q9, avx2)
CARRY_KERNEL(D3Q19, baseline)
CARRY_KERNEL(D3Q19, avx2)

pf_host_function *pf_host_carry_kernel(int dimensions, pf_instruction_set set)
{
    if (set == PF_SET_BASELINE)
        return dimensions == 2 ? PF_FOR(baseline, carry_D2Q9) : PF_FOR(baseline, carry_D3Q19);
    return dimensions == 2 ? carry_D2Q9_avx2 : carry_D3Q19_avx2;
}
