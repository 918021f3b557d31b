/* The GPU gives the CPU's bits in all fields, their means and their RMS. */
#include "tests/support/fields.h"

#include <stdio.h>

static void same_bits_as_the_cpu(void **state)
{
    (void)state;
    assert_fields_match_the_cpu("cuda", 12);
}

int main(void)
{
    int count = 0;
    if (pf_device_count_gpus(&count) == PF_OK && count == 0) {
        printf("skipped: %s\n", pf_last_error());
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(same_bits_as_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
