/* The one struct that each kernel of the species stage takes. Pointers are device addresses. */
#ifndef PF_KERNELS_SPECIES_ARGUMENTS_H
#define PF_KERNELS_SPECIES_ARGUMENTS_H

#include "kernels_src/arguments.h"
#include "kernels_src/exact_sum.h"
#include "kernels_src/species/layouts.h"

/* A level's per-cell arrays. */
typedef struct {
    const float *source;
    float *destination;
    float *rests;
    const float *velocity;     /* [block][axis][cell], in lattice units */
    const float *eddies;       /* [block][cell]: the eddy diffusivity, likewise; or NULL */
    const float *fluence_rate; /* NULL without light */
    const pf_carried_record *record;
    pf_clock *clock;
    int32_t block_cells;
    int32_t components;
} pf_carried_arrays;

/* The concentrations that the case prescribes. */
typedef struct {
    const pf_surface *surfaces;
    const pf_instruction *code;
    const pf_code *feeds; /* [surface][component]; the last surface's are the initial values */
    const pf_level_record *record;
    int32_t surface_count;
} pf_feeds;

typedef struct {
    pf_node_record *records;
    int64_t count;
} pf_nodes;

/* How a level's step sees the coarser level. */
typedef struct {
    pf_nodes nodes;
    const pf_patch_side *sides;
    int32_t turn; /* which of the `turns` steps within the coarser level's this is */
    int32_t turns;
} pf_coarser;

/* Its items are the cells of the level's blocks. */
typedef struct {
    pf_carried_arrays arrays;
    pf_block_tables blocks;
    pf_feeds feeds;
    int64_t count;
} pf_seed_arguments;

/* A thread group takes a piece of a block. */
typedef struct {
    pf_carried_arrays arrays;
    const int32_t *neighbours;
    const int32_t *skip_sets; /* [block]; −1 where all cells are inner */
    const uint8_t *skips;     /* [set][cell]; 1 for a cell that is not */
    int32_t shape[3];
} pf_carry_arguments;

/* Its items are the nodes. */
typedef struct {
    pf_carried_arrays arrays;
    const pf_node_entry *entries;
    pf_nodes nodes;
    pf_coarser coarser;
    const pf_cover *covers;
    const float *finer; /* its carried array */
    int64_t count;
    int32_t finer_block_cells;
} pf_survey_arguments;

/* Its items are the border cells. */
typedef struct {
    pf_carried_arrays arrays;
    const pf_node_entry *entries;
    const pf_border_entry *borders;
    pf_nodes nodes;
    pf_coarser coarser;
    float *passed; /* [patch side][component]: the coarse cell's gains in its step so far */
    const pf_cover *covers;
    const float *finer_passed;
    const pf_opening *openings;
    pf_feeds feeds;
    pf_exact_sum *stations; /* [station][component] */
    int64_t count;
    double middle; /* of this step, as a share of the level-0 step */
} pf_border_arguments;

/* Its items are the points. */
typedef struct {
    pf_carried_arrays arrays;
    const pf_gauge_point *points;
    pf_exact_sum *stations;
    int64_t count;
} pf_gauge_arguments;

PF_INLINE int64_t pf_carrier_index(const pf_carried_arrays *arrays, int64_t block, int cell)
{
    return block * arrays->components * arrays->block_cells + cell;
}

#endif
