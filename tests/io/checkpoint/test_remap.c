/* Carrying a flow over to other patches, cells and time steps. */
#include "engine/case/text.h"
#include "runtime/base/memory.h"
#include "tests/support/checkpoints.h"
#include "tests/support/command.h"
#include "tests/support/species.h"

static pf_simulation *remapped(const char *base, const char *rest)
{
    pf_simulation *flow = create_on("cpu:1", plan_of("%s%s", base, rest));
    assert_ok(try_remap(flow, "a.h5"));
    return flow;
}

/* Each nesting takes its flow from the one before, after a few steps there. */
static void assert_conserved(const char *base, const char *const *nestings, size_t count)
{
    pf_simulation *flow = start_flow("%s%s", base, nestings[0]);
    for (size_t k = 1; k <= count; k++) {
        assert_ok(pf_simulation_step(flow, 4));
        save(flow, "a.h5");
        pf_simulation *next = remapped(base, nestings[k % count]);
        const pf_totals before = totals_of(flow);
        const pf_totals after = totals_of(next);
        assert_near(after.mass / before.mass, 1, 1e-9);
        for (int a = 0; a < 3; a++)
            assert_near(after.momentum[a] / before.mass, before.momentum[a] / before.mass, 2e-8);
        assert_true(before.momentum[0] / before.mass > 0.2);
        assert_near(pf_simulation_time(next), pf_simulation_time(flow), 0.006);
        pf_simulation_destroy(flow);
        flow = next;
    }
    pf_simulation_destroy(flow);
}

#define UNIT_SQUARE(cell) "domain: {size: [1, 1], cell: " #cell "}\n"
#define UNIT_CUBE(cell) "domain: {size: [1, 1, 1], cell: " #cell "}\n"

static void a_periodic_plane_keeps_mass_and_momentum(void **state)
{
    (void)state;
    static const char *const nestings[] = {
        UNIT_SQUARE(0.025),
        UNIT_SQUARE(0.025) "refine: [{level: 1, min: [0.2, 0.3], max: [0.9, 0.6]}]",
        UNIT_SQUARE(0.025) "refine: [{level: 3, min: [0, 0], max: [0.15, 0.4]}]",
        UNIT_SQUARE(0.025) "refine: [{level: 2, min: [0.1, 0.2], max: [1, 0.5]}]\n"
                           "numerics: {collision: bgk, equilibrium: compressible}",
        UNIT_SQUARE(0.0125) "refine: [{level: 1, min: [0.5, 0.5], max: [0.8, 0.7]}]",
        UNIT_SQUARE(0.05) "refine: [{level: 1, min: [0, 0], max: [1, 1]}]",
        UNIT_SQUARE(0.05) "refine: [{level: 1, min: [0, 0], max: [0.5, 1]}]",
        UNIT_SQUARE(0.1)};
    assert_conserved(PERIODIC_2D "fluid: {viscosity: 0.01, acceleration: [3, -1]}\n"
                                 "reference: {speed: 1, length: 1}\n"
                                 "initial: {velocity: ['0.3 + sin(2*pi*y) * (x < 0.4)', 'x*y'], "
                                 "pressure: '2*x*x'}\n",
                     nestings, PF_COUNT_OF(nestings));
}

static void a_periodic_cube_keeps_mass_and_momentum(void **state)
{
    (void)state;
    static const char *const nestings[] = {
        UNIT_CUBE(0.1),
        UNIT_CUBE(0.1) "refine: [{level: 2, min: [0, 0.4, 0.5], max: [0.2, 0.6, 0.8]}]",
        UNIT_CUBE(0.05) "refine: [{level: 1, min: [0.6, 0.6, 0.7], max: [0.9, 0.9, 1]}]"};
    assert_conserved(PERIODIC_3D "fluid: {viscosity: 0.01}\nreference: {speed: 1, length: 1}\n"
                                 "initial: {velocity: ['0.3 + y*z', 'x*z', 'x - y'], "
                                 "pressure: '2*z*z'}\n",
                     nestings, PF_COUNT_OF(nestings));
}

