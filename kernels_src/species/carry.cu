/* The GPU's kernel for inner cells. A thread group takes a piece of a block, with two cells around
 * it in shared memory, through one component after another. Meanwhile it fetches the next one.
 * The variant defines PF_LATTICE, PF_DIMENSIONS, PF_BLOCK_X, PF_BLOCK_Y, PF_BLOCK_Z and PF_THREADS.
 */
#include "kernels_src/species/arguments.h"
#include "kernels_src/species/transport.h"

constexpr int D = PF_DIMENSIONS;
constexpr int CELLS = PF_BLOCK_X * PF_BLOCK_Y * PF_BLOCK_Z;
constexpr int SIDE = D == 2 ? 32 : 8;
constexpr int PX = PF_BLOCK_X < SIDE ? PF_BLOCK_X : SIDE;
constexpr int PY = PF_BLOCK_Y < SIDE ? PF_BLOCK_Y : SIDE;
constexpr int PZ = PF_BLOCK_Z < SIDE ? PF_BLOCK_Z : SIDE;
constexpr int PIECES_X = (PF_BLOCK_X + PX - 1) / PX;
constexpr int PIECES_Y = (PF_BLOCK_Y + PY - 1) / PY;
constexpr int PIECES = PIECES_X * PIECES_Y * ((PF_BLOCK_Z + PZ - 1) / PZ);

constexpr int MARGIN_Z = D == 2 ? 0 : 2;
constexpr int TX = PX + 4;
constexpr int TY = PY + 4;
constexpr int TILE = TX * TY * (PZ + 2 * MARGIN_Z);
constexpr int LAYER = D == 2 ? TX : TX * TY; /* the first and the last have no profiles */

/* The ring is the cells that share a side with the piece. */
constexpr int RING_X = 2 * PY * PZ;
constexpr int RING_Y = 2 * PX * PZ;
constexpr int RING = RING_X + RING_Y + (D == 2 ? 0 : 2 * PX * PY);

constexpr int LOADS = (TILE + PF_THREADS - 1) / PF_THREADS;
constexpr int OWN = (PX * PY * PZ + PF_THREADS - 1) / PF_THREADS;
constexpr int AROUND = (RING + PF_THREADS - 1) / PF_THREADS;

struct place {
    int x, y, z;
};

struct tile_memory {
    float values[TILE];
    float offsets[2 * D][TILE - 2 * LAYER]; /* by side; at first the speeds, by axis */

    __device__ float &offset(int side, int spot)
    {
        return offsets[side][spot - LAYER];
    }
};

PF_INLINE int spot_of(place at)
{
    return ((at.z + MARGIN_Z) * TY + at.y + 2) * TX + at.x + 2;
}

PF_INLINE int stride_to(int side)
{
    return (side % 2 ? 1 : -1) * (side / 2 == 0 ? 1 : side / 2 == 1 ? TX : TX * TY);
}

/* Where a cell of the piece, or near it, is stored. */
struct address {
    uint64_t block;
    int cell;
};

struct piece {
    const int32_t *neighbours;
    place corner;

    /* A piece that overhangs its block may reach past the neighbour. Nothing uses those cells. */
    __device__ address find(place at) const
    {
        const unsigned x = corner.x + at.x + PF_BLOCK_X;
        const unsigned y = corner.y + at.y + PF_BLOCK_Y;
        const unsigned z = corner.z + at.z + PF_BLOCK_Z;
        const int neighbour =
            pf_neighbour_index(&PF_LATTICE, (int)min(x / PF_BLOCK_X, 2U) - 1,
                               (int)min(y / PF_BLOCK_Y, 2U) - 1, (int)min(z / PF_BLOCK_Z, 2U) - 1);
        return {
            (unsigned)__ldg(neighbours + neighbour),
            (int)((z % PF_BLOCK_Z * PF_BLOCK_Y + y % PF_BLOCK_Y) * PF_BLOCK_X + x % PF_BLOCK_X)};
    }

    __device__ bool holds(place at) const
    {
        return (PF_BLOCK_X % PX == 0 || corner.x + at.x < PF_BLOCK_X) &&
               (PF_BLOCK_Y % PY == 0 || corner.y + at.y < PF_BLOCK_Y) &&
               (PF_BLOCK_Z % PZ == 0 || corner.z + at.z < PF_BLOCK_Z);
    }
};

/* The k-th share of `count` items that falls to this thread. Threads past the end repeat the last
 * item, so that they need no branch. */
PF_INLINE unsigned share(int k, unsigned count)
{
    const unsigned item = k * PF_THREADS + threadIdx.x;
    return (k + 1) * PF_THREADS <= count ? item : min(item, count - 1);
}

