/* Where a plane lies among a level's cells. */
#ifndef PF_ENGINE_FIELDS_PLANE_H
#define PF_ENGINE_FIELDS_PLANE_H

#include <patchflow/fields.h>

/* The axis of its columns (0) or of its rows (1). */
static inline int pf_plane_axis(const pf_plane *plane, int which)
{
    return which < plane->normal ? which : which + 1;
}

/* The level's layer of cells that holds a position inside the domain. Between two it is the upper,
 * even where rounding has put the position a little lower. */
int64_t pf_layer_at(const pf_plan *plan, int level, int axis, double position);

#endif
