/* Two small kernels, as source for NVRTC and as host functions. */
#ifndef PF_TESTS_RUNTIME_SMALL_KERNELS_H
#define PF_TESTS_RUNTIME_SMALL_KERNELS_H

#include "runtime/queue.h"

#include <string.h>

enum { GROUP_THREADS = 96 };

/* As large as a launch allows, with a member that matters at the very end. */
typedef struct {
    void *values;
    int64_t count;
    uint32_t unused[59];
    uint32_t addend;
} small_arguments;

_Static_assert(sizeof(small_arguments) == PF_MAX_ARGUMENT_BYTES, "fills a launch");

static const char *const small_names[] = {"small/arguments.h", "small/kernels.h"};
static const char *const small_texts[] = {
    "struct arguments { void *values; long long count; unsigned unused[59], addend; };\n"
    "#define ITEM ((long long)blockIdx.x * blockDim.x + threadIdx.x)\n",

    "#include \"small/arguments.h\"\n"
    "extern \"C\" __global__ void scramble(arguments a)\n"
    "{\n"
    "    unsigned *words = (unsigned *)a.values;\n"
    "    if (ITEM < a.count)\n"
    "        words[ITEM] = words[ITEM] * FACTOR + a.addend + (unsigned)ITEM;\n"
    "}\n"
    "extern \"C\" __global__ void multiply_add(arguments a)\n"
    "{\n"
    "    float *triples = (float *)a.values;\n"
    "    if (ITEM < a.count)\n"
    "        triples[3 * ITEM] += triples[3 * ITEM + 1] * triples[3 * ITEM + 2];\n"
    "}\n"};
static const pf_sources small_sources = {2, small_names, small_texts};

static inline void scramble_groups(const void *packed, int64_t first, int64_t end, uint32_t factor)
{
    small_arguments arguments;
    memcpy(&arguments, packed, sizeof arguments);
    uint32_t *words = arguments.values;
    for (int64_t item = first * GROUP_THREADS; item < end * GROUP_THREADS; item++)
        if (item < arguments.count)
            words[item] = words[item] * factor + arguments.addend + (uint32_t)item;
}

static inline void scramble_by_3(const void *packed, int64_t first, int64_t end)
{
    scramble_groups(packed, first, end, 3);
}

static inline void scramble_by_5(const void *packed, int64_t first, int64_t end)
{
    scramble_groups(packed, first, end, 5);
}

/* For launches of one group. */
static inline void multiply_add(const void *packed, int64_t first, int64_t end)
{
    small_arguments arguments;
    memcpy(&arguments, packed, sizeof arguments);
    float *triples = arguments.values;
    for (int64_t item = first; item < end * arguments.count; item++)
        triples[3 * item] += triples[3 * item + 1] * triples[3 * item + 2];
}

static const pf_kernel_request by_3_request = {"scramble",    "small/kernels.h", "OTHER=1 FACTOR=3",
                                               GROUP_THREADS, scramble_by_3,     2};
static const pf_kernel_request by_5_request = {"scramble",    "small/kernels.h", "OTHER=1 FACTOR=5",
                                               GROUP_THREADS, scramble_by_5,     2};
static const pf_kernel_request multiply_add_request = {
    "multiply_add", "small/kernels.h", "OTHER=1 FACTOR=3", GROUP_THREADS, multiply_add, 1};

static inline pf_launch small_launch(const pf_kernel *kernel, void *values, int64_t count,
                                     uint32_t addend)
{
    const small_arguments arguments = {.values = values, .count = count, .addend = addend};
    pf_launch launch = {.kernel = kernel, .groups = (count - 1) / GROUP_THREADS + 1};
    memcpy(launch.arguments, &arguments, sizeof arguments);
    return launch;
}

#endif
