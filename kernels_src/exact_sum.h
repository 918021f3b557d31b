/* A sum of floats of any size that never rounds, and so never depends on the order. It holds 2^31
 * terms. All zero is the empty sum. */
#ifndef PF_KERNELS_EXACT_SUM_H
#define PF_KERNELS_EXACT_SUM_H

#include "kernels_src/dialect.h"

/* Bin k counts, as a signed integer, the terms whose exponent field is 8k to 8k + 7. */
enum { PF_EXACT_BINS = 32 };
typedef struct {
    uint64_t bins[PF_EXACT_BINS];
} pf_exact_sum;

typedef struct {
    int bin;
    uint64_t count;
} pf_exact_term;

PF_INLINE pf_exact_term pf_exact_term_of(float value)
{
    const uint32_t bits = pf_float_bits(value);
    const uint32_t field = bits >> 23 & 0xff;
    const uint32_t exponent = field > 0 ? field : 1;
    const uint64_t size = (uint64_t)((bits & 0x7fffff) | (field > 0 ? 0x800000 : 0))
                          << exponent % 8;
    const pf_exact_term term = {(int)(exponent / 8), bits >> 31 ? 0 - size : size};
    return term;
}

/* Safe beside other threads. */
PF_INLINE void pf_exact_add(pf_exact_sum *sum, float value)
{
    const pf_exact_term term = pf_exact_term_of(value);
    if (term.count != 0)
        pf_atomic_add(sum->bins + term.bin, term.count);
}

/* Adds 48 bits of a double. */
PF_INLINE void pf_exact_add_double(pf_exact_sum *sum, double value)
{
    pf_exact_add(sum, (float)value);
    pf_exact_add(sum, (float)(value - (double)(float)value));
}

/* Empties the sum and returns its value. */
PF_INLINE double pf_exact_take(pf_exact_sum *sum)
{
    double value = 0;
    double unit = 0x1p-150;
    PF_UNROLL
    for (int bin = 0; bin < PF_EXACT_BINS; bin++) {
        value += (double)(int64_t)sum->bins[bin] * unit;
        unit *= 256;
    }
    PF_UNROLL
    for (int bin = 0; bin < PF_EXACT_BINS; bin++)
        sum->bins[bin] = 0;
    return value;
}

#endif
