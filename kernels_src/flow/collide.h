/* The list of collisions, and one cell's collision as a function of values. */
#ifndef PF_KERNELS_FLOW_COLLIDE_H
#define PF_KERNELS_FLOW_COLLIDE_H

#include "kernels_src/flow/bgk.h"
#include "kernels_src/flow/central.h"

#define PF_COLLISIONS(X, extra) X(central, extra) X(bgk, extra) X(cumulant, extra)

/* The lattices and collisions that go together. */
/* clang-format off */
#define PF_SCHEMES(X, extra)                                                                       \
    X(D2Q9, central, extra) X(D2Q9, bgk, extra)                                                    \
    X(D3Q19, central, extra) X(D3Q19, bgk, extra)                                                  \
    X(D3Q27, central, extra) X(D3Q27, bgk, extra) X(D3Q27, cumulant, extra)
/* clang-format on */

#define PF_COLLISION_NUMBER(name, unused) PF_COLLISION_##name,
typedef enum { PF_COLLISIONS(PF_COLLISION_NUMBER, ) PF_COLLISION_COUNT } pf_collision;

/* Collides f in place, and returns whether the cell was sound. */
PF_INLINE bool pf_collide(const pf_lattice *lattice, pf_collision collision, const pf_fluid *fluid,
                          float *f)
{
    pf_moments m = {{0}, {0}, 0, {0}};
    pf_moments_take(lattice, f, &m);
    const bool sound = pf_is_sound(m.density);

    /* A quiet cell relaxes all the way to rest. */
    const bool quiet = pf_is_quiet(lattice, f);
    pf_fluid own = *fluid;
    own.omega = quiet ? 1.0F : fluid->omega;
    m.density = quiet ? 0.0F : m.density;
    PF_UNROLL
    for (int a = 0; a < lattice->dimensions; a++)
        m.momentum[a] = quiet ? 0.0F : m.momentum[a];
#define PF_RELAX(name, unused)                                                                     \
    if (collision == PF_COLLISION_##name)                                                          \
        pf_relax_##name(lattice, &own, &m);
    PF_COLLISIONS(PF_RELAX, )
#undef PF_RELAX
    pf_moments_give(lattice, &m, f);
    return sound;
}

#endif