static void the_same_patches_keep_the_bits(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(RAMPED_CHANNEL);
    assert_ok(pf_simulation_step(flow, 141));
    save(flow, "a.h5");
    pf_simulation *same = remapped(RAMPED_FLOW, "numerics: {blocks: [[6, 7]]}");
    assert_string_equal(hash_of(same).text, hash_of(flow).text);

    pf_checkpoint *checkpoint = NULL;
    assert_ok(pf_checkpoint_open(&checkpoint, "a.h5"));
    assert_ok(pf_checkpoint_remap(checkpoint, same, PF_TIME_FROM_ZERO));
    assert_int_equal(pf_simulation_steps(same), 0);
    assert_string_equal(hash_of(same).text, hash_of(flow).text);
    assert_refused(pf_checkpoint_remap(checkpoint, same, (pf_remap_time)2), PF_ERROR_ARGUMENT, "2");
    pf_checkpoint_destroy(checkpoint);
    pf_simulation_destroy(same);
    pf_simulation_destroy(flow);
}

#define VORTEX                                                                                     \
    PERIODIC_2D "fluid: {viscosity: 0.004}\nreference: {speed: 1, length: 1}\n"                    \
                "initial: {velocity: ['sin(2*pi*x)*cos(2*pi*y)', '-cos(2*pi*x)*sin(2*pi*y)'], "    \
                "pressure: '(cos(4*pi*x) + cos(4*pi*y))/4'}\n"

static void vortex(const double at[3], const void *context, double velocity[3])
{
    const double k = 2 * M_PI;
    const double amplitude = exp(-2 * 0.004 * k * k * *(const double *)context);
    velocity[0] = amplitude * sin(k * at[0]) * cos(k * at[1]);
    velocity[1] = -amplitude * cos(k * at[0]) * sin(k * at[1]);
}

static double vortex_error(pf_simulation *flow)
{
    return error_against(flow, vortex, &(double){pf_simulation_time(flow)}).relative;
}

/* Without slopes the error would be 7 % at 32 cells, and would halve with the cell. */
static void refining_is_second_order(void **state)
{
    (void)state;
    double errors[2];
    for (int k = 0; k < 2; k++) {
        const pf_phrase domain =
            pf_phrase_of("domain: {size: [1, 1], cell: %.9g}\n", 1.0 / (16 << k));
        pf_simulation *flow = start_flow(VORTEX "%s", domain.text);
        save(flow, "a.h5");
        pf_simulation_destroy(flow);
        flow = remapped(VORTEX "refine: [{level: 2, min: [0, 0], max: [1, 0.5]}]\n", domain.text);
        errors[k] = vortex_error(flow);
        pf_simulation_destroy(flow);
    }
    assert_true(errors[1] < 0.005);
    assert_near(errors[0] / errors[1], 4, 0.3);
}

/* After a collision, Σ cx cx f − Σ cy cy f is −(τ − 1) Δt (∂u/∂x − ∂v/∂y) 2/3 beyond equilibrium.
 */
static void assert_stress_of_vortex(pf_simulation *flow, int level)
{
    const pf_level_info *info = pf_plan_level(pf_simulation_plan(flow), level);
    float f[9];
    const pf_box cell = {{info->bounds.size[0] / 2, 0, 0}, {1, 1, 1}};
    assert_ok(pf_simulation_read_populations(
        flow, &(pf_populations){level, PF_POPULATIONS_DEVIATION, cell, 9, f}));
    const double u = (double)(f[1] - f[2] + f[5] - f[6] + f[7] - f[8]);
    const double v = (double)(f[3] - f[4] + f[5] - f[6] - f[7] + f[8]);
    const double stress = (double)(f[1] + f[2] - f[3] - f[4]) - (u * u - v * v);
    const double k = 2 * M_PI;
    const double stretch = -2 * k * exp(-2 * 0.004 * k * k * pf_simulation_time(flow)) *
                           pow(cos(k * info->cell / 2), 2);
    assert_near(stress / (-(info->tau - 1) * info->time_step * stretch * 2 / 3), 1, 0.03);
}

static void the_stress_is_rescaled(void **state)
{
    (void)state;
    static const char *const targets[] = {
        UNIT_SQUARE(0.03125) "refine: [{level: 2, min: [0, 0], max: [1, 1]}]",
        UNIT_SQUARE(0.015625) "time: {lattice_speed: 0.025}\nnumerics: {collision: bgk}"};
    pf_simulation *flow = start_flow(VORTEX UNIT_SQUARE(0.03125));
    assert_ok(pf_simulation_step(flow, 200));
    assert_stress_of_vortex(flow, 0);
    save(flow, "a.h5");
    for (int k = 0; k < 2; k++) {
        pf_simulation *finer = remapped(VORTEX, targets[k]);
        assert_near(pf_simulation_time(finer), pf_simulation_time(flow), 1e-12);
        assert_stress_of_vortex(finer, k == 0 ? 2 : 0);
        assert_ok(pf_simulation_step(finer, 20));
        assert_true(vortex_error(finer) < 0.01);
        pf_simulation_destroy(finer);
    }
    pf_simulation_destroy(flow);
}

