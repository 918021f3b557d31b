/* One item of the small kernels: seed and gauge. */
#ifndef PF_KERNELS_SPECIES_CELLS_H
#define PF_KERNELS_SPECIES_CELLS_H

#include "kernels_src/flow/cells.h"
#include "kernels_src/species/arguments.h"

/* A concentration that a surface prescribes. One that is out of range is reported as a fault whose
 * key follows those of the surfaces' own codes. */
PF_INLINE double pf_feed_value(const pf_feeds *feeds, const pf_carried_arrays *arrays, int surface,
                               int component, const float *at, double time)
{
    const int entry = surface * arrays->components + component;
    const double value =
        pf_code_value(feeds->code, feeds->feeds[entry], feeds->surfaces[surface].origin, at,
                      feeds->record->cell, time);
    if (value >= 0 && value <= PF_MOST_CONCENTRATION)
        return value + 0.0;
    pf_atomic_min(&arrays->clock->faults.expression,
                  (uint64_t)feeds->surface_count * PF_CODES_PER_SURFACE + (uint64_t)entry);
    return 0;
}

/* Sets a cell's scalars to the case's initial values. */
PF_INLINE void pf_seed_item(const pf_lattice *lattice, const pf_seed_arguments *arguments,
                            int64_t item)
{
    const pf_carried_arrays *arrays = &arguments->arrays;
    const int64_t block = item / arrays->block_cells;
    const int cell = (int)(item % arrays->block_cells);
    if (pf_word_of(&arguments->blocks, block, cell) == PF_DEAD_CELL)
        return;
    float center[3];
    pf_cell_center(lattice, &arguments->blocks, block, cell, center);
    for (int k = 1; k < arrays->components; k++) {
        const double value = pf_feed_value(&arguments->feeds, arrays,
                                           arguments->feeds.surface_count - 1, k, center, 0);
        const int64_t index = pf_carrier_index(arrays, block, cell) + k * arrays->block_cells;
        arrays->destination[index] = (float)value;
        arrays->rests[index] = (float)(value - (double)(float)value) + 0.0F;
    }
}

PF_INLINE void pf_gauge_item(const pf_lattice *lattice, const pf_gauge_arguments *arguments,
                             int64_t item)
{
    (void)lattice;
    const pf_carried_arrays *arrays = &arguments->arrays;
    const pf_gauge_point point = arguments->points[item];
    for (int k = 1; k < arrays->components; k++) {
        const int64_t index = point.carrier + k * arrays->block_cells;
        pf_exact_add_double(arguments->stations + point.station * arrays->components + k,
                            point.weight * (double)arrays->source[index]);
    }
}

#endif
