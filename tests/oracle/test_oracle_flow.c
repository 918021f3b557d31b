/* The reference against formulas and conservation laws, with no part of the engine. */
#include "oracle/flow.h"
#include "tests/support/check.h"

#include <stdlib.h>

enum { MAX_PATCHES = 4, VARIANTS = 8 };

typedef struct {
    int level; /* that it covers cells of */
    int64_t min[3];
    int64_t max[3];
} patch;

typedef struct {
    oracle_condition surfaces; /* the same on all of them */
    patch patches[MAX_PATCHES];
} setting;

typedef oracle_condition field(const double at[3]);

static oracle_condition condition(const void *context, int surface, const double at[3], double time)
{
    (void)surface, (void)at, (void)time;
    return ((const setting *)context)->surfaces;
}

static bool covers(const void *context, int level, const int64_t cell[3])
{
    for (int i = 0; i < MAX_PATCHES; i++) {
        const patch *box = &((const setting *)context)->patches[i];
        bool inside = box->level == level;
        for (int a = 0; a < 3; a++)
            inside = inside && cell[a] >= box->min[a] && cell[a] < box->max[a];
        if (inside)
            return true;
    }
    return false;
}

/* A periodic box. The variant's bits pick BGK, the incompressible equilibrium and 3D. */
static oracle_case periodic_box(int variant, int64_t x, int64_t y, int64_t z, const setting *extras)
{
    oracle_case description = {.dimensions = variant & 4 ? 3 : 2,
                               .cells = {x, y, variant & 4 ? z : 1},
                               .levels = 1,
                               .viscosity = 0.05,
                               .bgk = variant & 1,
                               .incompressible = variant & 2,
                               .context = extras,
                               .condition = condition,
                               .covers = covers};
    for (int face = 0; face < ORACLE_FACES; face++)
        description.faces[face].type = PF_FACE_PERIODIC;
    return description;
}

static oracle_flow *start(const oracle_case *description, field *initial)
{
    oracle_flow *flow = oracle_flow_create(description);
    assert_non_null(flow);
    for (oracle_level *level = flow->levels; level < flow->levels + description->levels; level++)
        for (int32_t cell = 0; cell < level->cell_count; cell++) {
            double at[3];
            oracle_center(flow, level, cell, at);
            const oracle_condition here = initial(at);
            oracle_equilibrium(&flow->lattice, &here, level->acceleration,
                               oracle_populations(flow, level, cell));
        }
    return flow;
}

static void run(oracle_flow *flow, int steps)
{
    for (int step = 0; step < steps; step++)
        oracle_flow_step(flow);
}

/* The largest error in velocity against a field times a factor. NaN if any cell has NaN. */
static double velocity_error(const oracle_flow *flow, field *expected, double factor)
{
    double largest = 0;
    for (int index = 0; index < flow->description.levels; index++) {
        const oracle_level *level = &flow->levels[index];
        for (int32_t cell = 0; cell < level->cell_count; cell++) {
            double at[3];
            oracle_center(flow, level, cell, at);
            const oracle_moments got =
                oracle_moments_of(&flow->lattice, oracle_populations(flow, level, cell));
            for (int a = 0; a < 3 && level->kinds[cell] == ORACLE_LIVE; a++) {
                const double error =
                    fabs(got.momentum[a] / got.inertia - level->acceleration[a] / 2 -
                         factor * expected(at).velocity[a]);
                largest = isnan(error) || error > largest ? error : largest;
            }
        }
    }
    return largest;
}

static pf_totals totals(const oracle_flow *flow)
{
    pf_totals sum = {0};
    for (int index = 0; index < flow->description.levels; index++) {
        const oracle_level *level = &flow->levels[index];
        for (int32_t cell = 0; cell < level->cell_count; cell++) {
            if (level->kinds[cell] != ORACLE_LIVE)
                continue;
            const oracle_moments got =
                oracle_moments_of(&flow->lattice, oracle_populations(flow, level, cell));
            sum.mass += level->volume * (got.density - 1);
            for (int a = 0; a < 3; a++)
                sum.momentum[a] += level->volume * got.momentum[a];
        }
    }
    return sum;
}

