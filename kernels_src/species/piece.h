/* How the GPU's kernel for inner cells holds a piece of a block in shared memory, with two cells
 * around it. For NVRTC alone.
 * The variant defines PF_LATTICE, PF_DIMENSIONS, PF_BLOCK_X, PF_BLOCK_Y, PF_BLOCK_Z, PF_THREADS
 * and PF_SUBGRID. */
#ifndef PF_KERNELS_SPECIES_PIECE_H
#define PF_KERNELS_SPECIES_PIECE_H

#include "kernels_src/species/arguments.h"

#define EACH(k, count)                                                                             \
    PF_UNROLL                                                                                      \
    for (int k = 0; k < (count); k++)

constexpr int D = PF_DIMENSIONS;
constexpr int CELLS = PF_BLOCK_X * PF_BLOCK_Y * PF_BLOCK_Z;
constexpr int SIDE = D == 2 ? PF_PIECE_SIDE_2D : PF_PIECE_SIDE_3D;
constexpr int PX = PF_BLOCK_X < SIDE ? PF_BLOCK_X : SIDE;
constexpr int PY = PF_BLOCK_Y < SIDE ? PF_BLOCK_Y : SIDE;
constexpr int PZ = PF_BLOCK_Z < SIDE ? PF_BLOCK_Z : SIDE;
constexpr int PIECES_X = (PF_BLOCK_X + PX - 1) / PX;
constexpr int PIECES_Y = (PF_BLOCK_Y + PY - 1) / PY;
constexpr int PIECES = PIECES_X * PIECES_Y * ((PF_BLOCK_Z + PZ - 1) / PZ);

/* A thread takes this many cells along x at once. */
constexpr int WIDEST = SIDE * SIDE * (D == 2 ? 1 : SIDE) / PF_THREADS;
constexpr int WIDTH = PF_BLOCK_X % WIDEST == 0 ? WIDEST : 1;
constexpr int RUNS_X = PX / WIDTH;

constexpr int MARGIN_Z = D == 2 ? 0 : 2;
constexpr int TX = PX + 4;
constexpr int TY = PY + 4;
constexpr int TILE = TX * TY * (PZ + 2 * MARGIN_Z) + 4; /* the four align the piece's rows */
constexpr int LAYER = D == 2 ? TX : TX * TY;            /* the first and the last have no offsets */

/* Neighbours along x, which move as one. */
template <int W> struct alignas(4 * W) run {
    float at[W];
};

template <int W> PF_INLINE run<W> load(const float *from)
{
    return *(const run<W> *)from;
}

template <int W> PF_INLINE void store(float *to, run<W> values)
{
    *(run<W> *)to = values;
}

struct alignas(16) tile_memory {
    float values[TILE];
    float sides[2 * D][TILE - 2 * LAYER];

    /* Where the cell at a spot shows its neighbour an offset, or at first its speed along
     * each axis and then its eddy diffusivity. */
    __device__ float *shown(int side, int spot)
    {
        return sides[side] + (spot - LAYER);
    }
};

/* From the piece's corner. */
struct place {
    int x, y, z;
};

PF_INLINE int spot_of(place at)
{
    return ((at.z + MARGIN_Z) * TY + at.y + 2) * TX + at.x + 4;
}

PF_INLINE int stride_to(int side)
{
    return (side % 2 ? 1 : -1) * (side / 2 == 0 ? 1 : side / 2 == 1 ? TX : TX * TY);
}

/* A run's neighbours on a side. `from` is the run's own spot in an array that holds `own` there. */
template <int W> PF_INLINE run<W> beside(const float *from, run<W> own, int side)
{
    if (side >= 2)
        return load<W>(from + stride_to(side));
    run<W> result;
    EACH (i, W) {
        const int other = i + stride_to(side);
        result.at[i] = other >= 0 && other < W ? own.at[(other + W) % W] : from[other];
    }
    return result;
}

/* Where a cell is stored. */
struct address {
    unsigned block;
    unsigned cell;

    __device__ uint64_t index(int components) const
    {
        return (uint64_t)block * (unsigned)(components * CELLS) + cell;
    }
};

struct piece {
    unsigned block;
    const int32_t *neighbours;
    place corner;

    __device__ piece(const int32_t *table) : block(blockIdx.x / PIECES)
    {
        const int number = blockIdx.x % PIECES;
        neighbours = table + (uint64_t)block * pf_neighbour_count(&PF_LATTICE);
        corner = {number % PIECES_X * PX, number / PIECES_X % PIECES_Y * PY,
                  number / (PIECES_X * PIECES_Y) * PZ};
    }

    /* A piece that overhangs its block may reach past the neighbour. Nothing uses those cells. */
    __device__ address find(place at) const
    {
        const unsigned x = corner.x + at.x + PF_BLOCK_X;
        const unsigned y = corner.y + at.y + PF_BLOCK_Y;
        const unsigned z = corner.z + at.z + PF_BLOCK_Z;
        const int neighbour =
            pf_neighbour_index(&PF_LATTICE, (int)min(x / PF_BLOCK_X, 2U) - 1,
                               (int)min(y / PF_BLOCK_Y, 2U) - 1, (int)min(z / PF_BLOCK_Z, 2U) - 1);
        return {(unsigned)__ldg(neighbours + neighbour),
                (z % PF_BLOCK_Z * PF_BLOCK_Y + y % PF_BLOCK_Y) * PF_BLOCK_X + x % PF_BLOCK_X};
    }

