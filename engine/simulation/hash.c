/* The state's tree hash. Its leaves are fixed tiles in level coordinates, so blocks never show.
 *
 * A tile's leaf covers its level and position, then its populations as [direction][z][y][x] with
 * all bits set in cells that are not live. Tiles without a live cell have no leaf. The root covers,
 * level by level, the leaves by z, y and x and a leaf for each other array of the state. */
#include "engine/simulation/slabs.h"
#include "runtime/base/sha256.h"

static const int TILE_2D[3] = {64, 64, 1};
static const int TILE_3D[3] = {16, 16, 16};
enum { TILE_CELLS = 4096, TILES_PER_TASK = 4 };

typedef struct {
    int32_t key[4];
    pf_stored values[PF_MAX_DIRECTIONS * TILE_CELLS];
} tile_image;

typedef PF_LIST(pf_digest) leaf_list;

typedef struct {
    const pf_plan *plan;
    int level;
    const int *shape;
    pf_numbering tiles; /* that hold active cells */
    pf_digest *digests; /* per tile */
    bool *has_leaf;

    const pf_slab *slab;
    pf_box positions; /* of the tiles that it overlaps */
} level_hasher;

typedef struct {
    int directions;
    pf_box box;
    tile_image *image;
    bool has_live_cell;
} tile_copy;

static void copy_run(const pf_live_run *run, void *context)
{
    tile_copy *copy = context;
    pf_stored *to = copy->image->values + pf_box_index(&copy->box, run->first);
    for (ptrdiff_t q = 0; q < copy->directions; q++)
        memcpy(to + q * TILE_CELLS, run->values + q * run->stride,
               (size_t)run->length * sizeof *to);
    copy->has_live_cell = true;
}

static pf_status hash_tile(const level_hasher *hasher, int64_t tile, tile_image *image)
{
    const pf_cell position = pf_numbering_cell(&hasher->tiles, tile);
    tile_copy copy = {.directions = hasher->plan->info.directions, .image = image};
    image->key[0] = hasher->level;
    for (int a = 0; a < 3; a++) {
        image->key[a + 1] = position.at[a];
        copy.box.min[a] = (int64_t)position.at[a] * hasher->shape[a];
        copy.box.size[a] = hasher->shape[a];
    }
    const size_t bytes = (size_t)copy.directions * TILE_CELLS * sizeof(pf_stored);
    memset(image->values, 0xff, bytes);
    pf_slab_visit(hasher->slab, &copy.box, copy_run, &copy);
    hasher->has_leaf[tile] = copy.has_live_cell;
    return copy.has_live_cell ? pf_sha256(image, sizeof image->key + bytes, &hasher->digests[tile])
                              : PF_OK;
}

static pf_status hash_tiles(void *context, int64_t task)
{
    const level_hasher *hasher = context;
    tile_image *image = pf_allocate_aligned(sizeof *image);
    pf_status status = image ? PF_OK : PF_ERROR_HOST_MEMORY;
    const int64_t count = pf_box_cells(&hasher->positions);
    for (int64_t k = task * TILES_PER_TASK;
         k < (task + 1) * TILES_PER_TASK && k < count && status == PF_OK; k++) {
        const int64_t tile = pf_numbering_find(&hasher->tiles, pf_box_cell(&hasher->positions, k));
        if (tile >= 0)
            status = hash_tile(hasher, tile, image);
    }
    pf_free(image);
    return status;
}

static pf_status hash_slab(const pf_slab *slab, pf_pool *pool, void *context)
{
    level_hasher *hasher = context;
    pf_box *positions = &hasher->positions;
    hasher->slab = slab;
    for (int a = 0; a < 3; a++) {
        positions->min[a] = slab->box.min[a] / hasher->shape[a];
        positions->size[a] =
            (slab->box.min[a] + slab->box.size[a] - 1) / hasher->shape[a] + 1 - positions->min[a];
    }
    return pf_pool_try(pool, (pf_box_cells(positions) + TILES_PER_TASK - 1) / TILES_PER_TASK,
                       hash_tiles, hasher);
}