static const setting plain;

static oracle_condition at_rest(const double at[3])
{
    (void)at;
    return (oracle_condition){0};
}

static oracle_condition rough(const double at[3])
{
    const double phase = 37 * at[0] * at[1] + 11 * at[2] + 5 * at[0];
    return (oracle_condition){
        {0.03 + 0.02 * sin(phase), 0.02 * cos(3 * phase), 0}, 0.002 * sin(7 * phase), 0};
}

static const double wavenumber = 2 * M_PI / 32;

static oracle_condition vortices(const double at[3])
{
    const double x = wavenumber * at[0];
    const double y = wavenumber * at[1];
    return (oracle_condition){{0.01 * sin(x) * cos(y), -0.01 * cos(x) * sin(y), 0},
                              0.25e-4 * (cos(2 * x) + cos(2 * y)),
                              0};
}

/* The least-squares factor between level 0's flow and the vortices. */
static double vortex_strength(const oracle_flow *flow)
{
    const oracle_level *level = flow->levels;
    double overlap = 0;
    double norm = 0;
    for (int32_t cell = 0; cell < level->cell_count; cell++) {
        double at[3];
        oracle_center(flow, level, cell, at);
        const oracle_condition shape = vortices(at);
        const oracle_moments got =
            oracle_moments_of(&flow->lattice, oracle_populations(flow, level, cell));
        for (int a = 0; a < 2 && level->kinds[cell] == ORACLE_LIVE; a++) {
            overlap += shape.velocity[a] * got.momentum[a] / got.inertia;
            norm += shape.velocity[a] * shape.velocity[a];
        }
    }
    return overlap / norm;
}

static void vortices_decay_at_the_viscous_rate(void **state)
{
    (void)state;
    const setting refined = {.patches = {{0, {5, 9, 0}, {15, 20, 1}}}};
    for (int variant = 0; variant < VARIANTS; variant++) {
        oracle_case description = periodic_box(variant, 32, 32, 1, &refined);
        description.levels = variant % 3 == 0 ? 2 : 1;
        oracle_flow *flow = start(&description, vortices);
        run(flow, 20); /* the start from equilibrium has no shear stress yet */
        const double early = vortex_strength(flow);
        run(flow, 100);
        const double late = vortex_strength(flow);
        const double rate = 2 * description.viscosity * wavenumber * wavenumber;
        assert_near(log(early / late) / 100, rate, 0.01 * rate);
        assert_near(velocity_error(flow, vortices, late), 0, 0.01 * 0.01);
        oracle_flow_destroy(flow);
    }
}

/* The flow between walls at y = 1.3 and y = 11.7, for an acceleration of twice the viscosity. */
static oracle_condition parabola(const double at[3])
{
    return (oracle_condition){.velocity = {(at[1] - 1.3) * (11.7 - at[1])}};
}

static void a_force_drives_poiseuille_flow_between_bodies(void **state)
{
    (void)state;
    const oracle_body channel = {ORACLE_BOX, true, .center = {1, 6.5, 0}, .from = {-1, 1.3, -2},
                                 .to = {3, 11.7, 2}};
    for (int variant = 0; variant < VARIANTS; variant++) {
        oracle_case description = periodic_box(variant, 2, 13, 1, &plain);
        description.viscosity = 0.1;
        description.acceleration[0] = 1e-5;
        description.bodies = &channel;
        description.body_count = 1;
        oracle_flow *flow = start(&description, at_rest);
        run(flow, 2000);
        const double factor = 1e-5 / (2 * description.viscosity);
        assert_near(velocity_error(flow, parabola, factor), 0, 0.015 * factor * 5.2 * 5.2);
        assert_near(flow->loads[0].force[0], 1e-5 * flow->fluid_volume, 1e-9);
        oracle_flow_destroy(flow);
    }
}

