/* The commands on --device mock: rehearsals of a job's failures. */
#include "tests/support/command.h"

#include <stdlib.h>
#include <unistd.h>

#define RUN_ON_MOCK(code, ...)                                                                     \
    assert_exit(code, "run", "channel.yaml", "--device", "mock", __VA_ARGS__)

static void test_a_run_has_the_cpus_bits_and_leaves_the_cache_alone(void **state)
{
    (void)state;
    assert_int_equal(setenv("PATCHFLOW_CACHE", "cache", 1), 0);
    assert_null(strstr(assert_exit(0, "run", "channel.yaml", "--out", "cpu")->output, "mock"));
    assert_contains(RUN_ON_MOCK(0, "--out", "mock")->output, "device: mock (mock GPU");
    json_t *summary = json_of_file("mock/summary.json");
    assert_string_equal(string_at(summary, "device"), "mock");
    assert_string_equal(string_at(summary, "state_hash"),
                        string_at(json_of_file("cpu/summary.json"), "state_hash"));
    assert_string_equal(text_of_file("mock/series.csv"), text_of_file("cpu/series.csv"));
    assert_int_not_equal(access("cache", F_OK), 0);
}

static double steps_before_failure(const char *fault, const char *message)
{
    assert_contains(RUN_ON_MOCK(4, "--fault", fault)->errors, message);
    json_t *summary = json_of_file("channel.out/summary.json");
    assert_string_equal(string_at(summary, "status"), "failed");
    assert_contains(string_at(summary, "message"), message);
    assert_true(json_is_null(value_at(summary, "state_hash")));
    return number_at(summary, "steps");
}

static void test_a_failed_device_gives_exit_4_and_a_summary(void **state)
{
    (void)state;
    /* The first batch is one step, whatever the machine's speed. */
    assert_near(steps_before_failure("cuGraphLaunch:2:700",
                                     "cuGraphLaunch failed with CUDA_ERROR_ILLEGAL_ADDRESS"),
                1, 0);
    assert_in_range(steps_before_failure("kernel:100:700", "cuStreamSynchronize failed"), 1, 99);
    assert_near(steps_before_failure("nvrtcCompileProgram:1:6", "NVRTC_ERROR_COMPILATION"), 0, 0);
    assert_near(steps_before_failure("any:30+:999", "failed with"), 0, 0);
}

static void test_a_refusal_gives_exit_3_and_writes_nothing(void **state)
{
    (void)state;
    assert_contains(RUN_ON_MOCK(3, "--mock-memory", "1.5KiB")->errors, "1536 free");
    assert_contains(RUN_ON_MOCK(3, "--fault", "cuMemAlloc:3:2")->errors, "OUT_OF_MEMORY");
    assert_contains(RUN_ON_MOCK(3, "--fault", "cuInit:1:100")->errors, "sees no GPU");
    assert_int_equal(count_entries("."), 1);
}

static void test_check_holds_a_case_against_the_mocks_memory(void **state)
{
    (void)state;
    assert_contains(
        assert_exit(0, "check", "channel.yaml", "--device=mock", "--mock-memory=80gib")->output,
        "80.0 GiB free");
    assert_exit(3, "check", "channel.yaml", "--device=mock", "--mock-memory=0");
    assert_exit(2, "check", "channel.yaml", "--mock-memory=1GiB");
}

static void test_verify_does_not_count_the_mock_as_a_gpu(void **state)
{
    (void)state;
    assert_contains(assert_exit(0, "verify", "channel.yaml", "--device=mock", "--out=v")->output,
                    "ACCEPT (the GPU was skipped)");
    json_t *report = json_of_file("v/verify.json");
    assert_contains(string_at(report, "gpu_skipped"), "mock");
    assert_string_equal(string_at(report, "cases.0.results.1.device"), "mock");
    assert_true(json_is_true(value_at(report, "cases.0.results.1.same_bits")));
    assert_exit(4, "verify", "channel.yaml", "--device=mock", "--fault=cuGraphLaunch:1:700");
}

static void test_bench_says_that_it_times_a_mock(void **state)
{
    (void)state;
    assert_contains(assert_exit(3, "bench", "--device=mock", "--mock-memory=1")->errors,
                    "say nothing of a GPU");
}

static void test_bad_faults_and_sizes_are_refused(void **state)
{
    (void)state;
    static const char *const faults[] = {"cuInit",
                                         "cuInit:1",
                                         "cuInit:1:",
                                         "cuInit:0:1",
                                         "cuInit:1:0",
                                         "cuInit:-1:1",
                                         "cuInit:1:1x",
                                         "cuLaunch:1:1",
                                         "cuGetErrorName:1:1",
                                         ":1:1",
                                         "kernel:1+:700",
                                         "any:1:4294967297",
                                         "any:99999999999999999999:1"};
    static const char *const sizes[] = {"GiB", "-1", "1GB", "nan", "0x10", "1.2.3", "9999999TiB"};
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++)
        assert_contains(RUN_ON_MOCK(2, "--fault", faults[index])->errors, faults[index]);
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++)
        assert_contains(RUN_ON_MOCK(2, "--mock-memory", sizes[index])->errors, "such as 1.5GiB");
    assert_contains(assert_exit(2, "run", "channel.yaml", "--fault", "any:1:2")->errors,
                    "add --device mock");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_a_run_has_the_cpus_bits_and_leaves_the_cache_alone),
        scratch_test(test_a_failed_device_gives_exit_4_and_a_summary),
        scratch_test(test_a_refusal_gives_exit_3_and_writes_nothing),
        scratch_test(test_check_holds_a_case_against_the_mocks_memory),
        scratch_test(test_verify_does_not_count_the_mock_as_a_gpu),
        scratch_test(test_bench_says_that_it_times_a_mock),
        scratch_test(test_bad_faults_and_sizes_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