#define OPEN_CHANNEL                                                                               \
    "units: lattice\ndomain: {size: [48, 24]}\nfluid: {viscosity: 0.05}\n"                         \
    "faces: {x_min: {type: inlet, velocity: [0.03, 0]}, x_max: {type: outlet, pressure: 0.002}}\n" \
    "initial: {velocity: [0.03, 0], pressure: 0.002}\n"

static void what_was_solid_starts_at_rest(void **state)
{
    (void)state;
    pf_simulation *flow =
        start_flow(OPEN_CHANNEL "bodies: [{shape: circle, center: [20, 12], radius: 7}]");
    save(flow, "a.h5");
    pf_simulation_destroy(flow);
    flow = remapped(OPEN_CHANNEL, "bodies: [{shape: circle, center: [36, 12], radius: 3}]\n"
                                  "refine: [{level: 1, min: [8, 8], max: [48, 16]}]");
    double pressure = 0;
    double velocity[2];
    assert_ok(
        pf_simulation_read_flow(flow, 1, &(pf_box){{40, 24, 0}, {1, 1, 1}}, &pressure, velocity));
    assert_near(pressure, 0.002, 1e-8);
    assert_near(velocity[0], 0, 1e-8);
    assert_ok(pf_simulation_read_flow(flow, 1, &(pf_box){{25, 24, 0}, {1, 1, 1}}, NULL, velocity));
    assert_near(velocity[0], 0.03, 1e-8);
    assert_ok(pf_simulation_step(flow, 200));
    assert_true(totals_of(flow).peak_mach < 0.2);
    pf_simulation_destroy(flow);
}

static void another_domain_is_refused(void **state)
{
    (void)state;
    static const char *const domains[][2] = {
        {"size: [1, 2], cell: 0.1", "domain.size is [1, 2] in the case but [1, 1]"},
        {"size: [1, 1, 1], cell: 0.1", "domain.size is [1, 1, 1] in the case but [1, 1]"},
        {"size: [1, 1], cell: 0.1, origin: [0, 1]", "domain.origin is [0, 1]"},
        {"size: [1, 1], cell: 0.04", "domain.cell is 0.04 in the case but 0.1"}};
    static const char format[] = "domain: {%s}\nfluid: {viscosity: 0.01}\ntime: {step: 0.001}";
    pf_simulation *flow = start_flow(format, "size: [1, 1], cell: 0.1");
    save(flow, "a.h5");
    pf_simulation_destroy(flow);
    for (size_t k = 0; k < PF_COUNT_OF(domains); k++) {
        flow = start_flow(format, domains[k][0]);
        assert_refused(try_remap(flow, "a.h5"), PF_ERROR_MISMATCH, domains[k][1]);
        assert_int_equal(pf_simulation_state(flow), PF_STATE_READY);
        pf_simulation_destroy(flow);
    }
}

#define DYED_BOX                                                                                   \
    PERIODIC_2D "units: lattice\ndomain: {size: [24, 20]}\nfluid: {viscosity: 0.05}\n"             \
                "species: [{name: a, initial: 'x + y/2 < 12'}, {name: b, initial: 'x*y'}]\n"

/* Unlimited slopes would turn a concentration negative beside a front. */
static void a_species_keeps_its_range_and_total(void **state)
{
    (void)state;
    static const char *const nestings[] = {"refine: [{level: 2, min: [4, 4], max: [14, 12]}]",
                                           "refine: [{level: 1, min: [0, 0], max: [24, 20]}]", ""};
    pf_simulation *flow = start_flow(DYED_BOX);
    const pf_species_totals start = species_totals_of(flow, "a");
    for (size_t k = 0; k < PF_COUNT_OF(nestings); k++) {
        save(flow, "a.h5");
        pf_simulation_destroy(flow);
        /* The new case's own initial values must not show. */
        flow = remapped(PERIODIC_2D "units: lattice\ndomain: {size: [24, 20]}\n"
                                    "fluid: {viscosity: 0.05}\nspecies: [{name: a}, {name: b}]\n",
                        nestings[k]);
        const pf_species_totals now = species_totals_of(flow, "a");
        assert_near(now.total / start.total, 1, 1e-7);
        assert_true(now.min >= 0 && now.max <= 1);
        assert_near(species_totals_of(flow, "b").total / (24 * 24 * 20 * 20 / 4.0), 1, 1e-7);
    }
    pf_simulation_destroy(flow);
}

