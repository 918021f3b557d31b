/* What all collisions share: from populations to pairs and moments, and back. */
#ifndef PF_KERNELS_FLOW_MOMENTS_H
#define PF_KERNELS_FLOW_MOMENTS_H

#include "kernels_src/lattice.h"
#include "kernels_src/record.h"

/* Of f − w. The sum and difference of the pair (q, q + 1) stand at odd q. */
typedef struct {
    float sum[PF_MAX_DIRECTIONS];
    float difference[PF_MAX_DIRECTIONS];
    float density; /* less 1 */
    float momentum[3];
} pf_moments;

PF_INLINE void pf_moments_take(const pf_lattice *lattice, const float *f, pf_moments *m)
{
    m->density = f[0];
    m->momentum[0] = m->momentum[1] = m->momentum[2] = -0.0F;
    PF_UNROLL
    for (int q = 1; q < lattice->directions; q += 2) {
        m->sum[q] = f[q] + f[q + 1];
        m->difference[q] = f[q] - f[q + 1];
        m->density += m->sum[q];
        PF_UNROLL
        for (int a = 0; a < lattice->dimensions; a++)
            m->momentum[a] =
                pf_add_signed(m->momentum[a], lattice->velocity[q][a], m->difference[q]);
    }
}

PF_INLINE float pf_inertia(const pf_fluid *fluid, float density)
{
    return fmaf(fluid->compressible, density, 1.0F);
}

/* The flow's velocity along an axis, from the moments of a stored state. */
PF_INLINE float pf_flow_velocity(const pf_fluid *fluid, const pf_moments *m, int axis)
{
    return m->momentum[axis] / pf_inertia(fluid, m->density) - 0.5F * fluid->acceleration[axis];
}

/* momentum + force. A constant force would round the same way in every cell and step, which costs
 * 1 % at an acceleration of 2e-7. The rounding error of a product dithers that away; being under
 * half a unit in the last place, it does nothing when there is no force. */
PF_INLINE float pf_push(float momentum, float force)
{
    const float scale = 0.9618034F;
    return momentum + (force + fmaf(momentum, scale, -(momentum * scale)));
}

/* Any non-finite population makes the density non-finite. */
PF_INLINE bool pf_is_sound(float density)
{
    return (density > -1.0F) & (density < 3e38F);
}

/* Zeroes what is below 2^−60, whose products would be subnormal and slow on a CPU. */
PF_INLINE float pf_flush(float value)
{
    return fabsf(value) < 8.673617379884035e-19F ? 0.0F : value;
}

/* Builds the populations from all sums and the diagonal differences. The rest population and the
 * axes' differences take what is left of the mass and momentum, so that the rounding of the
 * weights cannot make either drift. */
PF_INLINE void pf_moments_give(const pf_lattice *lattice, pf_moments *m, float *f)
{
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        float left = m->momentum[a];
        PF_UNROLL
        for (int q = 2 * lattice->dimensions + 1; q < lattice->directions; q += 2)
            left = pf_add_signed(left, -lattice->velocity[q][a], m->difference[q]);
        m->difference[2 * a + 1] = left;
    }
    float rest = m->density;
    PF_UNROLL
    for (int q = 1; q < lattice->directions; q += 2) {
        const float half = 0.5F * m->sum[q];
        rest -= m->sum[q];
        f[q] = pf_flush(fmaf(0.5F, m->difference[q], half));
        f[q + 1] = pf_flush(fmaf(-0.5F, m->difference[q], half));
    }
    f[0] = pf_flush(rest);
}

#endif
