/* Makes a kernel over a list from pf_NAME_item(lattice, arguments, item) and pf_NAME_arguments. */
#ifndef PF_KERNELS_LISTS_H
#define PF_KERNELS_LISTS_H

#include "kernels_src/arguments.h"

#ifdef __CUDACC_RTC__

PF_INLINE int64_t pf_thread_item()
{
    return (int64_t)blockIdx.x * PF_LIST_THREADS + threadIdx.x;
}

/* The variant defines PF_LATTICE. A further argument says how many groups must fit a
 * multiprocessor, where the compiler would spill registers to fit more. */
#define PF_LIST_KERNEL(name, ...)                                                                  \
    extern "C" __global__ void __launch_bounds__(PF_LIST_THREADS, ##__VA_ARGS__)                   \
        name(const pf_##name##_arguments arguments)                                                \
    {                                                                                              \
        if (pf_thread_item() < arguments.count)                                                    \
            pf_##name##_item(&PF_LATTICE, &arguments, pf_thread_item());                           \
    }

#else

#include "kernels_src/targets.h"

PF_INLINE int64_t pf_end_item(int64_t end_group, int64_t count)
{
    return end_group * PF_LIST_THREADS < count ? end_group * PF_LIST_THREADS : count;
}

/* Defines the function NAME_LATTICE_SET. */
#define PF_HOST_LIST_KERNEL(name, lattice, set)                                                    \
    PF_TARGET_##set static void name##_##lattice##_##set(const void *untyped, int64_t first,       \
                                                         int64_t end)                              \
    {                                                                                              \
        const pf_##name##_arguments arguments = *(const pf_##name##_arguments *)untyped;           \
        for (int64_t item = first * PF_LIST_THREADS; item < pf_end_item(end, arguments.count);     \
             item++)                                                                               \
            pf_##name##_item(&pf_##lattice, &arguments, item);                                     \
    }

#endif

#endif
