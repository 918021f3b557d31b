/* What the operator must refuse on every device, and what it leaves then. */
#ifndef PF_TESTS_TRANSMISSION_REFUSALS_SUITE_H
#define PF_TESTS_TRANSMISSION_REFUSALS_SUITE_H

#include "tests/engine/transmission/fixture.h"

#include <float.h>

enum { SPAN = 3000, FIRST_BAD = 1234, LATER_BAD = SPAN - 1 };

typedef struct {
    unsigned quantities;
    oracle_input input;
    float value;
    const char *message;
} bad_value;

static void expect_refused_untouched(const bad_value *bad, const job *work)
{
    mark_results(SPAN);
    assert_refused(stand_call(&on, work, PF_CHECKED), PF_ERROR_ARGUMENT, bad->message);
    assert_int_equal(pf_transmission_bad_index(on.workspace), FIRST_BAD);
    assert_int_equal(count_touched(SPAN), 0);
    assert_ok(pf_transmission_status(on.workspace));
}

/* `expected` holds the results without the bad values. */
static void expect_nan_and_status(const bad_value *bad, const job *work)
{
    assert_ok(stand_call(&on, work, PF_UNCHECKED));
    assert_refused(pf_transmission_status(on.workspace), PF_ERROR_ARGUMENT, bad->message);
    assert_int_equal(pf_transmission_bad_index(on.workspace), FIRST_BAD);
    assert_ok(pf_transmission_status(on.workspace));
    assert_int_equal(pf_transmission_bad_index(on.workspace), -1);
    assert_ok(stand_download(&on, work, got));
    for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        array_at(expected, quantity)[FIRST_BAD] = array_at(expected, quantity)[LATER_BAD] = NAN;
    assert_true(job_results_equal(work, got, expected));
}

static void each_bad_value_is_named_by_its_first_index(void **state)
{
    (void)state;
    enum { FROM_COUNTS = ONLY(ORACLE_DEPTH_FROM_COUNTS), BACK = ONLY(ORACLE_INVERSE_GRADIENT) };
    static const bad_value bad_values[] = {
        {ALL_FORWARD, GIVEN_DEPTH, -0x1p-149F, "depth[1234] is negative"},
        {ALL_FORWARD, GIVEN_DEPTH, INFINITY, "depth[1234]"},
        {ONLY(ORACLE_LOG_TRANSMISSION), GIVEN_DEPTH, -NAN, "depth[1234]"},
        {ALL_FORWARD, GIVEN_BEAM, -1, "beam.values[1234] is negative"},
        {ALL_FORWARD, GIVEN_BEAM, INFINITY, "beam.values[1234]"},
        {BOTH_GRADIENTS, GIVEN_DEPTH, -FLT_MAX, "depth[1234]"},
        {BOTH_GRADIENTS, GIVEN_BEAM, NAN, "beam.values[1234]"},
        {BOTH_GRADIENTS, GIVEN_TRANSMISSION_SEED, NAN, "seeds.transmission[1234] is not finite"},
        {BOTH_GRADIENTS, GIVEN_REMOVED_SEED, INFINITY, "seeds.removed[1234]"},
        {BOTH_GRADIENTS, GIVEN_COUNTS_SEED, -INFINITY, "seeds.counts[1234]"},
        {ONLY(ORACLE_BEAM_GRADIENT), GIVEN_LOG_SEED, NAN, "seeds.log_transmission[1234]"},
        {ONLY(ORACLE_INVERSE), GIVEN_REMOVED, 1, "removed[1234] is out of range"},
        {ONLY(ORACLE_INVERSE), GIVEN_REMOVED, -0x1p-149F, "removed[1234]"},
        {ONLY(ORACLE_INVERSE), GIVEN_REMOVED, NAN, "removed[1234]"},
        {BACK, GIVEN_REMOVED, 1, "removed[1234]"},
        {BACK, GIVEN_TRANSMISSION_SEED, INFINITY, "seed[1234]"},
        {FROM_COUNTS, GIVEN_COUNTS, 0, "counts[1234] is zero"},
        {FROM_COUNTS, GIVEN_COUNTS, INFINITY, "counts[1234]"},
        {FROM_COUNTS, GIVEN_OPEN_BEAM, 0, "beam.values[1234] is zero"}};
    draw_pixels(SPAN);
    for (size_t k = 0; k < PF_COUNT_OF(bad_values); k++) {
        const bad_value *bad = &bad_values[k];
        const job work = {SPAN, bad->quantities, PF_BEAM_ARRAY};
        float *array = array_at(given, (int)bad->input);
        const float good[] = {array[FIRST_BAD], array[LATER_BAD]};
        on.inputs.start += k % 2; /* the GPU then deals out the pixels in another way */
        run_job(&on, &work, expected);
        array[FIRST_BAD] = array[LATER_BAD] = bad->value;
        assert_ok(stand_upload(&on, &work, given));
        expect_refused_untouched(bad, &work);
        expect_nan_and_status(bad, &work);
        on.inputs.start -= k % 2;
        array[FIRST_BAD] = good[0];
        array[LATER_BAD] = good[1];
    }
}

