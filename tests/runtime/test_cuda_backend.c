/* The CUDA back end on the mock: start-up troubles, failed calls, and the queue's contract. */
#include "runtime/mock/mock.h"
#include "tests/runtime/queue_suite.h"

#include <stdio.h>

static pf_mock *mock;
static pf_cuda_platform mocked;

static int reset(void **state)
{
    (void)state;
    pf_mock_destroy(mock);
    assert_ok(pf_mock_create(&mock));
    mock->machine.gpus = 2;
    mocked = pf_mock_platform(mock);
    return 0;
}

static int64_t held(pf_mock_kind kind)
{
    return pf_mock_count_resources(mock, kind);
}

static int check_clean(void **state)
{
    (void)state;
    assert_int_equal(held(PF_MOCK_ANY_KIND), 0);
    assert_string_equal(pf_mock_first_violation(mock), "");
    return 0;
}

static pf_cu_context host_context(void)
{
    return (pf_cu_context)&mock->host_context;
}

static void a_gpu_describes_itself(void **state)
{
    (void)state;
    pf_device *device = NULL;
    uint64_t free_bytes = 0;
    mock->machine.driver_version = 13020;
    assert_ok(pf_mock_set_free_bytes(mock, 5000));
    assert_ok(pf_cuda_open(&device, &mocked, 1));
    const pf_device_info *info = pf_device_describe(device);
    assert_string_equal(info->name, "mock");
    assert_string_equal(info->model, "mock GPU 1 on the CPU");
    assert_string_equal(info->software, "CUDA driver 13.2, NVRTC 13.0");
    assert_true(!info->is_gpu && info->threads == 0 && info->total_bytes == 5000);
    assert_ok(pf_device_free_bytes(device, &free_bytes));
    assert_int_equal(free_bytes, 5000);
    assert_int_equal(held(PF_MOCK_ANY_KIND), held(PF_MOCK_RETAIN));
    pf_device_destroy(device);
    assert_refused(pf_cuda_open(&device, &mocked, 2), PF_ERROR_NO_DEVICE, "is cuda:1");
    assert_null(device);
}

typedef struct {
    pf_cu_result init_result;
    int gpus, version, sm, nvrtc_major;
    bool visible;
    const char *advice;
} trouble;

static void each_start_up_trouble_has_its_advice(void **state)
{
    (void)state;
    static const trouble troubles[] = {
        {PF_CU_ERROR_STUB_LIBRARY, 1, 13000, 90, 13, false, "\"stubs\" folder"},
        {PF_CU_ERROR_NO_DEVICE, 1, 13000, 90, 13, false, "CUDA_VISIBLE_DEVICES"},
        {0, 0, 13000, 90, 13, false, "sees no GPU"},
        {PF_CU_ERROR_SYSTEM_NOT_READY, 1, 13000, 90, 13, true, "fabricmanager"},
        {PF_CU_ERROR_SYSTEM_DRIVER_MISMATCH, 1, 13000, 90, 13, true, "reboot"},
        {PF_CU_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 1, 13000, 90, 13, true, "\"compat\" folder"},
        {0, 1, 11080, 80, 12, true, "only CUDA 11.8"},
        {0, 1, 12040, 90, 13, true, "(CUDA 12.4) is older than NVRTC 13.0; install NVRTC 12"},
        {0, 1, 13000, 90, 11, true, "NVRTC 11.0 is too old"},
        {0, 1, 13000, 70, 13, true, "(sm_70); install NVRTC 12"},
        {0, 1, 13000, 35, 12, true, "the GPU is too old"},
        {0, 1, 13000, 86, 13, true, "(sm_86); install a newer"},
        {0, 1, 13000, 120, 12, true, "(sm_120); install a newer"}};
    for (const trouble *next = troubles; next < troubles + PF_COUNT_OF(troubles); next++) {
        pf_device *device = NULL;
        pf_mock_clear_faults(mock);
        if (next->init_result != PF_CU_SUCCESS)
            assert_ok(
                pf_mock_fail_call(mock, "cuInit", 1, (int)next->init_result, PF_MOCK_FROM_THEN_ON));
        mock->machine = (pf_mock_machine){next->gpus, next->version, next->sm, next->nvrtc_major};
        assert_refused(pf_cuda_open(&device, &mocked, 0), PF_ERROR_NO_DEVICE, next->advice);
        assert_refused(pf_cuda_open_if_visible(&device, &mocked),
                       next->visible ? PF_ERROR_NO_DEVICE : PF_OK, next->advice);
        assert_null(device);
    }
}

