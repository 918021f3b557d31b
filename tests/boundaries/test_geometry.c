/* Solids, links and probes' stencils, against formulas. */
#include "boundaries/stencil.h"
#include "engine/plan/plan.h"
#include "tests/support/flows.h"

static pf_hop follow(const pf_plan *plan, pf_cell cell, int x, int y, int z)
{
    return pf_domain_follow(&plan->domain, 0, cell,
                            pf_domain_direction(&plan->domain, (int[]){x, y, z}));
}

static void assert_cut(pf_hop hop, int surface, double fraction)
{
    assert_int_equal(hop.kind, PF_HOP_CUT);
    assert_int_equal(hop.surface, surface);
    assert_near(hop.fraction, fraction, 1e-8);
}

static void links_are_cut_where_they_meet_each_shape(void **state)
{
    (void)state;
    pf_plan *plan =
        plan_of("units: lattice\ndomain: {size: [40, 20, 20]}\nfluid: {viscosity: 0.1}\n"
                "bodies:\n"
                "  - {shape: sphere, center: [8, 8, 8], radius: 4}\n"
                "  - {shape: box, min: [15.8, 4, 4], max: [16.2, 9, 9]}\n"
                "  - {shape: cylinder, from: [25, 5, 10.5], to: [35, 15, 10.5], radius: 2}\n");
    assert_cut(follow(plan, (pf_cell){{3, 8, 8}}, 1, 0, 0), PF_FIRST_BODY, 4.5 - sqrt(15.5));
    assert_cut(follow(plan, (pf_cell){{15, 6, 6}}, 1, 1, 0), PF_FIRST_BODY + 1, 0.3);
    assert_cut(follow(plan, (pf_cell){{16, 6, 6}}, -1, 0, 0), PF_FIRST_BODY + 1, 0.3);
    assert_cut(follow(plan, (pf_cell){{32, 9, 10}}, -1, 0, 0), PF_FIRST_BODY + 2, 3 - sqrt(8));
    assert_cut(follow(plan, (pf_cell){{24, 4, 10}}, 1, 1, 0), PF_FIRST_BODY + 2, 0.5);
    assert_int_equal(follow(plan, (pf_cell){{15, 9, 6}}, 1, 0, 0).kind, PF_HOP_LIVE);
    pf_plan_destroy(plan);
}

static void faces_wrap_mirror_and_cut(void **state)
{
    (void)state;
    pf_plan *plan =
        plan_of("units: lattice\ndomain: {size: [10, 10, 10]}\nfluid: {viscosity: 0.1}\n"
                "faces: {" PERIODIC_Z ", y_min: slip,\n"
                "        x_min: {type: inlet, velocity: [0, 0, 0]}, x_max: outlet}\n"
                "bodies: [{shape: sphere, center: [5.5, 5.5, 1], radius: 1.25}]\n");
    const pf_hop mirrored = follow(plan, (pf_cell){{2, 0, 9}}, 0, -1, 1);
    assert_int_equal(mirrored.kind, PF_HOP_LIVE);
    assert_memory_equal(mirrored.cell.at, ((int32_t[]){2, 0, 0}), sizeof mirrored.cell.at);
    assert_int_equal(mirrored.direction, pf_domain_direction(&plan->domain, (int[]){0, 1, 1}));
    assert_cut(follow(plan, (pf_cell){{0, 9, 5}}, -1, 1, 0), PF_X_MIN, 0.5);
    assert_cut(follow(plan, (pf_cell){{9, 9, 5}}, 1, 1, 0), PF_Y_MAX, 0.5);
    assert_cut(follow(plan, (pf_cell){{9, 0, 5}}, 1, -1, 0), PF_X_MAX, 0.5);

    const pf_hop image = follow(plan, (pf_cell){{5, 5, 9}}, 0, 0, 1);
    assert_cut(image, PF_FIRST_BODY, 0.25);
    assert_near(image.at.at[2], -1.25, 1e-8);
    pf_plan_destroy(plan);
}

static int64_t live_cells(pf_plan *plan)
{
    const int64_t cells = pf_plan_describe(plan)->live_cells;
    pf_plan_destroy(plan);
    return cells;
}

static void later_bodies_override_earlier_ones(void **state)
{
    (void)state;
    assert_int_equal(
        live_cells(plan_of("units: lattice\ndomain: {size: [20, 20]}\nfluid: {viscosity: 0.1}\n"
                           "bodies:\n"
                           "  - {shape: box, min: [2, 2], max: [18, 6], invert: true}\n"
                           "  - {shape: box, min: [8, 6], max: [12, 16], invert: true}\n"
                           "  - {shape: box, min: [9, 5], max: [11, 8]}\n")),
        16 * 4 + 4 * 10 - 2 * 3);
}

static void a_cube_with_its_corners_on_cell_centres_is_whole(void **state)
{
    (void)state;
    assert_int_equal(
        live_cells(
            plan_of("domain: {size: [1.2, 1.2, 1.2], cell: 0.1}\nfluid: {viscosity: 1}\n"
                    "time: {step: 0.001}\n"
                    "bodies: [{shape: box, min: [0.35, 0.35, 0.35], max: [0.75, 0.75, 0.75]}]\n")),
        12 * 12 * 12 - 5 * 5 * 5);
}

