/* The queue's contract on a real GPU, and what only NVIDIA's driver can show. */
#include "runtime/cuda/device.h"
#include "tests/runtime/queue_suite.h"

static int open_gpu(void **state)
{
    assert_ok(pf_device_open(&suite_device, "auto"));
    const pf_device_info *info = pf_device_describe(suite_device);
    print_message("%s: %s, %s\n", info->name, info->model, info->software);
    assert_true(info->is_gpu);
    return open_queue(state);
}

static int close_gpu(void **state)
{
    pf_device_destroy(suite_device); /* the queue keeps it alive */
    return close_queue(state);
}

/* These calls fail on purpose, which compute-sanitizer counts unless it is given
 * --report-api-errors no. */
static void refusals_leave_the_queue_usable(void **state)
{
    void *address = NULL;
    const pf_kernel *kernel = NULL;
    pf_kernel_request absent = by_3_request;
    absent.name = "absent";
    assert_refused(pf_queue_load(*state, &absent, &kernel), PF_ERROR_DEVICE, "cuModuleGetFunction");
    assert_refused(
        pf_queue_allocate(*state, 2 * pf_device_describe(suite_device)->total_bytes, &address),
        PF_ERROR_DEVICE_MEMORY, "cuMemAlloc");
    launches_and_replays_run_in_order(state);
}

static void a_lent_context_and_its_buffer_survive(void **state)
{
    (void)state;
    pf_cuda_platform platform;
    const pf_cuda_driver *driver = &platform.driver;
    pf_cu_device handle = 0;
    pf_cu_context context = NULL;
    pf_cu_context current = NULL;
    pf_cu_address buffer = 0;
    uint32_t word = 0;
    assert_ok(pf_cuda_find_platform(&platform));
    assert_ok(PF_CUDA(driver, get_device, &handle, 0));
    assert_ok(PF_CUDA(driver, retain_primary, &context, handle));
    assert_ok(PF_CUDA(driver, push_context, context));
    assert_ok(PF_CUDA(driver, allocate, &buffer, sizeof word));
    assert_ok(PF_CUDA(driver, fill, buffer, 77, 1, NULL));

    suite_job job = {.seed = 5};
    assert_ok(pf_device_borrow_context(&suite_device, context));
    assert_string_equal(pf_device_describe(suite_device)->name, "cuda:0");
    (void)scramble_on_own_queue(&job);
    assert_ok(job.status);
    check_scrambled(job.seed, job.result);
    pf_device_destroy(suite_device);

    assert_ok(PF_CUDA(driver, download, &word, buffer, sizeof word, NULL));
    assert_ok(PF_CUDA(driver, wait, NULL));
    assert_int_equal(word, 77);
    assert_ok(PF_CUDA(driver, free_memory, buffer));
    assert_ok(PF_CUDA(driver, pop_context, &current));
    assert_ptr_equal(current, context);
    assert_ok(PF_CUDA(driver, release_primary, handle));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(refusals_leave_the_queue_usable, open_gpu, close_gpu),
        cmocka_unit_test(a_lent_context_and_its_buffer_survive)};
    int gpus = 0;
    if (pf_device_count_gpus(&gpus) == PF_OK && gpus == 0) {
        print_message("skipped: %s\n", pf_last_error());
        return TEST_SKIPPED;
    }
    pf_device *device = NULL;
    (void)pf_device_open(&device, "cuda");
    return run_queue_suite(device) + cmocka_run_group_tests(tests, NULL, NULL);
}
