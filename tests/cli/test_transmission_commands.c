/* The transmission oracle, and the two commands that rest on it. */
#include "cli/bench/transmission/records.h"
#include "cli/verify/transmission/audit.h"
#include "tests/support/command.h"

#include <float.h>
#include <unistd.h>

/* ---- The oracle ---- */

static void expect_rounded(oracle_quantity quantity, oracle_pixel pixel, float expected)
{
    const bool exact = quantity != ORACLE_COUNTS && quantity != ORACLE_DEPTH_FROM_COUNTS;
    const float above = nextafterf(expected, INFINITY);
    const float below = nextafterf(expected, -INFINITY);
    assert_true(oracle_judge(quantity, &pixel, expected).rounded == expected);
    assert_true(oracle_screen(quantity, &pixel, expected).holds);
    assert_false(
        oracle_screen(quantity, &pixel, exact ? above : nextafterf(above, INFINITY)).holds);
    assert_false(
        oracle_screen(quantity, &pixel, exact ? below : nextafterf(below, -INFINITY)).holds);
    assert_false(oracle_screen(quantity, &pixel, NAN).holds);
}

static void the_oracle_knows_the_constants(void **state)
{
    (void)state;
    const oracle_pixel pixel = {{1, 10, 0, 0, 0, 0, 0.5F, 10, 1}};
    expect_rounded(ORACLE_TRANSMISSION, pixel, 0.36787944117144232F);
    expect_rounded(ORACLE_REMOVED, pixel, 0.63212055882855768F);
    expect_rounded(ORACLE_COUNTS, pixel, 3.6787944117144232F);
    expect_rounded(ORACLE_LOG_TRANSMISSION, pixel, -1);
    expect_rounded(ORACLE_INVERSE, pixel, 0.69314718055994531F);
    expect_rounded(ORACLE_DEPTH_FROM_COUNTS, pixel, -2.30258509299404568F);
    assert_int_equal(oracle_ulp_distance(1, nextafterf(1, 0)), 1);
    assert_int_equal(oracle_ulp_distance(-0x1p-149F, 0x1p-148F), 3);
    assert_int_equal(oracle_ulp_distance(0.0F, -0.0F), 0);
}

/* By its series, −log(1 − d) is 2^−42.8 ULP off a midpoint here, and so on it in FP64. */
static void the_oracle_rounds_once(void **state)
{
    (void)state;
    const oracle_pixel pixel = {.given[GIVEN_REMOVED] = 0x1.7ffffap-21F};
    const oracle_verdict verdict = oracle_screen(ORACLE_INVERSE, &pixel, 0x1.800002p-21F);
    assert_true(verdict.by_mpfr && verdict.holds);
    assert_true((float)verdict.reference == 0x1.800004p-21F);
    assert_near(log2(verdict.margin), -42.8, 0.1);
}

static void the_oracle_holds_the_side_conditions(void **state)
{
    (void)state;
    const oracle_pixel empty = {{0, 1}};
    assert_false(oracle_screen(ORACLE_REMOVED, &empty, -0.0F).holds);
    assert_false(oracle_screen(ORACLE_LOG_TRANSMISSION, &empty, 0.0F).holds);
    assert_false(oracle_screen(ORACLE_COUNTS, &empty, nextafterf(1, 2)).holds);
    assert_false(oracle_screen(ORACLE_COUNTS, &(oracle_pixel){{0.5F, 0x1p-149F}}, 0).holds);
}

/* At depth 0 the terms are 1, 2, 12 and 1, so the budget is 32 × 2^−24 × 16. */
static void the_oracle_applies_the_budgets(void **state)
{
    (void)state;
    const oracle_pixel pixel = {{0, 3, 1, 2, 4, 1, 0.75F}};
    assert_true(oracle_screen(ORACLE_DEPTH_GRADIENT, &pixel, -12 + 0x1p-15F).holds);
    assert_false(oracle_screen(ORACLE_DEPTH_GRADIENT, &pixel, -12 + 0x1.1p-15F).holds);
    assert_near(oracle_judge(ORACLE_BEAM_GRADIENT, &pixel, 4 + 0x1p-18F).error, 0.5, 1e-12);
    assert_near(oracle_judge(ORACLE_INVERSE_GRADIENT, &pixel, 4 - 0x1p-16F).error, 2, 1e-12);
    const float depths[] = {0, 0};
    const float seeds[] = {3, -1}; /* five pixels give 7, from magnitudes of 11 */
    assert_near(oracle_judge_beam_total(depths, seeds, 2, 5, 7 + 0x1p-16F).error,
                256.0 / (32 * 11 + 7), 1e-6);
}

