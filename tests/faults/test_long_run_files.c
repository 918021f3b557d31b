/* The sweep of file_sweep.h over every kind of start, with every failed run continued. */
#include "tests/faults/file_sweep.h"

static void test_each_write_of_each_start_may_fail(void **state)
{
    (void)state;
    write_ramp_case();
    assert_exit(0, SWEPT_RUN, "--out=whole");
    assert_exit(0, SWEPT_RUN, "--out=damaged", "--set=checkpoint.keep=2");
    assert_shell("truncate -s -1 damaged/checkpoints/*6.h5");
    const file_sweep sweeps[] = {{"nothing", NULL, false, 1},
                                 {"nothing", NULL, true, 1},
                                 {"damaged", NULL, false, 1},
                                 {"whole", "--fresh", false, 1}};
    for (size_t index = 0; index < sizeof sweeps / sizeof *sweeps; index++)
        assert_true(sweep_file_operations(sweeps[index]) > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(test_each_write_of_each_start_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
