/* What each operation of the transmission operator accepts and yields for one pixel. */
#ifndef PF_KERNELS_TRANSMISSION_OPERATIONS_H
#define PF_KERNELS_TRANSMISSION_OPERATIONS_H

#include "kernels_src/transmission/arguments.h"
#include "kernels_src/transmission/pixel.h"

/* A missing beam or seed is zero. */
typedef struct {
    float input, beam;
    float seeds[PF_SLOTS];
} pf_pixel;

typedef struct {
    float outputs[PF_SLOTS];
    double beam_term; /* the pixel's share of the beam's gradient */
    uint32_t cause;
} pf_pixel_result;

#define PF_LARGEST_FLOAT 0x1.fffffep127F

/* Each of these is false for NaN, and uses & so that it does not branch. */
PF_INLINE bool pf_is_between(float value, float least, float most)
{
    return (int)(value >= least) & (int)(value <= most);
}

PF_INLINE bool pf_is_finite_float(float value)
{
    return fabsf(value) <= PF_LARGEST_FLOAT;
}

PF_INLINE uint32_t pf_beam_cause(uint32_t operation, float beam)
{
    if (operation == PF_OPERATION_depth_from_counts)
        return pf_is_between(beam, 0x1p-149F, PF_LARGEST_FLOAT) ? PF_CAUSE_NONE : PF_CAUSE_DIVISOR;
    return pf_is_between(beam, 0.0F, PF_LARGEST_FLOAT) ? PF_CAUSE_NONE : PF_CAUSE_BEAM;
}

/* The first of a pixel's inputs that is bad, in the order of the call's parameters. */
PF_INLINE uint32_t pf_pixel_cause(uint32_t operation, const pf_pixel *pixel)
{
    uint32_t cause = PF_CAUSE_NONE;
    if (operation == PF_OPERATION_inverse || operation == PF_OPERATION_inverse_gradient) {
        cause = pf_is_finite_float(pixel->seeds[0]) ? cause : PF_CAUSE_INVERSE_SEED;
        return pf_is_between(pixel->input, 0.0F, 0x1.fffffep-1F) ? cause : PF_CAUSE_REMOVED;
    }
    PF_UNROLL
    for (int slot = PF_SLOTS - 1; slot >= 0; slot--)
        if (operation == PF_OPERATION_gradient)
            cause = pf_is_finite_float(pixel->seeds[slot]) ? cause : PF_CAUSE_SEED + (uint32_t)slot;
    const uint32_t of_beam = pf_beam_cause(operation, pixel->beam);
    cause = of_beam == PF_CAUSE_NONE ? cause : of_beam;
    if (operation == PF_OPERATION_depth_from_counts)
        return pf_is_between(pixel->input, 0x1p-149F, PF_LARGEST_FLOAT) ? cause : PF_CAUSE_COUNTS;
    return pf_is_between(pixel->input, 0.0F, PF_LARGEST_FLOAT) ? cause : PF_CAUSE_DEPTH;
}

PF_INLINE void pf_pixel_forward(const pf_pixel *pixel, pf_pixel_result *result)
{
    const pf_attenuation exact = pf_pixel_attenuate(pixel->input);
    result->outputs[PF_SLOT_TRANSMISSION] = (float)exact.transmission;
    result->outputs[PF_SLOT_REMOVED] = (float)exact.removed;
    result->outputs[PF_SLOT_COUNTS] = pf_pixel_counts(exact.transmission, (double)pixel->beam);
    result->outputs[PF_SLOT_LOG] = -pixel->input;
}

PF_INLINE void pf_pixel_gradient(const pf_pixel *pixel, pf_pixel_result *result)
{
    const double transmission = pf_pixel_attenuate(pixel->input).transmission;
    const pf_pixel_seeds seeds = {
        (double)pixel->seeds[PF_SLOT_TRANSMISSION], (double)pixel->seeds[PF_SLOT_REMOVED],
        (double)pixel->seeds[PF_SLOT_COUNTS], (double)pixel->seeds[PF_SLOT_LOG]};
    result->outputs[0] = pf_pixel_depth_gradient(transmission, (double)pixel->beam, seeds);
    result->beam_term = transmission * seeds.counts;
    result->outputs[PF_SLOT_BEAM_GRADIENT] = (float)result->beam_term;
}

/* Devices differ in the NaN that their arithmetic makes, so a bad pixel gets this one. */
PF_INLINE float pf_float_nan(void)
{
    return pf_bits_float(0x7fc00000);
}

/* `wants_first` says whether slot 0 is stored, since only then does its overflow matter. */
PF_INLINE pf_pixel_result pf_operate(uint32_t operation, bool wants_first, const pf_pixel *pixel)
{
    pf_pixel_result result = {{0.0F, 0.0F, 0.0F, 0.0F}, 0.0, pf_pixel_cause(operation, pixel)};
    uint32_t overflow = PF_CAUSE_NONE;
    if (operation == PF_OPERATION_forward) {
        pf_pixel_forward(pixel, &result);
    } else if (operation == PF_OPERATION_gradient) {
        pf_pixel_gradient(pixel, &result);
        overflow = wants_first ? PF_CAUSE_DEPTH_OVERFLOW : PF_CAUSE_NONE;
    } else if (operation == PF_OPERATION_inverse) {
        result.outputs[0] = pf_pixel_inverse(pixel->input);
    } else if (operation == PF_OPERATION_inverse_gradient) {
        result.outputs[0] = pf_pixel_inverse_gradient(pixel->input, pixel->seeds[0]);
        overflow = PF_CAUSE_REMOVED_OVERFLOW;
    } else {
        result.outputs[0] = pf_pixel_depth_from_counts(pixel->input, (double)pixel->beam);
    }
    const bool good = result.cause == PF_CAUSE_NONE;
    overflow = pf_is_finite_float(result.outputs[0]) ? PF_CAUSE_NONE : overflow;
    result.cause = good ? overflow : result.cause;
    result.beam_term = good ? result.beam_term : PF_NAN;
    PF_UNROLL
    for (int slot = 0; slot < PF_SLOTS; slot++)
        result.outputs[slot] = good ? result.outputs[slot] : pf_float_nan();
    return result;
}

PF_INLINE void pf_store_sum(const pf_sum_arguments *arguments, int64_t tile, double sum)
{
    if (!arguments->total) {
        arguments->sums[tile] = sum;
        return;
    }
    *arguments->total = pf_is_nan(sum) ? pf_float_nan() : (float)sum;
    if (!pf_is_finite_float((float)sum))
        pf_raise(arguments->status, 0, PF_CAUSE_BEAM_OVERFLOW);
}

#endif
