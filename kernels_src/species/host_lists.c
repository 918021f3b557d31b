#include "kernels_src/species/host.h"

#include "kernels_src/lists.h"
#include "kernels_src/species/border.h"

#define KERNELS(lattice, set)                                                                      \
    PF_HOST_LIST_KERNEL(seed, lattice, set)                                                        \
    PF_HOST_LIST_KERNEL(survey, lattice, set)                                                      \
    PF_HOST_LIST_KERNEL(border, lattice, set)                                                      \
    PF_HOST_LIST_KERNEL(gauge, lattice, set)
KERNELS(D2Q9, baseline)
KERNELS(D2Q9, avx2)
KERNELS(D3Q19, baseline)
KERNELS(D3Q19, avx2)

#define ROW(lattice, set)                                                                          \
    {                                                                                              \
        [PF_KERNEL_SEED] = PF_FOR(set, seed_##lattice),                                            \
        [PF_KERNEL_SURVEY] = PF_FOR(set, survey_##lattice),                                        \
        [PF_KERNEL_BORDER] = PF_FOR(set, border_##lattice),                                        \
        [PF_KERNEL_GAUGE] = PF_FOR(set, gauge_##lattice)                                           \
    }

pf_host_function *pf_host_species_list_kernel(pf_kernel_id kernel, int dimensions,
                                              pf_instruction_set set)
{
    static pf_host_function *const kernels[2][2][PF_KERNEL_COUNT] = {
        {ROW(D2Q9, baseline), ROW(D2Q9, avx2)}, {ROW(D3Q19, baseline), ROW(D3Q19, avx2)}};
    return kernels[dimensions - 2][set != PF_SET_BASELINE][kernel];
}
