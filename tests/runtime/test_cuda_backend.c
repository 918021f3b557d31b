/* The CUDA back end on a fake driver: start-up troubles, failed calls, and the queue's contract. */
#include "tests/runtime/fake_driver.h"
#include "tests/runtime/queue_suite.h"

static int reset(void **state)
{
    (void)state;
    fake_reset();
    return 0;
}

static int check_clean(void **state)
{
    (void)state;
    assert_true(fake_is_clean());
    return 0;
}

static void a_gpu_describes_itself(void **state)
{
    (void)state;
    pf_device *device = NULL;
    uint64_t free_bytes = 0;
    fake.version = 13020;
    assert_ok(pf_cuda_open(&device, &fake_platform, 1));
    const pf_device_info *info = pf_device_describe(device);
    assert_string_equal(info->name, "cuda:1");
    assert_string_equal(info->model, "Fake 41");
    assert_string_equal(info->software, "CUDA driver 13.2, NVRTC 13.0");
    assert_true(info->is_gpu && info->threads == 0 && info->total_bytes == FAKE_BYTES);
    assert_ok(pf_device_free_bytes(device, &free_bytes));
    assert_int_equal(free_bytes, FAKE_BYTES / 2);
    assert_int_equal(fake.objects, 0);
    pf_device_destroy(device);
    assert_refused(pf_cuda_open(&device, &fake_platform, 2), PF_ERROR_NO_DEVICE, "is cuda:1");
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
        fake.init_result = next->init_result;
        fake.gpus = next->gpus;
        fake.version = next->version;
        fake.sm = next->sm;
        fake_nvrtc_major = next->nvrtc_major;
        assert_refused(pf_cuda_open(&device, &fake_platform, 0), PF_ERROR_NO_DEVICE, next->advice);
        assert_refused(pf_cuda_open_if_visible(&device, &fake_platform),
                       next->visible ? PF_ERROR_NO_DEVICE : PF_OK, next->advice);
        assert_null(device);
    }
}

static void an_absent_or_incomplete_driver_is_named(void **state)
{
    (void)state;
    pf_device *device = NULL;
    pf_cuda_platform platform = fake_platform;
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
    fake_nvrtc_major = 12;
    assert_ok(pf_cuda_open_if_visible(&device, &fake_platform));
    assert_string_equal(pf_device_describe(device)->name, "cuda:0");
    pf_device_destroy(device);
}

static void a_lent_context_is_neither_retained_nor_released(void **state)
{
    struct CUctx_st lent;
    assert_ok(pf_cuda_borrow(&suite_device, &fake_platform, &lent));
    assert_string_equal(pf_device_describe(suite_device)->name, "cuda:1");
    assert_int_equal(fake.retained, 0);
    threads_share_a_device(state);
    pf_device_destroy(suite_device);
}

static int open_fake_queue(void **state)
{
    fake_reset();
    assert_ok(pf_cuda_open(&suite_device, &fake_platform, 0));
    assert_int_equal(open_queue(state), 0);
    pf_device_destroy(suite_device); /* the queue keeps it alive */
    return 0;
}

static int close_fake_queue(void **state)
{
    return close_queue(state) + check_clean(state);
}

static void kernels_of_one_variant_share_a_compilation(void **state)
{
    (void)loaded(*state, &by_3_request);
    (void)loaded(*state, &multiply_add_request);
    assert_int_equal(fake_compilations, 1);
    (void)loaded(*state, &by_5_request);
    assert_int_equal(fake_compilations, 2);
}

static void a_lack_of_memory_says_whose(void **state)
{
    void *address = NULL;
    fake.failure = PF_CU_ERROR_OUT_OF_MEMORY;
    fake.failing_call = fake.calls + 1;
    assert_refused(pf_queue_allocate(*state, 123, &address), PF_ERROR_DEVICE_MEMORY, "123 bytes");
    fake.failing_call++;
    assert_refused(pf_queue_allocate_pinned(*state, 8, &address), PF_ERROR_HOST_MEMORY,
                   "cuMemAllocHost");
}

