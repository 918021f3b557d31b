/* Writes HDF5 files. All use of the HDF5 library passes through here.
 *
 * A caller outlines a file, and HDF5 lays out its head in memory: all metadata, followed by room
 * for each dataset. The caller writes the datasets' bytes itself, from any thread, through
 * runtime/base/files.h. HDF5 never sees the disk, so it takes no file lock, and a full disk cannot
 * leave it with a file that it fails to close, on which its exit handler would crash.
 *
 *     pf_hdf5_outline outline = {0};
 *     pf_hdf5_add_group(&outline, "/a");
 *     const size_t b = pf_hdf5_add_dataset(&outline, "/a/b", PF_HDF5_ARRAY(PF_HDF5_FLOAT, 8, 3));
 *     pf_hdf5_draft(&outline, &file, path);
 *     pf_file_write_at(&file, outline.items.items[b].offset, values, 96);
 *     pf_file_commit(&file);
 *     pf_hdf5_outline_free(&outline); */
#ifndef PF_IO_HDF5_H
#define PF_IO_HDF5_H

#include "runtime/base/files.h"
#include "runtime/base/memory.h"

/* In the host's byte order. */
typedef enum {
    PF_HDF5_UINT8,
    PF_HDF5_INT32,
    PF_HDF5_INT64,
    PF_HDF5_FLOAT,
    PF_HDF5_DOUBLE,
    PF_HDF5_TEXT /* a scalar of size[0] > 0 bytes, without a closing zero, marked as ASCII */
} pf_hdf5_type;

enum { PF_HDF5_MAX_RANK = 5 };

typedef struct {
    pf_hdf5_type type;
    int rank; /* 0 for a scalar */
    uint64_t size[PF_HDF5_MAX_RANK];
} pf_hdf5_shape;

#define PF_HDF5_SCALAR(type) ((pf_hdf5_shape){type, 0, {0}})
#define PF_HDF5_STRING(bytes) ((pf_hdf5_shape){PF_HDF5_TEXT, 0, {bytes}})
#define PF_HDF5_ARRAY(type, ...)                                                                   \
    ((pf_hdf5_shape){type, (int)PF_COUNT_OF(((uint64_t[]){__VA_ARGS__})), {__VA_ARGS__}})

uint64_t pf_hdf5_bytes(pf_hdf5_shape shape);

typedef enum { PF_HDF5_GROUP, PF_HDF5_DATASET, PF_HDF5_ATTRIBUTE } pf_hdf5_kind;

typedef struct {
    pf_hdf5_kind kind;
    char *path;
    char *name; /* these two of an attribute */
    void *values;
    pf_hdf5_shape shape;
    uint64_t offset; /* of a dataset in the file, once it is laid out */
} pf_hdf5_item;

/* All zero is empty. */
typedef struct {
    PF_LIST(pf_hdf5_item) items;
    pf_status status;  /* the first failure to add an item, which laying out returns */
    size_t user_block; /* bytes at the start that HDF5 leaves zero: 0, or a power of two >= 512 */

    /* Once it is laid out. The datasets follow the head in their order, without gaps. */
    unsigned char *head;
    size_t head_bytes;
    uint64_t file_bytes;
} pf_hdf5_outline;

void pf_hdf5_outline_free(pf_hdf5_outline *outline);

/* These copy their arguments. A parent is added before what it holds. */
void pf_hdf5_add_group(pf_hdf5_outline *outline, const char *path);

/* On the group or dataset at `path`, and under 64 KB. */
void pf_hdf5_add_attribute(pf_hdf5_outline *outline, const char *path, const char *name,
                           pf_hdf5_shape shape, const void *values);
void pf_hdf5_add_text_attribute(pf_hdf5_outline *outline, const char *path, const char *name,
                                const char *text);

/* Contiguous, so no limit on a chunk's size applies. Returns its index among the items. */
size_t pf_hdf5_add_dataset(pf_hdf5_outline *outline, const char *path, pf_hdf5_shape shape);

/* The same outline always gives the same head. */
pf_status pf_hdf5_lay_out(pf_hdf5_outline *outline);

/* Lays out, drafts `path` and appends the head. The caller appends the datasets or writes them at
 * their offsets, and then commits or abandons the file. A failure leaves it closed. */
pf_status pf_hdf5_draft(pf_hdf5_outline *outline, pf_file *file, const char *path);

#endif