/* ---- verify ---- */

static oracle_quantity spoiled;

static void spoil_one(const job *work, array_block results)
{
    float *last =
        array_at(results, (int)spoiled) + (job_sums(work, spoiled) ? 0 : work->length - 1);
    if (work->quantities & ONLY(spoiled) && work->length == 100)
        *last = oracle_is_gradient(spoiled) ? *last * 2 + 1e31F
                                            : nextafterf(nextafterf(*last, FLT_MAX), FLT_MAX);
}

static void one_wrong_value_of_any_quantity_is_rejected(void **state)
{
    (void)state;
    trial_setup setup = {.device_count = 2};
    assert_ok(pf_device_open(&setup.devices[0], "cpu:2"));
    assert_ok(pf_device_open(&setup.devices[1], "mock"));
    for (spoiled = 0; spoiled < ORACLE_QUANTITIES; spoiled++) {
        audit found = {.settings = {.points = 3, .samples = 100, .shards = 1}, .tamper = spoil_one};
        assert_ok(audit_run(&found, &setup));
        assert_false(audit_passes(&found));
        assert_true(found.suites[SUITE_SEEDED].bits_differ);
        assert_false(found.suites[SUITE_EDGES].bits_differ);
        for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
            assert_int_equal(found.suites[SUITE_SEEDED].scores[quantity].wrong,
                             quantity == spoiled);
        audit_release(&found);
    }
    pf_device_destroy(setup.devices[0]);
    pf_device_destroy(setup.devices[1]);
}

static void the_exhaustive_shards_cover_every_valid_float(void **state)
{
    (void)state;
    static const float ends[] = {FLT_MAX, 0x1.fffffep-1F};
    static const oracle_input inputs[] = {GIVEN_DEPTH, GIVEN_REMOVED};
    for (int k = 0; k < 2; k++) {
        const suite_id id = k ? SUITE_EVERY_REMOVED : SUITE_EVERY_DEPTH;
        suite_settings settings = {.exhaustive = true, .shards = 7};
        int64_t next = 0;
        for (; settings.shard < settings.shards; settings.shard++) {
            const suite part = suite_describe(id, &settings);
            assert_int_equal(part.first, next);
            next += part.work.length;
        }
        assert_true(signbit(suite_pixel(id, &settings, 0).given[inputs[k]]));
        assert_true(suite_pixel(id, &settings, 2).given[inputs[k]] == 0x1p-149F);
        assert_true(suite_pixel(id, &settings, next - 1).given[inputs[k]] == ends[k]);
    }
}

static void verify_writes_its_points_and_figures(void **state)
{
    (void)state;
    static const char *const files[] = {"v/outputs.svg",  "v/outputs.png", "v/weak.svg",
                                        "v/weak.png",     "v/tail.svg",    "v/tail.png",
                                        "v/manifest.json"};
    const finished *run =
        assert_exit(0, "verify", "--device", "mock", "transmission", "--points=5", "--out=v",
                    "--samples=300000", "--exhaustive", "--shard=5100/10000");
    assert_contains(run->output, "\nACCEPT");
    for (size_t k = 0; k < sizeof files / sizeof *files; k++)
        assert_int_equal(access(files[k], R_OK), 0);
    json_t *found = json_of_file("v/validation.json");
    assert_int_equal(json_array_size(value_at(found, "sweeps.tail.counts")), 5);
    assert_near(number_at(found, "sweeps.tail.counts.1.input.depth"), 110, 0);
    assert_near(number_at(found, "sweeps.tail.counts.1.reference"), 1.68891190e-18, 1e-25);
    assert_near(number_at(found, "sweeps.tail.transmission.1.result"), 0, 0);
    assert_near(number_at(found, "sweeps.range.removed.4.error"), exp(-20) * 0x1p24, 1e-9);
    assert_near(number_at(found, "sweeps.inverse.inverse.4.result"), M_LN10, 1e-6);
    assert_near(number_at(found, "suites.seeded.quantities.counts.values"), 300000, 0);
    assert_near(number_at(found, "suites.every-depth.length"), 213909.5, 0.5);
    assert_true(number_at(found, "suites.hardest.quantities.inverse.hardest.margin") < 0x1p-42);
    assert_true(json_is_true(value_at(found, "suites.seeded-scalar.same_bits")));
}

