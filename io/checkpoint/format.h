/* The two parts of a checkpoint that let it be read and verified without HDF5, whose parser is not
 * safe on damaged files. docs/checkpoints.md describes both.
 *
 * The seal fills HDF5's user block, and has the same form in every format. It points to the
 * contents, the file's last dataset, whose entries cover all bytes before it. */
#ifndef PF_IO_CHECKPOINT_FORMAT_H
#define PF_IO_CHECKPOINT_FORMAT_H

#include "engine/simulation/saved.h"
#include "runtime/base/sha256.h"

#include <patchflow/checkpoint.h>

enum {
    PF_SEAL_BYTES = 512,
    PF_MAX_CONTENTS_BYTES = 1 << 20,
    PF_MAX_ATTACHMENTS = 256,
    PF_MAX_ATTACHMENT_NAME = 64,
    PF_CONTROLS_PER_SURFACE = 4 /* the spin, and the velocity's scale */
};

#define PF_ATTACHMENT_FOLDER "/attachments/"

typedef struct {
    uint64_t format;
    uint64_t file_bytes;
    uint64_t contents_offset;
} pf_seal;

pf_status pf_seal_write(const pf_seal *seal, char bytes[PF_SEAL_BYTES]);

/* A message of PF_ERROR_DAMAGED has only the cause. */
pf_status pf_seal_read(pf_seal *seal, const char bytes[PF_SEAL_BYTES]);

typedef struct {
    char text[128];
} pf_dataset_path;

/* "/level_1/NAME" or "/shared/NAME", with underscores for the name's spaces. */
pf_dataset_path pf_dataset_path_of(int level, const char *name);

typedef struct {
    char digest[PF_HASH_TEXT_SIZE];
    uint64_t offset;
    uint64_t bytes;
    uint64_t components; /* these two are 0 unless it is per cell */
    uint64_t value_size;
    uint64_t signature;
    pf_dataset_path path; /* "/" for HDF5's own metadata */
} pf_entry;

typedef PF_LIST(pf_entry) pf_entries;

/* Depends only on the paths. */
size_t pf_contents_bytes(const pf_entries *entries);

/* New text. */
pf_status pf_contents_write(const pf_entries *entries, char **text);

/* `text` has a zero behind its `size` bytes. The entries must follow each other from the start of
 * the file to `end`. A message of PF_ERROR_DAMAGED has only the cause. */
pf_status pf_contents_read(pf_entries *entries, const char *text, size_t size, uint64_t end);

bool pf_is_attachment_name(const char *name);

#endif
