/* The faults that a caller arms, and the errors that stick. */
#include "runtime/mock/mock.h"

#include <stdlib.h>

static pf_status arm(pf_mock *mock, pf_mock_fault fault, int code)
{
    if (fault.remaining < 1)
        return PF_FAIL(PF_ERROR_ARGUMENT, "a fault cannot strike number %lld; count from 1",
                       (long long)fault.remaining);
    if (code < 1)
        return PF_FAIL(PF_ERROR_ARGUMENT, "%d is no error code; give a positive one, such as 700",
                       code);
    pf_mock_fault *armed = malloc(sizeof *armed);
    if (!armed)
        return PF_FAIL(PF_ERROR_HOST_MEMORY, "the host refused the memory for a fault; free some");
    *armed = fault;
    armed->code = (unsigned)code;
    pf_mock_lock(mock);
    pf_mock_fault **end = &mock->faults;
    while (*end)
        end = &(*end)->newer;
    *end = armed;
    pf_mock_unlock(mock);
    return PF_OK;
}

pf_status pf_mock_fail_call(pf_mock *mock, const char *call, int64_t nth, int code,
                            pf_mock_repeat repeat)
{
    PF_REQUIRE(mock);
    pf_mock_fault fault = {.repeat = repeat, .remaining = nth};
    if (!pf_mock_find_call(call, &fault.call))
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "the mock has no call \"%.64s\" to fail; name one that docs/mock.md lists, "
                       "such as cuGraphLaunch",
                       call);
    if (repeat != PF_MOCK_ONCE && repeat != PF_MOCK_FROM_THEN_ON)
        return PF_FAIL(PF_ERROR_ARGUMENT, "repeat is %d; use PF_MOCK_ONCE or PF_MOCK_FROM_THEN_ON",
                       (int)repeat);
    return arm(mock, fault, code);
}

pf_status pf_mock_fail_kernel(pf_mock *mock, int64_t nth, int code)
{
    PF_REQUIRE(mock);
    return arm(mock, (pf_mock_fault){.in_kernel = true, .remaining = nth}, code);
}

void pf_mock_clear_faults(pf_mock *mock)
{
    if (!mock)
        return;
    pf_mock_lock(mock);
    while (mock->faults) {
        pf_mock_fault *fault = mock->faults;
        mock->faults = fault->newer;
        free(fault);
    }
    mock->first_failure = NULL;
    pf_mock_unlock(mock);
}

const char *pf_mock_first_failure(pf_mock *mock)
{
    if (!mock)
        return NULL;
    pf_mock_lock(mock);
    const char *call = mock->first_failure;
    pf_mock_unlock(mock);
    return call;
}

static bool count_down(pf_mock_fault *fault)
{
    if (fault->remaining == 0)
        return fault->repeat == PF_MOCK_FROM_THEN_ON;
    return --fault->remaining == 0;
}

static unsigned strike(pf_mock *mock, bool in_kernel, pf_mock_call call)
{
    unsigned code = 0;
    for (pf_mock_fault *fault = mock->faults; fault; fault = fault->newer) {
        const bool counts = fault->in_kernel == in_kernel &&
                            (in_kernel || fault->call == call || fault->call == PF_MOCK_ANY_CALL);
        if (counts && count_down(fault) && code == 0)
            code = fault->code;
    }
    return code;
}

unsigned pf_mock_strike_call(pf_mock *mock, pf_mock_call call)
{
    return strike(mock, false, call);
}

unsigned pf_mock_strike_kernel(pf_mock *mock)
{
    return strike(mock, true, PF_MOCK_ANY_CALL);
}

/* Those after which cuda.h says that the process must be started again. */
static bool is_fatal(pf_cu_result code)
{
    return code == 226 || code == 700 || code == 702 || code == 710 ||
           (code >= 714 && code <= 719) || code == 721 || code == 810 || code == 911;
}

void pf_mock_note_error(pf_mock *mock, pf_cu_result code)
{
    if (mock->fatal == PF_CU_SUCCESS && is_fatal(code))
        mock->fatal = code;
}
