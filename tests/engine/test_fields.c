/* Fields by name, against formulas and against sums that the test takes itself. */
#include "levels/box.h"
#include "runtime/base/duration.h"
#include "tests/support/command.h"
#include "tests/support/fields.h"

#include <patchflow/checkpoint.h>

/* A Taylor–Green vortex in a box of 2π, with n cells a side, and whatever else is given. */
static pf_simulation *vortex(int n, const char *more)
{
    return start_flow("domain: {size: [%.17g, %.17g], cell: %.17g}\nfluid: {viscosity: 0.05}\n"
                      "time: {step: %.17g}\n" PERIODIC_2D
                      "initial: {velocity: ['sin(x+1)*cos(y+2)', '-cos(x+1)*sin(y+2)'],\n"
                      "          pressure: '(cos(2*x+2)+cos(2*y+4))/4'}\n%s",
                      2 * M_PI, 2 * M_PI, 2 * M_PI / n, 0.25 / n * 32 / n, more);
}

/* The largest over the live cells of all levels. */
static double vortex_error(pf_simulation *flow)
{
    const pf_plan *plan = pf_simulation_plan(flow);
    const double amplitude = 2 * exp(-0.1 * pf_simulation_time(flow));
    double largest = 0;
    for (int l = 0; l < pf_plan_describe(plan)->levels; l++) {
        const level_field curl = field_of(flow, "vorticity", l);
        const double cell = pf_plan_level(plan, l)->cell;
        for (int64_t i = 0; i < curl.cells; i++) {
            const pf_cell at = pf_box_cell(&curl.box, i);
            const double exact =
                amplitude * sin((at.at[0] + 0.5) * cell + 1) * sin((at.at[1] + 0.5) * cell + 2);
            assert_true(isfinite(curl.values[i]));
            largest = fmax(largest, fabs(curl.values[i] - exact));
        }
        test_free(curl.values);
    }
    return largest;
}

#define PATCH "refine: [{level: 1, min: [1.571, 1.571], max: [3.926, 4.712]}]\n"

static void vorticity_is_second_order_across_seams_and_patch_edges(void **state)
{
    (void)state;
    double errors[2];
    for (int k = 0; k < 2; k++) {
        pf_simulation *flow = vortex(32 << k, PATCH "numerics: {blocks: [[12, 7]]}");
        errors[k] = vortex_error(flow);
        pf_simulation_destroy(flow);
    }
    assert_true(errors[1] < 0.007 && errors[0] / errors[1] > 3.6);
}

/* What is left comes from the flow itself, at the patch's corners. The amplitude is 2. */
static void vorticity_of_a_stepped_flow_shows_no_seam(void **state)
{
    (void)state;
    pf_simulation *flow = vortex(64, PATCH);
    assert_ok(pf_simulation_step(flow, 512));
    assert_true(vortex_error(flow) < 0.02);
    pf_simulation_destroy(flow);
}

/* Level 1 is a frame two cells wide. A difference of two cells would be off
 * by half a cell times the curvature, 0.049. */
static void vorticity_between_nested_patches_takes_a_covered_cell(void **state)
{
    (void)state;
    pf_simulation *flow =
        vortex(32, "refine: [{level: 2, min: [0.2, 1.571], max: [3.926, 4.712]}]");
    const level_field solid = field_of(flow, "solid", 1);
    assert_int_equal(solid.box.size[1], 32 + 2 * 2);
    test_free(solid.values);
    assert_true(vortex_error(flow) < 0.03);
    pf_simulation_destroy(flow);
}

