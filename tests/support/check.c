#include "tests/support/check.h"

void check_status(pf_status got, pf_status expected, const char *file, int line)
{
    if (got != expected)
        fail_msg("%s:%d: \"%s\" instead of \"%s\": %s", file, line, pf_status_name(got),
                 pf_status_name(expected), got == PF_OK ? "" : pf_last_error());
}

void check_near(double got, double expected, double tolerance, const char *file, int line)
{
    if (!(fabs(got - expected) <= tolerance))
        fail_msg("%s:%d: %.12g is not within %g of %.12g", file, line, got, tolerance, expected);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        fail_msg("%s:%d: \"%s\" lacks \"%s\"", file, line, text ? text : "(null)", part);
}
