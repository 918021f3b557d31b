/* The CPU's kernels over blocks. A block is stepped in strips of whole rows: each is pulled into a
 * tile that stays in the first-level cache, collided there at unit stride, and stored. */
#include "kernels_src/flow/host.h"

#include "kernels_src/flow/cells.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum {
    STRIP_CELLS = 256, /* at least a block's longest side */
    LANES = 16,        /* of the widest vector */
    CHUNK = 8
};

/* The padding keeps the directions in different cache sets. */
typedef struct {
    _Alignas(64) float f[PF_MAX_DIRECTIONS][STRIP_CELLS + LANES];
    _Alignas(64) int32_t sound[STRIP_CELLS];
} tile;

typedef struct {
    int64_t block;
    int first_row;
    int rows;
} strip;

typedef struct {
    int x, y, z, cells;
} block_shape;

PF_INLINE void load_run(float *restrict to, const pf_stored *restrict from, int count)
{
    int i = 0;
    for (; i + CHUNK <= count; i += CHUNK) {
        PF_UNROLL
        for (int k = 0; k < CHUNK; k++)
            to[i + k] = pf_load(from + i + k);
        __asm__(""); /* keeps the compiler from turning these short loops into calls of memcpy */
    }
    for (; i < count; i++) {
        to[i] = pf_load(from + i);
        __asm__("");
    }
}

/* Pulls rows that lie in one plane of one block as a single shifted run, and then mends the column
 * that comes from the block beside it. */
PF_INLINE void pull_rows(const pf_lattice *lattice, const pf_step_arguments *arguments,
                         block_shape shape, const int32_t *beside, int q, int from_row, int rows,
                         float *to)
{
    const int shift = lattice->velocity[q][0];
    const int64_t block_size = (int64_t)lattice->directions * shape.cells;
    const pf_stored *first = arguments->source + (q * shape.cells + from_row * shape.x);
    load_run(to, first + beside[0] * block_size - shift, rows * shape.x);
    if (shift == 0)
        return;
    const pf_stored *column = first + beside[-shift] * block_size + (shift > 0 ? shape.x - 1 : 0);
    float *mended = to + (shift > 0 ? 0 : shape.x - 1);
    for (ptrdiff_t row = 0; row < rows; row++)
        mended[row * shape.x] = pf_load(column + row * shape.x);
}

/* Pulls direction q for rows y <= row < y + rows of plane z. */
PF_INLINE void pull_plane(const pf_lattice *lattice, const pf_step_arguments *arguments,
                          block_shape shape, const int32_t *neighbours, int q, int y, int z,
                          int rows, float *to)
{
    const int *c = lattice->velocity[q];
    const int layer = z - c[2] < 0 ? -1 : z - c[2] >= shape.z ? 1 : 0;
    const int plane = (z - c[2] - layer * shape.z) * shape.y;
    const int below = c[1] > 0 && y == 0;
    const int above = c[1] < 0 && y + rows == shape.y;
    if (below)
        pull_rows(lattice, arguments, shape, neighbours + pf_neighbour_index(lattice, 0, -1, layer),
                  q, plane + shape.y - 1, 1, to);
    pull_rows(lattice, arguments, shape, neighbours + pf_neighbour_index(lattice, 0, 0, layer), q,
              plane + y + below - c[1], rows - below - above, to + (ptrdiff_t)below * shape.x);
    if (above)
        pull_rows(lattice, arguments, shape, neighbours + pf_neighbour_index(lattice, 0, 1, layer),
                  q, plane, 1, to + (ptrdiff_t)(rows - 1) * shape.x);
}