static void an_absent_or_incomplete_driver_is_named(void **state)
{
    (void)state;
    pf_device *device = NULL;
    pf_cuda_platform platform = mocked;
    platform.driver.absent_symbol = "cuGraphLaunch";
    assert_refused(pf_cuda_open(&device, &platform, 0), PF_ERROR_NO_DEVICE, "lacks cuGraphLaunch");
    assert_refused(pf_cuda_driver_load(&platform.driver, "libabsent.so.1"), PF_ERROR_NO_DEVICE,
                   "install the driver");
    assert_refused(pf_cuda_driver_load(&platform.driver, "libm.so.6"), PF_ERROR_NO_DEVICE,
                   "lacks cuInit");
}

static void an_older_nvrtc_serves_a_newer_driver(void **state)
{
    (void)state;
    pf_device *device = NULL;
    mock->machine.nvrtc_major = 12;
    assert_ok(pf_cuda_open_if_visible(&device, &mocked));
    assert_string_equal(pf_device_describe(device)->model, "mock GPU 0 on the CPU");
    pf_device_destroy(device);
}

static void a_lent_context_is_neither_retained_nor_released(void **state)
{
    assert_ok(pf_cuda_borrow(&suite_device, &mocked, host_context()));
    assert_string_equal(pf_device_describe(suite_device)->model, "mock GPU 1 on the CPU");
    assert_int_equal(held(PF_MOCK_RETAIN), 0);
    threads_share_a_device(state);
    pf_device_destroy(suite_device);
}

static int open_mock_queue(void **state)
{
    (void)reset(state);
    assert_ok(pf_cuda_open(&suite_device, &mocked, 0));
    assert_int_equal(open_queue(state), 0);
    pf_device_destroy(suite_device); /* the queue keeps it alive */
    return 0;
}

static int close_mock_queue(void **state)
{
    return close_queue(state) + check_clean(state);
}

static void kernels_of_one_variant_share_a_compilation(void **state)
{
    (void)loaded(*state, &by_3_request);
    (void)loaded(*state, &multiply_add_request);
    assert_int_equal(pf_mock_count_calls(mock, "nvrtcCompileProgram"), 1);
    (void)loaded(*state, &by_5_request);
    assert_int_equal(pf_mock_count_calls(mock, "nvrtcCompileProgram"), 2);
}

static void a_lack_of_memory_says_whose(void **state)
{
    void *address = NULL;
    assert_ok(pf_mock_fail_call(mock, NULL, 1, PF_MOCK_OUT_OF_MEMORY, PF_MOCK_ONCE));
    assert_refused(pf_queue_allocate(*state, 123, &address), PF_ERROR_DEVICE_MEMORY, "123 bytes");
    assert_ok(pf_mock_fail_call(mock, NULL, 1, PF_MOCK_OUT_OF_MEMORY, PF_MOCK_ONCE));
    assert_refused(pf_queue_allocate_pinned(*state, 8, &address), PF_ERROR_HOST_MEMORY,
                   "cuMemAllocHost");
}

static void a_close_that_cannot_enter_keeps_everything(void **state)
{
    pf_queue *queue = *state;
    launches_and_replays_run_in_order(state);
    assert_ok(pf_queue_leave(queue));
    const int64_t objects = held(PF_MOCK_ANY_KIND);
    const int64_t waits = pf_mock_count_calls(mock, "cuStreamSynchronize");
    assert_ok(pf_mock_fail_call(mock, NULL, 1, PF_MOCK_UNKNOWN_ERROR, PF_MOCK_ONCE));
    assert_refused(pf_queue_close(&queue), PF_ERROR_DEVICE, "cuCtxPushCurrent");
    assert_ptr_equal(queue, *state);
    assert_int_equal(held(PF_MOCK_ANY_KIND), objects);
    assert_ok(pf_queue_close(&queue));
    assert_int_equal(pf_mock_count_calls(mock, "cuStreamSynchronize"), waits);
}

