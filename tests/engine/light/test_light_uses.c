/* Detectors and their gradients, controls, and what the light's keys and calls refuse. */
#include "cli/verify/reference.h"
#include "runtime/base/memory.h"
#include "tests/support/checkpoints.h"
#include "tests/support/command.h"
#include "tests/support/light.h"
#include "tests/support/species.h"

#include <patchflow/fields.h>
#include <patchflow/mock.h>

#include <errno.h>

#define STILL "fluid: {viscosity: 0.01}\nreference: {speed: 1, length: 1}\n"
#define SQUARE "domain: {size: [1, 1], cell: 0.1}\n" STILL
#define SUN "sources: [{name: sun, type: beam, direction: [0, -1], irradiance: 8}]"
#define FILM(more) "detectors: [{name: film, center: [0.5, 0], size: [1], pixels: [5]" more "}]"
#define DYE "species: [{name: dye, initial: 1 + x*y, absorption: 2, photolysis: 3}]\n"

/* The root mean square error of a dyed disc's chords, seen at a slant through two levels. */
static double chord_error(int cells)
{
    pf_simulation *lit = start_flow(
        "domain: {size: [1, 1], cell: %.17g}\n" STILL
        "refine: [{level: 1, min: [0, 0], max: [0.5, 1]}]\n"
        "species: [{name: dye, initial: '(x - 0.5)^2 + (y - 0.5)^2 < 0.09', absorption: 1}]\n"
        "light:\n  sources: [{type: beam, direction: [3, -4], irradiance: 1, fluence: false}]\n"
        "  detectors: [{name: film, center: [1.1, -0.3], size: [0.8], pixels: [200]}]",
        1.0 / cells);
    assert_null(pf_plan_find_field(pf_simulation_plan(lit), "fluence_rate"));
    float *logs = pixels_of(lit, "film", PF_DETECTOR_LOG_TRANSMISSION);
    double sum = 0;
    for (int k = 0; k < 200; k++)
        sum += pow((double)logs[k] + 2 * sqrt(fmax(0.09 - pow((k - 99.5) * 0.004, 2), 0)), 2);
    test_free(logs);
    pf_simulation_destroy(lit);
    return sqrt(sum / 200);
}

static void a_discs_radiograph_converges_to_its_chords(void **state)
{
    (void)state;
    const double errors[] = {chord_error(16), chord_error(64), chord_error(256)};
    assert_true(errors[1] < errors[0] / 3 && errors[2] < errors[1] / 3 && errors[2] < 2.5e-3);
}

/* Columns rise with x and rows with z, and counts fall with the distance and the slant. */
static void a_cone_has_four_outputs(void **state)
{
    (void)state;
    pf_simulation *lit = start_flow(
        "domain: {size: [1, 1, 1], cell: 0.25}\n" STILL
        "bodies: [{shape: box, min: [0.6, 0.4, 0], max: [1, 0.6, 0.4]}]\n"
        "light:\n  absorption: 1e-9\n  sources: [{type: point, at: [0.5, 3, 0.5], power: 50}]\n"
        "  detectors: [{name: film, center: [0.5, -1, 0.5], size: [2, 2], pixels: [2, 2]}]");
    float values[PF_DETECTOR_OUTPUTS][4];
    assert_ok(pf_simulation_read_detector(
        lit, "film", (float *[]){values[0], values[1], values[2], values[3]}, 4));
    const double distance = sqrt(16.5);
    const double depth = 1e-9 * distance / 4;
    const double counts = 50 / (4 * M_PI * 16.5) * 4 / distance;
    const double clear[] = {1, depth, counts, -depth};
    const float dark[] = {0, 1, 0, -INFINITY};
    for (int output = 0; output < PF_DETECTOR_OUTPUTS; output++)
        for (int k = 0; k < 4; k++)
            if (k == 1)
                assert_true(values[output][k] == dark[output]);
            else
                assert_near((double)values[output][k], clear[output], 1e-7 * fabs(clear[output]));
    pf_simulation_destroy(lit);
}

