/* Fails each driver call, kernel and host allocation of a transmission workspace's life in turn. */
#include "runtime/base/error.h"
#include "tests/support/rig.h"

#include <patchflow/transmission.h>
#include <stdio.h>

enum { LENGTH = 300, ARRAYS = 3 };

typedef enum {
    CREATE,
    ALLOCATE,
    ALLOCATE_SPARE,
    FREE_SPARE,
    UPLOAD,
    FORWARD,
    REFUSED_INVERSE,
    GRADIENT,
    SCALAR_GRADIENT,
    BAD_UNCHECKED_INVERSE,
    STATUS,
    DOWNLOAD,
    ACTIONS
} action;

static const pf_status outcomes[ACTIONS] = {
    [REFUSED_INVERSE] = PF_ERROR_ARGUMENT, [STATUS] = PF_ERROR_ARGUMENT};

static struct {
    pf_mock *mock; /* or NULL, on the CPU */
    pf_device *device;
    pf_transmission *workspace;
    float *arrays, *spare;
    float results[ARRAYS * LENGTH];
    int64_t host_blocks;
} now;

static float good_results[ARRAYS * LENGTH];
static char fault[96];

#define expect(condition)                                                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s: not %s; the last error is \"%s\"", fault, #condition, pf_last_error());  \
    } while (0)

static pf_status operate(action next)
{
    float *depth = now.arrays;
    float *counts = depth + LENGTH;
    float *result = counts + LENGTH;
    const pf_beam beam = {PF_BEAM_DEVICE_SCALAR, 0, depth + 7};
    if (next == FORWARD)
        return pf_transmission_forward(now.workspace, PF_CHECKED, LENGTH, depth, &beam,
                                       &(pf_transmission_outputs){.counts = counts});
    if (next == GRADIENT)
        return pf_transmission_gradient(now.workspace, PF_UNCHECKED, LENGTH, depth, &beam,
                                        &(pf_transmission_seeds){.counts = counts}, result, NULL);
    if (next == SCALAR_GRADIENT)
        return pf_transmission_gradient(now.workspace, PF_CHECKED, LENGTH, depth, &beam,
                                        &(pf_transmission_seeds){.counts = depth}, NULL, counts);
    return pf_transmission_inverse(now.workspace,
                                   next == REFUSED_INVERSE ? PF_CHECKED : PF_UNCHECKED, LENGTH / 2,
                                   depth, result);
}

static pf_status perform(action next)
{
    float depths[LENGTH];
    for (int index = 0; index < LENGTH; index++)
        depths[index] = (float)index / 64;
    switch (next) {
    case CREATE: return pf_transmission_create(&now.workspace, now.device, LENGTH, NULL);
    case ALLOCATE: return pf_transmission_allocate(now.workspace, ARRAYS * LENGTH, &now.arrays);
    case ALLOCATE_SPARE: return pf_transmission_allocate(now.workspace, 1, &now.spare);
    case FREE_SPARE: return pf_transmission_free(now.workspace, now.spare);
    case UPLOAD: return pf_transmission_upload(now.workspace, LENGTH, depths, now.arrays);
    case STATUS: return pf_transmission_status(now.workspace);
    case DOWNLOAD:
        return pf_transmission_download(now.workspace, ARRAYS * LENGTH, now.arrays, now.results);
    default: return operate(next);
    }
}

static void begin(bool on_mock)
{
    memset(&now, 0, sizeof now);
    now.host_blocks = pf_mock_count_host_blocks();
    if (on_mock)
        assert_ok(pf_mock_create(&now.mock));
    assert_ok(on_mock ? pf_mock_open_device(now.mock, &now.device)
                      : pf_device_open(&now.device, "cpu:2"));
    pf_mock_clear_log(now.mock);
}

static bool a_push_has_failed(void)
{
    for (int64_t k = failure_since(now.mock, 0); k >= 0; k = failure_since(now.mock, k + 1))
        if (strcmp(pf_mock_log_entry(now.mock, k)->call, "cuCtxPushCurrent") == 0)
            return true;
    return false;
}

/* Handles stay behind only where the context could not be made current to free them. */
static void end(bool may_strand)
{
    pf_transmission_destroy(now.workspace);
    pf_device_destroy(now.device);
    expect(pf_mock_count_violations(now.mock) == 0);
    expect(pf_mock_count_resources(now.mock, PF_MOCK_ANY_KIND) == 0 ||
           (may_strand && a_push_has_failed()));
    pf_mock_destroy(now.mock);
    expect(pf_mock_count_host_blocks() == now.host_blocks);
}

static void expect_good_results(void)
{
    expect(memcmp((const void *)now.results, (const void *)good_results, sizeof good_results) == 0);
}

