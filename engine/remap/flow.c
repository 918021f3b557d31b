#include "engine/remap/flow.h"

#include "kernels_src/flow/collide.h"

/* A collision leaves a stress in proportion to (τ − 1) Δt, so at τ = 1 the strain rate is lost.
 * Within about this distance it fades to zero, where rounding errors would be blown up. */
static const double FADING_TAU = 1e-3;

int pf_flow_component_count(const pf_lattice *lattice)
{
    return (lattice->dimensions + 1) * (lattice->dimensions + 2) / 2;
}

static double tau_less_one(const pf_level_record *record)
{
    return 1 / (double)record->fluid.omega - 1;
}

static double inertia_of(const pf_level_record *record, double density)
{
    return 1 + (double)record->fluid.compressible * density;
}

static double equilibrium_flux(const pf_level_record *record, double density,
                               const double *momentum, int a, int b)
{
    return (a == b ? density / 3 : 0) + momentum[a] * momentum[b] / inertia_of(record, density);
}

/* The stored momentum is half a step of the force ahead of the flow's. */
static double lead_of(const pf_level_record *record, double density, int axis)
{
    return 0.5 * inertia_of(record, density) * (double)record->fluid.acceleration[axis];
}

void pf_flow_from_populations(const pf_lattice *lattice, const pf_level_record *record,
                              const float *f, double *flow)
{
    double density = 0;
    double momentum[3] = {0};
    double flux[3][3] = {{0}};
    for (int q = 0; q < lattice->directions; q++) {
        const int *c = lattice->velocity[q];
        density += (double)f[q];
        for (int a = 0; a < lattice->dimensions; a++) {
            momentum[a] += c[a] * (double)f[q];
            for (int b = 0; b <= a; b++)
                flux[a][b] += c[a] * c[b] * (double)f[q];
        }
    }
    const double speed = record->to_lattice_speed;
    const double memory = tau_less_one(record);
    const double to_strain =
        memory / (memory * memory + FADING_TAU * FADING_TAU) / record->time_step;
    *flow++ = density / (speed * speed);
    for (int a = 0; a < lattice->dimensions; a++)
        *flow++ = (momentum[a] - lead_of(record, density, a)) / speed;
    for (int a = 0; a < lattice->dimensions; a++)
        for (int b = 0; b <= a; b++)
            *flow++ = to_strain * (flux[a][b] - equilibrium_flux(record, density, momentum, a, b));
}

/* The populations of second order in c that have these moments. */
static void expand(const pf_lattice *lattice, double density, const double *momentum,
                   double flux[3][3], float *f)
{
    for (int q = 0; q < lattice->directions; q++) {
        const int *c = lattice->velocity[q];
        double sum = density;
        for (int a = 0; a < lattice->dimensions; a++) {
            sum += 3 * c[a] * momentum[a];
            sum += (4.5 * c[a] * c[a] - 1.5) * (flux[a][a] - density / 3);
            for (int b = 0; b < a; b++)
                sum += 9 * c[a] * c[b] * flux[a][b];
        }
        f[q] = (float)(pf_weight(lattice, q) * sum);
    }
}

/* A constant lattice lets the compiler unroll the collision's loops exactly. */
static void collide(const pf_structure *structure, const pf_fluid *fluid, float *f)
{
#define COLLIDE(name, unused)                                                                      \
    if (structure->lattice->directions == pf_##name.directions)                                    \
        (void)pf_collide(&pf_##name, structure->collision, fluid, f);
    PF_LATTICES(COLLIDE, )
#undef COLLIDE
}

void pf_flow_to_populations(const pf_level_plan *level, const double *flow, float *f)
{
    const pf_lattice *lattice = level->structure.lattice;
    const pf_level_record *record = &level->record;
    const double speed = record->to_lattice_speed;
    const double to_stress = tau_less_one(record) * record->time_step;
    const double density = *flow++ * (speed * speed);
    double momentum[3] = {0};
    double flux[3][3] = {{0}};
    for (int a = 0; a < lattice->dimensions; a++)
        momentum[a] = *flow++ * speed + lead_of(record, density, a);
    for (int a = 0; a < lattice->dimensions; a++)
        for (int b = 0; b <= a; b++)
            flux[a][b] = *flow++ * to_stress + equilibrium_flux(record, density, momentum, a, b);
    expand(lattice, density, momentum, flux, f);

    /* A collision at rate 0 keeps the stress, and gives the higher moments its own values. */
    const pf_fluid keeping = {.compressible = record->fluid.compressible};
    collide(&level->structure, &keeping, f);
}