PF_INLINE bool has_share(int k, unsigned count)
{
    return (k + 1) * PF_THREADS <= count || k * PF_THREADS + threadIdx.x < count;
}

/* A thread's part in filling the tile. */
struct fetcher {
    const float *from[LOADS];
    float values[LOADS];

    __device__ void start(const pf_carried_arrays &arrays, const piece &part)
    {
        PF_UNROLL
        for (int k = 0; k < LOADS; k++) {
            const unsigned i = share(k, TILE);
            const address at = part.find(
                {(int)(i % TX) - 2, (int)(i / TX % TY) - 2, (int)(i / (TX * TY)) - MARGIN_Z});
            from[k] = arrays.source + at.block * (unsigned)(arrays.components * CELLS) + at.cell;
        }
    }

    __device__ void fetch(int component)
    {
        PF_UNROLL
        for (int k = 0; k < LOADS; k++)
            values[k] = __ldg(from[k] + component * CELLS);
    }

    __device__ void deliver(tile_memory &tile) const
    {
        PF_UNROLL
        for (int k = 0; k < LOADS; k++)
            if (has_share(k, TILE))
                tile.values[k * PF_THREADS + threadIdx.x] = values[k];
    }
};

struct moving_cell {
    int spot;
    float speed[D];

    __device__ void start(const pf_carried_arrays &arrays, place at, address stored)
    {
        spot = spot_of(at);
        PF_UNROLL
        for (int a = 0; a < D; a++)
            speed[a] = arrays.record->pace * __ldg(arrays.velocity + stored.block * (D * CELLS) +
                                                   a * CELLS + stored.cell);
    }

    __device__ pf_profile profile(const tile_memory &tile, float *steps) const
    {
        PF_UNROLL
        for (int side = 0; side < 2 * D; side++)
            steps[side] = tile.values[spot + stride_to(side)] - tile.values[spot];
        return pf_profile_of(D, steps, speed);
    }
};

template <typename T> PF_INLINE T along(int axis, const T *vector)
{
    return axis == 0 ? vector[0] : axis == 1 ? vector[1] : vector[D - 1];
}

struct ring_cell : moving_cell {
    int side; /* that faces the piece; −1 if the thread has no such cell */

    __device__ void start(const pf_carried_arrays &arrays, const piece &part, int k)
    {
        const unsigned i = share(k, RING);
        const unsigned y = i - RING_X;
        const unsigned z = y - RING_Y;
        place at = {i % 2 ? -1 : PX, (int)(i / 2 % PY), (int)(i / (2 * PY))};
        side = i % 2;
        if (i >= RING_X) {
            side = 2 + y / PX % 2;
            at = {(int)(y % PX), side % 2 ? -1 : PY, (int)(y / (2 * PX))};
        }
        if (D == 3 && i >= RING_X + RING_Y) {
            side = 4 + z / (PX * PY);
            at = {(int)(z % PX), (int)(z / PX % PY), side % 2 ? -1 : PZ};
        }
        moving_cell::start(arrays, at, part.find(at));
        side = has_share(k, RING) ? side : -1;
    }

    __device__ void show_speed(tile_memory &tile) const
    {
        if (side >= 0)
            tile.offset(side / 2, spot) = along(side / 2, speed);
    }

    __device__ void show_offset(tile_memory &tile) const
    {
        if (side < 0)
            return;
        float steps[2 * D];
        const pf_profile own = profile(tile, steps);
        tile.offset(side, spot) =
            pf_side_offset(own.shift, own.reach, along(side / 2, own.half), side);
    }
};

struct own_cell : moving_cell {
    int cell; /* in the block; −1 if it is not this kernel's to move */
    bool shown;
    float fluence_rate;
    float inflows[2 * D];
    float per_carrier;
    float steps[2 * D];
    float offsets[2 * D];
    pf_amount amount;

    __device__ void start(const pf_carry_arguments &arguments, const piece &part, uint64_t block,
                          int k)
    {
        const pf_carried_arrays &arrays = arguments.arrays;
        const unsigned i = share(k, PX * PY * PZ);
        const place at = {(int)(i % PX), (int)(i / PX % PY), (int)(i / (PX * PY))};
        const address stored = PIECES == 1 ? address{block, (int)i} : part.find(at);
        moving_cell::start(arrays, at, stored);
        fluence_rate =
            arrays.fluence_rate ? __ldg(arrays.fluence_rate + block * CELLS + stored.cell) : 0.0F;
        shown = has_share(k, PX * PY * PZ);
        const int64_t set = __ldg(arguments.skip_sets + block);
        const bool skipped = set >= 0 && __ldg(arguments.skips + set * CELLS + stored.cell);
        cell = shown && part.holds(at) && !skipped ? stored.cell : -1;
    }

