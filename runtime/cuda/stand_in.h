/* What stands in for NVIDIA's driver and NVRTC. Their calls have no parameter for a state, so a
 * thread selects the stand-in before each call that it makes. */
#ifndef PF_RUNTIME_CUDA_STAND_IN_H
#define PF_RUNTIME_CUDA_STAND_IN_H

#include "runtime/cuda/nvrtc.h"

typedef struct pf_stand_in pf_stand_in;

struct pf_stand_in {
    const char *device_name;
    const pf_nvrtc *nvrtc;
    void (*select)(pf_stand_in *stand_in);
    void (*retain)(pf_stand_in *stand_in);
    void (*release)(pf_stand_in *stand_in);
};

/* NULL stands for NVIDIA's. */
static inline void pf_stand_in_select(pf_stand_in *stand_in)
{
    if (stand_in)
        stand_in->select(stand_in);
}

#endif
