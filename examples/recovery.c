/* Tests a program's own error handling with cmocka and the mock driver. It needs no GPU. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <patchflow/mock.h>

/* ---- The code under test: a loop that starts again on the CPU if its device fails ---- */

enum { ROUNDS = 10, STEPS_A_ROUND = 20 };

typedef struct {
    double drag;
    int rounds_lost;
    bool fell_back;
} outcome;

static pf_status spin_up(const pf_plan *plan, pf_device *device, double *drag, int *rounds)
{
    pf_simulation *flow = NULL;
    pf_force force = {0};
    pf_status status = pf_simulation_create(&flow, plan, device);
    if (status == PF_OK)
        status = pf_simulation_initialize(flow);
    for (*rounds = 0; status == PF_OK && *rounds < ROUNDS; *rounds += status == PF_OK) {
        status = pf_simulation_set_spin(flow, "rotor", (double[]){0, 0, 0.001 * *rounds});
        if (status == PF_OK)
            status = pf_simulation_step(flow, STEPS_A_ROUND);
    }
    if (status == PF_OK)
        status = pf_simulation_force(flow, "rotor", PF_MEAN, &force);
    *drag = force.force[0];
    pf_simulation_destroy(flow);
    return status;
}

static pf_status spin_up_anywhere(const pf_plan *plan, pf_device *device, outcome *result)
{
    int rounds = 0;
    pf_status status = spin_up(plan, device, &result->drag, &rounds);
    result->fell_back = status == PF_ERROR_DEVICE || status == PF_ERROR_DEVICE_MEMORY;
    result->rounds_lost = result->fell_back ? rounds : 0;
    if (!result->fell_back)
        return status;
    pf_device *cpu = NULL;
    status = pf_device_open(&cpu, "cpu");
    if (status == PF_OK)
        status = spin_up(plan, cpu, &result->drag, &rounds);
    pf_device_destroy(cpu);
    return status;
}

/* ---- Its tests ---- */

static const char *const CASE =
    "domain: {size: [48, 32], cell: 1}\n"
    "fluid: {viscosity: 0.1}\n"
    "time: {step: 1}\n"
    "faces: {x_min: {type: inlet, velocity: [0.05, 0]}, x_max: outlet, y_min: slip, y_max: slip}\n"
    "bodies: [{name: rotor, shape: circle, center: [16, 16], radius: 4}]\n";

static pf_plan *plan;
static pf_mock *mock;
static pf_device *device;

static int set_up(void **state)
{
    (void)state;
    pf_case *description = NULL;
    const bool failed = pf_case_parse(&description, CASE, "rotor") ||
                        pf_plan_create(&plan, description) || pf_mock_create(&mock) ||
                        pf_mock_open_device(mock, &device);
    pf_case_destroy(description);
    if (failed)
        print_error("%s\n", pf_last_error());
    return failed;
}

static int tear_down(void **state)
{
    (void)state;
    pf_plan_destroy(plan);
    pf_device_destroy(device);
    assert_int_equal(pf_mock_count_resources(mock, PF_MOCK_ANY_KIND), 0);
    assert_string_equal(pf_mock_first_violation(mock), "");
    pf_mock_destroy(mock);
    return 0;
}

static void an_illegal_address_costs_time_but_not_the_answer(void **state)
{
    (void)state;
    outcome healthy;
    outcome troubled;
    assert_int_equal(spin_up_anywhere(plan, device, &healthy), PF_OK);
    assert_false(healthy.fell_back);
    assert_true(healthy.drag > 0);

    /* Each round waits once. This is the wait of the last round but two. */
    const int64_t waits = pf_mock_count_calls(mock, "cuStreamSynchronize");
    assert_int_equal(pf_mock_fail_call(mock, "cuStreamSynchronize", waits - 2,
                                       PF_MOCK_ILLEGAL_ADDRESS, PF_MOCK_ONCE),
                     PF_OK);
    assert_int_equal(spin_up_anywhere(plan, device, &troubled), PF_OK);
    assert_int_equal(troubled.rounds_lost, ROUNDS - 3);
    assert_memory_equal(&troubled.drag, &healthy.drag, sizeof healthy.drag);
}

static void a_full_gpu_is_left_untouched(void **state)
{
    (void)state;
    outcome result;
    assert_int_equal(pf_mock_set_free_bytes(mock, 1000), PF_OK);
    assert_int_equal(spin_up_anywhere(plan, device, &result), PF_OK);
    assert_true(result.fell_back);
    assert_int_equal(pf_mock_count_calls(mock, "cuMemAlloc"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_illegal_address_costs_time_but_not_the_answer, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_full_gpu_is_left_untouched, set_up, tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
