/* A case either fits the mock's memory and runs right, or is refused before anything exists. */
#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

/* What the mock sees a simulation allocate. */
static uint64_t bytes_needed(void)
{
    rig setup = rig_start(SMALL_TUNNEL);
    assert_ok(pf_simulation_step(setup.simulation, 5));
    uint64_t bytes = 0;
    pf_mock_resource held;
    for (int64_t k = 0; pf_mock_resource_at(setup.mock, PF_MOCK_BUFFER, k, &held); k++)
        bytes += held.bytes;
    rig_finish(&setup);
    return bytes;
}

static void assert_runs_right_in(uint64_t free_bytes)
{
    rig setup = rig_open(SMALL_TUNNEL);
    assert_ok(pf_mock_set_free_bytes(setup.mock, free_bytes));
    assert_ok(pf_simulation_create(&setup.simulation, setup.plan, setup.device));
    assert_ok(pf_simulation_initialize(setup.simulation));
    assert_ok(pf_simulation_step(setup.simulation, 9));
    assert_string_equal(hash_of(setup.simulation).text, hash_on_cpu(SMALL_TUNNEL, 9).text);
    rig_finish(&setup);
}

static void assert_refused_in(uint64_t free_bytes)
{
    char counts[80];
    (void)snprintf(counts, sizeof counts, "%llu bytes needed, %llu free",
                   (unsigned long long)bytes_needed(), (unsigned long long)free_bytes);
    rig setup = rig_open(SMALL_TUNNEL);
    assert_ok(pf_mock_set_free_bytes(setup.mock, free_bytes));
    assert_refused(pf_simulation_create(&setup.simulation, setup.plan, setup.device),
                   PF_ERROR_DEVICE_MEMORY, "exceed free device memory");
    assert_contains(pf_last_error(), counts);
    assert_contains(pf_last_error(), "level 1");
    assert_null(setup.simulation);
    assert_int_equal(pf_mock_log_size(setup.mock), 3);
    assert_string_equal(pf_mock_log_entry(setup.mock, 0)->call, "cuCtxPushCurrent");
    assert_string_equal(pf_mock_log_entry(setup.mock, 1)->call, "cuMemGetInfo");
    assert_string_equal(pf_mock_log_entry(setup.mock, 2)->call, "cuCtxPopCurrent");
    rig_finish(&setup);
}

static void the_preflight_counts_every_byte_of_every_level(void **state)
{
    (void)state;
    assert_runs_right_in(bytes_needed());
    assert_refused_in(bytes_needed() - 1);
}

static void a_case_of_99_percent_of_the_free_memory_runs_right(void **state)
{
    (void)state;
    assert_runs_right_in(bytes_needed() * 100 / 99);
}

static void larger_cases_are_refused_with_both_byte_counts(void **state)
{
    (void)state;
    assert_refused_in(bytes_needed() * 100 / 101);
    assert_refused_in(bytes_needed() / 10);
    assert_refused_in(0);
}

static void a_second_simulation_fits_once_the_first_is_closed(void **state)
{
    (void)state;
    rig setup = rig_open(SMALL_TUNNEL);
    pf_simulation *first = NULL;
    assert_ok(pf_mock_set_free_bytes(setup.mock, bytes_needed() * 3 / 2));
    assert_ok(pf_simulation_create(&first, setup.plan, setup.device));
    assert_refused(pf_simulation_create(&setup.simulation, setup.plan, setup.device),
                   PF_ERROR_DEVICE_MEMORY, "exceed free device memory");
    assert_ok(pf_simulation_close(first));
    assert_ok(pf_simulation_create(&setup.simulation, setup.plan, setup.device));
    pf_simulation_destroy(first);
    rig_finish(&setup);
}

static pf_status preflight_with(pf_device *device, double cell)
{
    pf_plan *plan = plan_of("domain: {size: [2, 1], cell: %g}\nfluid: {viscosity: 0.01}\n"
                            "reference: {speed: 1, length: 1}\n"
                            "refine: [{level: 1, min: [0.3, 0.3], max: [0.9, 0.7]}]\n",
                            cell);
    const pf_status status = pf_plan_preflight(plan, device);
    pf_plan_destroy(plan);
    return status;
}

static void a_cell_is_suggested_only_if_it_fits(void **state)
{
    (void)state;
    rig setup = rig_open(SMALL_TUNNEL);
    int suggestions = 0;
    for (uint64_t free_bytes = 0; free_bytes < 40 << 20; free_bytes += free_bytes / 2 + 100000) {
        assert_ok(pf_mock_set_free_bytes(setup.mock, free_bytes));
        assert_refused(preflight_with(setup.device, 0.002), PF_ERROR_DEVICE_MEMORY, "exceed");
        const char *advice = strstr(pf_last_error(), "domain.cell");
        if (advice)
            assert_ok(preflight_with(setup.device, strtod(strchr(advice, ' '), NULL)));
        else
            assert_contains(pf_last_error(), "free some");
        suggestions += advice != NULL;
    }
    assert_true(suggestions >= 3);
    rig_finish(&setup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_preflight_counts_every_byte_of_every_level),
        cmocka_unit_test(a_case_of_99_percent_of_the_free_memory_runs_right),
        cmocka_unit_test(larger_cases_are_refused_with_both_byte_counts),
        cmocka_unit_test(a_cell_is_suggested_only_if_it_fits),
        cmocka_unit_test(a_second_simulation_fits_once_the_first_is_closed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
