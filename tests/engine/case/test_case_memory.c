/* Fails the Nth allocation, for every N. The allocator is compiled into this program over counting
 * versions of the C library's calls, and so takes the place of the library's own copy. */
#include "tests/support/specs.h"

#include <stdlib.h>

static long until_failure = -1, live;

static void *counted_grow(void *memory, size_t count, size_t size)
{
    if (until_failure-- == 0)
        return NULL;
    live += memory == NULL;
    return reallocarray(memory, count, size);
}

static void *counted_calloc(size_t count, size_t size)
{
    void *memory = counted_grow(NULL, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

static void counted_free(void *memory)
{
    live -= memory != NULL;
    free(memory);
}

#define calloc counted_calloc
#define reallocarray counted_grow
#define free counted_free
#include "runtime/base/memory.c" // NOLINT(bugprone-suspicious-include)

static pf_status edit(pf_case *description)
{
    PF_TRY(pf_case_set(description, "faces.y_max.velocity", "[x, 0]"));
    PF_TRY(pf_case_set(description, "faces.y_min", "wall"));
    PF_TRY(pf_case_set_number(description, "time.steps", 20000));
    PF_TRY(pf_case_set_fluid(description, 0.002, 1));
    return pf_case_add_probe(description, "wake", (const double[]){1, 0.2});
}

static pf_status read_edit_and_validate(void)
{
    pf_case *description = NULL;
    pf_spec *spec = NULL;
    pf_status status = pf_case_parse(&description, full_case, "t.yaml");
    if (status == PF_OK)
        status = edit(description);
    if (status == PF_OK)
        status = pf_spec_create(&spec, description);
    pf_spec_destroy(spec);
    pf_case_destroy(description);
    return status;
}

static void every_failed_allocation_is_reported_without_a_leak(void **state)
{
    (void)state;
    long failing = 0;
    for (;; failing++) {
        until_failure = failing;
        const pf_status status = read_edit_and_validate();
        assert_int_equal(live, 0);
        if (until_failure >= 0) {
            assert_ok(status);
            break;
        }
        assert_refused(status, PF_ERROR_HOST_MEMORY, "refused");
    }
    assert_true(failing > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failed_allocation_is_reported_without_a_leak)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
