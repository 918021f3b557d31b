/* Fails each driver call, kernel and host allocation of each scenario in turn. What a scenario
 * reads must match a run on the CPU that met no fault. */
#include "engine/plan/plan.h"
#include "tests/support/scenarios.h"

#include <stdio.h>

/* What can be seen after an action. */
typedef struct {
    pf_state state;
    int64_t steps;
    uint64_t digest;
    state_hash hash; /* where the simulation is ready */
} outcome;

static const scenario *playing;
static outcome outcomes[MOST_ACTIONS + 1]; /* before each action, and after the last */
static scene now;
static int64_t host_blocks;
static char fault[160];

/* Planning takes most of the time, so it is swept apart, and the other runs share one plan. */
typedef enum { PLANNING, ON_MOCK, ON_CPU } part;
static pf_plan *shared_plan;
static int planning_actions, all_actions;

#define expect(condition)                                                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s, %s: not %s; the last error is \"%s\"", playing->name, fault, #condition, \
                     pf_last_error());                                                             \
    } while (0)

static void begin(part played)
{
    pf_mock_clear_host_fault();
    host_blocks = pf_mock_count_host_blocks();
    memset(&now, 0, sizeof now);
    now.text = playing->text;
    if (played != PLANNING)
        now.plan = pf_plan_retain(shared_plan);
    if (played == ON_MOCK)
        assert_ok(pf_mock_create(&now.mock));
}

static void destroy_handles(void)
{
    pf_case_destroy(now.description);
    pf_plan_destroy(now.plan);
    pf_device_destroy(now.device);
    pf_simulation_destroy(now.simulation);
    now.description = NULL;
    now.plan = NULL;
    now.device = NULL;
    now.simulation = NULL;
}

/* `stranded` handles could not be freed, since their context could not be made current. */
static void end(int64_t stranded)
{
    destroy_handles();
    expect(pf_mock_count_violations(now.mock) == 0);
    expect(pf_mock_count_resources(now.mock, PF_MOCK_ANY_KIND) == stranded);
    pf_mock_destroy(now.mock);
    expect(pf_mock_count_host_blocks() == host_blocks);
    pf_mock_clear_host_fault();
}

static pf_status perform(int index)
{
    now.digest = 0;
    return playing->actions[index].act(&now);
}

static bool is_at(const outcome *expected)
{
    return pf_simulation_state(now.simulation) == expected->state &&
           pf_simulation_steps(now.simulation) == expected->steps;
}

static void expect_unharmed(int index, pf_status status)
{
    expect(status == playing->actions[index].status);
    expect(is_at(&outcomes[index + 1]));
    expect(now.digest == outcomes[index + 1].digest);
}

static void rehearse(const scenario *chosen)
{
    playing = chosen;
    (void)snprintf(fault, sizeof fault, "no fault");
    pf_plan_destroy(shared_plan);
    begin(PLANNING);
    outcomes[0] = (outcome){.state = pf_simulation_state(NULL)};
    for (int k = 0; playing->actions[k].name; k++) {
        expect(perform(k) == playing->actions[k].status);
        outcome *after = &outcomes[k + 1];
        *after = (outcome){pf_simulation_state(now.simulation),
                           pf_simulation_steps(now.simulation),
                           now.digest,
                           {""}};
        if (after->state == PF_STATE_READY)
            after->hash = hash_of(now.simulation);
        if (playing->actions[k].kind == OPENS)
            planning_actions = k;
        all_actions = k + 1;
    }
    shared_plan = pf_plan_retain(now.plan);
    destroy_handles();
}

/* ---- The driver ---- */

typedef struct {
    pf_status status;
    char message[PF_MESSAGE_SIZE];
} error;

static bool repeats(pf_status status, const error *first)
{
    return status == first->status && strcmp(pf_last_error(), first->message) == 0;
}

static pf_status status_for(action_kind kind, const pf_mock_entry *failed)
{
    if (kind == OPENS)
        return PF_ERROR_NO_DEVICE;
    if (failed->result != PF_MOCK_OUT_OF_MEMORY || strncmp(failed->call, "cu", 2) != 0)
        return PF_ERROR_DEVICE;
    return strcmp(failed->call, "cuMemAllocHost") == 0 ? PF_ERROR_HOST_MEMORY
                                                       : PF_ERROR_DEVICE_MEMORY;
}

static bool push_failed_since(int64_t first)
{
    for (int64_t k = failure_since(now.mock, first); k >= 0; k = failure_since(now.mock, k + 1))
        if (strcmp(pf_mock_log_entry(now.mock, k)->call, "cuCtxPushCurrent") == 0)
            return true;
    return false;
}

/* Tries again each action up to the one that failed. */
static void expect_failed(int index, const error *first)
{
    const int64_t calls = pf_mock_log_size(now.mock);
    const outcome failed = {.state = PF_STATE_FAILED, .steps = pf_simulation_steps(now.simulation)};
    for (int k = 0; k <= index; k++) {
        const action_kind kind = playing->actions[k].kind;
        if (kind == INITIALIZES || kind == WORKS)
            expect(repeats(perform(k), first));
        expect(is_at(&failed));
    }
    expect(pf_mock_log_size(now.mock) == calls);
}