/* Every pixel's ray runs along a face, or through corners, of all three levels. */
static void rays_along_faces_count_each_cell_once(void **state)
{
    (void)state;
    pf_simulation *lit = start_flow(
        "units: lattice\ndomain: {size: [16, 16]}\nfluid: {viscosity: 0.1}\n"
        "refine: [{level: 2, min: [6, 6], max: [9, 10]}]\nspecies: [{name: dye, initial: 1, "
        "absorption: 1}]\n"
        "light:\n  sources:\n    - {name: a, type: beam, direction: [0, 1], irradiance: 1}\n"
        "    - {name: b, type: beam, direction: [2e-15, -1], irradiance: 1}\n"
        "    - {name: c, type: beam, direction: [-1, -1], irradiance: 1}\n"
        "  detectors:\n    - {name: a, source: a, center: [8, 16], size: [15], pixels: [15]}\n"
        "    - {name: b, source: b, center: [8.00000000000001, 0], size: [15], pixels: [15]}\n"
        "    - {name: c, source: c, center: [8, 0], normal: [0, 1], size: [15], pixels: [15]}\n");
    for (int k = 0; k < 3; k++) {
        float *logs =
            pixels_of(lit, (const char *[]){"a", "b", "c"}[k], PF_DETECTOR_LOG_TRANSMISSION);
        for (int pixel = 0; pixel < 15; pixel++)
            assert_near((double)logs[pixel], k < 2 ? -16 : -M_SQRT2 * (15 - pixel), 1e-6);
        test_free(logs);
    }
    pf_simulation_destroy(lit);
}

enum { PIXELS = 63, MOST_CELLS = 1 << 15 };

typedef struct {
    pf_simulation *lit;
    size_t pixels;
    float seeds[PF_DETECTOR_OUTPUTS][PIXELS];
    double change[3][MOST_CELLS]; /* of the ink's concentration, by level */
} fitting;

/* Sets the ink to 1 + times·change, and returns the sum of seed × output. */
static double objective(fitting *fit, double times)
{
    static double values[MOST_CELLS];
    const pf_plan *plan = pf_simulation_plan(fit->lit);
    for (int l = 0; l < pf_plan_describe(plan)->levels; l++) {
        const pf_box *box = &pf_plan_level(plan, l)->bounds;
        for (int64_t k = 0; k < box_cells(box); k++)
            values[k] = 1 + times * fit->change[l][k];
        assert_ok(
            pf_simulation_write_species(fit->lit, "ink", l, box, values, (size_t)box_cells(box)));
    }
    double sum = 0;
    for (pf_detector_output output = 0; output < PF_DETECTOR_OUTPUTS; output++) {
        float *pixels = pixels_of(fit->lit, "film", output);
        for (size_t k = 0; k < fit->pixels; k++)
            sum += isinf(pixels[k]) ? 0 : (double)fit->seeds[output][k] * (double)pixels[k];
        test_free(pixels);
    }
    return sum;
}

/* The gradient's product with the change, in which the ink absorbs 0.15. */
static double slope_of(fitting *fit)
{
    static double gradient[MOST_CELLS];
    const pf_plan *plan = pf_simulation_plan(fit->lit);
    const float *const seeds[] = {fit->seeds[0], fit->seeds[1], fit->seeds[2], fit->seeds[3]};
    (void)objective(fit, 0);
    double sum = 0;
    for (int l = 0; l < pf_plan_describe(plan)->levels; l++) {
        pf_box half = pf_plan_level(plan, l)->bounds;
        const int last = pf_plan_describe(plan)->dimensions - 1;
        const int64_t sides[] = {half.size[last] / 2, half.size[last] - half.size[last] / 2};
        const double *change = fit->change[l];
        for (int part = 0; part < 2; part++) {
            half.size[last] = sides[part];
            assert_ok(pf_simulation_detector_gradient(fit->lit, "film", seeds, PIXELS, l, &half,
                                                      gradient, MOST_CELLS));
            for (int64_t k = 0; k < box_cells(&half); k++)
                sum += 0.15 * gradient[k] * *change++;
            half.min[last] += sides[part];
        }
    }
    return sum;
}

