/* The CPU's forms of the species stage's kernels. The stage needs only a lattice's dimensions. */
#ifndef PF_KERNELS_SPECIES_HOST_H
#define PF_KERNELS_SPECIES_HOST_H

#include "kernels_src/table.h"

pf_host_function *pf_host_carry_kernel(int dimensions, pf_instruction_set set);
pf_host_function *pf_host_species_list_kernel(pf_kernel_id kernel, int dimensions,
                                              pf_instruction_set set);

#endif
