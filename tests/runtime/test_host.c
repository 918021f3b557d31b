#include "runtime/base/host.h"

#include "tests/runtime/folder.h"

#include <sys/utsname.h>

static const char meminfo[] = "MemTotal:        8000 kB\n"
                              "MemFree:          100 kB\n"
                              "MemAvailable:    6000 kB\n";

static void check_memory(const char *root, uint64_t total_bytes, uint64_t free_bytes)
{
    const pf_host_memory memory = pf_host_read_memory(root);
    assert_int_equal(memory.total_bytes, total_bytes);
    assert_int_equal(memory.free_bytes, free_bytes);
}

static void without_a_limit_the_machine_decides(void **state)
{
    write_text(*state, "proc/meminfo", meminfo);
    check_memory(*state, 8192000, 6144000);
    write_text(*state, "proc/self/cgroup", "4:memory:/\nnonsense\n0::/job\n");
    write_text(*state, "sys/fs/cgroup/job/memory.max", "max\n");
    write_text(*state, "sys/fs/cgroup/job/memory.current", "5000000\n");
    write_text(*state, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    check_memory(*state, 8192000, 6144000);
}

static void without_proc_the_c_library_answers(void **state)
{
    const pf_host_memory memory = pf_host_read_memory(*state);
    assert_in_range(memory.free_bytes, 1, memory.total_bytes);
    assert_true(memory.total_bytes >= pf_host_read_memory("").total_bytes);
}

static void version_2_counts_cache_as_free(void **state)
{
    write_text(*state, "proc/meminfo", meminfo);
    write_text(*state, "proc/self/cgroup", "0::/job\n");
    write_text(*state, "sys/fs/cgroup/job/memory.max", "1000000\n");
    write_text(*state, "sys/fs/cgroup/job/memory.current", "900000\n");
    write_text(*state, "sys/fs/cgroup/job/memory.stat",
               "anon 500000\nshmem 79000\ninactive_file 300000\nactive_file 20000\n"
               "slab_reclaimable 1000\n");
    check_memory(*state, 1000000, 421000);
    write_text(*state, "sys/fs/cgroup/job/memory.current", "2000000\n");
    check_memory(*state, 1000000, 0);
}

static void the_tightest_ancestor_binds(void **state)
{
    write_text(*state, "proc/meminfo", meminfo);
    write_text(*state, "proc/self/cgroup", "0::/job/step/task\n");
    write_text(*state, "sys/fs/cgroup/job/step/memory.max", "2000000\n");
    write_text(*state, "sys/fs/cgroup/job/step/memory.current", "100000\n");
    write_text(*state, "sys/fs/cgroup/job/memory.max", "3000000\n");
    write_text(*state, "sys/fs/cgroup/job/memory.current", "2500000\n");
    check_memory(*state, 2000000, 500000);
}

static void version_1_in_a_container_is_found_at_the_top(void **state)
{
    write_text(*state, "proc/meminfo", meminfo);
    write_text(*state, "proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/abc\n");
    write_text(*state, "sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
    write_text(*state, "sys/fs/cgroup/memory/memory.limit_in_bytes", "4000000\n");
    write_text(*state, "sys/fs/cgroup/memory/memory.usage_in_bytes", "3000000\n");
    write_text(*state, "sys/fs/cgroup/memory/memory.stat",
               "inactive_file 7\ntotal_inactive_file 500000\ntotal_active_file 60000\n");
    check_memory(*state, 4000000, 1560000);
}

static void a_quota_limits_the_cores(void **state)
{
    const int visible = pf_host_cores(*state);
    assert_true(visible >= 1);
    write_text(*state, "proc/self/cgroup", "2:cpuacct,cpu:/job\n0::/job\n");
    write_text(*state, "sys/fs/cgroup/job/cpu.max", "max 100000\n");
    write_text(*state, "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
    write_text(*state, "sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    assert_int_equal(pf_host_cores(*state), visible);
    write_text(*state, "sys/fs/cgroup/job/cpu.max", "50000 100000\n");
    assert_int_equal(pf_host_cores(*state), 1);
    write_text(*state, "sys/fs/cgroup/job/cpu.max", "150000 100000\n");
    assert_int_equal(pf_host_cores(*state), visible < 2 ? visible : 2);
    write_text(*state, "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
    assert_int_equal(pf_host_cores(*state), 1);
}

static void the_model_is_the_processors_name(void **state)
{
    char model[64];
    struct utsname system;
    assert_int_equal(uname(&system), 0);
    pf_host_model(*state, model, sizeof model);
    assert_string_equal(model, system.machine);
    write_text(*state, "proc/cpuinfo", "model\t\t: 17\nmodel name\t: Abacus 9 @ 1.0GHz\n");
    pf_host_model(*state, model, sizeof model);
    assert_string_equal(model, "Abacus 9 @ 1.0GHz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {test_in_folder(without_a_limit_the_machine_decides),
                                       test_in_folder(without_proc_the_c_library_answers),
                                       test_in_folder(version_2_counts_cache_as_free),
                                       test_in_folder(the_tightest_ancestor_binds),
                                       test_in_folder(version_1_in_a_container_is_found_at_the_top),
                                       test_in_folder(a_quota_limits_the_cores),
                                       test_in_folder(the_model_is_the_processors_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
