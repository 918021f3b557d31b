/* FP64 elementary functions from +, −, ×, ÷, square root and fma alone, so that every device gives
 * the same bits. They are good to 3 ULP, and each returns NaN when an argument is NaN.
 * The polynomials are Taylor series, cut where the next term is lost in rounding. */
#ifndef PF_KERNELS_ELEMENTARY_H
#define PF_KERNELS_ELEMENTARY_H

#include "kernels_src/dialect.h"

#define PF_NAN pf_bits_double(0x7ff8000000000000ULL)
#define PF_INFINITY pf_bits_double(0x7ff0000000000000ULL)
#define PF_LN2_HIGH 0x1.62e42fefa39efp-1
#define PF_LN2_LOW 0x1.abc9e3b39803fp-56

/* Added to a value below 2^51, this rounds it to a whole number, held in the sum's low bits. */
#define PF_ROUNDER 0x1.8p52

/* The unevaluated sum high + low, which carries about twice the digits of a double. */
typedef struct {
    double high, low;
} pf_wide;

PF_INLINE double pf_abs(double x)
{
    return pf_bits_double(pf_double_bits(x) & 0x7fffffffffffffffULL);
}

PF_INLINE bool pf_is_nan(double x)
{
    return pf_double_bits(pf_abs(x)) > 0x7ff0000000000000ULL;
}

/* `value`, negated if the sign bit of `sign` is set. */
PF_INLINE double pf_times_sign(double value, double sign)
{
    return pf_bits_double(pf_double_bits(value) ^ (pf_double_bits(sign) & 0x8000000000000000ULL));
}

PF_INLINE bool pf_is_whole(double x)
{
    const double size = pf_abs(x);
    return size >= 0x1p52 || (size + 0x1p52) - 0x1p52 == size;
}

/* For |r| up to a little over π/4. */
PF_INLINE double pf_sin_series(double r)
{
    const double square = r * r;
    double sum = 1.0 / 355687428096000.0;
    sum = fma(sum, square, -1.0 / 1307674368000.0);
    sum = fma(sum, square, 1.0 / 6227020800.0);
    sum = fma(sum, square, -1.0 / 39916800.0);
    sum = fma(sum, square, 1.0 / 362880.0);
    sum = fma(sum, square, -1.0 / 5040.0);
    sum = fma(sum, square, 1.0 / 120.0);
    sum = fma(sum, square, -1.0 / 6.0);
    return fma(sum * square, r, r);
}

PF_INLINE double pf_cos_series(double r)
{
    const double square = r * r;
    double sum = 1.0 / 20922789888000.0;
    sum = fma(sum, square, -1.0 / 87178291200.0);
    sum = fma(sum, square, 1.0 / 479001600.0);
    sum = fma(sum, square, -1.0 / 3628800.0);
    sum = fma(sum, square, 1.0 / 40320.0);
    sum = fma(sum, square, -1.0 / 720.0);
    sum = fma(sum, square, 1.0 / 24.0);
    sum = fma(sum, square, -0.5);
    return fma(sum, square, 1.0);
}

/* sin(x + quarter_turns·π/2). NaN from |x| = 2^48 on, where doubles no longer resolve a phase. */
PF_INLINE double pf_sin_turned(double x, uint64_t quarter_turns)
{
    if (!(pf_abs(x) < 0x1p48))
        return PF_NAN;
    const double rounded = fma(x, 0x1.45f306dc9c883p-1, PF_ROUNDER);
    const double turns = rounded - PF_ROUNDER;
    double r = fma(turns, -0x1.921fb54442d18p+0, x); /* π/2 in three parts */
    r = fma(turns, -0x1.1a62633145c07p-54, r);
    r = fma(turns, 0x1.f1976b7ed8fbcp-110, r);
    const uint64_t quadrant = pf_double_bits(rounded) + quarter_turns;
    const double value = (quadrant & 1) ? pf_cos_series(r) : pf_sin_series(r);
    return (quadrant & 2) ? -value : value;
}