static void check_gradient(fitting *fit, uint64_t seed, pf_detector_output output)
{
    memset(fit->seeds, 0, sizeof fit->seeds);
    for (size_t k = 0; k < PIXELS; k++)
        fit->seeds[output][k] = (float)draw_between(&seed, 0.1, 1);
    const double slope = slope_of(fit);
    assert_true(slope != 0);
    if (output == PF_DETECTOR_LOG_TRANSMISSION) /* which is linear, so this is the dot product */
        assert_near(objective(fit, 64) - objective(fit, 0), 64 * slope, 64e-7 * fabs(slope));
    else
        assert_near(64 * (objective(fit, 1.0 / 128) - objective(fit, -1.0 / 128)), slope,
                    1e-4 * fabs(slope));
}

static void gradients_pass_dot_products_and_finite_differences(void **state)
{
    (void)state;
    static fitting fit;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const case_text given = random_lit_case(seed);
        fit.lit = create_on("cpu:1", random_plan(&given, seed));
        fit.pixels = given.dimensions == 2 ? 37 : PIXELS;
        assert_ok(pf_simulation_initialize(fit.lit));
        assert_ok(pf_simulation_step(fit.lit, (int64_t)seed % 2));
        uint64_t stream = seed;
        for (int l = 0; l < pf_plan_describe(pf_simulation_plan(fit.lit))->levels; l++) {
            assert_true(box_cells(&pf_plan_level(pf_simulation_plan(fit.lit), l)->bounds) <=
                        MOST_CELLS);
            for (int k = 0; k < MOST_CELLS; k++)
                fit.change[l][k] = draw(&stream, 65) / 64.0;
        }
        for (pf_detector_output output = 0; output < PF_DETECTOR_OUTPUTS; output++)
            check_gradient(&fit, seed, output);
        pf_simulation_destroy(fit.lit);
    }
}

static double fluence_in_corner(pf_simulation *lit)
{
    double value = 0;
    assert_ok(pf_simulation_read_field(lit, "fluence_rate", 0, &(pf_box){{0, 0, 0}, {1, 1, 1}},
                                       &value, 1));
    return value;
}

static void light_follows_its_interval_and_its_powers(void **state)
{
    (void)state;
    pf_simulation *lit = start_flow(SQUARE DYE "light: {every_steps: 3, " SUN "}");
    const double first = fluence_in_corner(lit);
    assert_ok(pf_simulation_step(lit, 2));
    assert_true(fluence_in_corner(lit) == first);
    assert_ok(pf_simulation_step(lit, 1));
    const double bleached = fluence_in_corner(lit);
    assert_true(bleached > first);
    assert_ok(pf_simulation_set_power(lit, "sun", 2));
    assert_true(budget_of(lit, "sun").emitted == 2 && fluence_in_corner(lit) == bleached);
    assert_ok(pf_simulation_step(lit, 1));
    assert_true(fluence_in_corner(lit) == bleached / 4);
    assert_ok(pf_simulation_initialize(lit));
    assert_true(fluence_in_corner(lit) == first / 4);
    assert_ok(pf_simulation_write_species(lit, "dye", 0, &(pf_box){{0, 0, 0}, {1, 10, 1}},
                                          (double[10]){0}, 10));
    assert_true(fluence_in_corner(lit) == 2);
    pf_simulation_destroy(lit);
}