static void a_spinning_circle_bears_the_couette_torque(void **state)
{
    (void)state;
    const double spin = 0.002;
    const oracle_body circles[] = {
        {ORACLE_BALL, true, .center = {13.2, 13.1}, .radius = 12},
        {ORACLE_BALL, false, .center = {13.2, 13.1}, .radius = 6, .spin = {0, 0, spin}}};
    oracle_case description = periodic_box(0, 26, 26, 1, &plain);
    description.viscosity = 0.1;
    description.bodies = circles;
    description.body_count = 2;
    oracle_flow *flow = start(&description, at_rest);
    run(flow, 500);
    const double torque = 4 * M_PI * description.viscosity * spin * 36 * 144 / (144 - 36);
    assert_near(flow->loads[0].torque[2], torque, 0.02 * torque);
    assert_near(flow->loads[1].torque[2], -torque, 0.02 * torque);
    oracle_flow_destroy(flow);
}

static void patches_keep_mass_and_momentum(void **state)
{
    (void)state;
    /* An L, a piece that touches it by a corner across a seam, and a third level. */
    const setting patches = {.patches = {{0, {0, 1, 0}, {7, 5, 3}},
                                         {0, {4, 5, 0}, {7, 8, 2}},
                                         {0, {9, 5, 0}, {10, 7, 1}},
                                         {1, {3, 4, 2}, {8, 7, 4}}}};
    for (int variant = 0; variant < VARIANTS; variant += 3) {
        setting fitted = patches;
        if (variant < 4)
            fitted.patches[3].min[2] = 0;
        oracle_case description = periodic_box(variant, 10, 10, 5, &fitted);
        description.levels = 3;
        oracle_flow *flow = start(&description, rough);
        const pf_totals before = totals(flow);
        run(flow, 8);
        const pf_totals after = totals(flow);
        assert_true(flow->levels[2].cell_count > 0);
        assert_near(after.mass, before.mass, 1e-11);
        for (int a = 0; a < 3; a++)
            assert_near(after.momentum[a], before.momentum[a], 1e-11);
        oracle_flow_destroy(flow);
    }
}

static void a_closed_box_keeps_its_mass(void **state)
{
    (void)state;
    const setting corner = {.patches = {{0, {0, 0, 0}, {7, 6, 3}}}};
    for (int variant = 0; variant < VARIANTS; variant += 5) {
        const oracle_body across_the_edge = {ORACLE_BALL, .center = {6.7, 4.9, variant ? 2.6 : 0},
                                             .radius = 2.3};
        oracle_case description = periodic_box(variant, 12, 10, 6, &corner);
        description.levels = 2;
        description.bodies = &across_the_edge;
        description.body_count = 1;
        for (int face = 0; face < ORACLE_FACES; face++)
            description.faces[face].type = face % 3 == 0 ? PF_FACE_SLIP : PF_FACE_WALL;
        oracle_flow *flow = start(&description, rough);
        const double before = totals(flow).mass;
        run(flow, 30);
        const double not_yet_returned = flow->leak + flow->excess_density * flow->fluid_volume;
        assert_near(totals(flow).mass - not_yet_returned, before, 1e-11);
        assert_near(flow->leak / flow->fluid_volume, 0, 0x1p-24);
        oracle_flow_destroy(flow);
    }
}

static oracle_condition stream(const double at[3])
{
    (void)at;
    return (oracle_condition){.velocity = {0.05}};
}

static void uniform_flow_passes_patches_on_every_face(void **state)
{
    (void)state;
    const setting on_faces = {.surfaces.velocity = {0.05},
                              .patches = {{0, {0, 0, 0}, {3, 3, 2}},
                                          {0, {7, 4, 0}, {10, 7, 3}},
                                          {1, {0, 0, 0}, {3, 2, 2}}}};
    for (int variant = 0; variant < VARIANTS; variant++) {
        oracle_case description = periodic_box(variant, 10, 7, 4, &on_faces);
        description.levels = 3;
        description.faces[PF_X_MIN].type = PF_FACE_INLET;
        description.faces[PF_X_MAX] = (oracle_face){PF_FACE_OUTLET, .absorbs = true};
        for (int face = PF_Y_MIN; face <= PF_Z_MAX; face++)
            description.faces[face] =
                (oracle_face){(face + variant) % 2 ? PF_FACE_SLIP : PF_FACE_WALL, .moves = true};
        oracle_flow *flow = start(&description, stream);
        run(flow, 5);
        assert_near(velocity_error(flow, stream, 1), 0, 1e-14);
        oracle_flow_destroy(flow);
    }
}