PF_INLINE void pull_strip(const pf_lattice *lattice, const pf_step_arguments *arguments,
                          block_shape shape, strip part, tile *work)
{
    const int32_t *neighbours =
        arguments->blocks.neighbours + part.block * pf_neighbour_count(lattice);
    for (int done = 0; done < part.rows;) {
        const int y = (part.first_row + done) % shape.y;
        const int z = (part.first_row + done) / shape.y;
        const int rows = part.rows - done < shape.y - y ? part.rows - done : shape.y - y;
        PF_UNROLL
        for (int q = 0; q < lattice->directions; q++)
            pull_plane(lattice, arguments, shape, neighbours, q, y, z, rows,
                       work->f[q] + (ptrdiff_t)done * shape.x);
        done += rows;
    }
}

/* Takes what the halo and boundary stages delivered, and makes dead cells NaN. */
static void apply_words(const uint32_t *words, const pf_stored *own, int block_cells, int count,
                        tile *work)
{
    for (int i = 0; i < count; i++) {
        if (words[i] == PF_DEAD_CELL) {
            work->f[0][i] = NAN;
            continue;
        }
        for (uint32_t left = words[i]; left != 0; left &= left - 1) {
            const int q = __builtin_ctz(left);
            work->f[q][i] = pf_load(own + (ptrdiff_t)q * block_cells + i);
        }
    }
}

PF_INLINE int count_dead(const uint32_t *words, int count)
{
    int dead = 0;
    for (int i = 0; i < count; i++)
        dead += words[i] == PF_DEAD_CELL;
    return dead;
}

/* Returns the number of sound cells. */
PF_INLINE int collide_strip(const pf_lattice *lattice, pf_collision collision, pf_fluid fluid,
                            int count, tile *work)
{
    int sound = 0;
    for (int i = 0; i < count; i++) {
        float f[PF_MAX_DIRECTIONS];
        PF_UNROLL
        for (int q = 0; q < lattice->directions; q++)
            f[q] = work->f[q][i];
        work->sound[i] = pf_collide(lattice, collision, &fluid, f);
        sound += work->sound[i];
        PF_UNROLL
        for (int q = 0; q < lattice->directions; q++)
            work->f[q][i] = f[q];
    }
    return sound;
}

/* Whole cache lines that are written past the caches need not be read first. */
PF_INLINE void store_run(pf_stored *restrict to, const float *restrict from, int count, bool bypass)
{
#ifdef __x86_64__
    if (bypass && count % LANES == 0 && (uintptr_t)to % 64 == 0) {
        for (int i = 0; i < count; i += LANES) {
            PF_UNROLL
            for (int k = 0; k < LANES; k += 4)
                _mm_stream_ps(to + i + k, _mm_load_ps(from + i + k));
        }
        return;
    }
#endif
    (void)bypass;
    for (int i = 0; i < count; i++)
        pf_store(to + i, from[i]);
}

PF_INLINE void step_strip(const pf_lattice *lattice, pf_collision collision,
                          const pf_step_arguments *arguments, block_shape shape, strip part,
                          tile *work)
{
    const int first = part.first_row * shape.x;
    const int count = part.rows * shape.x;
    const int64_t set = arguments->blocks.word_sets[part.block];
    const uint32_t *words = set < 0 ? NULL : arguments->blocks.words + set * shape.cells + first;
    const int live = words ? count - count_dead(words, count) : count;
    if (live == 0)
        return;

    pf_stored *own =
        arguments->destination + part.block * lattice->directions * shape.cells + first;
    pull_strip(lattice, arguments, shape, part, work);
    if (words)
        apply_words(words, own, shape.cells, count, work);
    if (collide_strip(lattice, collision, pf_step_fluid(arguments), count, work) != live) {
        for (int i = 0; i < count; i++)
            if (!work->sound[i] && !(words && words[i] == PF_DEAD_CELL))
                pf_report_cell(&arguments->blocks, part.block, first + i, arguments->clock);
    }
    for (int q = 0; q < lattice->directions; q++)
        store_run(own + (ptrdiff_t)q * shape.cells, work->f[q], count,
                  arguments->exceeds_cache && !words);
}

