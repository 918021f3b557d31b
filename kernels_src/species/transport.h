/* The transport scheme of docs/species.md, as functions of values. */
#ifndef PF_KERNELS_SPECIES_TRANSPORT_H
#define PF_KERNELS_SPECIES_TRANSPORT_H

#include "kernels_src/species/layouts.h"
#include "kernels_src/transmission/mean.h"

/* The carrier's diffusivity, in lattice units. It stays positive up to twice this speed. */
#define PF_CARRIER_MIXING 0.125F

/* The carrier that crosses a side from one cell to the other in a step. Speeds are in cells a step
 * of the stage, toward the other cell. Swapping the cells changes only the sign. */
PF_INLINE float pf_carrier_flux(float speed, float mixing, float from, float to)
{
    return fmaf(speed, fmaf(0.5F, from + to, 1.0F), mixing * (from - to));
}

/* What enters through a side from a cell of the same level. Both cells compute the same flux. */
PF_INLINE float pf_plain_inflow(float pace, int side, float own_speed, float their_speed, float own,
                                float theirs)
{
    const float mixing = pace * PF_CARRIER_MIXING;
    return side % 2 ? -pf_carrier_flux(0.5F * (own_speed + their_speed), mixing, own, theirs)
                    : pf_carrier_flux(0.5F * (their_speed + own_speed), mixing, theirs, own);
}

/* The eddies' diffusion number on the side between two cells. Both compute the same. */
PF_INLINE float pf_side_eddy(float pace, float own, float theirs)
{
    return (0.5F * pace) * (own + theirs);
}

/* Opposite sides go first, since they nearly cancel. */
PF_INLINE float pf_sum_of_sides(int dimensions, const float *sides)
{
    float sum = sides[0] + sides[1];
    PF_UNROLL
    for (int a = 1; a < dimensions; a++)
        sum += sides[2 * a] + sides[2 * a + 1];
    return sum;
}

PF_INLINE float pf_carrier_advance(int dimensions, float carrier, const float *inflows)
{
    return carrier + pf_sum_of_sides(dimensions, inflows) + 0.0F;
}

/* How a scalar varies within a cell, around its mean. */
typedef struct {
    float shift;   /* at the centre, over half a step */
    float reach;   /* no offset goes further, which keeps it within the neighbours' range */
    float half[3]; /* from the centre to the high side */
} pf_profile;

PF_INLINE float pf_within(float value, float reach)
{
    return pf_least(pf_greatest(value, -reach), reach);
}

/* Third-order upwind slopes under the limiter of Koren (1993). `steps` are each neighbour's value
 * less the cell's own. */
PF_INLINE pf_profile pf_profile_of(int dimensions, const float *steps, const float *speed)
{
    pf_profile profile = {0, 0, {0, 0, 0}};
    PF_UNROLL
    for (int a = 0; a < dimensions; a++) {
        const float down = -steps[2 * a];
        const float up = steps[2 * a + 1];
        const float lean = fmaf(speed[a], -1.0F / 6, pf_within(0x1p30F * speed[a], 1.0F / 12));
        const float limit =
            fabsf(pf_greatest(pf_least(down, up), pf_least(pf_greatest(down, up), 0.0F)));
        profile.half[a] = pf_within(fmaf(lean, up - down, 0.25F * (up + down)), limit);
        profile.shift = fmaf(-speed[a], profile.half[a], profile.shift);
        profile.reach = pf_greatest(profile.reach, limit);
    }
    return profile;
}

/* The value on a side in the middle of the step, less the cell's. `half` is along that axis. */
PF_INLINE float pf_side_offset(float shift, float reach, float half, int side)
{
    return pf_within(side % 2 ? shift + half : shift - half, reach);
}

/* What a cell gains through a side, beyond the same flux at its own value. So a uniform scalar
 * gains nothing, whatever the fluxes are. */
PF_INLINE float pf_side_gain(float inflow, float diffusion, float step, float own_offset,
                             float their_offset)
{
    return fmaf(inflow, inflow > 0 ? step + their_offset : own_offset, diffusion * step);
}

/* A scalar with what its rounding left over. */
typedef struct {
    float value;
    float rest;
} pf_amount;

PF_INLINE bool pf_decays_slowly(pf_rates rates, float fluence_rate)
{
    return rates.decay * fluence_rate < PF_THIN_DEPTH;
}

/* Adds a step's change, and lets the light act on the result. `slowly` is pf_decays_slowly. */
PF_INLINE pf_amount pf_amount_advance(pf_amount old, float change, pf_rates rates,
                                      float fluence_rate, bool slowly)
{
    const float depth = rates.decay * fluence_rate;
    float pending = old.rest + fmaf(rates.gain, fluence_rate, change);
    if (slowly) {
        pending = fmaf(-(old.value + pending), depth * pf_mean_transmission_thin(depth), pending);
    } else {
        old.value =
            (float)((double)(old.value + pending) * pf_attenuate((double)depth).transmission);
        pending = 0;
    }
    const float sum = old.value + pending;
    const bool kept = sum >= PF_LEAST_CONCENTRATION;
    /* Adding zero turns −0 into 0: devices differ in which of two zeros is the lesser. */
    const pf_amount next = {kept ? sum : 0.0F, kept ? pending - (sum - old.value) + 0.0F : 0.0F};
    return next;
}

#endif
