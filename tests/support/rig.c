#include "tests/support/rig.h"

#include "runtime/base/memory.h"

rig rig_open(const char *text)
{
    rig setup = {.host_blocks = pf_mock_count_host_blocks()};
    assert_ok(pf_mock_create(&setup.mock));
    assert_ok(pf_mock_open_device(setup.mock, &setup.device));
    assert_ok(try_plan(&setup.plan, text));
    pf_mock_clear_log(setup.mock);
    return setup;
}

rig rig_create(const char *text)
{
    rig setup = rig_open(text);
    assert_ok(pf_simulation_create(&setup.simulation, setup.plan, setup.device));
    pf_mock_clear_log(setup.mock);
    return setup;
}

rig rig_start(const char *text)
{
    const rig setup = rig_create(text);
    assert_ok(pf_simulation_initialize(setup.simulation));
    pf_mock_clear_log(setup.mock);
    return setup;
}

void rig_finish(rig *setup)
{
    rig_finish_with(setup, 0);
}

void rig_finish_with(rig *setup, int64_t stranded)
{
    pf_simulation_destroy(setup->simulation);
    pf_plan_destroy(setup->plan);
    pf_device_destroy(setup->device);
    assert_string_equal(pf_mock_first_violation(setup->mock), "");
    assert_int_equal(pf_mock_count_resources(setup->mock, PF_MOCK_ANY_KIND), stranded);
    pf_mock_destroy(setup->mock);
    assert_int_equal(pf_mock_count_host_blocks(), setup->host_blocks);
}

int64_t handles_held(pf_mock *mock)
{
    return pf_mock_count_resources(mock, PF_MOCK_ANY_KIND) -
           pf_mock_count_resources(mock, PF_MOCK_RETAIN);
}

uint64_t bytes_at(pf_mock *mock, const void *address)
{
    pf_mock_resource held;
    for (int64_t k = 0; pf_mock_resource_at(mock, PF_MOCK_ANY_KIND, k, &held); k++)
        if (held.address == (uintptr_t)address)
            return held.bytes;
    fail_msg("nothing is allocated at %p", address);
    return 0;
}

int64_t work_since(pf_mock *mock, int64_t first)
{
    static const char *const marks[] = {"Launch", "Memcpy", "Memset", "Synchronize"};
    int64_t count = 0;
    for (int64_t k = first; k < pf_mock_log_size(mock); k++)
        for (size_t m = 0; m < PF_COUNT_OF(marks); m++)
            count += strstr(pf_mock_log_entry(mock, k)->call, marks[m]) != NULL;
    return count;
}

int64_t failure_since(pf_mock *mock, int64_t first)
{
    for (int64_t k = first; k < pf_mock_log_size(mock); k++) {
        const pf_mock_entry *entry = pf_mock_log_entry(mock, k);
        if (entry->result != 0 && !entry->in_graph &&
            strcmp(entry->call, "nvrtcDestroyProgram") != 0 &&
            strcmp(entry->call, "cuDevicePrimaryCtxRelease") != 0)
            return k;
    }
    return -1;
}

state_hash hash_on_cpu(const char *text, int64_t steps)
{
    pf_simulation *simulation = create_on("cpu:1", plan_of("%s", text));
    assert_ok(pf_simulation_initialize(simulation));
    assert_ok(pf_simulation_step(simulation, steps));
    const state_hash hash = hash_of(simulation);
    pf_simulation_destroy(simulation);
    return hash;
}
