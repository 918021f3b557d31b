#include "runtime/base/error.h"

#include "runtime/base/modes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[PF_MESSAGE_SIZE];

void pf_set_error(const char *format, ...)
{
    char text[PF_MESSAGE_SIZE];
    const pf_modes caller = pf_modes_enter();
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pf_modes_leave(&caller);
    memcpy(message, text, strlen(text) + 1);
}

const char *pf_last_error(void)
{
    return message;
}

const char *pf_version(void)
{
    return PF_VERSION;
}

const char *pf_status_name(pf_status status)
{
    switch (status) {
    case PF_OK: return "ok";
    case PF_ERROR_ARGUMENT: return "bad argument";
    case PF_ERROR_CASE: return "bad case";
    case PF_ERROR_STATE: return "wrong state";
    case PF_ERROR_NO_DEVICE: return "no such device";
    case PF_ERROR_DEVICE_MEMORY: return "out of device memory";
    case PF_ERROR_HOST_MEMORY: return "out of host memory";
    case PF_ERROR_DEVICE: return "device failure";
    case PF_ERROR_DIVERGED: return "diverged";
    case PF_ERROR_WRITE: return "write failure";
    case PF_ERROR_DAMAGED: return "damaged checkpoint";
    case PF_ERROR_FORMAT: return "newer checkpoint";
    case PF_ERROR_MISMATCH: return "checkpoint of another case";
    case PF_ERROR_OVERFLOW: return "overflow";
    }
    return "unknown status";
}
