/* The Schäfer–Turek cylinder at 40 cells across. */
#include "tests/support/benchmarks.h"

static void steady(void **state)
{
    (void)state;
    const benchmark_errors errors = steady_cylinder(40);
    assert_near(errors.drag, 0, 0.01);
    assert_near(errors.lift, 0, 0.05);
    assert_near(errors.pressure_drop, 0, 0.01);
}

static void shedding(void **state)
{
    (void)state;
    const benchmark_errors errors = shedding_cylinder(40);
    assert_near(errors.drag, 0, 0.01);
    assert_near(errors.lift, 0, 0.05);
    assert_near(errors.strouhal, 0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(steady), cmocka_unit_test(shedding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
