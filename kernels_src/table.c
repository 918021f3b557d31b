#include "kernels_src/table.h"

#include "kernels_src/arguments.h"
#include "kernels_src/flow/host.h"

#include <stdio.h>

enum { WARP = 32, BLOCK_THREADS = 256, GRAIN_CELLS = 2048, GRAIN_GROUPS = 4 };

#define NAME(name, unused) #name,
#define TABLE(name, unused) &pf_##name,

const pf_lattice *pf_lattice_at(int number)
{
    static const pf_lattice *const lattices[] = {PF_LATTICES(TABLE, ) NULL};
    return lattices[number];
}

/* Each file has its own copy of a table, so addresses cannot tell them apart. */
int pf_lattice_number(const pf_lattice *lattice)
{
    int number = 0;
    while (pf_lattice_at(number)->directions != lattice->directions)
        number++;
    return number;
}

const char *pf_lattice_name(const pf_lattice *lattice)
{
    static const char *const names[] = {PF_LATTICES(NAME, )};
    return names[pf_lattice_number(lattice)];
}

const char *pf_collision_name(pf_collision collision)
{
    static const char *const names[] = {PF_COLLISIONS(NAME, )};
    return names[collision];
}

pf_instruction_set pf_best_instruction_set(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return PF_SET_BASELINE;
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return PF_SET_AVX512;
    return PF_SET_AVX2;
#else
    return PF_SET_BASELINE;
#endif
}

static int block_cells(const pf_structure *structure)
{
    return structure->block_shape[0] * structure->block_shape[1] * structure->block_shape[2];
}

int pf_groups_per_block(const pf_structure *structure)
{
    return (block_cells(structure) + BLOCK_THREADS - 1) / BLOCK_THREADS;
}

static bool runs_over_blocks(pf_kernel_id kernel)
{
    return kernel == PF_KERNEL_STEP || kernel == PF_KERNEL_INITIAL;
}

int64_t pf_kernel_groups(pf_kernel_id kernel, const pf_structure *structure, int64_t items)
{
    return runs_over_blocks(kernel) ? items * pf_groups_per_block(structure)
                                    : (items + PF_LIST_THREADS - 1) / PF_LIST_THREADS;
}

static void describe_block_kernel(pf_kernel_entry *entry, const pf_structure *structure)
{
    const int cells = block_cells(structure);
    const int groups = pf_groups_per_block(structure);
    const int *shape = structure->block_shape;
    entry->file = "kernels_src/flow/blocks.cu";
    entry->threads = (cells + groups * WARP - 1) / (groups * WARP) * WARP;
    entry->host_grain = (int64_t)groups * ((GRAIN_CELLS + cells - 1) / cells);
    (void)snprintf(entry->variant, sizeof entry->variant,
                   "PF_LATTICE=pf_%s PF_COLLISION=PF_COLLISION_%s PF_BLOCK_X=%d PF_BLOCK_Y=%d "
                   "PF_BLOCK_Z=%d PF_THREADS=%d",
                   pf_lattice_name(structure->lattice), pf_collision_name(structure->collision),
                   shape[0], shape[1], shape[2], entry->threads);
}

static void describe_list_kernel(pf_kernel_entry *entry, const pf_structure *structure)
{
    entry->file = "kernels_src/flow/lists.cu";
    entry->threads = PF_LIST_THREADS;
    entry->host_grain = GRAIN_GROUPS;
    (void)snprintf(entry->variant, sizeof entry->variant, "PF_LATTICE=pf_%s",
                   pf_lattice_name(structure->lattice));
}

pf_kernel_entry pf_kernel_describe(pf_kernel_id kernel, const pf_structure *structure,
                                   pf_instruction_set set)
{
    static const char *const names[PF_KERNEL_COUNT] = {"step",     "initial", "explode", "halo",
                                                       "boundary", "probe",   "tally"};
    pf_kernel_entry entry = {.name = names[kernel]};
    if (runs_over_blocks(kernel)) {
        describe_block_kernel(&entry, structure);
        entry.host = pf_host_block_kernel(kernel, structure, set);
    } else {
        describe_list_kernel(&entry, structure);
        entry.host = pf_host_list_kernel(kernel, structure->lattice);
    }
    return entry;
}
