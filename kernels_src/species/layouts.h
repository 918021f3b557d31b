/* The arrays and tables of the species stage. docs/species.md has the method.
 *
 * The flow carries components, stored [block][component][cell] as floats: first the carrier, less
 * 1, and then the scalars, which are the species, their twins and the dose. A second array of the
 * same shape holds what each scalar's rounding left over. Dead cells hold zero.
 *
 * A cell's sides are numbered like the faces: low x, high x, low y and so on. */
#ifndef PF_KERNELS_SPECIES_LAYOUTS_H
#define PF_KERNELS_SPECIES_LAYOUTS_H

#include "kernels_src/lattice.h"

enum { PF_MAX_SPECIES = 16, PF_MAX_COMPONENTS = 2 * PF_MAX_SPECIES + 2, PF_CARRIER = 0 };

/* The largest concentration. Sums of many of them still fit a float. */
#define PF_MOST_CONCENTRATION 1e30

/* Below this a scalar becomes zero, since subnormal numbers are slow on a CPU. */
#define PF_LEAST_CONCENTRATION 0x1p-100F

/* Per step of the stage. The last two are per unit of fluence rate. */
typedef struct {
    float diffusion; /* in square cells */
    float decay;
    float gain;
} pf_rates;

typedef struct {
    float pace;   /* the stage's step, in the level's flow steps */
    float volume; /* of a cell, in level-0 cells */
    pf_rates rates[PF_MAX_COMPONENTS];
} pf_carried_record;

/* ---- Inner cells ---- */

/* One kernel moves the cells that have plain neighbours for two cells around. It takes a block in
 * pieces of at most this side. */
enum { PF_PIECE_SIDE_2D = 32, PF_PIECE_SIDE_3D = 8 };

PF_INLINE int pf_piece_side(int dimensions)
{
    return dimensions == 2 ? PF_PIECE_SIDE_2D : PF_PIECE_SIDE_3D;
}

/* ---- Border cells ---- */

/* Lists move the others, with the same arithmetic. Those cells are the first nodes; their inner
 * neighbours, whose profiles they need, are the rest. */

typedef enum {
    PF_BESIDE_WALL,
    PF_BESIDE_CELL,    /* of the same level */
    PF_BESIDE_OPENING, /* the index of these three is into their own tables */
    PF_BESIDE_COARSER,
    PF_BESIDE_FINER
} pf_beside_kind;

/* What lies beyond a side: a kind, and above it an index. */
typedef uint64_t pf_beside;

PF_INLINE pf_beside pf_beside_make(pf_beside_kind kind, int64_t index)
{
    return (uint64_t)index << 3 | (uint64_t)kind;
}

PF_INLINE int pf_beside_kind_of(pf_beside beside)
{
    return (int)(beside & 7);
}

PF_INLINE int64_t pf_beside_index(pf_beside beside)
{
    return (int64_t)(beside >> 3);
}

typedef struct {
    int32_t block;
    int32_t cell;
    pf_beside sides[6]; /* a cell's index is that of its carrier in the carried array */
} pf_node_entry;

/* A border cell's sides again, where a cell's index is its node. */
typedef struct {
    uint32_t sides[6];
} pf_border_entry;

/* A side through which fluid can enter or leave the domain. */
typedef struct {
    float at[3];      /* as in pf_link */
    float outward[3]; /* the outflow is this times the velocity */
    int32_t surface;
    int16_t outlet; /* its number among the outlets, or −1 */
    bool is_free;   /* the flow gives the velocity, and not the surface */
    bool feeds;     /* what enters has the surface's concentrations */
} pf_opening;

/* A side of a fine cell that faces a coarse one. */
typedef struct {
    int32_t node;    /* of the coarse cell */
    int32_t sibling; /* the ghost's place in that cell, x fastest */
} pf_patch_side;

/* A side of a coarse cell that faces a covered one. −1 marks what is missing. */
typedef struct {
    int64_t children[8]; /* their carriers' indices in the finer level's array */
    int32_t sides[4];    /* among the finer level's pf_patch_side */
} pf_cover;

/* What the first list kernel leaves for the second, as [component][node]. For a scalar it is the
 * value and the profile. For the carrier it is the value, and in `half` the speed. */
typedef struct {
    float value;
    float shift;
    float reach;
    float half[3];
} pf_node_record;

/* ---- Measurements ---- */

/* A station has an exact sum for each component. The outlets follow the first two, and the probes
 * follow the outlets. The carrier's sum is a flow rate, or at a probe the fluence rate. */
enum {
    PF_STATION_FED,       /* what enters where it is fed */
    PF_STATION_WITHDRAWN, /* what leaves other than by an outlet, less what flows back unfed */
    PF_FIRST_OUTLET_STATION
};

typedef struct {
    int64_t carrier; /* the cell's index in the carried array */
    double weight;
    int64_t station;
} pf_gauge_point;

#endif
