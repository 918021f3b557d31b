/* Random valid pixels whose gradients fit FP32. Each depends on its seed and index alone. */
#ifndef PF_CLI_VERIFY_TRANSMISSION_SEEDED_H
#define PF_CLI_VERIFY_TRANSMISSION_SEEDED_H

#include "oracle/transmission.h"

typedef enum {
    DEPTHS_ORDINARY, /* 0 to 20 */
    DEPTHS_TAIL,     /* 64 to 200 */
    DEPTHS_MIXED,    /* either of those, or 1e-12 to 0.1, from pixel to pixel */
    DEPTH_RANGES
} depth_range;

/* As in an image: a beam near 1e6, or 1e30 in the tail, and seeds from −1 to 1. */
oracle_pixel seeded_image_pixel(uint32_t seed, int64_t index, depth_range range);

/* With values of every size, subnormal ones and zeros among them. */
oracle_pixel seeded_wild_pixel(uint32_t seed, int64_t index);

#endif
