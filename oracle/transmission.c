#include "oracle/transmission.h"

#include <math.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

enum { BITS = 340, DEPTH_TERMS = 4, TILE = 256, TILE_ADDITIONS = 8 };

static const double UNIT_ROUNDOFF = 0x1p-24;
static const double LEAST_FLOAT = 0x1p-149;
static const double TRUST = 0x1p-44;

typedef struct {
    double high, low; /* their sum is the true value */
    double magnitude; /* of a gradient's terms together */
    float rounded;
} truth;

const char *oracle_quantity_name(oracle_quantity quantity)
{
    static const char *const names[ORACLE_QUANTITIES] = {
        "transmission",      "removed",        "counts",        "log_transmission", "inverse",
        "depth_from_counts", "depth_gradient", "beam_gradient", "inverse_gradient"};
    return names[quantity];
}

bool oracle_is_gradient(oracle_quantity quantity)
{
    return quantity >= ORACLE_DEPTH_GRADIENT;
}

static int64_t rank_of(float value)
{
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? -(int64_t)(bits & INT32_MAX) : bits;
}

int64_t oracle_ulp_distance(float a, float b)
{
    return llabs(rank_of(a) - rank_of(b));
}

/* ---- The true values ---- */

/* The depth's gradient is T × the first three, less the last. Each is exact in FP64. */
static void list_weights(const oracle_pixel *pixel, double weights[DEPTH_TERMS])
{
    const float *given = pixel->given;
    weights[0] = -(double)given[GIVEN_TRANSMISSION_SEED];
    weights[1] = (double)given[GIVEN_REMOVED_SEED];
    weights[2] = -(double)given[GIVEN_BEAM] * (double)given[GIVEN_COUNTS_SEED];
    weights[3] = (double)given[GIVEN_LOG_SEED];
}

static double magnitude_of_terms(double transmission, const double weights[DEPTH_TERMS])
{
    return transmission * (fabs(weights[0]) + fabs(weights[1]) + fabs(weights[2])) +
           fabs(weights[3]);
}

/* Turns T into the depth's gradient, and returns the magnitude of its terms. */
static double differentiate(mpfr_t value, const oracle_pixel *pixel)
{
    double weights[DEPTH_TERMS];
    list_weights(pixel, weights);
    const double magnitude = magnitude_of_terms(mpfr_get_d(value, MPFR_RNDN), weights);
    MPFR_DECL_INIT(weight, BITS);
    mpfr_set_d(weight, weights[0], MPFR_RNDN);
    mpfr_add_d(weight, weight, weights[1], MPFR_RNDN);
    mpfr_add_d(weight, weight, weights[2], MPFR_RNDN);
    mpfr_mul(value, value, weight, MPFR_RNDN);
    mpfr_sub_d(value, value, weights[3], MPFR_RNDN);
    return magnitude;
}

/* −f(−x), with +0 for either zero. */
static void reflect(mpfr_t value, int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), float x)
{
    mpfr_set_flt(value, -x, MPFR_RNDN);
    function(value, value, MPFR_RNDN);
    mpfr_abs(value, value, MPFR_RNDN);
}

