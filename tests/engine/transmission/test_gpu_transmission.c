/* The transmission operator on a real GPU. */
#include "tests/engine/transmission/refusals_suite.h"
#include "tests/engine/transmission/results_suite.h"
#include "tests/support/flows.h"

static const int64_t LONGEST = PF_TRANSMISSION_MAX_LENGTH;

static void fill(float *array, float value, int64_t length)
{
    assert_ok(pf_queue_enter(stream_owner));
    assert_ok(pf_queue_fill(stream_owner, array, pf_float_bits(value), (size_t)length));
    assert_ok(pf_queue_leave(stream_owner));
}

static float element(pf_transmission *workspace, const float *array, int64_t index)
{
    float value = 0;
    assert_ok(pf_transmission_download(workspace, 1, array + index, &value));
    return value;
}

/* Both arrays have room for an element past the end. */
static void expect_right_to_the_end(pf_transmission *workspace, float *depth, float *result)
{
    const pf_transmission_outputs outputs = {.transmission = result};
    fill(depth, 1, LONGEST - 1);
    fill(depth + LONGEST - 1, -2, 2);
    fill(result, 7, LONGEST + 1);
    REFUSE(forward(workspace, PF_CHECKED, LONGEST, depth, NULL, &outputs), "depth[2147483646]");
    assert_true(element(workspace, result, 0) == 7);

    fill(depth + LONGEST - 1, 2, 1);
    assert_ok(pf_transmission_forward(workspace, PF_CHECKED, LONGEST, depth, NULL, &outputs));
    assert_true(element(workspace, result, 0) == 0.367879441171F);
    assert_true(element(workspace, result, LONGEST - 2) == 0.367879441171F);
    assert_true(element(workspace, result, LONGEST - 1) == 0.135335283237F);
    assert_true(element(workspace, result, LONGEST) == 7);
}

/* With a depth of 0 the total is the sum of the seeds, which is exact: 2^31 − 2 ones, and a last
 * seed that takes all but 126 away. */
static void expect_whole_sum(pf_transmission *workspace, float *depth, float *seeds)
{
    fill(depth, 0, LONGEST);
    fill(seeds, 1, LONGEST + 1);
    fill(seeds + LONGEST - 1, -2147483520.0F, 1);
    assert_ok(pf_transmission_gradient(
        workspace, PF_CHECKED, LONGEST, depth, &(pf_beam){PF_BEAM_DEVICE_SCALAR, 0, seeds},
        &(pf_transmission_seeds){.counts = seeds}, NULL, on.results.start));
    assert_true(element(workspace, on.results.start, 0) == 126);
}

static void the_longest_call_is_right_at_its_last_element(void **state)
{
    (void)state;
    pf_transmission *workspace = NULL;
    float *depth = NULL;
    float *result = NULL;
    uint64_t free_bytes = 0;
    assert_ok(pf_device_free_bytes(tested, &free_bytes));
    if (free_bytes < (uint64_t)17 << 30)
        skip();
    assert_ok(pf_transmission_create(&workspace, tested, LONGEST, pf_queue_stream(stream_owner)));
    assert_ok(pf_transmission_allocate(workspace, LONGEST + 2, &depth));
    assert_ok(pf_transmission_allocate(workspace, LONGEST + 2, &result));
    for (int shift = 0; shift < 2; shift++) {
        expect_right_to_the_end(workspace, depth + shift, result);
        expect_whole_sum(workspace, depth + shift, result);
    }
    pf_transmission_destroy(workspace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RESULT_TESTS, REFUSAL_TESTS, DRIVER_TESTS,
        cmocka_unit_test(the_longest_call_is_right_at_its_last_element)};
    if (skips_without_gpu())
        return TEST_SKIPPED;
    assert_ok(pf_device_open(&tested, "cuda"));
    const int failures = cmocka_run_group_tests(tests, open_fixture, close_fixture);
    pf_device_destroy(tested);
    return failures;
}
