/* What raises a cell's relaxation time above its level's: the sponge and the subgrid model. */
#ifndef PF_KERNELS_FLOW_TURBULENCE_H
#define PF_KERNELS_FLOW_TURBULENCE_H

#include "kernels_src/flow/central.h"

/* The most that the eddy diffusion numbers of a cell's sides add up to. */
#define PF_MOST_EDDY_DIFFUSION 0.1F

/* How many cells deep in the sponge a point of the level is. */
PF_INLINE float pf_sponge_depth(int dimensions, const pf_turbulence *model, const float *at)
{
    float depth = 0;
    PF_UNROLL
    for (int a = 0; a < dimensions; a++)
        depth = pf_greatest(pf_greatest(model->clear_low[a] - at[a], at[a] - model->clear_high[a]),
                            depth);
    return depth;
}

PF_INLINE float pf_sponge_tau(int dimensions, const pf_turbulence *model, const float *center)
{
    const float depth = pf_sponge_depth(dimensions, model, center);
    return fmaf(depth * depth, model->sponge, model->tau);
}

/* Adds the eddy viscosity of Smagorinsky (1963) to tau. The strain rate follows from the stress
 * before the collision and from the result, which makes a quadratic equation. */
PF_INLINE float pf_subgrid_tau(const pf_lattice *lattice, const pf_fluid *fluid,
                               const pf_turbulence *model, float tau, const float *f)
{
    pf_moments m = {{0}, {0}, 0, {0}};
    pf_moments_take(lattice, f, &m);
    const float per_inertia = 1.0F / pf_inertia(fluid, m.density);
    float stress[3][3] = {{0}};
    pf_shear_stress(lattice, &m, per_inertia, stress);
    float normal = 0;
    float shear = 0;
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++) {
        normal = fmaf(stress[a][a], stress[a][a], normal);
        PF_UNROLL
        for (int b = 0; b < lattice->dimensions; b++)
            if (a < b)
                shear = fmaf(stress[a][b], stress[a][b], shear);
    }
    const float size = sqrtf(fmaf(2.0F, shear, normal)) * fabsf(per_inertia);
    return 0.5F * (tau + sqrtf(fmaf(model->subgrid, size, tau * tau)));
}

/* A cell whose tau was not raised has the level's own rate, so it may skip the models. */
PF_INLINE float pf_raised_omega(const pf_fluid *fluid, const pf_turbulence *model, float tau)
{
    const float omega = 1.0F / tau;
    return tau == model->tau ? fluid->omega : omega;
}

/* For the species stage, from what the subgrid model added to tau. */
PF_INLINE float pf_eddy_diffusivity(int dimensions, const pf_turbulence *model, float rise)
{
    const float most = PF_MOST_EDDY_DIFFUSION / (float)(2 * dimensions);
    const float diffusivity = model->mixing * rise;
    return diffusivity < most ? diffusivity : most;
}

#endif
