/* What must hold for any input. A breach aborts, which makes libFuzzer keep that input. */
#ifndef PF_TESTS_FUZZ_CHECKS_H
#define PF_TESTS_FUZZ_CHECKS_H

#include "engine/case/spec.h"

#define HOLD(condition) ((condition) ? (void)0 : report_breach(#condition, __FILE__, __LINE__))

_Noreturn void report_breach(const char *condition, const char *file, int line);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Whether a call passed. If it did not, it blamed the case and left a message. The message is then
 * cleared, so that the next refusal cannot pass on this one's. */
bool was_accepted(pf_status status);

/* Checks that the code is what the kernels take on trust, and then runs it. */
void check_expression(const pf_expression *expression, int dimensions);

#endif
