/* The common ground of C11 and NVRTC's C++, which has no standard headers.
 * Kernels use only +, −, ×, ÷, square root and written-out fma, so both give the same bits. */
#ifndef PF_KERNELS_DIALECT_H
#define PF_KERNELS_DIALECT_H

#ifdef __CUDACC_RTC__

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define PF_INLINE static __device__ __forceinline__
#define PF_OUTLINE static __device__ __noinline__
#define PF_UNROLL _Pragma("unroll")

PF_INLINE uint64_t pf_double_bits(double value)
{
    return (uint64_t)__double_as_longlong(value);
}

PF_INLINE double pf_bits_double(uint64_t bits)
{
    return __longlong_as_double((int64_t)bits);
}

#else

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PF_INLINE static inline __attribute__((always_inline, unused))
#define PF_OUTLINE static __attribute__((noinline, unused))
#ifdef __clang__
#define PF_UNROLL _Pragma("clang loop unroll(full)")
#else
#define PF_UNROLL _Pragma("GCC unroll 32")
#endif

PF_INLINE uint64_t pf_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PF_INLINE double pf_bits_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif

PF_INLINE bool pf_is_finite(double value)
{
    return (pf_double_bits(value) >> 52 & 0x7ff) != 0x7ff;
}

#endif
