/* Failure messages, one per thread. */
#ifndef PF_BASE_ERROR_H
#define PF_BASE_ERROR_H

#include <patchflow/patchflow.h>

enum { PF_MESSAGE_SIZE = 2048 };

/* Sets this thread's message, in the C locale. An argument may be pf_last_error() itself. */
void pf_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and yields `status`. A macro, so that analysers see the value. */
#define PF_FAIL(status, ...) (pf_set_error(__VA_ARGS__), (status))

/* Returns a failed status. Only for functions that own nothing at that point. */
#define PF_TRY(call)                                                                               \
    do {                                                                                           \
        const pf_status pf_tried = (call);                                                         \
        if (pf_tried != PF_OK)                                                                     \
            return pf_tried;                                                                       \
    } while (0)

/* Refuses a null argument of a public call by name. */
#define PF_REQUIRE(pointer)                                                                        \
    do {                                                                                           \
        if ((pointer) == NULL)                                                                     \
            return PF_FAIL(PF_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);               \
    } while (0)

#endif
