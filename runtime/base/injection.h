/* Counts the attempts at one kind of operation, and refuses those that a test has chosen. */
#ifndef PF_BASE_INJECTION_H
#define PF_BASE_INJECTION_H

#include "runtime/base/error.h"

#include <patchflow/mock.h>

/* Starts as zeros. Attempts are numbered from 1. The fault is one word, so that no thread sees half
 * of it: 0 for none, n to refuse number n, and −n to refuse all from n on. */
typedef struct {
    _Atomic int64_t fault, attempts, refusals;
} pf_injection;

/* Refuses the nth attempt from now. Messages call it `operation`. */
pf_status pf_injection_arm(pf_injection *counter, const char *operation, int64_t nth,
                           pf_mock_repeat repeat);

/* Counts an attempt. */
bool pf_injection_allows(pf_injection *counter);

#endif
