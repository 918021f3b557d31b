/* cmocka, with the assertions that the tests share. */
#ifndef PF_TESTS_CHECK_H
#define PF_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <patchflow/patchflow.h>

/* The exit code that ctest reports as "skipped". */
enum { TEST_SKIPPED = 77 };

void check_status(pf_status got, pf_status expected, const char *file, int line);
void check_near(double got, double expected, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

#define assert_ok(call) check_status(call, PF_OK, __FILE__, __LINE__)
#define assert_near(got, expected, tolerance)                                                      \
    check_near(got, expected, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* The call fails with this status, and its message holds `part`. */
#define assert_refused(call, status, part)                                                         \
    (check_status(call, status, __FILE__, __LINE__), assert_contains(pf_last_error(), part))

#endif