static oracle_condition pulse(const double at[3])
{
    const double pressure = 1e-4 * exp(-(at[0] - 50) * (at[0] - 50) / 64);
    return (oracle_condition){{sqrt(3) * pressure}, pressure, 0};
}

static double echo_of_a_pulse(bool absorbs)
{
    oracle_case description = periodic_box(0, 100, 1, 1, &plain);
    description.faces[PF_X_MIN].type = PF_FACE_WALL;
    description.faces[PF_X_MAX] = (oracle_face){PF_FACE_OUTLET, .absorbs = absorbs};
    oracle_flow *flow = start(&description, pulse);
    run(flow, 170);
    const double echo = velocity_error(flow, at_rest, 1) / (sqrt(3) * 1e-4);
    oracle_flow_destroy(flow);
    return echo;
}

static void an_absorbing_outlet_lets_sound_leave(void **state)
{
    (void)state;
    assert_true(echo_of_a_pulse(false) > 0.5);
    assert_true(echo_of_a_pulse(true) < 0.05);
}

static double fraction_of(const oracle_flow *flow, int64_t x, int64_t y, int cx, int cy)
{
    const oracle_level *level = flow->levels;
    const int32_t cell = oracle_cell_at(level, (int64_t[3]){x, y, 0});
    const int direction = oracle_direction(&flow->lattice, (int[3]){cx, cy, 0});
    const int32_t cut = level->links[oracle_slot(flow, cell, direction)].cut;
    return cut == ORACLE_NONE ? -1 : level->cuts[cut].fraction;
}

static void links_meet_thin_plates_seams_and_corners(void **state)
{
    (void)state;
    const oracle_body bodies[] = {
        {ORACLE_BOX, .center = {4, 4}, .from = {3.8, 2}, .to = {4.2, 6}},
        {ORACLE_BOX, .center = {7.25, 3.5}, .from = {7, 3}, .to = {7.5, 4}},
        {ORACLE_BALL, .center = {0.5, 8.5}, .radius = 1.25}};
    oracle_case description = periodic_box(0, 12, 12, 1, &plain);
    description.bodies = bodies;
    description.body_count = 3;
    oracle_flow *flow = start(&description, at_rest);
    assert_near(fraction_of(flow, 3, 3, 1, 0), 0.3, 2e-9);
    assert_near(fraction_of(flow, 4, 3, -1, 1), 0.3, 2e-9);
    assert_near(fraction_of(flow, 6, 3, 1, 1), -1, 0);    /* grazes a corner */
    assert_near(fraction_of(flow, 8, 3, -1, 0), 1, 2e-9); /* ends on a surface */
    assert_near(fraction_of(flow, 10, 8, 1, 0), 0.75, 2e-9);
    assert_near(flow->fluid_volume, 144 - 1 - 5, 0);
    oracle_flow_destroy(flow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vortices_decay_at_the_viscous_rate),
        cmocka_unit_test(a_force_drives_poiseuille_flow_between_bodies),
        cmocka_unit_test(a_spinning_circle_bears_the_couette_torque),
        cmocka_unit_test(patches_keep_mass_and_momentum),
        cmocka_unit_test(a_closed_box_keeps_its_mass),
        cmocka_unit_test(uniform_flow_passes_patches_on_every_face),
        cmocka_unit_test(an_absorbing_outlet_lets_sound_leave),
        cmocka_unit_test(links_meet_thin_plates_seams_and_corners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