/* Many bodies fill many bins. */
static void the_index_finds_what_a_plain_search_finds(void **state)
{
    (void)state;
    enum { BALLS = 300 };
    uint64_t seed = 7;
    pf_solids solids;
    pf_shape balls[BALLS];
    pf_solids_begin(&solids, 3, (int64_t[]){60, 30, 20}, (bool[]){false, false, false});
    for (int b = 0; b < BALLS; b++) {
        balls[b] = (pf_shape){.kind = PF_SHAPE_BALL, .radius = draw_between(&seed, 0.3, 3)};
        for (int a = 0; a < 3; a++)
            balls[b].center.at[a] = draw_between(&seed, 0, solids.size[a]);
        assert_ok(pf_solids_add(&solids, (pf_solid){balls[b], b, false}));
    }
    assert_ok(pf_solids_finish(&solids));
    assert_true(solids.bins[0] > 4);
    for (int k = 0; k < 3000; k++) {
        pf_point point;
        for (int a = 0; a < 3; a++)
            point.at[a] = draw_between(&seed, 0, solids.size[a]);
        int holder = -1;
        bool near = false;
        for (int b = 0; b < BALLS; b++) {
            const double *center = balls[b].center.at;
            const double gap = hypot(hypot(point.at[0] - center[0], point.at[1] - center[1]),
                                     point.at[2] - center[2]) -
                               balls[b].radius;
            holder = gap < 0 ? b : holder;
            near |= fabs(gap) < 1.5;
        }
        const pf_solid *found = pf_solids_at(&solids, point);
        assert_int_equal(found ? found->body : -1, holder);
        assert_int_equal(pf_solids_near(&solids, point, 1.5), near);
    }
    pf_solids_free(&solids);
}

static void a_patch_around_a_body_is_a_shell(void **state)
{
    (void)state;
    pf_plan *plan = plan_of("units: lattice\ndomain: {size: [64, 64]}\nfluid: {viscosity: 0.1}\n"
                            "bodies: [{name: b, shape: circle, center: [30.2, 33.1], radius: 12}]\n"
                            "refine: [{level: 1, around: b, distance: 5}]\n");
    uint8_t kinds[64][64];
    assert_ok(pf_plan_cell_kinds(plan, 0, &pf_plan_level(plan, 0)->bounds, &kinds[0][0]));
    for (int y = 0; y < 64; y++) {
        for (int x = 0; x < 64; x++) {
            const double gap = hypot(x + 0.5 - 30.2, y + 0.5 - 33.1) - 12;
            assert_int_equal(kinds[y][x], gap > 5        ? PF_CELL_LIVE
                                          : gap >= -1.75 ? PF_CELL_COVERED
                                                         : PF_CELL_SOLID);
        }
    }
    pf_plan_destroy(plan);
}

static double quadratic(pf_point p)
{
    return 1 + 2 * p.at[0] - p.at[1] + 0.5 * p.at[2] + 0.3 * p.at[0] * p.at[0] -
           0.2 * p.at[0] * p.at[1] + 0.1 * p.at[1] * p.at[2];
}

static void a_probe_on_a_surface_is_exact_for_quadratics(void **state)
{
    (void)state;
    pf_plan *plan =
        plan_of("units: lattice\ndomain: {size: [30, 30, 30]}\nfluid: {viscosity: 0.1}\n"
                "bodies: [{shape: sphere, center: [15, 15, 15], radius: 8}]\n");
    uint64_t seed = 3;
    for (int k = 0; k < 20; k++) {
        const double polar = draw_between(&seed, 0, M_PI);
        const double turn = draw_between(&seed, 0, 2 * M_PI);
        const pf_point point = {{15 + 8 * sin(polar) * cos(turn), 15 + 8 * sin(polar) * sin(turn),
                                 k > 0 ? 15 + 8 * cos(polar) : 0}};
        pf_stencil stencil;
        pf_stencil_build(&stencil, &plan->domain, point);
        double value = 0;
        double gain = 0;
        for (int i = 0; i < stencil.count; i++) {
            value += stencil.weights[i] *
                     quadratic(pf_domain_center(&plan->domain, 0, stencil.cells[i]));
            gain += fabs(stencil.weights[i]);
        }
        assert_near(value, quadratic(point), 1e-9);
        assert_true(gain < 8);
    }
    pf_plan_destroy(plan);
}

static void a_probe_does_not_see_through_a_plate(void **state)
{
    (void)state;
    pf_plan *plan = plan_of("units: lattice\ndomain: {size: [20, 20]}\nfluid: {viscosity: 0.1}\n"
                            "bodies: [{shape: box, min: [9.9, 2], max: [10.1, 18]}]\n");
    pf_stencil stencil;
    pf_stencil_build(&stencil, &plan->domain, (pf_point){{10.1, 10, 0}});
    assert_true(stencil.count > 6);
    for (int i = 0; i < stencil.count; i++)
        assert_true(stencil.cells[i].at[0] >= 10);
    pf_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_are_cut_where_they_meet_each_shape),
        cmocka_unit_test(faces_wrap_mirror_and_cut),
        cmocka_unit_test(later_bodies_override_earlier_ones),
        cmocka_unit_test(a_cube_with_its_corners_on_cell_centres_is_whole),
        cmocka_unit_test(the_index_finds_what_a_plain_search_finds),
        cmocka_unit_test(a_patch_around_a_body_is_a_shell),
        cmocka_unit_test(a_probe_on_a_surface_is_exact_for_quadratics),
        cmocka_unit_test(a_probe_does_not_see_through_a_plate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
