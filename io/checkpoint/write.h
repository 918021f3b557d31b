/* Writes one checkpoint, from a simulation or from a host copy of its state. */
#ifndef PF_IO_CHECKPOINT_WRITE_H
#define PF_IO_CHECKPOINT_WRITE_H

#include "io/checkpoint/format.h"
#include "io/hdf5.h"

typedef struct {
    pf_dataset_path path;
    pf_hdf5_shape shape;
    void *bytes;
} pf_small_dataset;

/* A copy of all that a checkpoint takes from the host's side of a simulation and from its caller.
 * All zero is empty. */
typedef struct {
    char *path;
    PF_LIST(pf_small_dataset) datasets;
} pf_checkpoint_record;

/* Refuses bad arguments, and a simulation that is not ready. Touches no device. The caller frees
 * the record, also after a failure. */
pf_status pf_checkpoint_record_take(pf_checkpoint_record *record, const pf_simulation *simulation,
                                    const char *path, const pf_attachment *attachments,
                                    size_t count);
void pf_checkpoint_record_free(pf_checkpoint_record *record);

/* Points `room`, unless it is NULL, at the new dataset's bytes. They are zero without `bytes`. */
pf_status pf_checkpoint_record_add(pf_checkpoint_record *record, const char *path,
                                   pf_hdf5_shape shape, const void *bytes, void *room);

pf_status pf_checkpoint_write_file(pf_checkpoint_record *record, const pf_state_source *source);

#endif