/* For the depth's gradient this gives T. */
static void evaluate(mpfr_t value, oracle_quantity quantity, const float *given)
{
    mpfr_set_flt(value, -given[GIVEN_DEPTH], MPFR_RNDN);
    switch (quantity) {
    case ORACLE_LOG_TRANSMISSION: return;
    case ORACLE_REMOVED: reflect(value, mpfr_expm1, given[GIVEN_DEPTH]); return;
    case ORACLE_INVERSE: reflect(value, mpfr_log1p, given[GIVEN_REMOVED]); return;
    case ORACLE_DEPTH_FROM_COUNTS:
        mpfr_set_flt(value, given[GIVEN_OPEN_BEAM], MPFR_RNDN);
        mpfr_div_d(value, value, (double)given[GIVEN_COUNTS], MPFR_RNDN);
        mpfr_log(value, value, MPFR_RNDN);
        return;
    case ORACLE_INVERSE_GRADIENT:
        mpfr_set_flt(value, -given[GIVEN_REMOVED], MPFR_RNDN);
        mpfr_add_d(value, value, 1, MPFR_RNDN);
        mpfr_d_div(value, (double)given[GIVEN_TRANSMISSION_SEED], value, MPFR_RNDN);
        return;
    default: mpfr_exp(value, value, MPFR_RNDN);
    }
    if (quantity == ORACLE_COUNTS)
        mpfr_mul_d(value, value, (double)given[GIVEN_BEAM], MPFR_RNDN);
    if (quantity == ORACLE_BEAM_GRADIENT)
        mpfr_mul_d(value, value, (double)given[GIVEN_COUNTS_SEED], MPFR_RNDN);
}

/* Overwrites the value. */
static truth truth_of(mpfr_t value)
{
    truth found = {.high = mpfr_get_d(value, MPFR_RNDN), .rounded = mpfr_get_flt(value, MPFR_RNDN)};
    mpfr_sub_d(value, value, found.high, MPFR_RNDN);
    found.low = mpfr_get_d(value, MPFR_RNDN);
    found.magnitude = fabs(found.high);
    return found;
}

static truth find_truth(oracle_quantity quantity, const oracle_pixel *pixel)
{
    MPFR_DECL_INIT(value, BITS);
    evaluate(value, quantity, pixel->given);
    if (quantity != ORACLE_DEPTH_GRADIENT)
        return truth_of(value);
    const double magnitude = differentiate(value, pixel);
    truth found = truth_of(value);
    found.magnitude = magnitude;
    return found;
}

/* ---- Their estimates in FP64 ---- */

/* Past 600 no product with floats comes near the least float, and underflow is slow. */
static double estimate_transmission(float depth)
{
    return exp(depth < 600 ? -(double)depth : -600);
}

/* Near 1, the rounding of the quotient would spoil its logarithm. */
static double estimate_log_ratio(double above, double below)
{
    return above < below / 2 ? log(above / below) : log1p((above - below) / below);
}

static double estimate_value(oracle_quantity quantity, const float *given)
{
    const float depth = given[GIVEN_DEPTH];
    switch (quantity) {
    case ORACLE_LOG_TRANSMISSION: return -(double)depth;
    case ORACLE_REMOVED: return fabs(expm1(-(double)depth));
    case ORACLE_INVERSE: return fabs(log1p(-(double)given[GIVEN_REMOVED]));
    case ORACLE_DEPTH_FROM_COUNTS:
        return estimate_log_ratio((double)given[GIVEN_OPEN_BEAM], (double)given[GIVEN_COUNTS]);
    case ORACLE_INVERSE_GRADIENT:
        return (double)given[GIVEN_TRANSMISSION_SEED] / (1 - (double)given[GIVEN_REMOVED]);
    case ORACLE_COUNTS: return estimate_transmission(depth) * (double)given[GIVEN_BEAM];
    case ORACLE_BEAM_GRADIENT:
        return estimate_transmission(depth) * (double)given[GIVEN_COUNTS_SEED];
    default: return estimate_transmission(depth);
    }
}

static truth estimate_truth(oracle_quantity quantity, const oracle_pixel *pixel)
{
    double value = estimate_value(quantity, pixel->given);
    double magnitude = fabs(value);
    if (quantity == ORACLE_DEPTH_GRADIENT) {
        double weights[DEPTH_TERMS];
        list_weights(pixel, weights);
        magnitude = magnitude_of_terms(value, weights);
        value = value * (weights[0] + weights[1] + weights[2]) - weights[3];
    }
    return (truth){.high = value, .magnitude = magnitude, .rounded = (float)value};
}

/* ---- The bounds ---- */