    __device__ bool holds(place at) const
    {
        return (PF_BLOCK_X % PX == 0 || corner.x + at.x < PF_BLOCK_X) &&
               (PF_BLOCK_Y % PY == 0 || corner.y + at.y < PF_BLOCK_Y) &&
               (PF_BLOCK_Z % PZ == 0 || corner.z + at.z < PF_BLOCK_Z);
    }
};

/* ---- Regions: lists of runs, which the threads share out ---- */

/* The two cells before a side of this length, and the two after it. */
PF_INLINE int around(unsigned k, int length)
{
    return k < 2 ? (int)k - 2 : length + (int)k - 2;
}

struct inside {
    static constexpr int W = WIDTH;
    static constexpr int COUNT = RUNS_X * PY * PZ;

    PF_INLINE place place_of(unsigned i)
    {
        return {(int)(i % RUNS_X * W), (int)(i / RUNS_X % PY), (int)(i / (RUNS_X * PY))};
    }
};

/* The rest of the tile: rows along x, and their ends. */
struct margin_rows {
    static constexpr int W = WIDTH;
    static constexpr int COUNT = RUNS_X * (4 * PZ + 2 * MARGIN_Z * (PY + 2));

    PF_INLINE place place_of(unsigned i)
    {
        const unsigned row = i / RUNS_X;
        const unsigned rest = row - 4 * PZ;
        const int x = (int)(i % RUNS_X * W);
        if (D == 2)
            return {x, around(row, PY), 0};
        if (row < 4 * PZ)
            return {x, around(row % 4, PY), (int)(row / 4)};
        return {x, (int)(rest % (PY + 2)) - 1, around(rest / (PY + 2), PZ)};
    }
};

struct margin_ends {
    static constexpr int W = WIDTH > 1 ? 2 : 1;
    static constexpr int COUNT = 4 / W * (PY + 2) * (D == 2 ? 1 : PZ + 2);

    PF_INLINE place place_of(unsigned i)
    {
        const unsigned row = i / (4 / W);
        return {around(i % (4 / W) * W, PX), (int)(row % (PY + 2)) - 1,
                D == 2 ? 0 : (int)(row / (PY + 2)) - 1};
    }
};

/* The cells that touch the piece across an axis. An odd item lies below it. */
template <int AXIS> struct ring {
    static constexpr int W = AXIS == 0 ? 1 : WIDTH;
    static constexpr int COUNT = 2 * (AXIS == 0 ? PY : RUNS_X) * (AXIS == 2 ? PY : PZ);

    PF_INLINE place place_of(unsigned i)
    {
        const int across = i % 2 ? -1 : AXIS == 0 ? PX : AXIS == 1 ? PY : PZ;
        if (AXIS == 0)
            return {across, (int)(i / 2 % PY), (int)(i / 2 / PY)};
        const int x = (int)(i / 2 % RUNS_X * W);
        const int other = (int)(i / 2 / RUNS_X);
        return AXIS == 1 ? place{x, across, other} : place{x, other, across};
    }
};

/* A thread's items of a region. Small regions start at different threads, to spread the work. */
template <typename region, int FIRST_THREAD = 0> struct share {
    static constexpr int COUNT = (region::COUNT + PF_THREADS - 1) / PF_THREADS;

    PF_INLINE unsigned item(int k)
    {
        return k * PF_THREADS + (threadIdx.x + PF_THREADS - FIRST_THREAD) % PF_THREADS;
    }

    PF_INLINE bool has(int k)
    {
        return (k + 1) * PF_THREADS <= region::COUNT || item(k) < region::COUNT;
    }

    PF_INLINE place place_of(int k)
    {
        return region::place_of(item(k));
    }
};

/* Brings a region of one component after another into the tile. Its loads are plain ones, which the
 * compiler cannot put off past a barrier. */
template <typename region, int FIRST_THREAD> struct courier {
    typedef share<region, FIRST_THREAD> own;
    const float *from[own::COUNT];
    int spots[own::COUNT];
    run<region::W> values[own::COUNT];

    __device__ void start(const pf_carried_arrays &arrays, const piece &part)
    {
        EACH (k, own::COUNT) {
            if (own::has(k))
                from[k] = arrays.source + part.find(own::place_of(k)).index(arrays.components);
            spots[k] = spot_of(own::place_of(k));
        }
    }

    __device__ void fetch(int component)
    {
        EACH (k, own::COUNT)
            if (own::has(k))
                values[k] = load<region::W>(from[k] + component * CELLS);
    }

    __device__ void deliver(tile_memory &tile) const
    {
        EACH (k, own::COUNT)
            if (own::has(k))
                store(tile.values + spots[k], values[k]);
    }
};

#endif