static void expect_closes(const error *first)
{
    const int64_t calls = pf_mock_log_size(now.mock);
    const int64_t held = handles_held(now.mock);
    const pf_status status = pf_simulation_close(now.simulation);
    expect((status == PF_OK) == (failure_since(now.mock, calls) < 0));
    if (push_failed_since(calls)) {
        expect(repeats(status, first));
        expect(pf_simulation_state(now.simulation) == PF_STATE_FAILED);
        expect(handles_held(now.mock) == held);
        pf_mock_clear_faults(now.mock);
        expect(pf_simulation_close(now.simulation) == PF_OK);
    }
    expect(pf_simulation_state(now.simulation) == PF_STATE_CLOSED);
    expect(handles_held(now.mock) == 0);
}

/* Returns the number of stranded handles. */
static int64_t judge_driver_failure(int index, pf_status status, int64_t entry)
{
    const action_kind kind = playing->actions[index].kind;
    const pf_mock_entry failed = *pf_mock_log_entry(now.mock, entry);
    error first = {status, ""};
    (void)snprintf(first.message, sizeof first.message, "%s", pf_last_error());
    expect(status == status_for(kind, &failed));
    expect(strstr(first.message, failed.call));
    expect(pf_mock_count_resources(now.mock, PF_MOCK_PUSH) == 0);
    if (kind == OPENS || kind == CREATES) {
        expect(!now.simulation && (kind == CREATES || !now.device));
        return push_failed_since(entry + 1) ? handles_held(now.mock) : 0;
    }
    /* The pop comes after the wait that confirms the steps. */
    const bool confirmed = strcmp(failed.call, "cuCtxPopCurrent") == 0;
    expect(pf_simulation_steps(now.simulation) == outcomes[index + confirmed].steps);
    if (kind == CLOSES && strcmp(failed.call, "cuCtxPushCurrent") != 0) {
        expect(is_at(&outcomes[index + 1]));
        expect(handles_held(now.mock) == 0);
    } else {
        expect_failed(index, &first);
        expect_closes(&first);
    }
    return 0;
}

/* Plays on a mock whose fault is armed. */
static void play_to_driver_failure(void)
{
    int64_t stranded = 0;
    int64_t entry = -1;
    for (int k = planning_actions; k < all_actions && entry < 0; k++) {
        const int64_t calls = pf_mock_log_size(now.mock);
        const pf_status status = perform(k);
        entry = failure_since(now.mock, calls);
        if (entry < 0)
            expect_unharmed(k, status);
        else
            stranded = judge_driver_failure(k, status, entry);
    }
    destroy_handles();
    expect(entry >= 0 || pf_mock_first_failure(now.mock));
    expect(entry < 0 || work_since(now.mock, entry + 1) == 0);
    end(stranded);
}

/* A mock whose log holds the whole scenario, without a fault. */
static pf_mock *record(const scenario *chosen)
{
    rehearse(chosen);
    begin(ON_MOCK);
    for (int k = planning_actions; k < all_actions; k++)
        expect_unharmed(k, perform(k));
    destroy_handles();
    expect(pf_mock_log_size(now.mock) < PF_MOCK_LOG_LIMIT);
    return now.mock;
}

/* The number of a log's entry among the calls of its name, or among all for NULL. */
static int64_t number_of(pf_mock *log, int64_t index, const char *name)
{
    int64_t number = 0;
    for (int64_t k = 0; k <= index; k++) {
        const pf_mock_entry *entry = pf_mock_log_entry(log, k);
        number += !entry->in_graph && (!name || strcmp(entry->call, name) == 0);
    }
    return number;
}

static void sweep_calls(int code, pf_mock_repeat repeat, bool by_name)
{
    for (size_t s = 0; s < scenario_count; s++) {
        pf_mock *log = record(&scenarios[s]);
        for (int64_t k = 0; k < pf_mock_log_size(log); k++) {
            const pf_mock_entry *entry = pf_mock_log_entry(log, k);
            if (entry->in_graph)
                continue;
            const char *name = by_name ? entry->call : NULL;
            const int64_t nth = number_of(log, k, name);
            (void)snprintf(fault, sizeof fault, "call %lld, %s", (long long)nth, entry->call);
            begin(ON_MOCK);
            assert_ok(pf_mock_fail_call(now.mock, name, nth, code, repeat));
            play_to_driver_failure();
        }
        pf_mock_destroy(log);
    }
}

static void each_call_runs_out_of_memory_once(void **state)
{
    (void)state;
    sweep_calls(PF_MOCK_OUT_OF_MEMORY, PF_MOCK_ONCE, false);
}

static void each_call_fails_and_so_do_all_after_it(void **state)
{
    (void)state;
    sweep_calls(PF_MOCK_UNKNOWN_ERROR, PF_MOCK_FROM_THEN_ON, false);
}

