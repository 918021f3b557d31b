/* Finds what one case's flow carries among what another's did. */
#ifndef PF_ENGINE_REMAP_COMPONENTS_H
#define PF_ENGINE_REMAP_COMPONENTS_H

#include "engine/plan/plan.h"

typedef struct {
    int count; /* these two are of the old case's arrays */
    uint64_t signature;
    int sources[PF_MAX_COMPONENTS]; /* for each of the plan's components: the old one, or −1 */
    bool is_identity;
} pf_component_map;

/* Species are matched by name. A twin tells how much of the fluid was fed under the present
 * physics, so under others it must start again: the survival would else be the old case's. */
pf_status pf_map_components(pf_component_map *map, const pf_plan *plan, pf_spec *old,
                            bool has_same_physics);

#endif
