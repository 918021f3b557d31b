/* The host program's locale and rounding mode change nothing, and are left as they were. */
#include "tests/support/specs.h"

#include <fenv.h>
#include <locale.h>
#include <stdio.h>

static pf_spec *edited_spec(void)
{
    pf_case *description = NULL;
    assert_ok(pf_case_parse(&description, full_case, "t.yaml"));
    assert_ok(pf_case_set(description, "domain.size.1", "0.4125"));
    assert_ok(pf_case_set_number(description, "initial.pressure", 0.1));
    assert_ok(pf_case_set_fluid(description, 0.0015, 1.1));
    assert_refused(pf_case_set_reference(description, -0.5, 1), PF_ERROR_CASE, "-0.5 is not");
    return spec_of_case(description);
}

static void a_german_host_that_rounds_up_gets_the_same_case(void **state)
{
    (void)state;
    pf_spec *plain = edited_spec();
    assert_non_null(setlocale(LC_ALL, "de_DE.UTF-8"));
    assert_int_equal(fesetround(FE_UPWARD), 0);
    pf_spec *german = edited_spec();
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    char half[8];
    snprintf(half, sizeof half, "%.1f", 0.5);
    assert_string_equal(half, "0,5");

    assert_same_spec(german, plain);
    assert_contains(german->warnings[0], "0.4125 is 41.25 cells");
    assert_string_equal(german->initial_pressure.label, "initial.pressure = \"0.1\"");
    pf_spec_destroy(plain);
    pf_spec_destroy(german);
}

int main(void)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        puts("skipped: the locale de_DE.UTF-8 is missing");
        return TEST_SKIPPED;
    }
    setlocale(LC_ALL, "C");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_german_host_that_rounds_up_gets_the_same_case)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