/* One-sided differences of second order are exact for it, beside faces, bodies and thin walls. */
static void vorticity_of_a_quadratic_flow_is_exact_beside_walls(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(
        "domain: {size: [2, 1.5, 1.25], cell: 0.125}\nfluid: {viscosity: 0.01}\ntime: {step: "
        "0.001}\n"
        "faces: {z_min: slip}\nbodies: [{shape: box, min: [0.5, 0.5, 0], max: [1, 1, 0.75]},\n"
        "  {shape: box, min: [1.49, -1, -1], max: [1.51, 2, 2]}]\n"
        "initial: {velocity: ['y*y + 2*z', 'z*z + 3*x + 5*(x > 1.5)', 'x*x + 4*y']}\n");
    const level_field curl = field_of(flow, "vorticity", 0);
    const level_field solid = field_of(flow, "solid", 0);
    double solids = 0;
    for (int64_t i = 0; i < curl.cells; i++) {
        const pf_cell at = pf_box_cell(&curl.box, i);
        solids += solid.values[i];
        for (int a = 0; a < 3; a++) {
            const double exact =
                (const double[]){4, 2, 3}[a] - 2 * 0.125 * (at.at[(a + 2) % 3] + 0.5);
            if (solid.values[i] == 1)
                assert_true(isnan(curl.values[a * curl.cells + i]));
            else
                assert_near(curl.values[a * curl.cells + i], exact, 2e-4);
        }
    }
    assert_near(solids, 4 * 4 * 6, 0);
    test_free(curl.values);
    test_free(solid.values);
    pf_simulation_destroy(flow);
}

/* Wider than a tile, with patches in patches, in which pressure is linear. */
#define NESTED                                                                                     \
    "units: SI\ndomain: {size: [5.4, 0.2], cell: 0.01, origin: [-1, 2]}\n"                         \
    "fluid: {viscosity: 1e-3, density: 1000}\ntime: {step: 1e-3}\n"                                \
    "refine: [{level: 1, min: [1, 2.04], max: [4.3, 2.16]},\n"                                     \
    "         {level: 2, min: [1.5, 2.08], max: [4.2, 2.12]}]\n"                                   \
    "initial: {pressure: '1e5 + 30*x + 700*y'}\n"

static void covered_cells_hold_the_mean_of_their_children(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(NESTED);
    for (int l = 0; l < 3; l++) {
        const level_field pressure = field_of(flow, "pressure", l);
        const double cell = 0.01 / (1 << l);
        for (int64_t i = 0; i < pressure.cells; i++) {
            const pf_cell at = pf_box_cell(&pressure.box, i);
            assert_near(pressure.values[i],
                        1e5 + 30 * (-1 + (at.at[0] + 0.5) * cell) +
                            700 * (2 + (at.at[1] + 0.5) * cell),
                        1e-3);
        }
        test_free(pressure.values);
    }
    double outside = 0;
    assert_ok(pf_simulation_read_field(flow, "solid", 2, &(pf_box){{0}, {1, 1, 1}}, &outside, 1));
    assert_true(isnan(outside));
    assert_string_equal(pf_plan_find_field(pf_simulation_plan(flow), "Pressure")->unit, "Pa");
    pf_simulation_destroy(flow);
}

static void a_plane_takes_the_finest_cell_at_each_pixel(void **state)
{
    (void)state;
    enum { COLUMNS = 97, ROWS = 31 };
    static double values[ROWS][COLUMNS];
    static int8_t levels[ROWS][COLUMNS];
    pf_simulation *flow = start_flow(NESTED);
    const pf_plane plane = {2, 0, {-1.311, 1.971}, {4.629, 2.221}, {COLUMNS, ROWS}};
    assert_ok(
        pf_simulation_sample_plane(flow, "pressure", &plane, *values, ROWS * COLUMNS, *levels));
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        const int row = i / COLUMNS;
        const double x = -1.311 + 5.94 * (i % COLUMNS + 0.5) / COLUMNS;
        const double y = 1.971 + 0.25 * (row + 0.5) / ROWS;
        const int level = -1 + (x > -1 && x < 4.4 && y > 2 && y < 2.2) +
                          (x > 1 && x < 4.3 && y > 2.04 && y < 2.16) +
                          (x > 1.5 && x < 4.2 && y > 2.08 && y < 2.12);
        const double cell = ldexp(0.01, -level);
        assert_int_equal(levels[row][i % COLUMNS], level);
        if (level < 0)
            assert_true(isnan(values[row][i % COLUMNS]));
        else
            assert_near(values[row][i % COLUMNS],
                        1e5 + cell * (30 * (floor(x / cell) + 0.5) + 700 * (floor(y / cell) + 0.5)),
                        1e-3);
    }
    pf_simulation_destroy(flow);
}

