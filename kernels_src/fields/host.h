/* The CPU's forms of the kernels of fields. */
#ifndef PF_KERNELS_FIELDS_HOST_H
#define PF_KERNELS_FIELDS_HOST_H

#include "kernels_src/table.h"

pf_host_function *pf_host_field_kernel(pf_kernel_id kernel, const pf_lattice *lattice,
                                       pf_instruction_set set);

#endif