PF_INLINE double pf_sin(double x)
{
    return pf_sin_turned(x, 0);
}

PF_INLINE double pf_cos(double x)
{
    return pf_sin_turned(x, 1);
}

/* 2^n for a whole n from −1022 to 1023. */
PF_INLINE double pf_two_to(double n)
{
    return pf_bits_double((pf_double_bits(n + PF_ROUNDER) + 1023) << 52);
}

/* Returns the m of e^(x + low) = 2^n·(1 + m), for |x| < 1000. */
PF_INLINE double pf_exp_reduced(double x, double low, double *n)
{
    *n = fma(x, 0x1.71547652b82fep+0, PF_ROUNDER) - PF_ROUNDER;
    const double r = fma(*n, -PF_LN2_HIGH, x) + fma(*n, -PF_LN2_LOW, low);
    double sum = 1.0 / 6227020800.0;
    sum = fma(sum, r, 1.0 / 479001600.0);
    sum = fma(sum, r, 1.0 / 39916800.0);
    sum = fma(sum, r, 1.0 / 3628800.0);
    sum = fma(sum, r, 1.0 / 362880.0);
    sum = fma(sum, r, 1.0 / 40320.0);
    sum = fma(sum, r, 1.0 / 5040.0);
    sum = fma(sum, r, 1.0 / 720.0);
    sum = fma(sum, r, 1.0 / 120.0);
    sum = fma(sum, r, 1.0 / 24.0);
    sum = fma(sum, r, 1.0 / 6.0);
    sum = fma(sum, r, 0.5);
    return fma(sum * r, r, r);
}

/* e^(x + low) */
PF_INLINE double pf_exp_wide(double x, double low)
{
    if (x > 710.0)
        return PF_INFINITY;
    if (!(x > -746.0))
        return pf_is_nan(x) ? PF_NAN : 0.0;
    double n = 0.0;
    const double fraction = 1.0 + pf_exp_reduced(x, low, &n);
    /* In two factors, since 2^n alone may be out of range where the result is not. */
    const double half = fma(n, 0.5, PF_ROUNDER) - PF_ROUNDER;
    return fraction * pf_two_to(half) * pf_two_to(n - half);
}

PF_INLINE double pf_exp(double x)
{
    return pf_exp_wide(x, 0.0);
}

PF_INLINE double pf_tanh(double x)
{
    if (!(pf_abs(x) < 20.0))
        return pf_is_nan(x) ? PF_NAN : pf_times_sign(1.0, x);
    double n = 0.0;
    const double m = pf_exp_reduced(2.0 * pf_abs(x), 0.0, &n);
    const double growth = fma(m, pf_two_to(n), pf_two_to(n) - 1.0); /* e^(2|x|) − 1 */
    return pf_times_sign(growth / (growth + 2.0), x);
}

/* Exact when |large| >= |small|, or `large` is zero. */
PF_INLINE pf_wide pf_wide_sum(double large, double small)
{
    const double sum = large + small;
    const pf_wide result = {sum, (large - sum) + small};
    return result;
}

PF_INLINE pf_wide pf_wide_times(pf_wide a, double b)
{
    const double product = a.high * b;
    const pf_wide result = {product, fma(a.low, b, fma(a.high, b, -product))};
    return result;
}

/* log m = 2·atanh s, with s = (m − 1)/(m + 1), for m from √½ to √2. The first two terms are wide,
 * because a power multiplies their error by as much as 700. */