/* One checkpoint is taken while a power waits, and one while the fluence rate lags. */
static void checkpoints_keep_powers_and_a_lagging_fluence_rate(void **state)
{
    (void)state;
    for (int wait = 0; wait < 2; wait++) {
        pf_simulation *both[2];
        for (int k = 0; k < 2; k++)
            both[k] =
                start_flow(SQUARE DYE "bodies: [{shape: circle, center: [0.5, 0.5], radius: 0.2}]\n"
                                      "light: {every_steps: 5, " SUN "}");
        assert_ok(pf_simulation_step(both[0], 1));
        assert_ok(pf_simulation_set_power(both[0], "sun", 3));
        assert_ok(pf_simulation_step(both[0], 2 * wait));
        save(both[0], "a.h5");
        assert_ok(try_restore(both[1], "a.h5"));
        assert_string_equal(hash_of(both[0]).text, hash_of(both[1]).text);
        for (int k = 0; k < 2; k++)
            assert_ok(pf_simulation_step(both[k], 6));
        assert_string_equal(hash_of(both[0]).text, hash_of(both[1]).text);
        assert_true(budget_of(both[1], NULL).emitted == 3);
        pf_simulation_destroy(both[0]);
        pf_simulation_destroy(both[1]);
    }
}

/* Asserts that the file has steps 0, 1, ..., and returns their number. */
static int count_records(pf_simulation *lit, float first[5])
{
    float pixels[5];
    for (int64_t count = 0, step = 0;; count++) {
        float *const values[PF_DETECTOR_OUTPUTS] = {count == 0 ? first : pixels};
        assert_ok(pf_plan_read_detector_record(pf_simulation_plan(lit), "film", "film.h5", count,
                                               &step, values, 5));
        if (step < 0)
            return (int)count;
        assert_int_equal(step, count);
    }
}

/* Each record meets a failure at every one of its writes in turn, also while the file grows. */
static void a_series_survives_failed_writes_and_rewinds(void **state)
{
    (void)state;
    pf_simulation *lit =
        start_flow(SQUARE DYE "light: {" SUN ", " FILM(", outputs: [counts, transmission]") "}");
    float *expected = pixels_of(lit, "film", PF_DETECTOR_TRANSMISSION);
    float first[5];
    for (int step = 0; step < 10; step++) {
        pf_status status = PF_ERROR_WRITE;
        for (int64_t nth = 1; status == PF_ERROR_WRITE; nth++) {
            assert_true(step == 0 || count_records(lit, first) >= step);
            if (step < 2 || step > 7)
                assert_ok(pf_mock_fail_file_operation(nth, ENOSPC, PF_MOCK_ONCE));
            status = pf_simulation_record_detector(lit, "film", "film.h5");
        }
        pf_mock_clear_file_fault();
        assert_ok(status);
        assert_ok(pf_simulation_step(lit, 1));
    }
    assert_int_equal(count_records(lit, first), 10);
    assert_memory_equal(first, expected, sizeof first);
    assert_int_equal(count_entries("."), 2);
    assert_ok(pf_simulation_initialize(lit));
    assert_ok(pf_simulation_step(lit, 3));
    assert_ok(pf_simulation_record_detector(lit, "film", "film.h5"));
    assert_int_equal(count_records(lit, first), 4);
    assert_refused(pf_simulation_record_detector(lit, "film", "channel.yaml"), PF_ERROR_MISMATCH,
                   "move it away");
    test_free(expected);
    pf_simulation_destroy(lit);
}

