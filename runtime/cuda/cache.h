/* Compiled kernels on disk. Any number of threads and jobs may share a folder, without locks. */
#ifndef PF_RUNTIME_CUDA_CACHE_H
#define PF_RUNTIME_CUDA_CACHE_H

#include "runtime/cuda/compiler.h"

/* The folder that the environment names, which the caller frees; NULL for no cache. */
pf_status pf_cache_find_folder(char **folder);

/* As pf_compile, by way of `folder`, which may be NULL. A damaged entry is replaced, and a folder
 * that cannot be read or written costs only time. */
pf_status pf_cache_compile(const char *folder, const pf_compiler *compiler,
                           const pf_compilation *compilation, pf_cubin *cubin);

/* The CUBINs that pf_cache_compile has loaded and has had to compile since the process began. */
typedef struct {
    int64_t loaded, compiled;
} pf_cache_counts;

pf_cache_counts pf_cache_count(void);

#endif
