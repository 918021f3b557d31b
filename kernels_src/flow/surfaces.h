/* The velocity and density that a surface prescribes, in lattice units. */
#ifndef PF_KERNELS_FLOW_SURFACES_H
#define PF_KERNELS_FLOW_SURFACES_H

#include "kernels_src/evaluate.h"
#include "kernels_src/lattice.h"
#include "kernels_src/record.h"

/* One surface at one time. Places on it are in the level's cells from its origin. */
typedef struct {
    const pf_surface *surfaces;
    const pf_instruction *code;
    const pf_level_record *record;
    pf_clock *clock;
    int surface;
    double time;
} pf_site;

PF_OUTLINE double pf_run_code(const pf_instruction *code, int length, double x, double y, double z,
                              double t)
{
    return pf_evaluate(code, length, x, y, z, t);
}

PF_INLINE double pf_site_value(const pf_site *site, int which, const float *at)
{
    const pf_surface *surface = site->surfaces + site->surface;
    const pf_code code = surface->codes[which];
    const pf_instruction *first = site->code + code.first;
    if (code.length == 1 && first->operation == PF_OP_NUMBER)
        return first->number;
    const double cell = site->record->cell;
    const double value = pf_run_code(first, code.length, surface->origin[0] + (double)at[0] * cell,
                                     surface->origin[1] + (double)at[1] * cell,
                                     surface->origin[2] + (double)at[2] * cell, site->time);
    if (!pf_is_finite(value))
        pf_atomic_min(&site->clock->faults.expression,
                      (uint64_t)site->surface * PF_CODES_PER_SURFACE + (uint64_t)which);
    return value;
}

PF_INLINE void pf_site_velocity(const pf_lattice *lattice, const pf_site *site, const float *at,
                                float *velocity)
{
    const pf_surface *surface = site->surfaces + site->surface;
    velocity[2] = 0;
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        const int b = (a + 1) % 3;
        const int c = (a + 2) % 3;
        const double turning = surface->spin[b] * (double)at[c] - surface->spin[c] * (double)at[b];
        const double given = surface->velocity_scale * pf_site_value(site, a, at);
        velocity[a] =
            (float)((given + turning * site->record->cell) * site->record->to_lattice_speed);
    }
}

/* Less 1. */
PF_INLINE float pf_site_density(const pf_site *site, const float *at)
{
    return (float)(3 * site->record->to_lattice_pressure *
                   pf_site_value(site, PF_PRESSURE_CODE, at));
}

#endif