static void a_close_that_cannot_enter_keeps_everything(void **state)
{
    pf_queue *queue = *state;
    launches_and_replays_run_in_order(state);
    assert_ok(pf_queue_leave(queue));
    const int objects = fake.objects;
    const int waits = fake.waits;
    fake.failing_call = fake.calls + 1;
    assert_refused(pf_queue_close(&queue), PF_ERROR_DEVICE, "cuCtxPushCurrent");
    assert_ptr_equal(queue, *state);
    assert_int_equal(fake.objects, objects);
    assert_ok(pf_queue_close(&queue));
    assert_int_equal(fake.waits, waits);
}

static void an_abandoned_queue_makes_no_call_on_its_handles(void **state)
{
    pf_queue *queue = *state;
    void *address = allocated(queue, 8);
    assert_ok(pf_queue_leave(queue));
    pf_cu_stream stream = fake.last_stream;
    const int calls = fake.calls;
    pf_queue_abandon(queue);
    assert_true(fake.calls == calls && fake.objects == 2 && fake.retained == 0);
    pf_free(address);
    pf_free(stream);
}

static pf_status use_device(pf_device **device, pf_queue **queue, pf_cu_context lent)
{
    uint64_t free_bytes = 0;
    uint32_t result[WORDS] = {0};
    PF_TRY(lent ? pf_cuda_borrow(device, &fake_platform, lent)
                : pf_cuda_open(device, &fake_platform, 0));
    PF_TRY(pf_device_free_bytes(*device, &free_bytes));
    PF_TRY(pf_queue_open(queue, *device, &small_sources));
    PF_TRY(pf_queue_enter(*queue));
    PF_TRY(pf_queue_leave_after(*queue, scramble_words(*queue, 3, result)));
    check_scrambled(3, result);
    return pf_queue_close(queue);
}

/* Returns whether the run reached the failing call. */
static bool survives_failure(int call, bool keeps_failing, pf_cu_context lent)
{
    pf_device *device = NULL;
    pf_queue *queue = NULL;
    fake_reset();
    fake.failing_call = call;
    fake.keeps_failing = keeps_failing;
    const pf_status status = use_device(&device, &queue, lent);
    assert_int_equal(status != PF_OK, fake.failed_name != NULL);
    if (fake.failed_name) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "%s failed", fake.failed_name);
        assert_contains(pf_last_error(), expected);
        assert_int_equal(status == PF_ERROR_DEVICE, device != NULL);
    }
    assert_int_equal(fake_depth, 0);
    fake.keeps_failing = false;
    assert_ok(pf_queue_close(&queue));
    pf_device_destroy(device);
    assert_true(fake_is_clean());
    return status != PF_OK;
}

static void any_call_may_fail_without_a_leak(void **state)
{
    (void)state;
    struct CUctx_st lent;
    for (int mode = 0; mode < 4; mode++) {
        int call = 1;
        while (survives_failure(call, mode % 2 == 1, mode < 2 ? NULL : &lent))
            call++;
        assert_true(call > 40);
    }
}

#define test_on_fake(test) cmocka_unit_test_setup_teardown(test, reset, check_clean)
#define test_on_fake_queue(test)                                                                   \
    cmocka_unit_test_setup_teardown(test, open_fake_queue, close_fake_queue)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_on_fake(a_gpu_describes_itself),
        test_on_fake(each_start_up_trouble_has_its_advice),
        test_on_fake(an_absent_or_incomplete_driver_is_named),
        test_on_fake(an_older_nvrtc_serves_a_newer_driver),
        test_on_fake(a_lent_context_is_neither_retained_nor_released),
        test_on_fake(any_call_may_fail_without_a_leak),
        test_on_fake_queue(kernels_of_one_variant_share_a_compilation),
        test_on_fake_queue(a_lack_of_memory_says_whose),
        cmocka_unit_test_setup_teardown(a_close_that_cannot_enter_keeps_everything, open_fake_queue,
                                        check_clean),
        cmocka_unit_test_setup(an_abandoned_queue_makes_no_call_on_its_handles, open_fake_queue)};
    pf_device *device = NULL;
    fake_reset();
    (void)pf_cuda_open(&device, &fake_platform, 0);
    const int failures = run_queue_suite(device);
    return failures + !fake_is_clean() + cmocka_run_group_tests(tests, NULL, NULL);
}
