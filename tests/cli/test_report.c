/* report.html and the PNG frames: what they show for each way that a run can end. */
#include "cli/console.h"
#include "cli/pictures/memory_file.h"
#include "cli/report/frames.h"
#include "cli/report/ranges.h"
#include "cli/report/report.h"
#include "cli/report/slice.h"
#include "cli/report/traces.h"
#include "cli/report/views.h"
#include "tests/support/command.h"
#include "tests/support/flows.h"

#include <errno.h>
#include <patchflow/mock.h>
#include <png.h>
#include <stdlib.h>

static const char room[] =
    "units: SI\n"
    "domain: {origin: [-1, 0, 2], size: [3.2, 1.6, 1.6], cell: 0.1}\n"
    "fluid: {viscosity: 0.1}\n"
    "reference: {speed: 1, length: 0.2}\n"
    "time: {steps: 2}\n"
    "initial: {velocity: [0.3, 0.4, 0], pressure: 0.01 * x}\n"
    "bodies: [{name: a, shape: sphere, center: [0, 0.5, 2.6], radius: 0.15},\n"
    "         {name: a.b, shape: box, min: [1, 1, 3], max: [1.2, 1.4, 3.2]}]\n"
    "refine: [{level: 1, min: [-0.3, 0.2, 2.3], max: [0.3, 0.8, 2.9]}]\n"
    "probes: [{name: =p, at: [0.5, 0.25, 2.6]}, {name: far, at: [0.5, 1.25, 3.4]}]\n";

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

static void test_cuts_go_through_the_bodies(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow("%s", room);
    const pf_plan *plan = pf_simulation_plan(simulation);
    flow_view views[MOST_VIEWS];
    assert_int_equal(views_choose(plan, views), 4);
    static const double expected[][3] = {{2, 2.6, 0}, {2, 2.6, 1}, {1, 0.5, 0}, {2, 3.1, 0}};
    for (int view = 0; view < 4; view++) {
        assert_int_equal(views[view].plane.normal, (int)expected[view][0]);
        assert_near(views[view].plane.position, expected[view][1], 1e-12);
        assert_int_equal(views[view].is_close_up, expected[view][2] != 0);
    }
    double min[3];
    double max[3];
    bool inverted = true;
    assert_ok(pf_plan_body_bounds(plan, 0, min, max, &inverted));
    assert_near(min[0], -0.15, 1e-12);
    assert_near(max[2], 2.75, 1e-12);
    assert_false(inverted);
    assert_refused(pf_plan_body_bounds(plan, 2, min, max, &inverted), PF_ERROR_ARGUMENT, "body 2");
    assert_refused(pf_plan_probe_position(plan, -1, min), PF_ERROR_ARGUMENT, "probe -1");
    pf_simulation_destroy(simulation);
}

static void test_a_slice_has_the_patch_the_probe_and_the_values(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow("%s", room);
    const pf_plan *plan = pf_simulation_plan(simulation);
    slice cut;
    assert_ok(slice_open(&cut, simulation, &(pf_plane){2, 2.6, {-1, 0}, {2.2, 1.6}, {500, 500}}));
    assert_int_equal(cut.panel.image.columns, 64);
    assert_int_equal(cut.patch_edges.count, 4);
    const figure_span top = cut.patch_edges.items[1];
    assert_near(top.from[0], -0.3, 1e-12);
    assert_near(top.to[0], 0.3, 1e-12);
    assert_near(top.to[1], 0.8, 1e-12);
    assert_true(cut.solid[10 * 64 + 20] && !cut.solid[20 * 64 + 10]);
    assert_int_equal(cut.probes.curve.count, 1);
    assert_near(cut.probes.curve.y[0], 0.25, 0);
    assert_ok(slice_show(&cut, pf_plan_find_field(plan, "velocity"), MAGNITUDE));
    assert_near(cut.panel.image.values[20 * 64 + 10], 0.5, 1e-4);
    assert_ok(slice_show(&cut, pf_plan_find_field(plan, "velocity"), 1));
    assert_near(cut.panel.image.values[20 * 64 + 10], 0.4, 1e-4);
    assert_string_equal(cut.panel.image.bar.label, "velocity_y");
    assert_string_equal(cut.panel.image.bar.unit, "m/s");
    slice_release(&cut);
    pf_simulation_destroy(simulation);
}

static void test_a_wild_cell_does_not_set_the_colours(void **state)
{
    (void)state;
    static double values[10000];
    for (int cell = 0; cell < 10000; cell++)
        values[cell] = sin(cell);
    values[17] = 1e30;
    values[18] = (double)NAN;
    figure_image image = {.values = values, .columns = 100, .rows = 100};
    for (int kind = 0; kind < 2; kind++) {
        assert_ok(range_from_values(&image, &(pf_field_info){kind ? "vorticity" : "dye", "", 1}));
        assert_true(image.bar.max >= 1 && image.bar.max < 40);
        assert_int_equal(image.map, MAP_DIVERGING);
    }
    assert_true(survey_image(&image).has_gaps);
}

