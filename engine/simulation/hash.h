/* The state's tree hash. A per-cell array has a leaf for each tile, by z, y and x, and any other
 * array has one leaf. The root covers the leaves of the saved arrays but the statistics, in their
 * order. */
#ifndef PF_ENGINE_SIMULATION_HASH_H
#define PF_ENGINE_SIMULATION_HASH_H

#include "engine/simulation/saved.h"
#include "engine/simulation/tiles.h"

/* Gets an array's bytes in their order, a part at a time, on any thread. */
typedef pf_status pf_byte_sink(void *context, const void *bytes, size_t size);

typedef struct {
    pf_state_source source;
    pf_byte_sink *sink; /* or NULL. With one, a state that is not finite is PF_ERROR_DIVERGED */
    void *context;

    pf_pool *pool;
    pf_tiling tilings[PF_MAX_LEVELS];
    PF_LIST(pf_digest) leaves;
} pf_hasher;

/* Start from the first three members. The caller frees the hasher, also after a failure. */
pf_status pf_hasher_begin(pf_hasher *hasher);
void pf_hasher_free(pf_hasher *hasher);

/* Takes the next array. Its own digest covers its bytes, or its leaves if it is per cell. */
pf_status pf_hasher_add(pf_hasher *hasher, const pf_saved_array *saved, pf_digest *digest);
pf_status pf_hasher_root(const pf_hasher *hasher, char hash[PF_HASH_TEXT_SIZE]);

#endif
