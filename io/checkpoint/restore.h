/* What a restore and a remap share. */
#ifndef PF_IO_CHECKPOINT_RESTORE_H
#define PF_IO_CHECKPOINT_RESTORE_H

#include "io/checkpoint/reader.h"

/* The file's entry for an array on one of its levels, or NULL unless it has the array's shape and
 * signature. */
const pf_entry *pf_checkpoint_entry_for(const pf_checkpoint *checkpoint, int level,
                                        const pf_array *array);

/* Fills the slab's live cells from an entry on the same grid, and counts those that it lacks. */
pf_status pf_checkpoint_fill_slab(const pf_checkpoint *checkpoint, const pf_entry *entry,
                                  const pf_slab *slab, pf_pool *pool, int64_t *missing);

/* Uploads a per-cell array of the simulation, with a task that fills each slab. */
pf_status pf_upload_by_slabs(pf_simulation *simulation, const pf_saved_array *saved,
                             pf_slab_use use, pf_slab_task *task, void *context);

/* Uploads the outlets' memory from a level of the file. A link that the file lacks takes the speed
 * of its first step as its mean. */
pf_status pf_checkpoint_load_outlets(const pf_checkpoint *checkpoint, int level,
                                     pf_simulation *simulation, const pf_saved_array *saved);

#endif