static pf_status walk_tiles(pf_simulation *simulation, level_hasher *hasher, leaf_list *leaves)
{
    static const int32_t origin[3] = {0, 0, 0};
    const pf_nest_level *cells = &hasher->plan->domain.nest.levels[hasher->level];
    PF_TRY(pf_cellset_coarsen(&hasher->tiles.cells, &cells->active, origin, hasher->shape));
    PF_TRY(pf_numbering_finish(&hasher->tiles));
    const int64_t count = pf_numbering_size(&hasher->tiles);
    PF_TRY(PF_NEW(hasher->digests, count));
    PF_TRY(PF_NEW(hasher->has_leaf, count));
    const pf_slab_walk walk = {hasher->level, cells->bounds, hasher->shape,
                               false,         hash_slab,     hasher};
    PF_TRY(pf_walk_slabs(simulation, &walk));
    for (int64_t tile = 0; tile < count; tile++)
        if (hasher->has_leaf[tile])
            PF_TRY(PF_APPEND(leaves, hasher->digests[tile]));
    return PF_OK;
}

static pf_status hash_populations(pf_simulation *simulation, int level, leaf_list *leaves)
{
    const pf_plan *plan = simulation->plan;
    level_hasher hasher = {
        .plan = plan, .level = level, .shape = plan->info.dimensions == 2 ? TILE_2D : TILE_3D};
    const pf_status status = walk_tiles(simulation, &hasher, leaves);
    pf_free(hasher.has_leaf);
    pf_free(hasher.digests);
    pf_numbering_free(&hasher.tiles);
    return status;
}

static pf_status hash_arrays(pf_simulation *simulation, const pf_array *arrays, int count,
                             void *const *addresses, leaf_list *leaves)
{
    pf_queue *queue = simulation->resources.queue;
    for (int k = 0; k < count; k++) {
        if (arrays[k].role != PF_ROLE_STATE || arrays[k].bytes == 0)
            continue;
        PF_TRY(PF_RESERVE(&simulation->staging, arrays[k].bytes));
        unsigned char *copy = simulation->staging.items;
        PF_TRY_DEVICE(simulation, pf_queue_download(queue, copy, addresses[k], arrays[k].bytes));
        PF_TRY_DEVICE(simulation, pf_queue_wait(queue));
        pf_digest leaf;
        PF_TRY(pf_sha256(copy, arrays[k].bytes, &leaf));
        PF_TRY(PF_APPEND(leaves, leaf));
    }
    return PF_OK;
}

static pf_status hash_state(pf_simulation *simulation, leaf_list *leaves, char *text)
{
    const pf_plan *plan = simulation->plan;
    const pf_resources *resources = &simulation->resources;
    for (int l = 0; l < plan->info.levels; l++) {
        PF_TRY(hash_populations(simulation, l, leaves));
        PF_TRY(hash_arrays(simulation, plan->levels[l].arrays, PF_LEVEL_ARRAY_COUNT,
                           resources->levels[l], leaves));
    }
    PF_TRY(hash_arrays(simulation, plan->arrays, PF_SHARED_ARRAY_COUNT, resources->shared, leaves));
    pf_digest root;
    PF_TRY(pf_sha256(leaves->items, leaves->count * sizeof root, &root));
    pf_digest_to_hex(&root, text);
    return PF_OK;
}

static pf_status hash_work(pf_simulation *simulation, const void *argument)
{
    leaf_list leaves = {0};
    const pf_status status = hash_state(simulation, &leaves, *(char *const *)argument);
    pf_free(leaves.items);
    return status;
}

pf_status pf_simulation_hash(pf_simulation *simulation, char hash[PF_HASH_TEXT_SIZE])
{
    PF_REQUIRE(simulation);
    PF_REQUIRE(hash);
    PF_TRY(pf_simulation_require(simulation, PF_WHEN_STARTED));
    return pf_simulation_work(simulation, hash_work, (const void *)&hash);
}
