/* The connected regions of the fluid, where cells join through their sides. The cost follows the
 * blocks and the walls, not the cells. */
#ifndef PF_BOUNDARIES_REGIONS_H
#define PF_BOUNDARIES_REGIONS_H

#include "boundaries/tables.h"

/* A forest with a node for each plain block and for each cell of the others. */
typedef struct {
    const pf_domain *domain;
    const pf_level_tables *const *tables; /* by level */
    int64_t *first_nodes;                 /* by level */
    int64_t *parents;
} pf_regions;

/* Fills the last two members. The caller frees them in any case. */
pf_status pf_regions_find(pf_regions *regions);
void pf_regions_free(pf_regions *regions);

/* A number that all cells of the slot's region share. */
int64_t pf_region_of(pf_regions *regions, int level, pf_slot slot);

#endif
