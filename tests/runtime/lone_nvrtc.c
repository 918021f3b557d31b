/* A library that has NVRTC's symbols, and a version for which no machine has the builtins. */
#include "runtime/cuda/nvrtc.h"

#include <patchflow/patchflow.h>

__attribute__((used)) static pf_nvrtc_result version(int *major, int *minor)
{
    *major = 12;
    *minor = 99;
    return PF_NVRTC_SUCCESS;
}

/* Only nvrtcVersion is ever called. */
#define ALIAS(member, result, symbol, parameters)                                                  \
    PF_API pf_nvrtc_result symbol(int *major, int *minor) __attribute__((alias("version")));

PF_NVRTC_CALLS(ALIAS)