static void a_run_records_its_detectors_across_a_stop(void **state)
{
    (void)state;
    write_text("lit.yaml",
               SQUARE DYE "time: {steps: 7}\nlight: {" SUN ", " FILM(", every_steps: 2") "}");
    assert_contains(assert_exit(0, "run", "lit.yaml", "--out", "whole")->output, "absorbed");
    assert_exit(75, "run", "lit.yaml", "--out", "split", "--stop-at-step", "3");
    assert_exit(0, "run", "lit.yaml", "--out", "split");
    assert_same_files("whole/detectors/film.h5", "split/detectors/film.h5");
    assert_same_files("whole/detectors/film.png", "split/detectors/film.png");
    json_t *summary = json_of_file("split/summary.json");
    assert_near(number_at(summary, "light.emitted"), 8, 1e-12);
    assert_near(number_at(summary, "light.absorbed") +
                    number_at(summary, "light.sources.sun.escaped"),
                8, 1e-12);
    assert_contains(assert_exit(0, "run", "lit.yaml", "--out", "split", "--set", "time.steps=9",
                                "--set", "light.detectors.0.center=[0.4, 0]")
                        ->errors,
                    "film.h5.previous-1");
    assert_same_files("whole/detectors/film.h5", "split/detectors/film.h5.previous-1");

    /* The end moves back to the checkpoint, so no step is left to take. */
    assert_exit(75, "run", "lit.yaml", "--out=cut", "--set=time.steps=20", "--stop-at-step=7");
    assert_exit(0, "run", "lit.yaml", "--out=cut");
    assert_same_files("whole/detectors/film.h5", "cut/detectors/film.h5");
    assert_same_files("whole/detectors/film.png", "cut/detectors/film.png");
}

#define DISC(more)                                                                                 \
    "bodies: [{name: disc, shape: circle, center: [0.5, 0.5], radius: 0.2" more "}]\n"
#define SOURCE(keys) "light: {sources: [{" keys "}]}"

static void bad_light_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {DISC("") SOURCE("type: point, at: [0.5, 0.6], power: 1"),
         "inside the solid of the opaque body \"disc\""},
        {DISC("") SOURCE("type: line, from: [0, 0.5], to: [1, 0.6], power: 1"), "runs inside"},
        {DISC(", invert: true") SOURCE("type: point, at: [0.1, 0.1], power: 1"), "is inside"},
        {"bodies: [{shape: box, min: [-1, 0], max: [0.2, 1]}]\n" SOURCE(
             "type: point, at: [-0.5, 0.5], power: 1"),
         "is inside"},
        {DISC(", absorption: 1"), "add transparent: true"},
        {DISC(", transparent: true, transmittance: 90"), "a fraction up to 1"},
        {SOURCE("type: beam, direction: [0, 0], irradiance: 1"), "give a direction"},
        {SOURCE("type: beam, direction: [0, 1], irradiance: 1, power: 1"), "a beam takes no power"},
        {SOURCE("type: point, at: [0, 0]"), "\"power\" is missing"},
        {SOURCE("type: point, at: [1e300, 0], power: 1"), "move it closer"},
        {SOURCE("type: point, at: [0, 0], power: 1e30"), "above the limit"},
        {SOURCE("type: line, from: [0, 0], to: [0, 0], power: 1"), "use type: point"},
        {"light: {uvt: 0.9, " SUN "}", "add units: SI"},
        {"units: SI\nlight: {uvt: 101, " SUN "}", "a percentage up to 100"},
        {"light: {every_steps: 0, " SUN "}", "above zero"},
        {"light: {dose: true}", "no source adds"},
        {"light: {" FILM("") "}", "a detector needs light"},
        {"light: {" SUN ", " FILM(", source: moon") "}", "no source is called"},
        {"light: {" SUN ", " FILM(", normal: [1, 0]") "}", "only graze"},
        {"light: {" SUN ", " FILM(", across: [0, 1]") "}", "lay it in its plane"},
        {"light: {sources: [{type: point, at: [0.5, 0], power: 1}], " FILM("") "}", "only graze"},
        {"light: {sources: [{type: line, from: [0, 1], to: [1, 1], power: 1}], " FILM("") "}",
         "casts no image"},
        {"light: {" SUN ", detectors: [{name: ../a}]}", "cannot name a file"},
        {"light: {" SUN ", detectors: [{center: [0, 0], size: [1, 1], pixels: [2, 2]}]}",
         "a line in 2D"}};
    for (size_t k = 0; k < PF_COUNT_OF(cases); k++) {
        pf_plan *plan = NULL;
        char *text = NULL;
        assert_ok(pf_format(&text, SQUARE "%s", cases[k][0]));
        assert_refused(try_plan(&plan, text), PF_ERROR_CASE, cases[k][1]);
        assert_contains(pf_last_error(), "t.yaml:");
        pf_free(text);
    }
}

