/* The transmission operator on one FP32 pixel. Each result is formed in FP64 and rounded once.
 *
 * That the transmission, the removed fraction and the inverse are correctly rounded rests on the
 * exact order of operations here and in pf_exp_reduced. After a change to either, run
 * `patchflow verify transmission --exhaustive`. */
#ifndef PF_KERNELS_TRANSMISSION_PIXEL_H
#define PF_KERNELS_TRANSMISSION_PIXEL_H

#include "kernels_src/transmission/attenuation.h"

/* From a depth of 283 on, even the largest beam times the largest seed rounds to zero. */
PF_INLINE pf_attenuation pf_pixel_attenuate(float depth)
{
    return pf_attenuate_bounded((double)(depth < 512.0F ? depth : 512.0F));
}

PF_INLINE float pf_pixel_counts(double transmission, double beam)
{
    return (float)fma(beam, transmission, 0.0); /* a beam of −0 gives +0 */
}

typedef struct {
    double transmission, removed, counts, log_transmission;
} pf_pixel_seeds;

PF_INLINE float pf_pixel_depth_gradient(double transmission, double beam, pf_pixel_seeds seeds)
{
    const double weight = fma(-beam, seeds.counts, seeds.removed - seeds.transmission);
    return (float)fma(transmission, weight, -seeds.log_transmission);
}

/* 1/x to 2^−38, for a positive x far from the ends of the range. A division would branch on a GPU.
 * Negating the exponent's bits gives a guess within 5.1 %, and each round cubes the error. */
PF_INLINE double pf_rough_reciprocal(double x)
{
    double inverse = pf_bits_double((0x7fde6238ULL - (pf_double_bits(x) >> 32)) << 32);
    PF_UNROLL
    for (int round = 0; round < 2; round++) {
        const double error = fma(-x, inverse, 1.0);
        inverse = fma(inverse, fma(error, error, error), inverse);
    }
    return inverse;
}

/* log(above / below) to about 2^−57 of itself, for two numbers in FP32's range, above zero and of
 * at most 50 bits. It is k·log 2 + 2·atanh s, where `below` is first scaled by 2^k to within a
 * factor of 1.51 of `above`. Both sides of the quotient s are then exact. */
PF_INLINE pf_wide pf_log_ratio(double above, double below)
{
    const uint64_t offset = ((uint64_t)1024 << 52) + ((uint64_t)1 << 51);
    const uint64_t biased = (pf_double_bits(above) - pf_double_bits(below) + offset) >> 52;
    const double k = pf_bits_double(pf_double_bits(PF_ROUNDER) + biased) - (PF_ROUNDER + 1024.0);
    const double near = pf_bits_double(pf_double_bits(below) + ((biased - 1024) << 52));
    const double difference = above - near;
    const double sum = above + near;
    const double inverse = pf_rough_reciprocal(sum);
    const double guess = difference * inverse;
    const double s = fma(fma(-guess, sum, difference), inverse, guess);
    const double s_low = fma(-s, sum, difference) * inverse;
    const double square = s * s;
    double tail = 1.0 / 23.0;
    tail = fma(tail, square, 1.0 / 21.0);
    tail = fma(tail, square, 1.0 / 19.0);
    tail = fma(tail, square, 1.0 / 17.0);
    tail = fma(tail, square, 1.0 / 15.0);
    tail = fma(tail, square, 1.0 / 13.0);
    tail = fma(tail, square, 1.0 / 11.0);
    tail = fma(tail, square, 1.0 / 9.0);
    tail = fma(tail, square, 1.0 / 7.0);
    tail = fma(tail, square, 1.0 / 5.0);
    tail = fma(tail, square, 1.0 / 3.0);
    const double small = fma(fma(tail, s, s_low), square, s_low);
    /* log 2 in two parts, the first so short that its product with k is exact */
    const pf_wide head = pf_wide_sum(k * 0x1.62e42fefa38p-1, 2.0 * s);
    return pf_wide_sum(head.high, fma(2.0, small, fma(k, 0x1.ef35793c7673p-45, head.low)));
}

/* Rounds high + low, which is above zero, as if in one step. The sum goes to FP64 by rounding to
 * odd (Boldo and Melquiond, 2008), which cannot land on the midpoint of two floats. */
PF_INLINE float pf_round_wide(pf_wide value)
{
    const uint64_t low = pf_double_bits(value.low);
    const uint64_t high = pf_double_bits(value.high);
    return (float)pf_bits_double(value.low == 0.0 ? high : (high - (low >> 63)) | 1);
}

/* −log(1 − removed). Up to 2^−25 that rounds to `removed`; above, 1 − removed is exact. */
PF_INLINE float pf_pixel_inverse(float removed)
{
    const float depth = pf_round_wide(pf_log_ratio(1.0, 1.0 - (double)removed));
    return removed > 0x1p-25F ? depth : removed + 0.0F;
}

PF_INLINE float pf_pixel_inverse_gradient(float removed, float seed)
{
    return (float)((double)seed / (1.0 - (double)removed));
}

PF_INLINE float pf_pixel_depth_from_counts(float counts, double beam)
{
    return (float)pf_log_ratio(beam, (double)counts).high;
}

#endif
