/* Every valid float and ten million seeded inputs, on the GPU too if there is one. */
#include "cli/commands.h"
#include "tests/support/command.h"

static void no_float_is_wrongly_rounded(void **state)
{
    (void)state;
    char *words[] = {(char[]){"verify"}, (char[]){"transmission"}, (char[]){"--exhaustive"}, NULL};
    assert_int_equal(command_verify(3, words), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(no_float_is_wrongly_rounded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
