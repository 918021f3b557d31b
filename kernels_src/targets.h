/* The attributes that compile a CPU function for one of pf_instruction_set. */
#ifndef PF_KERNELS_TARGETS_H
#define PF_KERNELS_TARGETS_H

#ifdef __x86_64__
#define PF_TARGET_avx2 __attribute__((target("avx2,fma"), unused))
#define PF_TARGET_avx512 __attribute__((target("avx512f,avx512vl,avx512dq,avx2,fma"), unused))
#else
#define PF_TARGET_avx2 __attribute__((unused))
#define PF_TARGET_avx512 __attribute__((unused))
#endif
#define PF_TARGET_baseline __attribute__((unused))

/* The function that a table names for a set. With PF_ONLY_AVX2 the others are never compiled, which
 * shortens a sanitizer's build; the library then needs a CPU with AVX2 and FMA. */
#ifdef PF_ONLY_AVX2
#define PF_FOR(set, name) name##_avx2
#else
#define PF_FOR(set, name) name##_##set
#endif

/* Before a loop in which no turn reads or writes what another writes. Clang's form would warn
 * wherever it then cannot vectorise, as under a sanitizer. */
#ifdef __clang__
#define PF_INDEPENDENT
#else
#define PF_INDEPENDENT _Pragma("GCC ivdep")
#endif

#endif