PF_INLINE pf_wide pf_log_near_one(double m)
{
    const pf_wide above = pf_wide_sum(1.0, m);
    const double s = (m - 1.0) / above.high;
    const double s_low = fma(-s, above.low, fma(-s, above.high, m - 1.0)) / above.high;
    const double square = s * s;
    double tail = 2.0 / 25.0;
    tail = fma(tail, square, 2.0 / 23.0);
    tail = fma(tail, square, 2.0 / 21.0);
    tail = fma(tail, square, 2.0 / 19.0);
    tail = fma(tail, square, 2.0 / 17.0);
    tail = fma(tail, square, 2.0 / 15.0);
    tail = fma(tail, square, 2.0 / 13.0);
    tail = fma(tail, square, 2.0 / 11.0);
    tail = fma(tail, square, 2.0 / 9.0);
    tail = fma(tail, square, 2.0 / 7.0);
    tail = fma(tail, square, 2.0 / 5.0);
    const pf_wide two_thirds = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
    const pf_wide cubic = pf_wide_times(pf_wide_times(pf_wide_times(two_thirds, s), s), s);
    const pf_wide head = pf_wide_sum(2.0 * s, cubic.high);
    const double slope = 2.0 * fma(square, 1.0 + square, 1.0);
    const double small = fma(s_low, slope, head.low + cubic.low);
    return pf_wide_sum(head.high, fma(tail * square, square * s, small));
}

/* For a finite x above zero. */
PF_INLINE pf_wide pf_log_wide(double x)
{
    const bool subnormal = x < 0x1p-1022;
    const uint64_t bits = pf_double_bits(subnormal ? x * 0x1p64 : x);
    /* The offset carries into the exponent from √2 on. */
    const uint64_t biased = (bits + 0x00095f619980c433ULL) >> 52;
    const double n = (double)((int32_t)biased - (subnormal ? 1023 + 64 : 1023));
    const pf_wide near = pf_log_near_one(pf_bits_double(bits - ((biased - 1023) << 52)));
    const pf_wide ln2 = {PF_LN2_HIGH, PF_LN2_LOW};
    const pf_wide far = pf_wide_times(ln2, n);
    const pf_wide head = pf_wide_sum(far.high, near.high);
    return pf_wide_sum(head.high, head.low + (far.low + near.low));
}

PF_INLINE double pf_log(double x)
{
    if (x == 0.0)
        return -PF_INFINITY;
    if (!(x > 0.0))
        return PF_NAN;
    return pf_is_finite(x) ? pf_log_wide(x).high : x;
}

/* x^n for a small whole n, rounded once, so x^2 is x*x and 10^-3 is 0.001. Returns NaN where the
 * product nears the ends of the range. */
PF_INLINE double pf_pow_whole(double x, double n)
{
    pf_wide product = {1.0, 0.0};
    for (int done = 0; (double)done < pf_abs(n); done++)
        product = pf_wide_times(product, x);
    if (!(pf_abs(product.high) > 0x1p-900 && pf_abs(product.high) < 0x1p900))
        return PF_NAN;
    if (n >= 0.0)
        return product.high + product.low;
    const double inverse = 1.0 / product.high;
    return fma(inverse, fma(-inverse, product.low, fma(-inverse, product.high, 1.0)), inverse);
}

/* x^y for x >= 0 and y != 0. */
PF_INLINE double pf_pow_positive(double x, double y)
{
    if (x == 1.0)
        return 1.0;
    if (x == 0.0 || !pf_is_finite(x))
        return (x == 0.0) == (y > 0.0) ? 0.0 : PF_INFINITY;
    if (y == 0.5)
        return sqrt(x);
    const pf_wide exponent = pf_wide_times(pf_log_wide(x), y);
    return pf_exp_wide(exponent.high, exponent.low);
}

/* A negative x needs a whole y. */
PF_INLINE double pf_pow(double x, double y)
{
    const bool whole = pf_is_whole(y);
    if (pf_is_nan(x) || pf_is_nan(y) || (x < 0.0 && !whole))
        return PF_NAN;
    if (whole && pf_abs(y) <= 32.0) {
        const double product = pf_pow_whole(x, y);
        if (!pf_is_nan(product))
            return product;
    }
    const double size = pf_pow_positive(pf_abs(x), y);
    return whole && !pf_is_whole(0.5 * y) ? pf_times_sign(size, x) : size;
}

#endif
