/* Opens a GPU of a platform: a driver and an NVRTC, NVIDIA's or stand-ins. */
#ifndef PF_RUNTIME_CUDA_DEVICE_H
#define PF_RUNTIME_CUDA_DEVICE_H

#include "runtime/cuda/compiler.h"
#include "runtime/cuda/driver.h"

typedef struct {
    pf_cuda_driver driver; /* a stand-in brings its own NVRTC */
} pf_cuda_platform;

/* NVIDIA's. Fails only where there is no driver, and so no visible GPU. */
pf_status pf_cuda_find_platform(pf_cuda_platform *platform);

/* These copy the platform. A GPU that is absent or cannot be used gives PF_ERROR_NO_DEVICE. */
pf_status pf_cuda_open(pf_device **opened, const pf_cuda_platform *platform, int ordinal);
pf_status pf_cuda_borrow(pf_device **opened, const pf_cuda_platform *platform,
                         pf_cu_context context);

/* Opens GPU 0. Where none is visible, succeeds with *opened NULL and the reason in the message. */
pf_status pf_cuda_open_if_visible(pf_device **opened, const pf_cuda_platform *platform);

#endif
