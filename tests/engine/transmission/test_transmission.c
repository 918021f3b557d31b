/* The transmission operator on the CPU and on the mock. */
#include "kernels_src/transmission/attenuation.h"
#include "kernels_src/transmission/host.h"
#include "tests/engine/transmission/refusals_suite.h"
#include "tests/engine/transmission/results_suite.h"

#include <fenv.h>
#include <mpfr.h>
#include <patchflow/mock.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static pf_mock *mock;

static double double_ulps(double value, mpfr_t truth)
{
    const double nearest = mpfr_get_d(truth, MPFR_RNDN);
    mpfr_sub_d(truth, truth, value, MPFR_RNDN);
    mpfr_div_d(truth, truth, nextafter(nearest, 2) - nearest, MPFR_RNDN);
    return fabs(mpfr_get_d(truth, MPFR_RNDN));
}

static void the_unrounded_core_is_within_two_ulp(void **state)
{
    (void)state;
    MPFR_DECL_INIT(truth, 128);
    for (int k = 0; k < 20000; k++) {
        const double depth = k % 2 ? k * 0.0381 : 3 * exp(-1e-7 * k * k);
        const pf_attenuation found = pf_attenuate(depth);
        mpfr_set_d(truth, -depth, MPFR_RNDN);
        mpfr_exp(truth, truth, MPFR_RNDN);
        assert_true(double_ulps(found.transmission, truth) <= 2);
        mpfr_set_d(truth, -depth, MPFR_RNDN);
        mpfr_expm1(truth, truth, MPFR_RNDN);
        mpfr_neg(truth, truth, MPFR_RNDN);
        assert_true(double_ulps(found.removed, truth) <= 2);
    }
    assert_true(pf_attenuate(HUGE_VAL).transmission == 0 && pf_attenuate(HUGE_VAL).removed == 1);
    assert_true(pf_attenuate(0).transmission == 1 && pf_attenuate(0).removed == 0);
    assert_true(isnan(pf_attenuate((double)NAN).removed));
}

static void operate_with(pf_instruction_set set, pf_pixel_operation operation, array_block results)
{
    static const oracle_input inputs[PF_PIXEL_OPERATIONS] = {
        GIVEN_DEPTH, GIVEN_DEPTH, GIVEN_REMOVED, GIVEN_REMOVED, GIVEN_COUNTS};
    uint64_t status = UINT64_MAX;
    pf_operator_arguments arguments = {.input = array_at(given, (int)inputs[operation]),
                                       .beam = array_at(given, GIVEN_OPEN_BEAM),
                                       .status = {&status, 0},
                                       .length = SPAN,
                                       .group_pixels = 4096,
                                       .operation = operation,
                                       .place = PF_PLACE_array};
    for (int slot = 0; slot < PF_SLOTS; slot++) {
        arguments.seeds[slot] = array_at(given, GIVEN_TRANSMISSION_SEED + slot);
        arguments.outputs[slot] = array_at(results, slot);
    }
    pf_host_operator(set).operate(&arguments, 0, 1);
    assert_true(status == UINT64_MAX);
}

static void every_instruction_set_has_the_same_bits(void **state)
{
    (void)state;
    draw_pixels(SPAN);
    for (pf_pixel_operation operation = 0; operation < PF_PIXEL_OPERATIONS; operation++) {
        operate_with(PF_SET_BASELINE, operation, expected);
        for (pf_instruction_set set = PF_SET_AVX2; set <= pf_best_instruction_set(); set++) {
            operate_with(set, operation, got);
            assert_true(job_results_equal(&(job){SPAN, ALL_FORWARD, PF_BEAM_ARRAY}, got, expected));
        }
    }
}

static void the_callers_modes_change_nothing(void **state)
{
    (void)state;
    const job work = {SPAN, quantities_for(PF_BEAM_HOST_SCALAR), PF_BEAM_HOST_SCALAR};
    fenv_t before;
    draw_pixels(SPAN);
    *array_at(given, GIVEN_BEAM) = *array_at(given, GIVEN_OPEN_BEAM) = 0x1p-140F;
    run_job(&on, &work, expected);
    assert_int_equal(fegetenv(&before), 0);
    assert_int_equal(fesetround(FE_UPWARD), 0);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush subnormal results and inputs */
#endif
    const pf_status status = stand_call(&on, &work, PF_CHECKED);
    const int rounding = fegetround();
    assert_int_equal(fesetenv(&before), 0);
    assert_ok(status);
    assert_int_equal(rounding, FE_UPWARD);
    assert_ok(stand_download(&on, &work, got));
    assert_true(job_results_equal(&work, got, expected));
}

static void the_cpu_has_no_streams(void **state)
{
    pf_transmission *other = NULL;
    REFUSE(create(&other, tested, 1, (void *)state), "the CPU has no streams");
    assert_null(other);
}

