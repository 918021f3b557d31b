/* The GPU's kernels of the species stage that run over lists. The variant defines PF_LATTICE. */
#include "kernels_src/lists.h"
#include "kernels_src/species/border.h"

PF_LIST_KERNEL(seed, 2)
PF_LIST_KERNEL(survey)
PF_LIST_KERNEL(border, 2)
PF_LIST_KERNEL(gauge)
