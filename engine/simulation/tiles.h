/* Fixed tiles of 64² or 16³ cells in level coordinates. The hash and checkpoints see per-cell
 * arrays only as tiles, so blocks never show in either. */
#ifndef PF_ENGINE_SIMULATION_TILES_H
#define PF_ENGINE_SIMULATION_TILES_H

#include "engine/simulation/slabs.h"
#include "runtime/base/sha256.h"

/* Every byte of a value in a cell that is not live. It makes a NaN that no arithmetic does. */
enum { PF_NO_VALUE = 0xff };

typedef struct {
    int level;
    int shape[3];
    int kept[3];        /* the shape, cut where the whole domain is thinner than one tile */
    pf_numbering tiles; /* the positions, counted in tiles, of those with a live cell */
} pf_tiling;

/* Without tiles, for a level of this many cells across the domain. */
pf_tiling pf_tiling_begin(int dimensions, int level, const int64_t size[3]);

/* The caller frees `tiles`, also after a failure. */
pf_status pf_tiling_of_level(pf_tiling *tiling, const pf_plan *plan, int level);

/* The cells that a tile keeps. */
pf_box pf_tile_box(const pf_tiling *tiling, pf_cell position);

/* The positions of the tiles that a box in the domain overlaps. */
pf_box pf_tiles_over(const pf_tiling *tiling, const pf_box *box);

static inline size_t pf_tile_cells(const pf_tiling *tiling)
{
    return (size_t)tiling->kept[0] * (size_t)tiling->kept[1] * (size_t)tiling->kept[2];
}

/* One tile of one array, on the host. */
typedef struct {
    const pf_tiling *tiling;
    pf_cell position;
    int components;
    size_t value_size;
    unsigned char *bytes; /* [component][z][y][x], over the kept cells */
} pf_tile;

static inline size_t pf_tile_bytes(const pf_tile *tile)
{
    return (size_t)tile->components * pf_tile_cells(tile->tiling) * tile->value_size;
}

/* Fills the tile from a slab, and returns how many of its cells are live. */
int64_t pf_tile_gather(const pf_tile *tile, const pf_slab *slab);
bool pf_tile_is_finite(const pf_tile *tile, int64_t live_cells);

/* Fills the slab's live cells within the tile, and returns how many of them got no value. */
int64_t pf_tile_scatter(const pf_tile *tile, const pf_slab *slab);

bool pf_is_no_value(const void *value, size_t size);

/* Covers the level and the position as four int32, and then the values over the whole shape. */
pf_status pf_tile_digest(const pf_tile *tile, pf_digest *digest);

#endif
