/* The GPU gives the CPU's bits in all fields, their means and their RMS. */
#include "tests/support/fields.h"

static void same_bits_as_the_cpu(void **state)
{
    (void)state;
    assert_fields_match_the_cpu("cuda", 12);
}

int main(void)
{
    if (skips_without_gpu())
        return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(same_bits_as_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
