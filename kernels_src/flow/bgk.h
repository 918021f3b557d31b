/* The BGK collision, with the force term of Guo, Zheng and Shi (2002). */
#ifndef PF_KERNELS_FLOW_BGK_H
#define PF_KERNELS_FLOW_BGK_H

#include "kernels_src/flow/moments.h"

PF_INLINE void pf_relax_bgk(const pf_lattice *lattice, const pf_fluid *fluid, pf_moments *m)
{
    const float omega = fluid->omega;
    const float keep = 1.0F - omega;
    const float inertia = pf_inertia(fluid, m->density);
    const float per_inertia = 1.0F / inertia;

    /* Equilibrium and force together are w·(base + 3c·odd + 4.5(c·u)(c·even)). */
    float u[3] = {0};
    float odd[3] = {0};
    float even[3] = {0};
    float base = fmaf(omega, m->density, fluid->source);
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        const float force = inertia * fluid->acceleration[a];
        const float relaxed = omega * m->momentum[a];
        u[a] = fmaf(m->momentum[a], per_inertia, 0.5F * fluid->acceleration[a]);
        odd[a] = relaxed + force;
        even[a] = fmaf(2.0F - 0.5F * omega, force, relaxed);
        base = fmaf(-1.5F * u[a], even[a], base);
        m->momentum[a] = pf_push(m->momentum[a], force);
    }
    m->density += fluid->source;

    PF_UNROLL
    for (int q = 1; q < lattice->directions; q += 2) {
        const float weight = (float)pf_weight(lattice, q);
        const float target = fmaf(4.5F * pf_along(lattice, q, u), pf_along(lattice, q, even), base);
        m->sum[q] = fmaf(keep, m->sum[q], 2.0F * weight * target);
        m->difference[q] = fmaf(keep, m->difference[q], 6.0F * weight * pf_along(lattice, q, odd));
    }
}

#endif