    __device__ void show_speed(tile_memory &tile) const
    {
        PF_UNROLL
        for (int a = 0; a < D; a++)
            if (shown)
                tile.offset(a, spot) = speed[a];
    }

    __device__ float move_carrier(tile_memory &tile, float pace)
    {
        const float own = tile.values[spot];
        PF_UNROLL
        for (int a = 0; a < D; a++) {
            const int low = spot + stride_to(2 * a);
            const int high = spot + stride_to(2 * a + 1);
            inflows[2 * a] =
                pf_plain_flux(pace, tile.offset(a, low), speed[a], tile.values[low], own);
            inflows[2 * a + 1] =
                -pf_plain_flux(pace, speed[a], tile.offset(a, high), own, tile.values[high]);
        }
        const float carrier = own + pf_sum_of_sides(D, inflows) + 0.0F;
        per_carrier = 1.0F / (1.0F + carrier);
        return carrier;
    }

    __device__ void show_offsets(tile_memory &tile)
    {
        amount.value = tile.values[spot];
        const pf_profile own = profile(tile, steps);
        PF_UNROLL
        for (int side = 0; side < 2 * D; side++) {
            offsets[side] = pf_side_offset(own.shift, own.reach, own.half[side / 2], side);
            if (shown)
                tile.offset(side, spot) = offsets[side];
        }
    }

    __device__ pf_amount move_scalar(tile_memory &tile, pf_rates rates) const
    {
        float gains[2 * D];
        PF_UNROLL
        for (int side = 0; side < 2 * D; side++)
            gains[side] = pf_side_gain(inflows[side], rates.diffusion, steps[side], offsets[side],
                                       tile.offset(side ^ 1, spot + stride_to(side)));
        return pf_amount_advance(amount, per_carrier * pf_sum_of_sides(D, gains), rates,
                                 fluence_rate, pf_decays_slowly(rates, fluence_rate));
    }
};

#define EACH(k, count)                                                                             \
    PF_UNROLL                                                                                      \
    for (int k = 0; k < (count); k++)

extern "C" __global__ void __launch_bounds__(PF_THREADS, PF_RESIDENT)
    carry(const pf_carry_arguments arguments)
{
    __shared__ tile_memory tile;
    const pf_carried_arrays &arrays = arguments.arrays;
    const uint64_t block = blockIdx.x / PIECES;
    const int number = blockIdx.x % PIECES;
    const piece part = {arguments.neighbours + block * pf_neighbour_count(&PF_LATTICE),
                        {number % PIECES_X * PX, number / PIECES_X % PIECES_Y * PY,
                         number / (PIECES_X * PIECES_Y) * PZ}};
    float *destination = arrays.destination + block * (unsigned)(arrays.components * CELLS);
    float *rests = arrays.rests + block * (unsigned)(arrays.components * CELLS);

    fetcher carriers;
    own_cell own[OWN];
    ring_cell ring[AROUND];
    carriers.start(arrays, part);
    fetcher scalars = carriers;
    carriers.fetch(PF_CARRIER);
    scalars.fetch(1);
    EACH(k, OWN) own[k].start(arguments, part, block, k);
    EACH(k, AROUND) ring[k].start(arrays, part, k);
    if (pf_is_stopped(arrays.clock))
        return;

    carriers.deliver(tile);
    EACH(k, OWN) own[k].show_speed(tile);
    EACH(k, AROUND) ring[k].show_speed(tile);
    __syncthreads();
    EACH(k, OWN)
    {
        const float carrier = own[k].move_carrier(tile, arrays.record->pace);
        if (own[k].cell >= 0)
            destination[own[k].cell] = carrier;
    }
    __syncthreads();

    PF_ROLLED
    for (int component = 1; component < arrays.components; component++) {
        destination += CELLS;
        rests += CELLS;
        EACH(k, OWN) own[k].amount.rest = own[k].cell >= 0 ? rests[own[k].cell] : 0.0F;
        scalars.deliver(tile);
        if (component + 1 < arrays.components)
            scalars.fetch(component + 1);
        __syncthreads();
        EACH(k, AROUND) ring[k].show_offset(tile);
        EACH(k, OWN) own[k].show_offsets(tile);
        __syncthreads();
        EACH(k, OWN)
        {
            const pf_amount next = own[k].move_scalar(tile, arrays.record->rates[component]);
            if (own[k].cell >= 0) {
                destination[own[k].cell] = next.value;
                rests[own[k].cell] = next.rest;
            }
        }
    }
}