static void useless_or_costly_light_gets_a_warning(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {DISC(", invert: true") "light: {" SUN "}", "hide source \"sun\""},
        {"light: {" SUN ", detectors: [{center: [0.5, 1], size: [1], pixels: [5]}]}",
         "has not crossed"},
        {DYE SOURCE("type: line, from: [0, 0], to: [1, 0], power: 1"),
         "set light.every_steps to 20"},
        {DYE
         "light: {every_steps: 20, sources: [{type: line, from: [0, 0], to: [1, 0], power: 1}]}",
         NULL},
        {DISC("") SOURCE("type: point, at: [0.5, 0.7], power: 1"), NULL}};
    for (size_t k = 0; k < PF_COUNT_OF(cases); k++) {
        pf_plan *plan = plan_of(SQUARE "%s", cases[k][0]);
        assert_true(cases[k][1] ? warns_of(plan, cases[k][1])
                                : !warns_of(plan, "light") && !warns_of(plan, "source"));
        pf_plan_destroy(plan);
    }
}

static void bad_calls_are_refused(void **state)
{
    (void)state;
    pf_simulation *lit = create_on("cpu:1", plan_of(SQUARE "light: {" SUN ", " FILM("") "}"));
    float pixels[5] = {0, 0, NAN};
    float *const values[PF_DETECTOR_OUTPUTS] = {pixels};
    const float *const seeds[PF_DETECTOR_OUTPUTS] = {NULL, NULL, pixels};
    const pf_box box = {{0, 0, 0}, {2, 1, 1}};
    double gradient[2];
    pf_light_budget budget;
    assert_refused(pf_simulation_light_budget(lit, NULL, &budget), PF_ERROR_STATE, "initialize");
    assert_ok(pf_simulation_initialize(lit));
    assert_refused(pf_simulation_set_power(lit, "moon", 1), PF_ERROR_ARGUMENT, "\"sun\"");
    assert_refused(pf_simulation_set_power(lit, "sun", (double)NAN), PF_ERROR_ARGUMENT,
                   "give 0 to");
    assert_refused(pf_simulation_read_detector(lit, "film", values, 4), PF_ERROR_ARGUMENT,
                   "5 pixels");
    assert_refused(pf_simulation_detector_gradient(lit, "film", seeds, 5, 0, &box, gradient, 1),
                   PF_ERROR_ARGUMENT, "room for 1");
    assert_refused(pf_simulation_detector_gradient(lit, "film", seeds, 5, 0, &box, gradient, 2),
                   PF_ERROR_ARGUMENT, "seed 2 of counts");
    pixels[2] = 3e38F;
    assert_refused(pf_simulation_detector_gradient(lit, "film", seeds, 5, 0, &box, gradient, 2),
                   PF_ERROR_OVERFLOW, "pixel 2");
    assert_ok(pf_simulation_step(lit, 1));
    pf_simulation_destroy(lit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_discs_radiograph_converges_to_its_chords),
        cmocka_unit_test(a_cone_has_four_outputs),
        cmocka_unit_test(rays_along_faces_count_each_cell_once),
        cmocka_unit_test(gradients_pass_dot_products_and_finite_differences),
        cmocka_unit_test(light_follows_its_interval_and_its_powers),
        scratch_test(checkpoints_keep_powers_and_a_lagging_fluence_rate),
        scratch_test(a_series_survives_failed_writes_and_rewinds),
        scratch_test(a_run_records_its_detectors_across_a_stop),
        cmocka_unit_test(bad_light_is_refused),
        cmocka_unit_test(useless_or_costly_light_gets_a_warning),
        cmocka_unit_test(bad_calls_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
