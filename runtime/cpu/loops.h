/* Plain copy and fill loops over a pool's threads, and the instruction set that they use. */
#ifndef PF_RUNTIME_CPU_LOOPS_H
#define PF_RUNTIME_CPU_LOOPS_H

#include "runtime/base/pool.h"

/* The widest of "avx512", "avx2" and "baseline" that this processor runs. */
const char *pf_cpu_instruction_set(void);

void pf_cpu_copy(pf_pool *pool, void *to, const void *from, size_t bytes);
void pf_cpu_fill(pf_pool *pool, void *to, uint32_t word, size_t words);

#endif