/* Every call now repeats the error, and touches no device. */
static void expect_failed(pf_status status, action reached)
{
    char message[PF_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", pf_last_error());
    const int64_t calls = pf_mock_log_size(now.mock);
    for (action next = reached > ALLOCATE ? ALLOCATE_SPARE : ALLOCATE; next <= reached; next++) {
        expect(perform(next) == status);
        expect(strcmp(pf_last_error(), message) == 0);
    }
    expect(pf_mock_log_size(now.mock) == calls);
}

/* Returns whether the workspace can go on. */
static bool judge_failure(action reached, pf_status status, int64_t entry)
{
    const pf_mock_entry *failed = pf_mock_log_entry(now.mock, entry);
    const bool lacks_memory =
        failed->result == PF_MOCK_OUT_OF_MEMORY && strncmp(failed->call, "cu", 2) == 0;
    const bool pinned = strcmp(failed->call, "cuMemAllocHost") == 0;
    expect(status == (!lacks_memory ? PF_ERROR_DEVICE
                      : pinned      ? PF_ERROR_HOST_MEMORY
                                    : PF_ERROR_DEVICE_MEMORY));
    expect(strstr(pf_last_error(), failed->call));
    expect(pf_mock_count_resources(now.mock, PF_MOCK_PUSH) == 0);
    expect(work_since(now.mock, entry + 1) == 0);
    if (reached == CREATE)
        expect(now.workspace == NULL);
    else if (lacks_memory && strcmp(failed->call, "cuMemAlloc") == 0)
        return true;
    else
        expect_failed(status, reached);
    return false;
}

/* Returns whether the armed fault struck. */
static bool play_with_driver_fault(bool lasting)
{
    action next = CREATE;
    for (; next < ACTIONS; next++) {
        const int64_t calls = pf_mock_log_size(now.mock);
        pf_status status = perform(next);
        const int64_t entry = failure_since(now.mock, calls);
        if (entry >= 0 && !judge_failure(next, status, entry))
            break;
        if (entry >= 0)
            status = perform(next);
        expect(status == outcomes[next]);
    }
    if (next == ACTIONS)
        expect_good_results();
    pf_transmission_destroy(now.workspace);
    now.workspace = NULL;
    const bool struck = pf_mock_first_failure(now.mock) != NULL;
    end(lasting || next == ACTIONS);
    return struck;
}

static int rehearse(void **state)
{
    (void)state;
    begin(false);
    for (action next = CREATE; next < ACTIONS; next++)
        expect(perform(next) == outcomes[next]);
    memcpy(good_results, now.results, sizeof good_results);
    end(false);
    return 0;
}

static void sweep_calls(int code, pf_mock_repeat repeat)
{
    int64_t nth = 0;
    do {
        (void)snprintf(fault, sizeof fault, "call %lld with code %d", (long long)++nth, code);
        begin(true);
        assert_ok(pf_mock_fail_call(now.mock, NULL, nth, code, repeat));
    } while (play_with_driver_fault(repeat == PF_MOCK_FROM_THEN_ON));
    expect(nth > 100);
}

static void each_driver_call_fails(void **state)
{
    (void)state;
    sweep_calls(PF_MOCK_OUT_OF_MEMORY, PF_MOCK_ONCE);
    sweep_calls(PF_MOCK_ILLEGAL_ADDRESS, PF_MOCK_ONCE);
    sweep_calls(PF_MOCK_UNKNOWN_ERROR, PF_MOCK_FROM_THEN_ON);
}

static void each_kernel_meets_an_illegal_address(void **state)
{
    (void)state;
    int64_t nth = 0;
    do {
        (void)snprintf(fault, sizeof fault, "kernel %lld", (long long)++nth);
        begin(true);
        assert_ok(pf_mock_fail_kernel(now.mock, nth, PF_MOCK_ILLEGAL_ADDRESS));
    } while (play_with_driver_fault(false));
    expect(nth == 9);
}

/* After the refusal, the same call succeeds and the results are good. */
static bool play_with_host_fault(void)
{
    const int64_t refusals = pf_mock_count_host_refusals();
    bool struck = false;
    for (action next = CREATE; next < ACTIONS; next++) {
        pf_status status = perform(next);
        if (!struck && pf_mock_count_host_refusals() > refusals) {
            struck = true;
            expect(next <= ALLOCATE_SPARE);
            expect(status == PF_ERROR_HOST_MEMORY ||
                   (!now.mock && status == PF_ERROR_DEVICE_MEMORY));
            expect(strstr(pf_last_error(), "the host refused"));
            status = perform(next);
        }
        expect(status == outcomes[next]);
    }
    pf_mock_clear_host_fault();
    expect_good_results();
    end(false);
    return struck;
}

static void each_host_allocation_fails(void **state)
{
    (void)state;
    for (int on_mock = 0; on_mock < 2; on_mock++) {
        int64_t nth = 0;
        do {
            (void)snprintf(fault, sizeof fault, "allocation %lld", (long long)++nth);
            begin(on_mock);
            assert_ok(pf_mock_fail_host_allocation(nth, PF_MOCK_ONCE));
        } while (play_with_host_fault());
        expect(nth > 40);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_driver_call_fails),
                                       cmocka_unit_test(each_kernel_meets_an_illegal_address),
                                       cmocka_unit_test(each_host_allocation_fails)};
    return cmocka_run_group_tests(tests, rehearse, NULL);
}
