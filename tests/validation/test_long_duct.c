/* The Schäfer–Turek cylinder in 3D, at 80 cells across: 1.2e12 cell updates. */
#include "tests/support/benchmarks.h"

static void steady(void **state)
{
    (void)state;
    const benchmark_errors errors = cylinder_in_duct(80);
    assert_near(errors.drag, 0, 0.01);
    assert_near(errors.pressure_drop, 0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(steady)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