static double distance_from(const truth *found, float value)
{
    return fabs(((double)value - found->high) - found->low);
}

static double ulp_at(double value)
{
    const uint64_t exponent_bits = 0x7ff0000000000000;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits &= exponent_bits;
    memcpy(&value, &bits, sizeof value);
    return value < 0x1p-126 ? LEAST_FLOAT : value * 0x1p-23;
}

static double budget_of(double magnitude)
{
    return 32 * UNIT_ROUNDOFF * magnitude + 2 * LEAST_FLOAT;
}

static oracle_verdict compare(const truth *found, float result, double allowed)
{
    const double error = distance_from(found, result) / allowed;
    const double margin = 0.5 - distance_from(found, found->rounded) / ulp_at(found->high);
    return (oracle_verdict){found->high, found->rounded, error, margin, error <= 1, false};
}

static oracle_verdict weigh(oracle_quantity quantity, const oracle_pixel *pixel, const truth *found,
                            float result)
{
    const bool is_gradient = oracle_is_gradient(quantity);
    oracle_verdict verdict =
        compare(found, result, is_gradient ? budget_of(found->magnitude) : ulp_at(found->high));
    if (quantity == ORACLE_COUNTS)
        verdict.holds &= result >= 0 && result <= pixel->given[GIVEN_BEAM] &&
                         (result != 0 || found->rounded == 0);
    else if (!is_gradient && quantity != ORACLE_DEPTH_FROM_COUNTS)
        verdict.holds = result == found->rounded && !signbit(result) == !signbit(found->rounded);
    return verdict;
}

oracle_verdict oracle_judge(oracle_quantity quantity, const oracle_pixel *pixel, float result)
{
    const truth found = find_truth(quantity, pixel);
    oracle_verdict verdict = weigh(quantity, pixel, &found, result);
    verdict.by_mpfr = true;
    return verdict;
}

oracle_verdict oracle_screen(oracle_quantity quantity, const oracle_pixel *pixel, float result)
{
    const truth estimate = estimate_truth(quantity, pixel);
    const oracle_verdict verdict = weigh(quantity, pixel, &estimate, result);
    const bool may_round_otherwise =
        !oracle_is_gradient(quantity) && verdict.margin * UNIT_ROUNDOFF <= TRUST;
    const bool clear = verdict.holds && verdict.error < 0.99 && !may_round_otherwise;
    return clear ? verdict : oracle_judge(quantity, pixel, result);
}

static double chain_error(int64_t length)
{
    int additions = TILE_ADDITIONS;
    for (; length > TILE; length = (length + TILE - 1) / TILE)
        additions += TILE_ADDITIONS;
    return additions * 0x1p-53 / (1 - additions * 0x1p-53);
}

/* The terms are FP64 estimates, so their doubt is taken off the budget. */
oracle_verdict oracle_judge_beam_total(const float *depths, const float *counts_seeds,
                                       int64_t period, int64_t length, float result)
{
    MPFR_DECL_INIT(total, BITS);
    mpfr_set_zero(total, 1);
    double magnitudes = 0;
    double budget = LEAST_FLOAT / 2;
    for (int64_t index = 0; index < period && index < length; index++) {
        const int64_t repeats = (length - index + period - 1) / period;
        const double term = estimate_transmission(depths[index]) * (double)counts_seeds[index];
        mpfr_add_d(total, total, (double)repeats * term, MPFR_RNDN);
        magnitudes += (double)repeats * fabs(term);
        budget += (double)repeats * budget_of(fabs(term));
    }
    const truth found = truth_of(total);
    budget += (chain_error(length) - TRUST) * magnitudes + UNIT_ROUNDOFF * found.magnitude;
    return compare(&found, result, budget);
}

bool oracle_allows_threads(void)
{
    return mpfr_buildopt_tls_p() != 0;
}

void oracle_release_caches(void)
{
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}
