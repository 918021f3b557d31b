/* The tables of the species stage: which cells of a level are border cells, and what lies beyond
 * their sides. See kernels_src/species/layouts.h. */
#ifndef PF_BOUNDARIES_BORDERS_H
#define PF_BOUNDARIES_BORDERS_H

#include "boundaries/tables.h"
#include "kernels_src/species/layouts.h"

typedef struct {
    int32_t *skip_sets; /* these two as in pf_carry_arguments */
    PF_LIST(uint8_t) skips;
    bool has_inner_cells;

    PF_LIST(pf_node_entry) nodes;
    PF_LIST(pf_border_entry) borders;
    PF_LIST(pf_opening) openings;
    PF_LIST(pf_patch_side) patch_sides;
    PF_LIST(pf_cover) covers;
} pf_borders;

/* What the stage needs to know of a face or a body. */
typedef struct {
    bool open;  /* fluid may pass */
    bool feeds; /* these two as in pf_opening */
    int outlet;
    const pf_shape *shape; /* NULL for a face */
} pf_border_surface;

typedef struct {
    const pf_domain *domain;
    const pf_border_surface *surfaces;
    int components;
    const pf_level_tables *const *tables; /* by level */
    pf_borders *const *borders;           /* by level, zeroed; the caller frees them in any case */
} pf_border_request;

pf_status pf_borders_build(const pf_border_request *request);
void pf_borders_free(pf_borders *borders);

#endif
