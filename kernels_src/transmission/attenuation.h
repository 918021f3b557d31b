/* Beer–Lambert attenuation in FP64, before any rounding to FP32. Nothing here branches. */
#ifndef PF_KERNELS_TRANSMISSION_ATTENUATION_H
#define PF_KERNELS_TRANSMISSION_ATTENUATION_H

#include "kernels_src/elementary.h"

/* Each is within 2 ULP and between +0 and 1. */
typedef struct {
    double transmission; /* exp(−depth) */
    double removed;      /* 1 − exp(−depth) */
} pf_attenuation;

/* From exp(−depth) = scale·(1 + excess). At a small depth the scale is 1, so nothing cancels. */
PF_INLINE pf_attenuation pf_attenuation_of(double scale, double excess)
{
    const pf_attenuation result = {fma(excess, scale, scale), fma(-excess, scale, 1.0 - scale)};
    return result;
}

/* For a depth from 0 to 700, where the transmission is a normal number. */
PF_INLINE pf_attenuation pf_attenuate_bounded(double depth)
{
    double power = 0.0;
    const double excess = pf_exp_reduced(-depth, 0.0, &power);
    return pf_attenuation_of(pf_two_to(power), excess);
}

/* For any depth from 0 to infinity, with the same bits up to 700. NaN gives NaN. */
PF_INLINE pf_attenuation pf_attenuate(double depth)
{
    double power = 0.0;
    const double excess = pf_exp_reduced(depth > 746.0 ? -746.0 : -depth, 0.0, &power);
    return pf_attenuation_of(pf_two_to(power + 64.0) * 0x1p-64, excess);
}

#endif
