/* Fails each file operation, allocation and driver call of writing a series of fields in turn. */
#include "tests/support/command.h"
#include "tests/support/fields.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define CASE AVERAGED_TUNNEL("fields: [vorticity, solid, rms_velocity]")
#define LIST "out/fields.vtkhdf.series"
#define STEP_0 "out/step-000000000000.vtkhdf"
#define STEP_4 "out/step-000000000004.vtkhdf"

static off_t size_of(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 ? about.st_size : -1;
}

static size_t listed(void)
{
    return json_array_size(value_at(json_of_file(LIST), "files"));
}

/* At step 4, with step 0 written. */
static rig begin(void)
{
    rig setup = rig_start(CASE);
    (void)unlink(STEP_4);
    assert_ok(pf_simulation_write_field_series(setup.simulation, "out"));
    assert_ok(pf_simulation_step(setup.simulation, 4));
    return setup;
}

/* Each file is whole or missing, and the list names none that is missing. */
static void assert_folder_is_sound(void)
{
    const bool written = size_of(STEP_4) >= 0;
    assert_true(!written || size_of(STEP_4) == size_of(STEP_0));
    assert_int_equal(count_entries("out"), 3 + written);
    assert_true(listed() == 1 || (listed() == 2 && written));
}

static pf_status write_and_rewind(const rig *setup)
{
    const pf_status status = pf_simulation_write_field_series(setup->simulation, "out");
    return status == PF_OK ? pf_plan_rewind_field_series(setup->plan, "out", 3) : status;
}

static void sweep_host(bool files)
{
    rig setup = begin();
    const state_hash before = hash_of(setup.simulation);
    const int64_t blocks = pf_mock_count_host_blocks();
    pf_status status = PF_ERROR_WRITE;
    int64_t nth = 0;
    while (status != PF_OK) {
        nth++;
        assert_ok(files ? pf_mock_fail_file_operation(nth, ENOSPC, PF_MOCK_ONCE)
                        : pf_mock_fail_host_allocation(nth, PF_MOCK_ONCE));
        const int64_t refusals = pf_mock_count_file_refusals() + pf_mock_count_host_refusals();
        status = write_and_rewind(&setup);
        pf_mock_clear_file_fault();
        pf_mock_clear_host_fault();
        if (pf_mock_count_file_refusals() + pf_mock_count_host_refusals() == refusals)
            assert_ok(status);
        else
            assert_refused(status, files ? PF_ERROR_WRITE : PF_ERROR_HOST_MEMORY,
                           files ? "out" : "memory");
        assert_int_equal(pf_mock_count_host_blocks(), blocks);
        assert_folder_is_sound();
    }
    assert_true(nth > 20 && size_of(STEP_4) < 0);
    assert_string_equal(hash_of(setup.simulation).text, before.text);
    rig_finish(&setup);
}

static void each_file_operation_fails(void **state)
{
    (void)state;
    sweep_host(true);
}

static void each_allocation_fails(void **state)
{
    (void)state;
    sweep_host(false);
}

static void each_driver_call_fails(void **state)
{
    (void)state;
    pf_status status = PF_ERROR_DEVICE;
    for (int64_t nth = 1; status != PF_OK; nth++) {
        rig setup = begin();
        assert_ok(pf_mock_fail_call(setup.mock, NULL, nth, PF_MOCK_OUT_OF_MEMORY, PF_MOCK_ONCE));
        status = pf_simulation_write_field_series(setup.simulation, "out");
        assert_true((status == PF_OK) == !pf_mock_first_failure(setup.mock));
        assert_int_equal(pf_simulation_state(setup.simulation),
                         status == PF_OK ? PF_STATE_READY : PF_STATE_FAILED);
        assert_int_equal(listed(), 1 + (status == PF_OK));
        assert_folder_is_sound();
        pf_mock_clear_faults(setup.mock);
        rig_finish(&setup);
    }
}

static void a_rewind_leaves_other_files_alone(void **state)
{
    (void)state;
    rig setup = begin();
    write_text("out/step-9.vtkhdf", "mine");
    assert_ok(pf_simulation_write_field_series(setup.simulation, "out"));
    assert_ok(pf_plan_rewind_field_series(setup.plan, "out", 4));
    assert_near(number_at(json_of_file(LIST), "files.1.time"), 4, 0);
    assert_ok(pf_plan_rewind_field_series(setup.plan, "out", 0));
    assert_true(listed() == 1 && size_of(STEP_4) < 0 && size_of("out/step-9.vtkhdf") == 4);
    assert_ok(pf_plan_rewind_field_series(setup.plan, "missing", 0));
    assert_true(size_of("missing") < 0);
    rig_finish(&setup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_file_operation_fails), scratch_test(each_allocation_fails),
        scratch_test(each_driver_call_fails), scratch_test(a_rewind_leaves_other_files_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
