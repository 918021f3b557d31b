/* The sweep of file_sweep.h over a new run. */
#include "tests/faults/file_sweep.h"

static void test_each_write_of_a_run_may_fail(void **state)
{
    (void)state;
    write_ramp_case();
    assert_exit(0, SWEPT_RUN, "--out=whole");
    assert_true(sweep_file_operations((file_sweep){"nothing", .continue_every = 9}) > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(test_each_write_of_a_run_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
