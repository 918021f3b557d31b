/* What every call of a mock goes through: faults, rules and the log. */
#include "runtime/mock/mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_NAME(member, name, suffix, parameters) #name,
#define NVRTC_NAME(member, result, symbol, parameters) #symbol,

static const char *const names[] = {PF_CUDA_CALLS(DRIVER_NAME) PF_NVRTC_CALLS(NVRTC_NAME)};

static bool is_nvrtc(pf_mock_call call)
{
    return strncmp(names[call], "nvrtc", strlen("nvrtc")) == 0;
}

bool pf_mock_find_call(const char *name, pf_mock_call *call)
{
    int index = name ? 0 : PF_MOCK_ANY_CALL;
    while (index < PF_MOCK_ANY_CALL && strcmp(names[index], name) != 0)
        index++;
    *call = (pf_mock_call)index;
    return !name || (*call != PF_MOCK_ANY_CALL && !strstr(name, "GetError"));
}

bool pf_mock_ok(const pf_mock *mock)
{
    return mock->entry.result == 0;
}

void pf_mock_fail(pf_mock *mock, unsigned code)
{
    if (pf_mock_ok(mock))
        mock->entry.result = (int)code;
}

bool pf_mock_require(pf_mock *mock, bool holds, unsigned code, const char *rule)
{
    if (holds)
        return true;
    if (!mock->refused && mock->violations++ == 0)
        (void)snprintf(mock->first_violation, sizeof mock->first_violation, "%s: %s",
                       mock->entry.call, rule);
    mock->refused = true;
    pf_mock_fail(mock, code);
    return false;
}

void *pf_mock_allocate(pf_mock *mock, size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        pf_mock_fail(mock, is_nvrtc(mock->call) ? (unsigned)PF_NVRTC_ERROR_OUT_OF_MEMORY
                                                : (unsigned)PF_CU_ERROR_OUT_OF_MEMORY);
    return memory;
}

pf_mock *pf_mock_begin(pf_mock_call call, pf_mock_place place)
{
    pf_mock *mock = pf_mock_lock_selected();
    mock->call = call;
    mock->entry = (pf_mock_entry){.call = names[call]};
    mock->refused = false;
    mock->logged = false;
    mock->counts[call]++;
    mock->counts[PF_MOCK_ANY_CALL]++;
    if (place == PF_IN_CONTEXT &&
        pf_mock_require(mock, pf_mock_newest(mock, PF_CALL(push_context)),
                        PF_CU_ERROR_INVALID_CONTEXT, "no context is current"))
        pf_mock_fail(mock, mock->fatal);
    pf_mock_fail(mock, pf_mock_strike_call(mock, call));
    return mock;
}

unsigned pf_mock_end(pf_mock *mock)
{
    const unsigned result = (unsigned)mock->entry.result;
    if (result != 0 && !mock->first_failure)
        mock->first_failure = mock->entry.call;
    if (!is_nvrtc(mock->call))
        pf_mock_note_error(mock, result);
    pf_mock_log_call(mock, NULL);
    pf_mock_unlock(mock);
    return result;
}

int64_t pf_mock_count_violations(pf_mock *mock)
{
    if (!mock)
        return 0;
    pf_mock_lock(mock);
    const int64_t count = mock->violations;
    pf_mock_unlock(mock);
    return count;
}

/* The text never changes once it is written. */
const char *pf_mock_first_violation(pf_mock *mock)
{
    if (!mock)
        return NULL;
    return pf_mock_count_violations(mock) > 0 ? mock->first_violation : "";
}
