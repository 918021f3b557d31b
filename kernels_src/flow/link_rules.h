/* The link rules of docs/numerics.md, as functions of values. */
#ifndef PF_KERNELS_FLOW_LINK_RULES_H
#define PF_KERNELS_FLOW_LINK_RULES_H

#include "kernels_src/layouts.h"
#include "kernels_src/record.h"

/* What a wall of this velocity adds to a population that strikes it, at density 1. */
PF_INLINE float pf_wall_term(const pf_lattice *lattice, int strike, const float *velocity)
{
    return (float)(-6 * pf_weight(lattice, strike)) * pf_along(lattice, strike, velocity);
}

/* Bouzidi, Firdaouss and Lallemand (2001). `other` is the population behind the leaving one for a
 * near wall, and the cell's own population in the arriving direction for a far one. */
PF_INLINE float pf_wall_rule(int rule, float fraction, float leaving, float other, float term)
{
    if (rule == PF_RULE_HALFWAY)
        return leaving + term;
    if (rule == PF_RULE_FAR)
        return other + (leaving + term - other) / (2.0F * fraction);
    return other + 2.0F * fraction * (leaving - other) + term;
}

/* What one link gives its body, in fixed point: force, torque, and the mass that it leaks. */
enum { PF_EXCHANGE_LEAK = PF_BODY_CHANNELS, PF_EXCHANGE_SIZE };
typedef struct {
    int body; /* or −1 */
    uint64_t values[PF_EXCHANGE_SIZE];
} pf_exchange;

/* In the frame-independent form of Wen and others (2014). */
PF_INLINE void pf_exchange_momentum(const pf_lattice *lattice, const pf_link *link,
                                    const float *velocity, float leaving, float arriving,
                                    float term, pf_exchange *exchange)
{
    const double through = (double)leaving + (double)arriving;
    const double gained = (double)arriving - (double)leaving;
    double force[3];
    PF_UNROLL
    for (int a = 0; a < 3; a++)
        force[a] = lattice->velocity[link->strike][a] * through + (double)velocity[a] * gained;
    PF_UNROLL
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3;
        const int c = (a + 2) % 3;
        const double torque = (double)link->at[b] * force[c] - (double)link->at[c] * force[b];
        exchange->values[a] = pf_fixed_point(force[a], PF_FORCE_SCALE);
        exchange->values[3 + a] = pf_fixed_point(torque, PF_TORQUE_SCALE);
    }
    exchange->values[PF_EXCHANGE_LEAK] = pf_fixed_point(gained - (double)term, PF_FINE_SCALE);
    exchange->body = link->surface - PF_FIRST_BODY;
}

#endif