static void bad_lines_are_refused(void **state)
{
    (void)state;
    assert_contains(assert_exit(2, "verify", "transmission", "--points=2")->errors, "3 to 4097");
    assert_contains(assert_exit(2, "verify", "transmission", "--shard=0/2")->errors,
                    "--exhaustive");
    assert_exit(2, "verify", "transmission", "--exhaustive", "--shard=2/2");
    assert_exit(2, "verify", "transmission", "--exhaustive", "--shard=2");
    assert_exit(2, "verify", "transmission", "--samples=1e6");
    assert_exit(2, "bench", "transmission", "--size=2^31");
    assert_exit(2, "bench", "transmission", "--size=2^99999999999999999999");
    assert_contains(assert_exit(2, "bench", "transmission", "--batches=4")->errors, "from 5");
    assert_contains(assert_exit(3, "bench", "transmission", "--device=mock", "--size=2^30")->errors,
                    "lower --size");
    assert_exit(4, "bench", "transmission", "--device=mock", "--size=9", "--fault=kernel:1:700");
    assert_int_equal(count_entries("."), 1);
    assert_contains(assert_exit(2, "verify", "--out", "transmission", "--points=5")->errors,
                    "unknown option");
}

/* ---- bench ---- */

static void bench_writes_its_samples(void **state)
{
    (void)state;
    assert_exit(0, "bench", "transmission", "--device=mock", "--size=2^10", "--batches=6",
                "--iterations=1", "--warm-up=0", "--out=b");
    assert_int_equal(access("b/manifest.json", R_OK), 0);
    json_t *records = value_at(json_of_file("b/benchmark.json"), "records");
    assert_int_equal(json_array_size(records), 3 * 21);
    static const int arrays[] = {5, 5, 6, 6, 6, 8, 8, 2};
    for (size_t k = 0; k < json_array_size(records); k++) {
        json_t *one = json_array_get(records, k);
        if (k < sizeof arrays / sizeof *arrays)
            assert_near(number_at(one, "bytes"), arrays[k] * 4096, 0);
        assert_true(json_is_null(value_at(one, "wrong")));
        assert_int_equal(json_array_size(value_at(one, "seconds.samples")), 6);
        assert_true(number_at(one, "seconds.least") <= number_at(one, "seconds.median"));
        assert_true(number_at(one, "seconds.median") <= number_at(one, "seconds.most"));
        assert_near(number_at(one, "scratch_bytes"), 32, 0);
    }
}

/* The device's input is changed behind the check's back, in the first period and in the last. */
static void bench_does_not_time_a_wrong_result(void **state)
{
    (void)state;
    enum { LENGTH = 140000 };
    const timing_settings settings = {1, 0, LEAST_BATCHES};
    pf_device *device = NULL;
    testbed bed;
    record taken;
    assert_ok(pf_device_open(&device, "cpu:2"));
    assert_ok(testbed_open(&bed, device, LENGTH));
    assert_ok(testbed_fill(&bed, DEPTHS_ORDINARY));
    assert_ok(record_take(&taken, &bed, &workloads[4], &settings));
    assert_null(taken.wrong);
    for (int place = 0; place < 2; place++) {
        assert_ok(testbed_fill(&bed, DEPTHS_ORDINARY));
        for (int64_t index = place ? LENGTH - 1 : 0; index < LENGTH; index += bed.period)
            array_at(bed.on.inputs, GIVEN_DEPTH)[index] += 1;
        assert_ok(record_take(&taken, &bed, &workloads[0], &settings));
        assert_non_null(taken.wrong);
        assert_true(taken.work.median == 0);
    }
    testbed_close(&bed);
    pf_device_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_oracle_knows_the_constants),
        cmocka_unit_test(the_oracle_rounds_once),
        cmocka_unit_test(the_oracle_holds_the_side_conditions),
        cmocka_unit_test(the_oracle_applies_the_budgets),
        cmocka_unit_test(one_wrong_value_of_any_quantity_is_rejected),
        cmocka_unit_test(the_exhaustive_shards_cover_every_valid_float),
        scratch_test(verify_writes_its_points_and_figures),
        scratch_test(bad_lines_are_refused),
        scratch_test(bench_writes_its_samples),
        cmocka_unit_test(bench_does_not_time_a_wrong_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
