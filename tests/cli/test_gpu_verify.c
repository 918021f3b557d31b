/* The gate on a real GPU. */
#include "cli/commands.h"
#include "tests/support/command.h"

static void the_gate_accepts_the_gpu(void **state)
{
    (void)state;
    char *words[] = {(char[]){"verify"}, (char[]){"--device=cuda"}, NULL};
    assert_int_equal(command_verify(2, words), 0);
}

static void the_operator_is_accepted_on_the_gpu(void **state)
{
    (void)state;
    char *words[] = {(char[]){"verify"}, (char[]){"transmission"}, (char[]){"--device=cuda"}, NULL};
    assert_int_equal(command_verify(3, words), 0);
}

int main(void)
{
    int gpus = 0;
    if (pf_device_count_gpus(&gpus) == PF_OK && gpus == 0)
        return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_gate_accepts_the_gpu),
                                       scratch_test(the_operator_is_accepted_on_the_gpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