/* The test's own sums take two passes. The swing is under 1e-5 of the stream that carries it. */
static void means_and_rms_are_those_of_the_samples(void **state)
{
    (void)state;
    enum { SAMPLES = 6 };
    static const char *const names[][3] = {{"velocity", "mean_velocity", "rms_velocity"},
                                           {"pressure", "mean_pressure", "rms_pressure"},
                                           {"vorticity", "mean_vorticity", "rms_vorticity"}};
    for (size_t k = 0; k < PF_COUNT_OF(names); k++) {
        pf_simulation *flow = start_flow(
            "units: lattice\ndomain: {size: [16, 6]}\nfluid: {viscosity: 0.01}\n" PERIODIC_2D
            "initial: {velocity: ['0.1 + 1e-6*sin(pi*x/8)', '1e-6*cos(pi*x/8)']}\n"
            "output: {average_from_steps: 9, sample_every_steps: 3, fields: %s}\n",
            names[k][2]);
        level_field samples[SAMPLES];
        for (int s = 0; s < SAMPLES; s++) {
            assert_ok(pf_simulation_step(flow, s == 0 ? 9 : 3));
            samples[s] = field_of(flow, names[k][0], 0);
        }
        assert_ok(pf_simulation_step(flow, 2));
        const level_field mean = field_of(flow, names[k][1], 0);
        const level_field rms = field_of(flow, names[k][2], 0);
        double largest = 0;
        for (size_t i = 0; i < mean.count; i++) {
            double sum = 0;
            double squares = 0;
            for (int s = 0; s < SAMPLES; s++)
                sum += samples[s].values[i];
            for (int s = 0; s < SAMPLES; s++)
                squares += pow(samples[s].values[i] - sum / SAMPLES, 2);
            assert_near(mean.values[i], sum / SAMPLES, 1e-15 * (fabs(sum) + 1e-3));
            const double expected = sqrt(squares / SAMPLES);
            assert_near(rms.values[i], expected, 1e-8 * expected + 1e-16);
            largest = fmax(largest, expected);
        }
        assert_true(largest > 1e-8);
        for (int s = 0; s < SAMPLES; s++)
            test_free(samples[s].values);
        test_free(mean.values);
        test_free(rms.values);
        pf_simulation_destroy(flow);
    }
}

static void fields_ignore_the_device_the_blocks_the_split_and_being_read(void **state)
{
    (void)state;
    assert_fields_match_the_cpu("mock", 6);
}

static void averaging_costs_only_its_own_steps(void **state)
{
    (void)state;
    rig plain = rig_start(SMALL_TUNNEL);
    const uint64_t plain_bytes = pf_plan_describe(plain.plan)->device_bytes;
    assert_ok(pf_simulation_step(plain.simulation, 7));
    const int64_t plain_work = work_since(plain.mock, 0);
    assert_null(pf_plan_find_field(plain.plan, "mean_velocity"));
    rig_finish(&plain);

    rig averaged = rig_start(AVERAGED_TUNNEL("average_from_steps: 8, fields_every_steps: 50"));
    const pf_plan_info *info = pf_plan_describe(averaged.plan);
    assert_int_equal(info->fields, 8);
    assert_true(info->device_bytes >=
                plain_bytes + (uint64_t)info->live_cells * 6 * sizeof(double));
    assert_ok(pf_simulation_step(averaged.simulation, 7));
    assert_int_equal(work_since(averaged.mock, 0), plain_work);
    const int64_t waits = pf_mock_count_calls(averaged.mock, "cuStreamSynchronize");
    assert_ok(pf_simulation_step(averaged.simulation, 20));
    assert_int_equal(pf_mock_count_calls(averaged.mock, "cuStreamSynchronize"), waits + 1);
    rig_finish(&averaged);
}

