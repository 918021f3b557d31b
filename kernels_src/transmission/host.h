/* The functions that stand for the transmission operator's kernels on a CPU. */
#ifndef PF_KERNELS_TRANSMISSION_HOST_H
#define PF_KERNELS_TRANSMISSION_HOST_H

#include "kernels_src/table.h"

typedef struct {
    pf_host_function *operate; /* for all of PF_OPERATOR_KERNELS */
    pf_host_function *check;
    pf_host_function *sum;
} pf_operator_functions;

pf_operator_functions pf_host_operator(pf_instruction_set set);

#endif
