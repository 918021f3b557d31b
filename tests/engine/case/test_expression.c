/* The expression compiler, with the kernels' evaluator. */
#include "engine/case/expression.h"
#include "kernels_src/elementary.h"
#include "tests/support/specs.h"

#include <stdio.h>
#include <stdlib.h>

static const double x = 0.7, y = -1.3, z = 2.5, t = 4;

static double value_of(const char *text)
{
    pf_expression expression = {0};
    assert_ok(pf_expression_compile(&expression, text, 3));
    const double value = pf_expression_value(&expression, (const double[]){x, y, z}, t);
    pf_expression_release(&expression);
    return value;
}

static void assert_not_compiled(const char *text, const char *cause)
{
    pf_expression expression = {0};
    assert_refused(pf_expression_compile(&expression, text, 2), PF_ERROR_CASE, cause);
    assert_null(expression.code);
}

static void values_follow_the_rules_of_mathematics(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double value;
    } cases[] = {{"-x^2", -(x * x)},
                 {"2^3^2", 512},
                 {"2^-t", 0.0625},
                 {"y**3", y * y * y},
                 {"x - y - z", x - y - z},
                 {"x / y / z * t", x / y / z * t},
                 {"1 + x*y^2", 1 + x * y * y},
                 {"x - -y + +z", x + y + z},
                 {"\xe2\x88\x92x \xe2\x88\x92 1e\xe2\x88\x92"
                  "1",
                  -x - 0.1},
                 {" SIN ( 2*Pi*X )\n", sin(2 * M_PI * x)},
                 {"cos(y) + exp(y) + log(z)", cos(y) + exp(y) + log(z)},
                 {"sqrt(z) * abs(y) - tanh(x)", sqrt(z) * -y - tanh(x)},
                 {"min(x, y) + 10*max(x, t, z)", y + 10 * t},
                 {"(x<y) + 2*(y<x) + 4*(t<4) + 8*(t<=4) + 16*(t<=x)", 10},
                 {"(x>y) + 2*(y>x) + 4*(t>4) + 8*(t>=4) + 16*(x>=t)", 9},
                 {"(t==4) + 2*(t==x) + 4*(t!=4) + 8*(t!=x)", 9},
                 {"x + 1 > 2 - 1", 1},
                 {".5 + 1. + 1_000 + 1.0d-3", 1001.501}};
    for (size_t i = 0; i < PF_COUNT_OF(cases); i++)
        assert_near(value_of(cases[i].text), cases[i].value, 1e-12);
}

static void nan_comes_through_every_operation_as_one_nan(void **state)
{
    (void)state;
    const char *const texts[] = {
        "min(sqrt(y), 1)", "min(1, sqrt(y))", "max(log(y), 1)", "max(1, log(y))", "sqrt(y) > 0",
        "0 != sqrt(y)",    "sqrt(y)^0",       "-sqrt(y)",       "y^0.5",          "0*(1/(t-4))"};
    for (size_t i = 0; i < PF_COUNT_OF(texts); i++)
        assert_int_equal(pf_double_bits(value_of(texts[i])), pf_double_bits(PF_NAN));
    assert_true(value_of("exp(-1/(t-4))") == 0);
}

static void constants_fold(void **state)
{
    (void)state;
    pf_expression expression = {0};
    assert_ok(pf_expression_compile(&expression, "-max(2^3, sin(pi)) / (1 + 1)", 2));
    assert_int_equal(expression.length, 1);
    assert_true(expression.code->operation == PF_OP_NUMBER && expression.code->number == -4);
    pf_expression_release(&expression);
    assert_ok(pf_expression_compile(&expression, "x / 0.41^2", 2));
    assert_int_equal(expression.length, 3);
    pf_expression_release(&expression);
}

/* Appends a random expression and returns its value, which C's own operators work out. */
static double write_random(FILE *text, unsigned short seed[3], int depth)
{
    const long choice = nrand48(seed) % (depth == 0 ? 3 : 7);
    if (choice < 3) {
        fputs((const char *[]){"x", "y", "1.5"}[choice], text);
        return (const double[]){x, y, 1.5}[choice];
    }
    fputs(choice == 6 ? "-min(" : "(", text);
    const double a = write_random(text, seed, depth - 1);
    fputc("+-*,"[choice - 3], text);
    const double b = write_random(text, seed, depth - 1);
    fputc(')', text);
    return (const double[]){a + b, a - b, a * b, -fmin(a, b)}[choice - 3];
}

static void random_expressions_give_the_values_of_c(void **state)
{
    (void)state;
    unsigned short seed[3] = {4, 5, 6};
    for (int i = 0; i < 2000; i++) {
        char text[4096];
        FILE *stream = fmemopen(text, sizeof text, "w");
        const double expected = write_random(stream, seed, 7);
        fclose(stream);
        assert_near(value_of(text), expected, 0);
    }
}

static void mistakes_are_named(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"", "a value is missing"},
                                    {"x +", "a value is missing at the end"},
                                    {"2x", "an operator is missing at \"x\""},
                                    {"2.5mm", "without units"},
                                    {"0,5*y", "write decimals with a point"},
                                    {"sin(0,5)", "write decimals with a point"},
                                    {"min(t", "a \")\" is missing"},
                                    {"min(t)", "write min(a, b)"},
                                    {"x)", "has no \"(\""},
                                    {"sin x", "write sin(...)"},
                                    {"tan(x)", "unknown name \"tan\""},
                                    {"NaN", "finite"},
                                    {"1e999", "not finite"},
                                    {"x + 1/0", "not finite"},
                                    {"0 < x < 1", "(a < b) * (b < c)"},
                                    {"x = 1", "=="},
                                    {"1 + z", "a 2D case has no z"}};
    for (size_t i = 0; i < PF_COUNT_OF(cases); i++)
        assert_not_compiled(cases[i][0], cases[i][1]);
}

/* `before` × count, "x", `after` × count. Valid until the next call. */
static const char *around_x(const char *before, const char *after, int count)
{
    static char text[1 << 20];
    char *end = text;
    for (int i = 0; i < count; i++)
        end = stpcpy(end, before);
    end = stpcpy(end, "x");
    for (int i = 0; i < count; i++)
        end = stpcpy(end, after);
    return text;
}

static void limits_are_reached_but_not_passed(void **state)
{
    (void)state;
    assert_near(value_of(around_x("x+(", ")", 15)), 16 * x, 1e-14);
    assert_not_compiled(around_x("x+(", ")", 16), "more than 16 values waiting");
    assert_near(value_of(around_x("(", ")", 64)), x, 0);
    assert_not_compiled(around_x("(", ")", 65), "nested more than 64");
    assert_not_compiled(around_x("-", "", 500000), "nested more than 64");
    assert_not_compiled(around_x("2^", "", 500000), "nested more than 64");
    assert_near(value_of(around_x("", "+x", 1023)), 1024 * x, 1e-9);
    assert_not_compiled(around_x("", "+x", 1024), "more than 2048");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_follow_the_rules_of_mathematics),
        cmocka_unit_test(nan_comes_through_every_operation_as_one_nan),
        cmocka_unit_test(constants_fold),
        cmocka_unit_test(random_expressions_give_the_values_of_c),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(limits_are_reached_but_not_passed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
