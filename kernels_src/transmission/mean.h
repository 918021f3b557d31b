/* The mean of the transmission across a layer. */
#ifndef PF_KERNELS_TRANSMISSION_MEAN_H
#define PF_KERNELS_TRANSMISSION_MEAN_H

#include "kernels_src/transmission/attenuation.h"

#define PF_THIN_DEPTH 0.125F

/* pf_mean_transmission for a depth up to PF_THIN_DEPTH, without a branch. */
PF_INLINE float pf_mean_transmission_thin(float depth)
{
    float sum = -1.0F / 720;
    sum = fmaf(sum, depth, 1.0F / 120);
    sum = fmaf(sum, depth, -1.0F / 24);
    sum = fmaf(sum, depth, 1.0F / 6);
    sum = fmaf(sum, depth, -0.5F);
    return fmaf(sum, depth, 1.0F);
}

/* (1 − exp(−depth)) / depth within 1 ULP, for a depth from 0, where it is 1, to infinity. Times the
 * depth it is the removed fraction. */
PF_INLINE float pf_mean_transmission(float depth)
{
    if (depth <= PF_THIN_DEPTH)
        return pf_mean_transmission_thin(depth);
    return (float)(pf_attenuate((double)depth).removed / (double)depth);
}

#endif
