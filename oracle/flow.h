/* The FP64 reference for docs/numerics.md, written to be read against that page and not to be fast.
 * Each level is a dense box of cells. Ghosts are stored, and stream like any other cell. Values are
 * in lattice units, and populations are f − w after collision.
 *
 * A slot is cell · directions + direction. */
#ifndef PF_ORACLE_FLOW_H
#define PF_ORACLE_FLOW_H

#include "oracle/geometry.h"
#include "oracle/lattice.h"

enum { ORACLE_NONE = -1 };

typedef enum {
    ORACLE_ABSENT,
    ORACLE_LIVE,
    ORACLE_SOLID,
    ORACLE_COVERED,
    ORACLE_GHOST
} oracle_cell_kind;

typedef struct {
    int32_t end;       /* the cell that it leads to; ORACLE_NONE if cut, or outside the box */
    int32_t cut;       /* an index into the level's cuts, or ORACLE_NONE */
    uint8_t direction; /* at its end, or where it is cut; not its first one if it is mirrored */
} oracle_link;

typedef struct {
    int surface;
    double fraction;
    double at[3];  /* in level-0 cells */
    double arm[3]; /* from a body's centre to `at` */
    double memory; /* an outlet's mean outward velocity */
} oracle_cut;

/* The history of a value in a ghost. */
typedef struct {
    int32_t exploded_from;        /* a slot of the coarser level, or ORACLE_NONE */
    bool returned;                /* it came from a live cell */
    const oracle_link *turned_at; /* where it turned round in the latest step, or NULL */
} oracle_mark;

/* What the finer level did with one slot of a rim cell, each over 2^D. */
typedef struct {
    double sent;
    double returned;
    double unturned; /* the count of returned values that did not turn round */
} oracle_exchange;

typedef struct {
    pf_box box; /* around the level's cells and its ghosts */
    int32_t cell_count;
    double scale; /* 2^−level, the size of its cell and of its time step */
    double volume;
    double tau;
    double acceleration[3];
    int64_t steps;

    uint8_t *kinds; /* an oracle_cell_kind for each cell */
    oracle_cut *cuts;
    int32_t cut_count;

    /* These have an item for each slot. */
    oracle_link *links;
    double *populations;
    double *next_populations;
    double *exploded;
    oracle_mark *marks;
    oracle_mark *next_marks;
    oracle_exchange *exchanges;
} oracle_level;

/* What the fluid did to a body in the latest step. */
typedef struct {
    double force[3];
    double torque[3];
    double links;    /* the sum of the weights with which links entered the force */
    double leverage; /* the same, each times the length of its arm */
} oracle_load;

typedef struct {
    oracle_case description;
    oracle_lattice lattice;
    oracle_geometry geometry;
    oracle_level levels[ORACLE_MAX_LEVELS];
    oracle_load *loads; /* one for each body */
    double port_areas[ORACLE_MAX_PORTS];
    double flux_areas[ORACLE_MAX_PORTS]; /* the inflow over the speed where the profile is 1 */
    bool returns_mass;
    double fluid_volume;
    double leak;
    double excess_density; /* what the collisions of this step take away */
} oracle_flow;

/* A fluid at rest, or NULL when memory runs out or a level has 2^31 slots. What the description
 * points to must outlive the flow. */
oracle_flow *oracle_flow_create(const oracle_case *description);
void oracle_flow_destroy(oracle_flow *flow);

/* Takes one level-0 step. */
void oracle_flow_step(oracle_flow *flow);

/* The cell at a position, or ORACLE_NONE outside the level's box. */
int32_t oracle_cell_at(const oracle_level *level, const int64_t position[3]);
void oracle_position(const oracle_level *level, int32_t cell, int64_t position[3]);

/* A cell's centre, in level-0 cells. */
void oracle_center(const oracle_flow *flow, const oracle_level *level, int32_t cell, double at[3]);

/* The cell of the next coarser level that holds a cell of `level`. */
int32_t oracle_parent(const oracle_level *level, int32_t cell);

static inline int32_t oracle_slot(const oracle_flow *flow, int32_t cell, int direction)
{
    return cell * flow->lattice.directions + direction;
}

static inline double *oracle_populations(const oracle_flow *flow, const oracle_level *level,
                                         int32_t cell)
{
    return &level->populations[oracle_slot(flow, cell, 0)];
}

#endif
