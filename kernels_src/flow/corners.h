/* The eight corner directions of D3Q27, for the collisions that rebuild a cell from its moments. */
#ifndef PF_KERNELS_FLOW_CORNERS_H
#define PF_KERNELS_FLOW_CORNERS_H

#include "kernels_src/flow/moments.h"

/* The central moments above the second order, less those of a Maxwellian. The odd ones are zero.
 * For an axis a, the other two are b and c. */
typedef struct {
    float bbcc[3];
    float aabc[3];
    float aabbcc;
} pf_excess;

/* The raw moments that only the corners carry. The last is of f − w. */
typedef struct {
    float abc;
    float aabc[3];
    float abbcc[3];
    float aabbcc;
} pf_corner_moments;

/* Expands each c = (c − u) + u. `stress` is symmetric. */
PF_INLINE pf_corner_moments pf_corner_moments_of(const pf_moments *m, float inertia, const float *u,
                                                 float stress[3][3], const pf_excess *excess)
{
    float pressure[3];
    float fourth[3];
    float square[3];
    PF_UNROLL
    for (int a = 0; a < 3; a++) {
        pressure[a] = fmaf(inertia, 1.0F / 3, stress[a][a]);
        fourth[a] = fmaf(inertia, 1.0F / 9, excess->bbcc[a]);
        square[a] = u[a] * u[a];
    }
    pf_corner_moments raw;
    float odd[3]; /* half of Σ (c_a − u_a) c_b² c_c² f */
    PF_UNROLL
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3;
        const int c = (a + 2) % 3;
        const float both = u[b] * u[c];
        const float cross = fmaf(stress[a][b], u[c], stress[a][c] * u[b]);
        const float flux_bc = fmaf(m->momentum[b], u[c], stress[b][c]);
        const float abc = fmaf(u[a], flux_bc, cross);
        raw.abc = abc;
        raw.aabc[a] = fmaf(u[a], abc + cross, fmaf(pressure[a], both, excess->aabc[a]));

        float bbcc = fmaf(pressure[b], square[c], fmaf(pressure[c], square[b], fourth[a]));
        bbcc = fmaf(both, fmaf(3.0F, stress[b][c], flux_bc), bbcc);
        odd[a] = fmaf(both, cross, fmaf(u[b], excess->aabc[c], u[c] * excess->aabc[b]));
        raw.abbcc[a] = fmaf(u[a], bbcc, 2.0F * odd[a]);
    }
    float sixth = fmaf(m->density, 1.0F / 27, excess->aabbcc);
    sixth = fmaf(4.0F * (u[1] * u[2]), excess->aabc[0], sixth);
    sixth = fmaf(square[1], fmaf(pressure[0], square[2], fourth[1]), sixth);
    sixth = fmaf(square[2], fourth[2], sixth);
    raw.aabbcc = fmaf(u[0], fmaf(2.0F, odd[0], raw.abbcc[0]), sixth);
    return raw;
}

/* Sets the corners' pairs, and takes their share of the lower moments off the other pairs. */
PF_INLINE void pf_rebuild_corners(const pf_lattice *lattice, const pf_corner_moments *raw,
                                  pf_moments *m)
{
    PF_UNROLL
    for (int q = 1; q < lattice->directions; q += 2) {
        const int *c = lattice->velocity[q];
        float even = raw->aabbcc;
        PF_UNROLL
        for (int a = 0; a < 3; a++)
            even = pf_add_signed(even, c[(a + 1) % 3] * c[(a + 2) % 3], raw->aabc[a]);
        const float odd =
            pf_add_signed(pf_along(lattice, q, raw->abbcc), c[0] * c[1] * c[2], raw->abc);
        if (pf_speed_squared(lattice, q) == 1) {
            m->sum[q] += even;
        } else if (pf_speed_squared(lattice, q) == 2) {
            m->sum[q] = fmaf(-0.5F, even, m->sum[q]);
            m->difference[q] = fmaf(-0.5F, odd, m->difference[q]);
        } else {
            m->sum[q] = 0.25F * even;
            m->difference[q] = 0.25F * odd;
        }
    }
}

#endif
