/* The CPU's kernels of the light stage. */
#ifndef PF_KERNELS_LIGHT_HOST_H
#define PF_KERNELS_LIGHT_HOST_H

#include "kernels_src/table.h"

pf_host_function *pf_host_light_kernel(pf_kernel_id kernel, pf_instruction_set set);

#endif
