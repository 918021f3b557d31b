/* The central-moment collision: the shear stress relaxes at omega and all else at rate 1, so the
 * new populations follow from density, velocity and stress alone. docs/numerics.md has the moments.
 * It is written for lattices whose directions move along at most two axes. */
#ifndef PF_KERNELS_FLOW_CENTRAL_H
#define PF_KERNELS_FLOW_CENTRAL_H

#include "kernels_src/flow/moments.h"

/* Σ c_a c_b (f − w) */
PF_INLINE float pf_second_moment(const pf_lattice *lattice, const pf_moments *m, int a, int b)
{
    float moment = -0.0F;
    PF_UNROLL
    for (int q = 1; q < lattice->directions; q += 2)
        moment =
            pf_add_signed(moment, lattice->velocity[q][a] * lattice->velocity[q][b], m->sum[q]);
    return moment;
}

/* The relaxed, traceless stress about the velocity u, for a <= b. */
PF_INLINE void pf_relax_stress(const pf_lattice *lattice, float omega, const pf_moments *m,
                               const float *u, float stress[3][3])
{
    float trace = -0.0F;
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        PF_UNROLL
        for (int b = 0; b < lattice->dimensions; b++)
            stress[a][b] = fmaf(-m->momentum[a], u[b], pf_second_moment(lattice, m, a, b));
        trace += stress[a][a];
    }
    const float mean = trace * (1.0F / (float)lattice->dimensions);
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        PF_UNROLL
        for (int b = 0; b < lattice->dimensions; b++)
            stress[a][b] = (1.0F - omega) * (a == b ? stress[a][b] - mean : stress[a][b]);
    }
}

/* Sets the two diagonal pairs in the plane of axes a < b from that plane's raw moments, and takes
 * their share of the second moments off the two axes' pairs. */
PF_INLINE void pf_rebuild_plane(const pf_lattice *lattice, int a, int b, const float *u,
                                const float *pressure, float shear, pf_moments *m)
{
    const float flux_a = fmaf(m->momentum[a], u[a], pressure[a]);
    const float flux_b = fmaf(m->momentum[b], u[b], pressure[b]);
    const float half_ab = 0.5F * fmaf(m->momentum[a], u[b], shear);
    const float half_aab = fmaf(0.5F * flux_a, u[b], shear * u[a]);
    const float half_abb = fmaf(0.5F * flux_b, u[a], shear * u[b]);
    float aabb = fmaf(flux_a, u[b] * u[b], m->density * (1.0F / 9));
    aabb = fmaf(pressure[b], u[a] * u[a], aabb);
    aabb = fmaf(4.0F * u[b], shear * u[a], aabb);

    PF_UNROLL
    for (int q = 1; q < lattice->directions; q += 2) {
        const int *c = lattice->velocity[q];
        if (c[a] != 0 && c[b] != 0) {
            m->sum[q] = pf_add_signed(0.5F * aabb, c[a] * c[b], half_ab);
            m->difference[q] = pf_add_signed(pf_add_signed(-0.0F, c[a], half_abb), c[b], half_aab);
        }
    }
    m->sum[2 * a + 1] -= aabb;
    m->sum[2 * b + 1] -= aabb;
}

PF_INLINE void pf_relax_central(const pf_lattice *lattice, const pf_fluid *fluid, pf_moments *m)
{
    const float inertia = pf_inertia(fluid, m->density);
    const float per_inertia = 1.0F / inertia;
    float u[3] = {0};
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++)
        u[a] = m->momentum[a] * per_inertia;
    float stress[3][3] = {{0}};
    pf_relax_stress(lattice, fluid->omega, m, u, stress);

    m->density += fluid->source;
    float pressure[3] = {0};
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        u[a] += fluid->acceleration[a];
        m->momentum[a] = pf_push(m->momentum[a], inertia * fluid->acceleration[a]);
        pressure[a] = fmaf(inertia, 1.0F / 3, stress[a][a]);
        m->sum[2 * a + 1] = fmaf(m->momentum[a], u[a], fmaf(m->density, 1.0F / 3, stress[a][a]));
    }
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        PF_UNROLL
        for (int b = 0; b < lattice->dimensions; b++)
            if (a < b)
                pf_rebuild_plane(lattice, a, b, u, pressure, stress[a][b], m);
    }
}

#endif