/* A push, a launch and a pop: no wait, no allocation and no compilation. */
static void an_unchecked_call_is_one_launch(void **state)
{
    (void)state;
    const job work = {SPAN, ALL_FORWARD, PF_BEAM_ARRAY};
    draw_pixels(SPAN);
    assert_ok(stand_upload(&on, &work, given));
    pf_mock_clear_log(mock);
    const int64_t allocations = pf_mock_count_host_allocations();
    assert_ok(stand_call(&on, &work, PF_UNCHECKED));
    assert_int_equal(pf_mock_log_size(mock), 3);
    assert_string_equal(pf_mock_log_entry(mock, 1)->kernel, "forward_15_array");
    refuse_bad_shapes(PF_CHECKED);
    refuse_overlaps(PF_CHECKED);
    assert_int_equal(pf_mock_log_size(mock), 3);
    assert_ok(stand_call(&on, &(job){SPAN, ALL_QUANTITIES, PF_BEAM_DEVICE_SCALAR}, PF_CHECKED));
    assert_int_equal(pf_mock_count_host_allocations(), allocations);
    assert_int_equal(pf_mock_count_calls(mock, "cuMemAlloc"), 0);
}

static void a_short_array_is_refused(void **state)
{
    (void)state;
    float *array = NULL;
    assert_ok(pf_transmission_allocate(on.workspace, 7, &array));
    REFUSE(inverse(on.workspace, PF_CHECKED, 8, on.inputs.start, array), "ends before element 7");
}

/* The largest call sums 2^23 tiles, then 2^15, then 128. */
static void a_workspace_reports_what_it_takes(void **state)
{
    (void)state;
    uint64_t before = 0;
    uint64_t after = 0;
    pf_transmission *largest = NULL;
    assert_ok(pf_device_free_bytes(tested, &before));
    assert_ok(pf_transmission_create(&largest, tested, PF_TRANSMISSION_MAX_LENGTH, NULL));
    assert_ok(pf_device_free_bytes(tested, &after));
    const pf_transmission_info *info = pf_transmission_describe(largest);
    assert_int_equal(info->scratch_bytes, 8 * ((1 << 23) + (1 << 15) + 128));
    assert_int_equal(before - after, info->status_bytes + info->scratch_bytes);
    pf_transmission_destroy(largest);
}

static void the_mock_has_seen_no_violation(void **state)
{
    (void)state;
    assert_string_equal(pf_mock_first_violation(mock), "");
}

/* Comes last, since it breaks the rules. */
static void the_mock_forbids_a_wait_in_a_capture(void **state)
{
    (void)state;
    const pf_program *graph = NULL;
    void *memory = NULL;
    assert_ok(pf_queue_enter(stream_owner));
    for (int round = 0; round < 2; round++) {
        assert_ok(pf_queue_begin_capture(stream_owner));
        assert_refused(round ? pf_queue_allocate(stream_owner, 8, &memory)
                             : pf_queue_wait(stream_owner),
                       PF_ERROR_DEVICE, "CAPTURE_UNSUPPORTED");
        assert_refused(pf_queue_end_capture(stream_owner, &graph), PF_ERROR_DEVICE, "INVALIDATED");
    }
    assert_ok(pf_queue_leave(stream_owner));
    assert_int_equal(pf_mock_count_violations(mock), 2);
}

int main(void)
{
    const struct CMUnitTest on_cpu[] = {RESULT_TESTS,
                                        REFUSAL_TESTS,
                                        cmocka_unit_test(the_unrounded_core_is_within_two_ulp),
                                        cmocka_unit_test(every_instruction_set_has_the_same_bits),
                                        cmocka_unit_test(the_callers_modes_change_nothing),
                                        cmocka_unit_test(the_cpu_has_no_streams)};
    const struct CMUnitTest on_mock[] = {RESULT_TESTS,
                                         REFUSAL_TESTS,
                                         DRIVER_TESTS,
                                         cmocka_unit_test(an_unchecked_call_is_one_launch),
                                         cmocka_unit_test(a_short_array_is_refused),
                                         cmocka_unit_test(a_workspace_reports_what_it_takes),
                                         cmocka_unit_test(the_mock_has_seen_no_violation),
                                         cmocka_unit_test(the_mock_forbids_a_wait_in_a_capture)};
    assert_ok(pf_device_open(&tested, "cpu:3"));
    int failures = cmocka_run_group_tests(on_cpu, open_fixture, close_fixture);
    pf_device_destroy(tested);
    assert_ok(pf_mock_create(&mock));
    assert_ok(pf_mock_open_device(mock, &tested));
    failures += cmocka_run_group_tests(on_mock, open_fixture, close_fixture);
    pf_device_destroy(tested);
    pf_mock_destroy(mock);
    return failures;
}
