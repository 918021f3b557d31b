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

/* An expression's value at a place in cells from an origin. */
PF_INLINE double pf_code_value(const pf_instruction *instructions, pf_code code,
                               const double *origin, const float *at, double cell, double time)
{
    const pf_instruction *first = instructions + code.first;
    if (code.length == 1 && first->operation == PF_OP_NUMBER)
        return first->number;
    return pf_evaluate(first, code.length, origin[0] + (double)at[0] * cell,
                       origin[1] + (double)at[1] * cell, origin[2] + (double)at[2] * cell, time);
}

PF_INLINE double pf_site_value(const pf_site *site, int which, const float *at)
{
    const pf_surface *surface = site->surfaces + site->surface;
    const double value = pf_code_value(site->code, surface->codes[which], surface->origin, at,
                                       site->record->cell, site->time);
    if (!pf_is_finite(value))
        pf_atomic_min(&site->clock->faults.expression,
                      (uint64_t)site->surface * PF_CODES_PER_SURFACE + (uint64_t)which);
    return value;
}

typedef struct {
    float velocity[3];
    float density; /* less 1 */
} pf_prescribed;

/* Runs the codes first <= k < end; what they leave out is zero. One loop that stays rolled keeps
 * one copy of the interpreter in a kernel. */
PF_INLINE pf_prescribed pf_site_prescribe(const pf_site *site, const float *at, int first, int end)
{
    const pf_surface *surface = site->surfaces + site->surface;
    const pf_level_record *record = site->record;
    pf_prescribed given = {{0, 0, 0}, 0};
    PF_ROLLED
    for (int k = first; k < end; k++) {
        const double value = pf_site_value(site, k, at);
        PF_UNROLL
        for (int a = 0; a < 3; a++) {
            if (k != a)
                continue;
            const int b = (a + 1) % 3;
            const int c = (a + 2) % 3;
            const double turning =
                surface->spin[b] * (double)at[c] - surface->spin[c] * (double)at[b];
            given.velocity[a] = (float)((surface->velocity_scale * value + turning * record->cell) *
                                        record->to_lattice_speed);
        }
        if (k == PF_PRESSURE_CODE)
            given.density = (float)(3 * record->to_lattice_pressure * value);
    }
    return given;
}

#endif
