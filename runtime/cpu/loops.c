#include "runtime/cpu/loops.h"

#include <string.h>

enum { GRAIN_BYTES = 256 << 10 };

typedef struct {
    unsigned char *to;
    const unsigned char *from;
} copy_job;

typedef struct {
    uint32_t *to;
    uint32_t word;
} fill_job;

typedef unsigned char vector __attribute__((vector_size(32), aligned(1), may_alias));

/* Not memcpy: that turns to streaming stores above a size of the C library's choosing, and this
 * loop is the yardstick for kernels, which store through the cache. Without `restrict`, compilers
 * keep it a loop. */
static inline __attribute__((always_inline)) void copy_vectors(const copy_job *job, int64_t first,
                                                               int64_t end)
{
    unsigned char *to = job->to + first;
    const unsigned char *from = job->from + first;
    const size_t bytes = (size_t)(end - first);
    size_t done = 0;
    for (; done + sizeof(vector) <= bytes; done += sizeof(vector))
        *(vector *)(to + done) = *(const vector *)(from + done);
    memcpy(to + done, from + done, bytes - done);
}

static void copy_baseline(const void *job, int64_t first, int64_t end)
{
    copy_vectors(job, first, end);
}

typedef struct {
    const char *name;
    pf_range_task *copy;
} instruction_set;

#if defined(__x86_64__)
__attribute__((target("avx2"))) static void copy_wide(const void *job, int64_t first, int64_t end)
{
    copy_vectors(job, first, end);
}
#endif

static instruction_set widest_set(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return (instruction_set){"avx512", copy_wide};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return (instruction_set){"avx2", copy_wide};
#endif
    return (instruction_set){"baseline", copy_baseline};
}

const char *pf_cpu_instruction_set(void)
{
    return widest_set().name;
}

void pf_cpu_copy(pf_pool *pool, void *to, const void *from, size_t bytes)
{
    pf_pool_run(pool, (int64_t)bytes, GRAIN_BYTES, widest_set().copy, &(copy_job){to, from});
}

static void fill_words(const void *context, int64_t first, int64_t end)
{
    const fill_job job = *(const fill_job *)context;
    /* By memcpy, because the words are read back as whatever the buffer holds. */
    for (int64_t index = first; index < end; index++)
        memcpy(&job.to[index], &job.word, sizeof job.word);
}

void pf_cpu_fill(pf_pool *pool, void *to, uint32_t word, size_t words)
{
    pf_pool_run(pool, (int64_t)words, GRAIN_BYTES / sizeof word, fill_words, &(fill_job){to, word});
}