static void a_bad_scalar_beam_is_refused(void **state)
{
    (void)state;
    job work = {SPAN, ALL_FORWARD, PF_BEAM_DEVICE_SCALAR};
    draw_pixels(SPAN);
    *array_at(given, GIVEN_BEAM) = -2;
    assert_ok(stand_upload(&on, &work, given));
    mark_results(SPAN);
    assert_refused(stand_call(&on, &work, PF_CHECKED), PF_ERROR_ARGUMENT, "beam.values[0]");
    work.beam = PF_BEAM_HOST_SCALAR;
    assert_refused(stand_call(&on, &work, PF_UNCHECKED), PF_ERROR_ARGUMENT, "beam.value is -2");
    work.quantities = ONLY(ORACLE_DEPTH_FROM_COUNTS);
    on.first.given[GIVEN_OPEN_BEAM] = 0;
    assert_refused(stand_call(&on, &work, PF_UNCHECKED), PF_ERROR_ARGUMENT, "above 0");
    assert_int_equal(count_touched(SPAN), 0);
}

static void the_earliest_unchecked_call_keeps_the_status(void **state)
{
    (void)state;
    draw_pixels(SPAN);
    array_at(given, GIVEN_DEPTH)[2000] = -1;
    array_at(given, GIVEN_REMOVED)[5] = 2;
    assert_ok(stand_upload(&on, &(job){SPAN, ALL_QUANTITIES, PF_BEAM_ARRAY}, given));
    assert_ok(stand_call(&on, &(job){SPAN, ALL_QUANTITIES, PF_BEAM_ARRAY}, PF_UNCHECKED));
    assert_ok(stand_call(&on, &(job){5, ALL_QUANTITIES, PF_BEAM_ARRAY}, PF_UNCHECKED));
    assert_ok(stand_call(&on, &(job){5, ALL_QUANTITIES, PF_BEAM_ARRAY}, PF_CHECKED));
    assert_refused(pf_transmission_status(on.workspace), PF_ERROR_ARGUMENT, "depth[2000]");
}

static void expect_overflow(const job *work, const char *message)
{
    assert_ok(stand_upload(&on, work, given));
    assert_refused(stand_call(&on, work, PF_CHECKED), PF_ERROR_OVERFLOW, message);
    assert_ok(stand_call(&on, work, PF_UNCHECKED));
    assert_refused(pf_transmission_status(on.workspace), PF_ERROR_OVERFLOW, message);
}

static void an_overflow_is_its_own_error(void **state)
{
    (void)state;
    const job both = {SPAN, BOTH_GRADIENTS, PF_BEAM_ARRAY};
    draw_pixels(SPAN);
    array_at(given, GIVEN_DEPTH)[70] = array_at(given, GIVEN_DEPTH)[900] = 0;
    array_at(given, GIVEN_COUNTS_SEED)[70] = array_at(given, GIVEN_COUNTS_SEED)[900] = FLT_MAX;
    array_at(given, GIVEN_REMOVED)[80] = 0.5F;
    array_at(given, GIVEN_TRANSMISSION_SEED)[80] = FLT_MAX;
    expect_overflow(&both, "depth_gradient[70] is too large");
    expect_overflow(&(job){SPAN, ONLY(ORACLE_BEAM_GRADIENT), PF_BEAM_DEVICE_SCALAR},
                    "beam_gradient[0]");
    expect_overflow(&(job){SPAN, ONLY(ORACLE_INVERSE_GRADIENT), PF_BEAM_NONE},
                    "removed_gradient[80]");
    run_job(&on, &(job){SPAN, ONLY(ORACLE_BEAM_GRADIENT), PF_BEAM_ARRAY}, got);
    array_at(given, GIVEN_DEPTH)[LATER_BAD] = -1;
    assert_ok(stand_upload(&on, &both, given));
    assert_ok(stand_call(&on, &both, PF_UNCHECKED));
    assert_refused(pf_transmission_status(on.workspace), PF_ERROR_ARGUMENT, "depth[2999]");
}

#define REFUSE(call, part) assert_refused(pf_transmission_##call, PF_ERROR_ARGUMENT, part)

