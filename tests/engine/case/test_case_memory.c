/* Fails the Nth allocation, for every N. */
#include "tests/support/specs.h"

#include <patchflow/mock.h>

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
    int64_t failing = 1;
    for (;; failing++) {
        const int64_t refusals = pf_mock_count_host_refusals();
        assert_ok(pf_mock_fail_host_allocation(failing, PF_MOCK_ONCE));
        const pf_status status = read_edit_and_validate();
        pf_mock_clear_host_fault();
        assert_int_equal(pf_mock_count_host_blocks(), 0);
        if (pf_mock_count_host_refusals() == refusals) {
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
