#include "runtime/base/injection.h"

#include <stdatomic.h>

pf_status pf_injection_arm(pf_injection *counter, const char *operation, int64_t nth,
                           pf_mock_repeat repeat)
{
    if (nth < 1)
        return PF_FAIL(PF_ERROR_ARGUMENT, "cannot fail %s %lld; the next one is 1", operation,
                       (long long)nth);
    if (repeat != PF_MOCK_ONCE && repeat != PF_MOCK_FROM_THEN_ON)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "%d is no repeat; use PF_MOCK_ONCE or PF_MOCK_FROM_THEN_ON", (int)repeat);
    const int64_t made = counter->attempts;
    const int64_t number = nth < INT64_MAX - made ? made + nth : INT64_MAX;
    counter->fault = repeat == PF_MOCK_ONCE ? number : -number;
    return PF_OK;
}

/* Relaxed, so that counting orders no threads and hides no race from a sanitizer. */
bool pf_injection_allows(pf_injection *counter)
{
    const int64_t number =
        atomic_fetch_add_explicit(&counter->attempts, 1, memory_order_relaxed) + 1;
    const int64_t armed = atomic_load_explicit(&counter->fault, memory_order_relaxed);
    const bool refused = armed < 0 ? number >= -armed : number == armed;
    if (refused)
        (void)atomic_fetch_add_explicit(&counter->refusals, 1, memory_order_relaxed);
    return !refused;
}