static void refuse_bad_shapes(pf_checking how)
{
    pf_transmission *space = on.workspace;
    const float *in = on.inputs.start;
    float *out = on.results.start;
    const pf_transmission_outputs counts = {.counts = out};
    const pf_transmission_seeds seeds = {.counts = in};
    const pf_beam host = {PF_BEAM_HOST_SCALAR, 1, NULL};
    REFUSE(inverse(NULL, how, 8, in, out), "workspace is NULL");
    REFUSE(inverse(space, (pf_checking)2, 8, in, out), "PF_CHECKED or PF_UNCHECKED");
    REFUSE(inverse(space, how, -1, in, out), "the length is -1");
    REFUSE(inverse(space, how, CAPACITY + 1, in, out), "capacity, 65537");
    REFUSE(inverse(space, how, 8, NULL, out), "removed is NULL");
    REFUSE(inverse(space, how, 8, in, NULL), "depth is NULL");
    REFUSE(inverse(space, how, 8, in, (float *)((char *)out + 2)), "aligned to 4 bytes");
    REFUSE(forward(space, how, 8, in, &host, NULL), "every member of outputs is NULL");
    REFUSE(forward(space, how, 8, in, NULL, &counts), "counts need a beam");
    REFUSE(forward(space, how, 8, in, &(pf_beam){(pf_beam_kind)9, 0, in}, &counts), "beam.kind");
    REFUSE(forward(space, how, 8, in, &(pf_beam){PF_BEAM_ARRAY, 0, NULL}, &counts), "beam.values");
    REFUSE(forward(space, how, 8, in, &(pf_beam){PF_BEAM_HOST_SCALAR, NAN, NULL}, &counts), "nan");
    REFUSE(depth_from_counts(space, how, 8, in, NULL, out), "counts need a beam");
    REFUSE(gradient(space, how, 8, in, NULL, &seeds, out, NULL), "counts need a beam");
    REFUSE(gradient(space, how, 8, in, &host, &seeds, NULL, out), "beam_gradient needs");
    REFUSE(gradient(space, how, 8, in, &host, &seeds, NULL, NULL), "is NULL");
}

static void refuse_overlaps(pf_checking how)
{
    pf_transmission *space = on.workspace;
    const float *in = on.inputs.start;
    float *out = on.results.start;
    const pf_beam scalar = {PF_BEAM_DEVICE_SCALAR, 0, out + 7};
    const pf_transmission_outputs crossing = {.transmission = out + 7, .log_transmission = out};
    REFUSE(inverse(space, how, 8, out, out), "depth overlaps removed");
    REFUSE(inverse(space, how, 8, out, out + 7), "depth overlaps removed");
    REFUSE(inverse(space, how, 8, out + 7, out), "depth overlaps removed");
    REFUSE(inverse_gradient(space, how, 8, in, out, out), "removed_gradient overlaps seed");
    REFUSE(forward(space, how, 8, in, NULL, &crossing), "overlaps outputs.transmission");
    REFUSE(depth_from_counts(space, how, 8, in, &scalar, out), "overlaps beam.values");
    REFUSE(gradient(space, how, 8, in, &scalar, NULL, out + 8, out + 15),
           "overlaps depth_gradient");
    REFUSE(gradient(space, how, 8, in, &scalar, NULL, NULL, out + 7), "overlaps beam.values");
}

static void bad_arguments_leave_the_outputs_untouched(void **state)
{
    (void)state;
    draw_pixels(32);
    assert_ok(stand_upload(&on, &(job){32, ALL_QUANTITIES, PF_BEAM_ARRAY}, given));
    mark_results(32);
    for (pf_checking how = PF_CHECKED; how <= PF_UNCHECKED; how++) {
        refuse_bad_shapes(how);
        refuse_overlaps(how);
        assert_ok(pf_transmission_forward(on.workspace, how, 0, NULL, NULL, NULL));
    }
    assert_int_equal(count_touched(32), 0);
    assert_ok(pf_transmission_status(on.workspace));

    /* Arrays may touch, and inputs may be one array. */
    const float *removed = array_at(on.inputs, GIVEN_REMOVED);
    float *out = on.results.start;
    assert_ok(pf_transmission_inverse_gradient(on.workspace, PF_CHECKED, 8, removed, removed, out));
    assert_ok(pf_transmission_forward(on.workspace, PF_CHECKED, 8, out, NULL,
                                      &(pf_transmission_outputs){out + 8, out + 16, NULL, NULL}));
}