/* A block belongs to the range that holds its first group. */
static int64_t block_from(int64_t group, const pf_block_tables *blocks)
{
    return (group + blocks->groups - 1) / blocks->groups;
}

PF_INLINE void step_groups(const pf_lattice *lattice, pf_collision collision,
                           const pf_step_arguments *arguments, int64_t first, int64_t end)
{
    const pf_block_tables *blocks = &arguments->blocks;
    const int32_t *sides = blocks->shape;
    const block_shape shape = {sides[0], sides[1], sides[2], sides[0] * sides[1] * sides[2]};
    const int rows = shape.y * shape.z;
    const int strip_rows = STRIP_CELLS / shape.x;
    tile work;
    for (int64_t block = block_from(first, blocks); block < block_from(end, blocks); block++) {
        for (int row = 0; row < rows; row += strip_rows) {
            const strip part = {block, row, rows - row < strip_rows ? rows - row : strip_rows};
            step_strip(lattice, collision, arguments, shape, part, &work);
        }
    }
#ifdef __x86_64__
    _mm_sfence();
#endif
}

PF_INLINE void initial_groups(const pf_lattice *lattice, pf_collision collision,
                              const pf_initial_arguments *arguments, int64_t first, int64_t end)
{
    const pf_block_tables *blocks = &arguments->blocks;
    const int cells = blocks->shape[0] * blocks->shape[1] * blocks->shape[2];
    for (int64_t block = block_from(first, blocks); block < block_from(end, blocks); block++)
        for (int cell = 0; cell < cells; cell++)
            pf_initial_cell(lattice, collision, arguments, block, cell);
}

#ifdef __x86_64__
#define TARGET_avx2 __attribute__((target("avx2,fma")))
#define TARGET_avx512 __attribute__((target("avx512f,avx512vl,avx512dq,avx2,fma")))
#else
#define TARGET_avx2
#define TARGET_avx512
#endif
#define TARGET_baseline

#define BLOCK_KERNEL(kernel, lattice, collision, set)                                              \
    TARGET_##set static void kernel##_##lattice##_##collision##_##set(const void *arguments,       \
                                                                      int64_t first, int64_t end)  \
    {                                                                                              \
        kernel##_groups(&pf_##lattice, PF_COLLISION_##collision, arguments, first, end);           \
    }

#define BLOCK_KERNELS(collision, lattice)                                                          \
    BLOCK_KERNEL(step, lattice, collision, baseline)                                               \
    BLOCK_KERNEL(step, lattice, collision, avx2)                                                   \
    BLOCK_KERNEL(step, lattice, collision, avx512)                                                 \
    BLOCK_KERNEL(initial, lattice, collision, baseline)                                            \
    BLOCK_KERNEL(initial, lattice, collision, avx2)
#define LATTICE_KERNELS(lattice, unused) PF_COLLISIONS(BLOCK_KERNELS, lattice)
PF_LATTICES(LATTICE_KERNELS, )

#define COLLISION_ROW(collision, lattice)                                                          \
    {[PF_KERNEL_STEP] = {step_##lattice##_##collision##_baseline,                                  \
                         step_##lattice##_##collision##_avx2,                                      \
                         step_##lattice##_##collision##_avx512},                                   \
     [PF_KERNEL_INITIAL] = {initial_##lattice##_##collision##_baseline,                            \
                            initial_##lattice##_##collision##_avx2,                                \
                            initial_##lattice##_##collision##_avx2}},
#define LATTICE_ROW(lattice, unused) {PF_COLLISIONS(COLLISION_ROW, lattice)},

pf_host_function *pf_host_block_kernel(pf_kernel_id kernel, const pf_structure *structure,
                                       pf_instruction_set set)
{
    static pf_host_function *const kernels[][PF_COLLISION_COUNT][PF_KERNEL_COUNT][PF_SET_COUNT] = {
        PF_LATTICES(LATTICE_ROW, )};
    return kernels[pf_lattice_number(structure->lattice)][structure->collision][kernel][set];
}