static void a_divergence_ends_the_means_and_keeps_the_flow(void **state)
{
    (void)state;
    pf_simulation *flows[2] = {
        start_flow(SMALL_TUNNEL),
        start_flow(AVERAGED_TUNNEL("average_every_steps: 1, fields: mean_pressure"))};
    level_field means[2];
    for (int k = 0; k < 2; k++) {
        assert_ok(pf_simulation_step(flows[k], 4));
        assert_ok(pf_simulation_set_velocity_scale(flows[k], "x_min", RUINOUS_SCALE));
    }
    means[0] = field_of(flows[1], "mean_pressure", 0);
    for (int k = 0; k < 2; k++)
        assert_int_equal(pf_simulation_step(flows[k], 5), PF_ERROR_DIVERGED);
    means[1] = field_of(flows[1], "mean_pressure", 0);
    assert_memory_equal(means[0].values, means[1].values, means[0].count * sizeof(double));
    assert_same_field(flows[0], flows[1], "vorticity");
    for (int k = 0; k < 2; k++) {
        test_free(means[k].values);
        pf_simulation_destroy(flows[k]);
    }
}

static void means_continue_from_a_checkpoint_unless_their_start_changes(void **state)
{
    (void)state;
    static const char text[] = AVERAGED_TUNNEL("average_from_steps: %d, fields: mean_vorticity");
    for (int from = 3; from <= 9; from += 6) {
        pf_simulation *saved = start_flow(text, 3);
        pf_simulation *unbroken = start_flow(text, from);
        pf_simulation *resumed = start_flow(text, from);
        pf_checkpoint *checkpoint = NULL;
        assert_ok(pf_simulation_step(saved, 7));
        assert_ok(pf_checkpoint_write(saved, "7.h5", NULL, 0));
        assert_ok(pf_checkpoint_open(&checkpoint, "7.h5"));
        assert_ok(pf_checkpoint_restore(checkpoint, resumed));
        assert_ok(pf_simulation_step(resumed, 8));
        assert_ok(pf_simulation_step(unbroken, 15));
        assert_same_field(unbroken, resumed, "mean_vorticity");
        assert_same_field(unbroken, resumed, "rms_vorticity");
        pf_checkpoint_destroy(checkpoint);
        pf_simulation_destroy(saved);
        pf_simulation_destroy(unbroken);
        pf_simulation_destroy(resumed);
    }
}

#define DUCT "units: lattice\ndomain: {size: [40, 10, 20]}\nfluid: {viscosity: 0.05}\n"

static void frames_get_their_defaults(void **state)
{
    (void)state;
    pf_plan *plan = plan_of(
        DUCT
        "output: {frames_every: 0.2, frames: [velocity, {field: mean_vorticity, slice: {X: 3},\n"
        "  box: {max: [99, 5, 99]}, range: [-1, 2], width: 500}]}");
    const pf_frame_info *speed = pf_plan_frame(plan, 0);
    const pf_frame_info *curl = pf_plan_frame(plan, 1);
    assert_true(pf_plan_describe(plan)->frames_every == 1 && !pf_plan_frame(plan, 2));
    assert_true(speed->component == -1 && isnan(speed->range[0]) && speed->plane.normal == 2);
    assert_true(speed->plane.position == 10 && speed->plane.pixels[1] == 320);
    assert_true(curl->component == 0 && curl->range[1] == 2 && curl->plane.position == 3);
    assert_true(curl->plane.max[0] == 5 && curl->plane.max[1] == 20 &&
                curl->plane.pixels[1] == 2000);
    pf_plan_destroy(plan);
}

static void bad_choices_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {DUCT "output: {fields: [vorticty]}",
         "t.yaml:4:19: unknown field \"vorticty\"; did you mean \"vorticity\"?"},
        {DUCT "output: {fields: [mean_solid]}", "unknown field \"mean_solid\""},
        {DUCT "output: {fields: []}", "the list is empty"},
        {DUCT "output: {fields_slice: {x: 1, y: 1}}", "one of x, y and z"},
        {DUCT "output: {fields_slice: {y: 11}}", "11 is outside what is shown, 0 to 10"},
        {DUCT "output: {fields_box: {min: [50, 0, 0], max: [60, 1, 1]}}", "outside the domain"},
        {DUCT "output: {frames: [{field: pressure, component: x}]}", "has one component"},
        {DUCT "output: {frames: [{field: pressure, range: [1]}]}", "a low and a higher value"},
        {DUCT "checkpoint: {every_wall: soon}", "\"soon\" is not a duration"},
        {NESTED "output: {fields_slice: {z: 0}}", "a 2D case is a slice already"},
        {NESTED "output: {frames: [{field: velocity, component: z}]}", "no z in 2D"}};
    pf_plan *plan = NULL;
    for (size_t k = 0; k < PF_COUNT_OF(cases); k++)
        assert_refused(try_plan(&plan, cases[k][0]), PF_ERROR_CASE, cases[k][1]);
}

