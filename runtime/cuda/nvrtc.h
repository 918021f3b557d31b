/* The types, constants and calls of NVRTC that we use, as one table.
 * tests/runtime/test_cuda_declarations.c holds them against NVIDIA's nvrtc.h. */
#ifndef PF_RUNTIME_CUDA_NVRTC_H
#define PF_RUNTIME_CUDA_NVRTC_H

#include <stddef.h>

typedef unsigned pf_nvrtc_result;
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): NVIDIA's tag */
typedef struct _nvrtcProgram *pf_nvrtc_program;

enum { PF_NVRTC_SUCCESS = 0, PF_NVRTC_ERROR_OUT_OF_MEMORY = 1 };

/* X(member, result, symbol, parameters) */
/* clang-format off */
#define PF_NVRTC_CALLS(X)                                                                          \
    X(get_version, pf_nvrtc_result, nvrtcVersion, (int *, int *))                                  \
    X(get_error_text, const char *, nvrtcGetErrorString, (pf_nvrtc_result))                        \
    X(count_targets, pf_nvrtc_result, nvrtcGetNumSupportedArchs, (int *))                          \
    X(get_targets, pf_nvrtc_result, nvrtcGetSupportedArchs, (int *))                               \
    X(create_program, pf_nvrtc_result, nvrtcCreateProgram,                                         \
      (pf_nvrtc_program *, const char *, const char *, int, const char *const *,                   \
       const char *const *))                                                                       \
    X(destroy_program, pf_nvrtc_result, nvrtcDestroyProgram, (pf_nvrtc_program *))                 \
    X(compile, pf_nvrtc_result, nvrtcCompileProgram, (pf_nvrtc_program, int, const char *const *)) \
    X(get_log_size, pf_nvrtc_result, nvrtcGetProgramLogSize, (pf_nvrtc_program, size_t *))         \
    X(get_log, pf_nvrtc_result, nvrtcGetProgramLog, (pf_nvrtc_program, char *))                    \
    X(get_cubin_size, pf_nvrtc_result, nvrtcGetCUBINSize, (pf_nvrtc_program, size_t *))            \
    X(get_cubin, pf_nvrtc_result, nvrtcGetCUBIN, (pf_nvrtc_program, char *))
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration */
#define PF_NVRTC_MEMBER(member, result, symbol, parameters) result(*member) parameters;

typedef struct {
    PF_NVRTC_CALLS(PF_NVRTC_MEMBER)
} pf_nvrtc;

#endif
