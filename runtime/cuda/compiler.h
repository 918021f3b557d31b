/* Kernel sources to a CUBIN, with NVRTC. Needs no GPU and no driver.
 *
 *     pf_compiler compiler;
 *     pf_compiler_open(&compiler, &(pf_compiler_needs){.sm = 90});
 *     pf_compile(&compiler, &(pf_compilation){&sources, "step.h", "PF_Q=9", 90}, &cubin, &log);
 */
#ifndef PF_RUNTIME_CUDA_COMPILER_H
#define PF_RUNTIME_CUDA_COMPILER_H

#include "runtime/base/sha256.h"
#include "runtime/cuda/stand_in.h"
#include "runtime/queue.h"

/* Holds nothing to free, since the library stays loaded. Threads may share one. */
typedef struct {
    pf_nvrtc calls;
    pf_stand_in *stand_in; /* NULL for NVIDIA's */
    int major, minor;
} pf_compiler;

/* Zero stands for any. */
typedef struct {
    int sm;             /* 10 × major + minor of the compute capability */
    int driver_version; /* 1000 × major + 10 × minor */
} pf_compiler_needs;

typedef struct {
    const pf_sources *sources;
    const char *file;
    const char *variant; /* macro definitions, as in "PF_Q=9 PF_BLOCK_X=32" */
    int sm;
} pf_compilation;

typedef struct {
    void *bytes; /* the caller frees them with pf_free */
    size_t size;
} pf_cubin;

/* Takes the first NVRTC that meets the needs, from the places that docs/devices.md lists.
 * PF_ERROR_NO_DEVICE, with advice, if there is none. */
pf_status pf_compiler_open(pf_compiler *compiler, const pf_compiler_needs *needs);

/* Takes the NVRTC of a stand-in, which must outlive the compiler. */
pf_status pf_compiler_open_stand_in(pf_compiler *compiler, pf_stand_in *stand_in,
                                    const pf_compiler_needs *needs);

/* Reads the version of a compiler whose calls are set, and holds it against the needs. */
pf_status pf_compiler_accept(pf_compiler *compiler, const pf_compiler_needs *needs);

/* Where `log` is not NULL, it gets the warnings and the report of `ptxas -v` (registers and spills
 * of each kernel), which the caller frees. A failure leaves nothing to free, and has the start of
 * the log in its message. */
pf_status pf_compile(const pf_compiler *compiler, const pf_compilation *compilation,
                     pf_cubin *cubin, char **log);

/* The options that every compilation for `sm` gets, apart by spaces. The caller frees the text. */
pf_status pf_compiler_describe_options(const pf_compiler *compiler, int sm, char **text);

/* A digest of all that decides the CUBIN: the sources, the options and NVRTC's version. */
pf_status pf_compilation_key(const pf_compiler *compiler, const pf_compilation *compilation,
                             pf_digest *key);

#endif