#define FED_CHANNEL OPEN_CHANNEL "bodies: [{shape: circle, center: [20, 12], radius: 4}]\n"
#define GERM "{name: germ, photolysis: 0.01, inlets: {x_min: 1}}"
#define LAMP(watts)                                                                                \
    "light: {sources: [{name: sun, type: beam, direction: [0, -1], irradiance: " #watts "}]}\n"

static void assert_same_species(pf_simulation *flow, pf_simulation *old, const char *name)
{
    assert_true(species_totals_of(old, name).total > 1);
    assert_near(species_totals_of(flow, name).total, species_totals_of(old, name).total, 0);
    assert_near(species_totals_of(flow, name).max, species_totals_of(old, name).max, 0);
}

/* Light adds components too: a twin for the survival, and the dose. */
static void species_are_carried_by_name(void **state)
{
    (void)state;
    pf_simulation *dark = start_flow(
        FED_CHANNEL "species: [{name: gone, initial: 7}, {name: dye, initial: x}, " GERM "]");
    assert_ok(pf_simulation_step(dark, 30));
    save(dark, "a.h5");
    pf_simulation *lit =
        remapped(FED_CHANNEL LAMP(1), "species: [" GERM ", {name: new, initial: 3}, {name: dye}]");
    assert_same_species(lit, dark, "dye");
    assert_same_species(lit, dark, "germ");
    assert_near(field_error_against(lit, "species.new", uniform_field, &(double){3}).largest, 0, 0);
    assert_near(field_error_against(lit, "dose", uniform_field, &(double){0}).largest, 0, 0);
    pf_simulation_destroy(lit);
    pf_simulation_destroy(dark);
}

static pf_disinfection disinfection_after_a_step(pf_simulation *flow)
{
    pf_disinfection result;
    assert_ok(pf_simulation_step(flow, 1));
    assert_ok(pf_simulation_disinfection(flow, "germ", "x_max", &result));
    pf_simulation_destroy(flow);
    return result;
}

#define PLUG                                                                                       \
    "units: lattice\ndomain: {size: [8, 4]}\nfluid: {viscosity: 0.05}\n"                           \
    "faces: {x_min: {type: inlet, velocity: [0.1, 0]}, x_max: outlet, y_min: slip, y_max: slip}\n" \
    "initial: {velocity: [0.1, 0]}\nspecies: [" GERM "]\n"

static void another_lamp_does_not_inherit_the_survival(void **state)
{
    (void)state;
    pf_simulation *old = start_flow(PLUG LAMP(1));
    assert_ok(pf_simulation_step(old, 200));
    save(old, "a.h5");
    pf_simulation *same = remapped(PLUG, LAMP(1));
    assert_string_equal(hash_of(same).text, hash_of(old).text);
    assert_near(disinfection_after_a_step(same).survival, exp(-0.01 * 8 / 0.1), 0.03);

    pf_simulation *dim = remapped(PLUG, LAMP(0.1));
    assert_same_species(dim, old, "germ");
    assert_near(field_error_against(dim, "dose", uniform_field, &(double){0}).largest,
                field_error_against(old, "dose", uniform_field, &(double){0}).largest, 0);
    const pf_disinfection result = disinfection_after_a_step(dim);
    assert_near(result.flushed, 0, 1e-6);
    assert_true(isnan(result.survival));
    pf_simulation_destroy(old);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(a_periodic_plane_keeps_mass_and_momentum),
                                       scratch_test(a_periodic_cube_keeps_mass_and_momentum),
                                       scratch_test(the_same_patches_keep_the_bits),
                                       scratch_test(refining_is_second_order),
                                       scratch_test(the_stress_is_rescaled),
                                       scratch_test(what_was_solid_starts_at_rest),
                                       scratch_test(another_domain_is_refused),
                                       scratch_test(a_species_keeps_its_range_and_total),
                                       scratch_test(species_are_carried_by_name),
                                       scratch_test(another_lamp_does_not_inherit_the_survival)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
