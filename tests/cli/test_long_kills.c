/* 200 SIGKILLs. */
#include "tests/support/batch.h"

static void test_many_kills_do_no_harm(void **state)
{
    (void)state;
    assert_kills_do_no_harm(200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(test_many_kills_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
