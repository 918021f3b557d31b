/* Our elementary functions against the C library's, in long double. */
#include "kernels_src/elementary.h"
#include "tests/support/check.h"

#include <float.h>
#include <stdlib.h>

enum { DRAWS = 100000 };

static unsigned short seed[3] = {1, 2, 3};

static double between(double low, double high)
{
    return low + (high - low) * erand48(seed) + (high - low) * 0x1p-48 * erand48(seed);
}

/* Of either sign, and spread evenly over the exponents. */
static double of_any_size(double low_exponent, double high_exponent)
{
    return copysign(exp2(between(low_exponent, high_exponent)), between(-1, 1));
}

static void assert_ulps(double got, long double exact, double ulps, double x)
{
    const double rounded = (double)exact;
    if (got == rounded || (isnan(got) && isnan(rounded)))
        return;
    const double ulp = nextafter(fabs(rounded), HUGE_VAL) - fabs(rounded);
    if (!(fabsl((long double)got - exact) <= (long double)ulps * (long double)ulp))
        fail_msg("at %a: got %a, expected %a", x, got, rounded);
}

static void sine_and_cosine_hold_to_their_limit(void **state)
{
    (void)state;
    for (int i = 0; i < DRAWS; i++) {
        const double inputs[] = {between(-10, 10), of_any_size(-60, 47.99), i * M_PI_2};
        for (int k = 0; k < 3; k++) {
            const double x = inputs[k];
            assert_ulps(pf_sin(x), sinl((long double)x), 3, x);
            assert_ulps(pf_cos(x), cosl((long double)x), 3, x);
        }
    }
    assert_true(isnan(pf_sin(0x1p48)) && isnan(pf_cos(-HUGE_VAL)));
    assert_true(pf_sin(0) == 0 && pf_cos(0) == 1 && pf_sin(M_PI_2) == 1);
}

static void exp_and_tanh_hold_through_overflow_and_underflow(void **state)
{
    (void)state;
    for (int i = 0; i < DRAWS; i++) {
        const double inputs[] = {between(-2, 2), between(-760, 720), of_any_size(-1070, 1023)};
        for (int k = 0; k < 3; k++) {
            const double x = inputs[k];
            assert_ulps(pf_exp(x), expl((long double)x), 2, x);
            assert_ulps(pf_tanh(x), tanhl((long double)x), 3, x);
        }
    }
    assert_true(pf_exp(0) == 1 && pf_exp(-HUGE_VAL) == 0 && pf_exp(HUGE_VAL) == HUGE_VAL);
    assert_true(pf_tanh(0) == 0 && pf_tanh(-HUGE_VAL) == -1);
}

static void log_holds_near_one_and_for_subnormal_numbers(void **state)
{
    (void)state;
    for (int i = 0; i < DRAWS; i++) {
        const double inputs[] = {between(0.5, 2), 1 + of_any_size(-52, -1),
                                 of_any_size(-1074, 1024)};
        for (int k = 0; k < 3; k++)
            assert_ulps(pf_log(inputs[k]), logl((long double)inputs[k]), 1, inputs[k]);
    }
    assert_true(pf_log(1) == 0 && pf_log(0) == -HUGE_VAL && pf_log(HUGE_VAL) == HUGE_VAL);
}

static void powers_hold_for_large_exponents_and_negative_bases(void **state)
{
    (void)state;
    for (int i = 0; i < DRAWS; i++) {
        const double near = between(0.5, 2);
        const double pairs[][2] = {{between(0, 10), between(-10, 10)},
                                   {near, between(-760, 720) / log(near)},
                                   {between(-3, 3), round(between(-100, 100))},
                                   {of_any_size(-1074, 1024), round(between(-4, 4)) / 2}};
        for (int k = 0; k < 4; k++) {
            const double x = pairs[k][0];
            const double y = pairs[k][1];
            assert_ulps(pf_pow(x, y), powl((long double)x, (long double)y), 3, x);
        }
    }
}

static void small_whole_powers_are_exact(void **state)
{
    (void)state;
    for (int i = 0; i < DRAWS; i++) {
        const double x = of_any_size(-400, 400);
        assert_true(pf_pow(x, 2) == x * x && pf_pow(x, 1) == x && pf_pow(x, -1) == 1 / x);
    }
    assert_true(pf_pow(-3, 5) == -243 && pf_pow(10, 22) == 1e22 && pf_pow(10, -5) == 1e-5);
    assert_true(pf_pow(49, 0.5) == 7 && pf_pow(2, 100) == 0x1p100);
}

static void powers_of_zero_and_infinity_follow_the_c_library(void **state)
{
    (void)state;
    const double values[] = {0, 0.5, 1, 2, 3, 0x1p53 - 1, DBL_MAX, DBL_TRUE_MIN, HUGE_VAL};
    for (int i = 0; i < 18; i++)
        for (int j = 0; j < 18; j++) {
            const double x = i < 9 ? values[i] : -values[i - 9];
            const double y = j < 9 ? values[j] : -values[j - 9];
            if (x < 0 && y != floor(y))
                assert_true(isnan(pf_pow(x, y)));
            else
                assert_ulps(pf_pow(x, y), powl((long double)x, (long double)y), 3, x);
        }
}

static void nan_is_never_lost(void **state)
{
    (void)state;
    const double bad = nan("");
    const double results[] = {pf_sin(bad),  pf_cos(bad),    pf_exp(bad),   pf_log(bad),
                              pf_tanh(bad), pf_pow(bad, 0), pf_pow(1, bad)};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_true(isnan(results[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sine_and_cosine_hold_to_their_limit),
        cmocka_unit_test(exp_and_tanh_hold_through_overflow_and_underflow),
        cmocka_unit_test(log_holds_near_one_and_for_subnormal_numbers),
        cmocka_unit_test(powers_hold_for_large_exponents_and_negative_bases),
        cmocka_unit_test(small_whole_powers_are_exact),
        cmocka_unit_test(powers_of_zero_and_infinity_follow_the_c_library),
        cmocka_unit_test(nan_is_never_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