static void each_call_fails_and_so_do_all_of_its_name(void **state)
{
    (void)state;
    sweep_calls(PF_MOCK_OUT_OF_RESOURCES, PF_MOCK_FROM_THEN_ON, true);
}

static void each_call_meets_a_fatal_error(void **state)
{
    (void)state;
    sweep_calls(PF_MOCK_ILLEGAL_ADDRESS, PF_MOCK_ONCE, false);
}

static void each_kernel_meets_an_illegal_address(void **state)
{
    (void)state;
    for (size_t s = 0; s < scenario_count; s++) {
        pf_mock *log = record(&scenarios[s]);
        int64_t nth = 0;
        for (int64_t k = 0; k < pf_mock_log_size(log); k++) {
            const pf_mock_entry *entry = pf_mock_log_entry(log, k);
            if (!entry->kernel || !strstr(entry->call, "Launch"))
                continue;
            (void)snprintf(fault, sizeof fault, "kernel %lld, %s", (long long)++nth, entry->kernel);
            begin(ON_MOCK);
            assert_ok(pf_mock_fail_kernel(now.mock, nth, PF_MOCK_ILLEGAL_ADDRESS));
            play_to_driver_failure();
        }
        expect(nth > 0);
        pf_mock_destroy(log);
    }
}

/* ---- The host ---- */

static void expect_refusal(int index, pf_status status)
{
    const outcome restarted = {.state = PF_STATE_CREATED};
    const bool on_device = !now.mock && playing->actions[index].kind == CREATES; /* the CPU's */
    expect(status == PF_ERROR_HOST_MEMORY || (on_device && status == PF_ERROR_DEVICE_MEMORY));
    expect(strstr(pf_last_error(), "the host refused"));
    expect(is_at(&outcomes[index]) ||
           (playing->actions[index].kind == INITIALIZES && is_at(&restarted)));
    expect(pf_mock_count_resources(now.mock, PF_MOCK_PUSH) == 0);
}

/* After one refusal the scenario goes on as if there had been none. After lasting ones it ends, and
 * must release everything without memory. Returns whether the fault struck. */
static bool play_with_host_fault(part played, int64_t nth, pf_mock_repeat repeat)
{
    const int64_t refusals = pf_mock_count_host_refusals();
    bool struck = false;
    const int last = played == PLANNING ? planning_actions : all_actions;
    begin(played);
    assert_ok(pf_mock_fail_host_allocation(nth, repeat));
    for (int k = played == PLANNING ? 0 : planning_actions; k < last; k++) {
        pf_status status = perform(k);
        if (!struck && pf_mock_count_host_refusals() > refusals) {
            struck = true;
            expect_refusal(k, status);
            if (repeat == PF_MOCK_FROM_THEN_ON) {
                expect(!now.simulation || pf_simulation_close(now.simulation) == PF_OK);
                break;
            }
            if (pf_simulation_state(now.simulation) == PF_STATE_READY)
                expect(strcmp(hash_of(now.simulation).text, outcomes[k].hash.text) == 0);
            status = perform(k);
        }
        expect_unharmed(k, status);
    }
    end(0);
    return struck;
}

static void sweep_allocations(part played, pf_mock_repeat repeat)
{
    for (size_t s = 0; s < scenario_count; s++) {
        rehearse(&scenarios[s]);
        int64_t nth = 0;
        do
            (void)snprintf(fault, sizeof fault, "allocation %lld", (long long)++nth);
        while (play_with_host_fault(played, nth, repeat));
        expect(nth > 1);
    }
}

static void each_allocation_fails_in_planning(void **state)
{
    (void)state;
    sweep_allocations(PLANNING, PF_MOCK_ONCE);
    sweep_allocations(PLANNING, PF_MOCK_FROM_THEN_ON);
}

static void each_allocation_fails_on_the_mock(void **state)
{
    (void)state;
    sweep_allocations(ON_MOCK, PF_MOCK_ONCE);
    sweep_allocations(ON_MOCK, PF_MOCK_FROM_THEN_ON);
}

static void each_allocation_fails_on_the_cpu(void **state)
{
    (void)state;
    sweep_allocations(ON_CPU, PF_MOCK_ONCE);
    sweep_allocations(ON_CPU, PF_MOCK_FROM_THEN_ON);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_call_runs_out_of_memory_once),
                                       cmocka_unit_test(each_call_fails_and_so_do_all_after_it),
                                       cmocka_unit_test(each_call_fails_and_so_do_all_of_its_name),
                                       cmocka_unit_test(each_call_meets_a_fatal_error),
                                       cmocka_unit_test(each_kernel_meets_an_illegal_address),
                                       cmocka_unit_test(each_allocation_fails_in_planning),
                                       cmocka_unit_test(each_allocation_fails_on_the_mock),
                                       cmocka_unit_test(each_allocation_fails_on_the_cpu)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pf_plan_destroy(shared_plan);
    return failures;
}