static void test_a_long_series_keeps_its_extremes(void **state)
{
    (void)state;
    memory_file file;
    assert_true(memory_file_open(&file));
    fputs("step,time,a.cd,a.b.cd,'=p.species.dye,\"light,\"\"x\"\n", file.stream);
    for (int row = 0; row < 100000; row++)
        fprintf(file.stream, "%d,%d,%d,,1,2\n", row, row, (row == 777) * 9 - (row == 778) * 5);
    fputs("100000,100000,99", file.stream);
    assert_true(memory_file_flush(&file));
    pf_simulation *simulation = start_flow("%s", room);
    FILE *series = fmemopen(file.bytes, file.size, "r");
    trace_set set;
    assert_ok(traces_read(&set, pf_simulation_plan(simulation), series));
    assert_int_equal(set.rows, 100000);
    assert_int_equal(set.groups, 3);
    const trace *traces = set.traces.items;
    assert_string_equal(traces[1].owner, "a.b");
    assert_string_equal(traces[2].owner, "=p");
    assert_string_equal(traces[2].quantity, "species.dye");
    assert_string_equal(traces[3].quantity, "light,\"x");
    double moment = 0;
    for (size_t index = 0; index < traces_length(&set); index++) {
        moment += traces[0].values[index] * traces[0].times[index];
        assert_true(index == 0 || traces[0].times[index] >= traces[0].times[index - 1]);
        assert_true(isnan(traces[1].values[index]));
    }
    assert_near(moment, 9 * 777 - 5 * 778, 0);
    assert_near(traces[0].times[traces_length(&set) - 1], 99999, 0);
    traces_release(&set);
    fclose(series);
    memory_file_release(&file);
    pf_simulation_destroy(simulation);
}

static void test_new_columns_and_sections_appear_by_themselves(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow("%s", room);
    write_text("series.csv", "step,time,far.fluence_rate\n1,0.5,3\n2,1,4\n");
    json_t *summary = json_of_text("{\"status\": \"done\", \"warnings\": [\"<i>\"], \"light\": "
                                   "{\"emitted\": 30.5}, \"species\":"
                                   " {\"dye\": {\"min\": 0.25, \"outlets\": {\"x_max\": {\"last\": "
                                   "1, \"mean\": -2, \"min\": 3,"
                                   " \"max\": null}}}}}");
    assert_int_equal(
        report_write(".", "a/room.yaml", pf_simulation_plan(simulation), simulation, summary, NULL),
        EXIT_DONE);
    const char *page = text_of_file("report.html");
    assert_contains(page, "<h3>The plane y = 0.5 m</h3>");
    assert_contains(page, ">vorticity_y (");
    assert_contains(page, "fluence_rate over time");
    assert_contains(page, "<p class=\"alert\">&#60;i&#62;</p>");
    assert_contains(page, "emitted <span class=\"unit\">(W)</span></th><td>30.5</td>");
    assert_contains(page, "<th>min</th><td>0.25</td>");
    assert_contains(page,
                    "outlets.x_max</th><td>1</td><td>&#8722;2</td><td>3</td><td>&#8211;</td>");
    pf_simulation_destroy(simulation);
}

static void test_a_name_adds_no_markup(void **state)
{
    (void)state;
    assert_exit(0, "run", "channel.yaml", "--out", "plain");
    assert_exit(0, "run", "channel.yaml", "--out", "odd", "--set", "bodies.0.name='<b>,\"=x'",
                "--set", "refine.0.around='<b>,\"=x'", "--set", "probes.0.name='</svg>&lt;'");
    const char *plain = text_of_file("plain/report.html");
    const char *odd = text_of_file("odd/report.html");
    assert_contains(odd, "<th colspan=\"6\">&#60;b&#62;,&#34;=x</th>");
    assert_contains(odd, "<tspan>&#60;b&#62;,&#34;=x</tspan>");
    assert_contains(odd, "<tspan>&#60;/svg&#62;&#38;lt;</tspan>");
    assert_int_equal(count_of(odd, "<"), count_of(plain, "<"));
    assert_int_equal(count_of(odd, "\""), count_of(plain, "\""));
    assert_contains(text_of_file("odd/series.csv"), ",\"<b>,\"\"=x.cd\",");
    assert_null(strstr(odd, "<script"));
    assert_int_equal(count_of(odd, "href=\""),
                     count_of(odd, "href=\"data:image/png") + count_of(odd, "href=\"#"));
}