static void an_abandoned_queue_makes_no_call_on_its_handles(void **state)
{
    pf_queue *queue = *state;
    (void)allocated(queue, 8);
    assert_ok(pf_queue_leave(queue));
    pf_mock_clear_log(mock);
    pf_queue_abandon(queue);
    assert_int_equal(pf_mock_count_calls(mock, NULL), 1);
    assert_true(held(PF_MOCK_ANY_KIND) == 2 && held(PF_MOCK_RETAIN) == 0);
}

static void a_stream_does_not_block_the_host_program(void **state)
{
    (void)state;
    assert_int_equal(pf_mock_newest(mock, PF_CALL(create_stream))->stream.flags,
                     PF_CU_STREAM_NON_BLOCKING);
}

static pf_status use_device(pf_device **device, pf_queue **queue, pf_cu_context lent)
{
    uint64_t free_bytes = 0;
    uint32_t result[WORDS] = {0};
    PF_TRY(lent ? pf_cuda_borrow(device, &mocked, lent) : pf_cuda_open(device, &mocked, 0));
    PF_TRY(pf_device_free_bytes(*device, &free_bytes));
    PF_TRY(pf_queue_open(queue, *device, &small_sources));
    PF_TRY(pf_queue_enter(*queue));
    PF_TRY(pf_queue_leave_after(*queue, scramble_words(*queue, 3, result)));
    check_scrambled(3, result);
    return pf_queue_close(queue);
}

/* Returns whether the run reached the failing call. */
static bool survives_failure(int call, pf_mock_repeat repeat, bool lends)
{
    pf_device *device = NULL;
    pf_queue *queue = NULL;
    (void)reset(NULL);
    assert_ok(pf_mock_fail_call(mock, NULL, call, PF_MOCK_UNKNOWN_ERROR, repeat));
    const pf_status status = use_device(&device, &queue, lends ? host_context() : NULL);
    const char *failed = pf_mock_first_failure(mock);
    if (failed && strcmp(failed, "nvrtcDestroyProgram") != 0) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "%s failed", failed);
        assert_int_not_equal(status, PF_OK);
        assert_contains(pf_last_error(), expected);
        assert_int_equal(status == PF_ERROR_DEVICE, device != NULL);
    } else if (!failed || repeat == PF_MOCK_ONCE) {
        assert_ok(status);
    }
    assert_int_equal(held(PF_MOCK_PUSH), 0);
    pf_mock_clear_faults(mock);
    assert_ok(pf_queue_close(&queue));
    pf_device_destroy(device);
    (void)check_clean(NULL);
    return failed != NULL;
}

static void any_call_may_fail_without_a_leak(void **state)
{
    (void)state;
    for (int mode = 0; mode < 4; mode++) {
        int call = 1;
        while (survives_failure(call, mode % 2 ? PF_MOCK_FROM_THEN_ON : PF_MOCK_ONCE, mode >= 2))
            call++;
        assert_true(call > 40);
    }
}

#define test_on_mock(test) cmocka_unit_test_setup_teardown(test, reset, check_clean)
#define test_on_mock_queue(test)                                                                   \
    cmocka_unit_test_setup_teardown(test, open_mock_queue, close_mock_queue)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_on_mock(a_gpu_describes_itself),
        test_on_mock(each_start_up_trouble_has_its_advice),
        test_on_mock(an_absent_or_incomplete_driver_is_named),
        test_on_mock(an_older_nvrtc_serves_a_newer_driver),
        test_on_mock(a_lent_context_is_neither_retained_nor_released),
        test_on_mock(any_call_may_fail_without_a_leak),
        test_on_mock_queue(kernels_of_one_variant_share_a_compilation),
        test_on_mock_queue(a_stream_does_not_block_the_host_program),
        test_on_mock_queue(a_lack_of_memory_says_whose),
        cmocka_unit_test_setup_teardown(a_close_that_cannot_enter_keeps_everything, open_mock_queue,
                                        check_clean),
        cmocka_unit_test_setup(an_abandoned_queue_makes_no_call_on_its_handles, open_mock_queue)};
    pf_device *device = NULL;
    (void)reset(NULL);
    (void)pf_cuda_open(&device, &mocked, 0);
    const int failures = run_queue_suite(device);
    (void)check_clean(NULL);
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}
