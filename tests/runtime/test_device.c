/* The public calls on devices, on a machine with a GPU or without. */
#include "runtime/base/memory.h"
#include "tests/support/check.h"

#include <stdlib.h>

static int threads_of(const char *name)
{
    pf_device *device = NULL;
    assert_ok(pf_device_open(&device, name));
    const pf_device_info *info = pf_device_describe(device);
    assert_string_equal(info->name, "cpu");
    assert_true(!info->is_gpu && *info->model && *info->software && info->total_bytes > 0);
    assert_contains("avx512 avx2 baseline", info->software);
    const int threads = info->threads;
    pf_device_destroy(device);
    return threads;
}

static void the_name_outranks_the_environment(void **state)
{
    (void)state;
    pf_device *device = NULL;
    assert_int_equal(setenv("PATCHFLOW_THREADS", "7", 1), 0);
    assert_int_equal(threads_of("cpu"), 7);
    assert_int_equal(threads_of("CPU:3"), 3);
    assert_int_equal(setenv("PATCHFLOW_THREADS", "all", 1), 0);
    assert_refused(pf_device_open(&device, "cpu"), PF_ERROR_ARGUMENT, "PATCHFLOW_THREADS is \"all");
    assert_int_equal(threads_of("cpu:1024"), 1024);
    assert_int_equal(unsetenv("PATCHFLOW_THREADS"), 0);
}

static void bad_names_are_refused(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {"", "use auto, cpu"},          {"gpu", "unknown device \"gpu\""},
        {"cuda0", "unknown device"},    {"auto:1", "unknown device"},
        {"cpu:", "from 1 to 1024"},     {"cpu:0", "from 1 to 1024"},
        {"cpu:-2", "from 1 to 1024"},   {"cpu:2.5", "from 1 to 1024"},
        {"cpu:1025", "from 1 to 1024"}, {"cpu:99999999999999999999", "from 1 to 1024"},
        {"cuda:", "counted from 0"},    {"cuda:-1", "counted from 0"},
        {"cuda:0,1", "counted from 0"}, {"cuda:4294967296", "counted from 0"}};
    for (size_t index = 0; index < PF_COUNT_OF(refusals); index++) {
        pf_device *device = (pf_device *)state;
        assert_refused(pf_device_open(&device, refusals[index][0]), PF_ERROR_ARGUMENT,
                       refusals[index][1]);
        assert_null(device);
    }
}

static void null_arguments_are_refused(void **state)
{
    (void)state;
    pf_device *device = NULL;
    uint64_t bytes = 0;
    assert_refused(pf_device_open(NULL, "cpu"), PF_ERROR_ARGUMENT, "opened is NULL");
    assert_refused(pf_device_open(&device, NULL), PF_ERROR_ARGUMENT, "name is NULL");
    assert_refused(pf_device_borrow_context(&device, NULL), PF_ERROR_ARGUMENT, "cuda_context");
    assert_refused(pf_device_count_gpus(NULL), PF_ERROR_ARGUMENT, "count is NULL");
    assert_refused(pf_device_free_bytes(NULL, &bytes), PF_ERROR_ARGUMENT, "device is NULL");
    assert_null(pf_device_describe(NULL));
    pf_device_destroy(NULL);
}

static void with_no_visible_gpu_only_auto_falls_back(void **state)
{
    (void)state;
    int gpus = -1;
    pf_device *device = NULL;
    assert_int_equal(setenv("CUDA_VISIBLE_DEVICES", "", 1), 0);
    pf_set_error("stale");
    assert_refused(pf_device_count_gpus(&gpus), PF_OK, "; ");
    assert_int_equal(gpus, 0);
    assert_int_equal(threads_of("auto"), threads_of("cpu"));
    assert_refused(pf_device_open(&device, "cuda"), PF_ERROR_NO_DEVICE, "; ");
    assert_null(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_name_outranks_the_environment),
                                       cmocka_unit_test(bad_names_are_refused),
                                       cmocka_unit_test(null_arguments_are_refused),
                                       cmocka_unit_test(with_no_visible_gpu_only_auto_falls_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