static void test_every_end_has_a_report(void **state)
{
    (void)state;
    assert_exit(5, "run", "channel.yaml", "--out", "wild", "--set", "numerics.collision=bgk",
                "--set", "fluid.viscosity=1e-6", "--set", "time={steps: 5000, lattice_speed: 0.3}");
    const char *page = text_of_file("wild/report.html");
    assert_contains(page, ">diverged</span>");
    assert_contains(page, "A map of pressure");
    assert_exit(4, "run", "channel.yaml", "--out", "broken", "--device", "mock", "--fault",
                "cuGraphLaunch:1:700");
    page = text_of_file("broken/report.html");
    assert_contains(page, ">failed</span>");
    assert_contains(page, "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_contains(page, "The layout of the case");
}

static void assert_same_picture(const char *path, const char *other_path, png_uint_32 width)
{
    void *pixels[2];
    png_image headers[2] = {{.version = PNG_IMAGE_VERSION}, {.version = PNG_IMAGE_VERSION}};
    for (int side = 0; side < 2; side++) {
        assert_true(png_image_begin_read_from_file(&headers[side], side ? other_path : path));
        pixels[side] = malloc(PNG_IMAGE_SIZE(headers[side]));
        assert_true(png_image_finish_read(&headers[side], NULL, pixels[side], 0, NULL));
        assert_int_equal(headers[side].width, width);
        assert_int_equal(headers[side].height, headers[0].height);
    }
    assert_memory_equal(pixels[0], pixels[1], PNG_IMAGE_SIZE(headers[0]));
    free(pixels[0]);
    free(pixels[1]);
}

/* Without a reference, the vorticity's range has to come from the flow. */
#define FILM                                                                                       \
    "run", "channel.yaml", "--set", "reference=null", "--set", "time={steps: 205, step: 0.0005}",  \
        "--set", "output.frames_every_steps=100", "--set",                                         \
        "output.frames=[{field: vorticity, width: 480}, {field: vorticity, range: [0, 1]}]"

static void test_a_resume_changes_neither_frames_nor_histories(void **state)
{
    (void)state;
    assert_exit(0, FILM, "--out", "whole");
    assert_exit(75, FILM, "--out", "split", "--stop-at-step", "150");
    assert_contains(text_of_file("split/report.html"), ">stopped</span> at t = 0.075, after 150");
    const char *ranges = text_of_file("split/frames/ranges.json");
    assert_exit(0, FILM, "--out", "split");
    assert_string_equal(text_of_file("split/frames/ranges.json"), ranges);
    assert_contains(text_of_file("split/report.html"), "which has 20 samples");
    assert_same_picture("whole/frames/vorticity-000000000200.png",
                        "split/frames/vorticity-000000000200.png", 480);
    assert_same_picture("whole/frames/vorticity.2-000000000200.png",
                        "split/frames/vorticity.2-000000000200.png", 1280);
}

static int write_pictures(pf_simulation *simulation, json_t *summary)
{
    EXIT_TRY(frames_write(".", simulation));
    return report_write(".", "box.yaml", pf_simulation_plan(simulation), simulation, summary, NULL);
}

static void test_each_refused_allocation_or_write_is_survived(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("{units: lattice, domain: {size: [48, 8]}, fluid: {viscosity: 0.1}, initial:"
                   " {velocity: [y / 200, 0]}, probes: [{at: [9, 4]}], output: {frames_every: 1,"
                   " frames: [{field: vorticity, width: 480}]}}");
    write_text("series.csv", "step,time,probe_0.pressure\n1,1,3\n2,2,4\n");
    json_t *summary = json_of_text("{\"status\": \"done\"}");
    /* The simulation keeps what its first fields allocate. */
    assert_int_equal(write_pictures(simulation, summary), EXIT_DONE);
    for (int kind = 0; kind < 2; kind++)
        for (int64_t nth = 1, refusals = 1; refusals > 0; nth++) {
            const int64_t before = pf_mock_count_file_refusals() + pf_mock_count_host_refusals();
            const int64_t blocks = pf_mock_count_host_blocks();
            remove("frames/ranges.json");
            write_text("report.html", "old");
            assert_ok(kind == 0 ? pf_mock_fail_file_operation(nth, ENOSPC, PF_MOCK_ONCE)
                                : pf_mock_fail_host_allocation(nth, PF_MOCK_ONCE));
            const int code = write_pictures(simulation, summary);
            pf_mock_clear_file_fault();
            pf_mock_clear_host_fault();
            refusals = pf_mock_count_file_refusals() + pf_mock_count_host_refusals() - before;
            const char *page = text_of_file("report.html");
            assert_int_equal(pf_mock_count_host_blocks(), blocks);
            assert_true(code == EXIT_DONE ||
                        code == (kind == 0 ? EXIT_CANNOT_WRITE : EXIT_NO_DEVICE));
            assert_true(strstr(page, "</html>") != NULL ||
                        (code != EXIT_DONE && strcmp(page, "old") == 0));
            assert_true(refusals > 0 || (code == EXIT_DONE && nth > 10));
        }
    pf_simulation_destroy(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cuts_go_through_the_bodies),
        cmocka_unit_test(test_a_slice_has_the_patch_the_probe_and_the_values),
        cmocka_unit_test(test_a_wild_cell_does_not_set_the_colours),
        cmocka_unit_test(test_a_long_series_keeps_its_extremes),
        scratch_test(test_new_columns_and_sections_appear_by_themselves),
        scratch_test(test_a_name_adds_no_markup),
        scratch_test(test_every_end_has_a_report),
        scratch_test(test_a_resume_changes_neither_frames_nor_histories),
        scratch_test(test_each_refused_allocation_or_write_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