static void arrays_are_freed_once_and_a_lack_of_memory_is_survived(void **state)
{
    (void)state;
    float *array = NULL;
    pf_transmission *other = NULL;
    REFUSE(create(&other, tested, PF_TRANSMISSION_MAX_LENGTH + 1, NULL), "2147483647");
    REFUSE(create(&other, tested, -1, NULL), "capacity");
    REFUSE(allocate(on.workspace, INT64_MAX, &array), "the length is");
    if (pf_device_describe(tested)->threads == 0) /* a sanitizer would stop the CPU's attempt */
        assert_refused(pf_transmission_allocate(on.workspace, INT64_C(1) << 45, &array),
                       PF_ERROR_DEVICE_MEMORY, "allocating");
    assert_ok(pf_transmission_allocate(on.workspace, 10, &array));
    REFUSE(free(on.workspace, array + 1), "is not from this workspace");
    assert_ok(pf_transmission_free(on.workspace, array));
    REFUSE(free(on.workspace, array), "freed already");
    assert_ok(pf_transmission_free(on.workspace, NULL));
}

#define REFUSAL_TESTS                                                                              \
    cmocka_unit_test(each_bad_value_is_named_by_its_first_index),                                  \
        cmocka_unit_test(a_bad_scalar_beam_is_refused),                                            \
        cmocka_unit_test(the_earliest_unchecked_call_keeps_the_status),                            \
        cmocka_unit_test(an_overflow_is_its_own_error),                                            \
        cmocka_unit_test(bad_arguments_leave_the_outputs_untouched),                               \
        cmocka_unit_test(arrays_are_freed_once_and_a_lack_of_memory_is_survived)

/* ---- With a CUDA driver, real or mock ---- */

static void host_memory_is_refused(void **state)
{
    (void)state;
    float on_host[8] = {0};
    mark_results(8);
    REFUSE(inverse(on.workspace, PF_CHECKED, 8, on_host, on.results.start),
           "removed is not in the device's memory");
    REFUSE(upload(on.workspace, 8, given.start, on_host), "to_device is not in");
    assert_int_equal(count_touched(8), 0);
}

static void replay_on_owners_stream(const pf_program *graph)
{
    assert_ok(pf_queue_enter(stream_owner));
    assert_ok(pf_queue_leave_after(stream_owner, pf_queue_replay(stream_owner, graph)));
}

/* The refusals in the middle must not ruin the capture. */
static const pf_program *capture_on_owners_stream(const job *work)
{
    const pf_program *graph = NULL;
    float *array = NULL;
    pf_transmission *other = NULL;
    assert_ok(pf_queue_enter(stream_owner));
    assert_ok(pf_queue_begin_capture(stream_owner));
    assert_refused(stand_call(&on, work, PF_CHECKED), PF_ERROR_STATE, "being captured");
    assert_refused(pf_transmission_status(on.workspace), PF_ERROR_STATE, "being captured");
    assert_refused(pf_transmission_allocate(on.workspace, 1, &array), PF_ERROR_STATE, "captured");
    assert_refused(stand_download(&on, work, got), PF_ERROR_STATE, "being captured");
    assert_refused(pf_transmission_create(&other, tested, 1, pf_queue_stream(stream_owner)),
                   PF_ERROR_STATE, "being captured");
    assert_ok(stand_call(&on, work, PF_UNCHECKED));
    assert_ok(pf_queue_end_capture(stream_owner, &graph));
    assert_ok(pf_queue_leave(stream_owner));
    return graph;
}

static void unchecked_calls_go_into_the_callers_graph(void **state)
{
    (void)state;
    const job work = {CAPACITY, ALL_QUANTITIES, PF_BEAM_DEVICE_SCALAR};
    draw_pixels(CAPACITY);
    mark_results(CAPACITY);
    const pf_program *graph = capture_on_owners_stream(&work);
    assert_int_equal(count_touched(CAPACITY), 0);

    *array_at(given, GIVEN_BEAM) = 17; /* a replay reads what is there then */
    run_job(&on, &work, expected);
    mark_results(CAPACITY);
    replay_on_owners_stream(graph);
    assert_ok(pf_transmission_status(on.workspace));
    assert_ok(stand_download(&on, &work, got));
    assert_true(job_results_equal(&work, got, expected));

    array_at(given, GIVEN_COUNTS)[40000] = 0;
    assert_ok(stand_upload(&on, &work, given));
    for (int round = 0; round < 2; round++) {
        replay_on_owners_stream(graph);
        assert_refused(pf_transmission_status(on.workspace), PF_ERROR_ARGUMENT, "counts[40000]");
    }
}

#define DRIVER_TESTS                                                                               \
    cmocka_unit_test(host_memory_is_refused),                                                      \
        cmocka_unit_test(unchecked_calls_go_into_the_callers_graph)

#endif
