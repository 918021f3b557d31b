/* The attributes that compile a CPU function for one of pf_instruction_set. */
#ifndef PF_KERNELS_TARGETS_H
#define PF_KERNELS_TARGETS_H

#ifdef __x86_64__
#define PF_TARGET_avx2 __attribute__((target("avx2,fma")))
#define PF_TARGET_avx512 __attribute__((target("avx512f,avx512vl,avx512dq,avx2,fma")))
#else
#define PF_TARGET_avx2
#define PF_TARGET_avx512
#endif
#define PF_TARGET_baseline

#endif
