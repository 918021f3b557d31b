/* A stand-in for NVRTC, whose "CUBIN" is the text of its options. */
#ifndef PF_TESTS_RUNTIME_FAKE_NVRTC_H
#define PF_TESTS_RUNTIME_FAKE_NVRTC_H

#include "runtime/base/memory.h"
#include "runtime/cuda/compiler.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { FAKE_CUBIN_BYTES = 512 };

static const int fake_targets[] = {75, 80, 90};
static int fake_nvrtc_major = 13;
static atomic_int fake_compilations;

static inline pf_nvrtc_result fake_nvrtc_version(int *major, int *minor)
{
    *major = fake_nvrtc_major;
    *minor = 0;
    return PF_NVRTC_SUCCESS;
}

static inline pf_nvrtc_result fake_count_targets(int *count)
{
    *count = PF_COUNT_OF(fake_targets);
    return PF_NVRTC_SUCCESS;
}

static inline pf_nvrtc_result fake_get_targets(int *targets)
{
    memcpy(targets, fake_targets, sizeof fake_targets);
    return PF_NVRTC_SUCCESS;
}

static inline pf_nvrtc_result fake_create_program(pf_nvrtc_program *program, const char *text,
                                                  const char *name, int count,
                                                  const char *const *texts,
                                                  const char *const *names)
{
    (void)text, (void)name, (void)count, (void)texts, (void)names;
    *program = pf_allocate(FAKE_CUBIN_BYTES, 1);
    return PF_NVRTC_SUCCESS;
}

static inline pf_nvrtc_result fake_destroy_program(pf_nvrtc_program *program)
{
    pf_free(*program);
    return PF_NVRTC_SUCCESS;
}

static inline pf_nvrtc_result fake_compile(pf_nvrtc_program program, int count,
                                           const char *const *options)
{
    char *text = (char *)program;
    for (int index = 0; index < count; index++)
        (void)snprintf(text + strlen(text), FAKE_CUBIN_BYTES - strlen(text), "%s ", options[index]);
    fake_compilations++;
    return PF_NVRTC_SUCCESS;
}

static inline pf_nvrtc_result fake_text_size(pf_nvrtc_program program, size_t *size)
{
    *size = strlen((char *)program) + 1;
    return PF_NVRTC_SUCCESS;
}

static inline pf_nvrtc_result fake_text(pf_nvrtc_program program, char *text)
{
    memcpy(text, program, strlen((char *)program) + 1);
    return PF_NVRTC_SUCCESS;
}

static inline pf_status open_fake_compiler(pf_compiler *compiler, const pf_compiler_needs *needs)
{
    compiler->calls = (pf_nvrtc){.get_version = fake_nvrtc_version,
                                 .count_targets = fake_count_targets,
                                 .get_targets = fake_get_targets,
                                 .create_program = fake_create_program,
                                 .destroy_program = fake_destroy_program,
                                 .compile = fake_compile,
                                 .get_log_size = fake_text_size,
                                 .get_log = fake_text,
                                 .get_cubin_size = fake_text_size,
                                 .get_cubin = fake_text};
    return pf_compiler_accept(compiler, needs);
}

#endif
