/* A checkpoint from the GPU continues on the CPU with the same bits, and the other way round. */
#include "tests/support/checkpoints.h"
#include "tests/support/command.h"

static void random_cases_continue_on_the_other_device(void **state)
{
    (void)state;
    assert_continues("cuda", "cpu", 8);
    assert_continues("cpu", "cuda", 8);
}

/* The file holds the means and the readings too. */
static void a_run_that_changes_devices_ends_in_the_same_file(void **state)
{
    (void)state;
    pf_simulation *cpu = create_on("cpu", plan_of(RAMPED_CHANNEL));
    pf_simulation *gpu = create_on("cuda", plan_of(RAMPED_CHANNEL));
    assert_ok(pf_simulation_initialize(cpu));
    assert_ok(pf_simulation_step(cpu, 38));
    assert_ok(pf_simulation_step(cpu, 363));
    save(cpu, "unbroken.h5");

    assert_ok(pf_simulation_initialize(gpu));
    assert_ok(pf_simulation_step(gpu, 37));
    save(gpu, "split.h5");
    assert_ok(try_restore(cpu, "split.h5"));
    assert_ok(pf_simulation_step(cpu, 1));
    save(cpu, "split.h5");
    assert_ok(try_restore(gpu, "split.h5"));
    assert_ok(pf_simulation_step(gpu, 363));
    save(gpu, "split.h5");
    assert_same_files("unbroken.h5", "split.h5");
    pf_simulation_destroy(gpu);
    pf_simulation_destroy(cpu);
}

int main(void)
{
    if (skips_without_gpu())
        return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        scratch_test(random_cases_continue_on_the_other_device),
        scratch_test(a_run_that_changes_devices_ends_in_the_same_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