static void bad_requests_touch_no_device(void **state)
{
    (void)state;
    rig setup = rig_start(DUCT);
    const pf_box cell = {{0}, {1, 1, 1}};
    double values[3];
    assert_refused(pf_simulation_read_field(setup.simulation, "rms_velocity", 0, &cell, values, 3),
                   PF_ERROR_ARGUMENT, "unknown field");
    assert_refused(pf_simulation_read_field(setup.simulation, "velocity", 0, &cell, values, 1),
                   PF_ERROR_ARGUMENT, "1 places times 3 components, not 1");
    const pf_plane planes[] = {{3, 1, {0, 0}, {1, 1}, {1, 1}},
                               {1, 10.1, {0, 0}, {1, 1}, {1, 1}},
                               {1, (double)NAN, {0, 0}, {1, 1}, {1, 1}},
                               {1, 1, {0, 1}, {1, 1}, {1, 1}},
                               {1, 1, {0, 0}, {1, 1}, {-1, -1}}};
    for (size_t k = 0; k < PF_COUNT_OF(planes); k++)
        assert_refused(
            pf_simulation_sample_plane(setup.simulation, "solid", &planes[k], values, 1, NULL),
            PF_ERROR_ARGUMENT, "the plane");
    assert_int_equal(work_since(setup.mock, 0), 0);
    rig_finish(&setup);
}

static void durations_are_read_in_their_usual_forms(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } good[] = {{"90", 90},         {"0", 0},         {"1e-3s", 0.001},   {" 15 Min ", 900},
                {"1.5h", 5400},     {"1h 30m", 5400}, {"2 days", 172800}, {"10:30", 630},
                {"01:30:00", 5400}, {"1-12", 129600}, {"1-0:30", 88200},  {"1-00:00:01", 86401}};
    static const char *const bad[] = {"",   "m",    "-5",  "5ms",   "1h30", "1:2:3:4",
                                      "1:", "0x10", "inf", "1e999", "1,5h"};
    double seconds = 0;
    for (size_t k = 0; k < PF_COUNT_OF(good); k++) {
        assert_true(pf_parse_duration(good[k].text, &seconds));
        assert_near(seconds, good[k].seconds, 0);
    }
    for (size_t k = 0; k < PF_COUNT_OF(bad); k++)
        assert_false(pf_parse_duration(bad[k], &seconds));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vorticity_is_second_order_across_seams_and_patch_edges),
        cmocka_unit_test(vorticity_of_a_stepped_flow_shows_no_seam),
        cmocka_unit_test(vorticity_between_nested_patches_takes_a_covered_cell),
        cmocka_unit_test(vorticity_of_a_quadratic_flow_is_exact_beside_walls),
        cmocka_unit_test(covered_cells_hold_the_mean_of_their_children),
        cmocka_unit_test(a_plane_takes_the_finest_cell_at_each_pixel),
        cmocka_unit_test(means_and_rms_are_those_of_the_samples),
        cmocka_unit_test(fields_ignore_the_device_the_blocks_the_split_and_being_read),
        cmocka_unit_test(averaging_costs_only_its_own_steps),
        cmocka_unit_test(a_divergence_ends_the_means_and_keeps_the_flow),
        scratch_test(means_continue_from_a_checkpoint_unless_their_start_changes),
        cmocka_unit_test(frames_get_their_defaults),
        cmocka_unit_test(bad_choices_are_refused),
        cmocka_unit_test(bad_requests_touch_no_device),
        cmocka_unit_test(durations_are_read_in_their_usual_forms)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
