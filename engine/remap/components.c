#include "engine/remap/components.h"

#include <string.h>

/* A twin or a dose of 0 stands for none. */
static void link_if_both_have(pf_component_map *map, int ours, int theirs)
{
    if (ours > 0 && theirs > 0)
        map->sources[ours] = theirs;
}

static void link_components(pf_component_map *map, const pf_plan *plan, const pf_plan *old,
                            bool keeps_twins)
{
    map->count = old->species.components;
    map->signature = old->species.signature;
    for (int k = 0; k < PF_MAX_COMPONENTS; k++)
        map->sources[k] = -1;
    map->sources[PF_CARRIER] = PF_CARRIER;
    link_if_both_have(map, plan->species.dose, old->species.dose);
    for (int i = 0; i < plan->spec->species_count; i++)
        for (int k = 0; k < old->spec->species_count; k++) {
            if (strcmp(plan->spec->species[i].name, old->spec->species[k].name) != 0)
                continue;
            map->sources[i + 1] = k + 1;
            if (keeps_twins)
                link_if_both_have(map, plan->species.species[i].twin, old->species.species[k].twin);
        }
    map->is_identity = map->count == plan->species.components;
    for (int k = 0; k < plan->species.components; k++)
        map->is_identity &= map->sources[k] == k;
}

/* The old case is planned only as far as its list of components. */
pf_status pf_map_components(pf_component_map *map, const pf_plan *plan, pf_spec *old,
                            bool has_same_physics)
{
    pf_plan *listed = NULL;
    PF_TRY(PF_NEW(listed, 1));
    listed->spec = old;
    const pf_status status = pf_plan_list_species(listed);
    if (status == PF_OK)
        link_components(map, plan, listed, has_same_physics);
    pf_plan_free_species(listed);
    pf_free(listed);
    return status;
}
