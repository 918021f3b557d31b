#include "io/hdf5.h"

#include <hdf5.h>
#include <pthread.h>
#include <string.h>

enum { PAGE = 4096 };

/* HDF5 first tries to open a file of this name, and none can exist. */
static const char IMAGE_NAME[] = "/dev/null/patchflow";

/* Clusters often build HDF5 without its own lock. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Outlines ---- */

uint64_t pf_hdf5_bytes(pf_hdf5_shape shape)
{
    static const uint64_t sizes[] = {1, 4, 8, 4, 8};
    uint64_t bytes = shape.type == PF_HDF5_TEXT ? shape.size[0] : sizes[shape.type];
    for (int a = 0; a < shape.rank; a++)
        bytes *= shape.size[a];
    return bytes;
}

void pf_hdf5_outline_free(pf_hdf5_outline *outline)
{
    for (size_t k = 0; k < outline->items.count; k++)
        pf_free(outline->items.items[k].path);
    pf_free(outline->items.items);
    pf_free(outline->head);
    *outline = (pf_hdf5_outline){0};
}

/* An item's path, name and values share one allocation. */
static pf_status append_item(pf_hdf5_outline *outline, pf_hdf5_item item, const char *path,
                             const char *name, const void *values)
{
    const size_t bytes = values ? pf_hdf5_bytes(item.shape) : 0;
    PF_TRY(PF_RESERVE(&outline->items, 1));
    PF_TRY(PF_NEW(item.path, strlen(path) + strlen(name) + 2 + bytes));
    item.name = stpcpy(item.path, path) + 1;
    item.values = stpcpy(item.name, name) + 1;
    if (values)
        memcpy(item.values, values, bytes);
    outline->items.items[outline->items.count++] = item;
    return PF_OK;
}

static void add(pf_hdf5_outline *outline, pf_hdf5_item item, const char *path, const char *name,
                const void *values)
{
    if (outline->status == PF_OK)
        outline->status = append_item(outline, item, path, name, values);
}

void pf_hdf5_add_group(pf_hdf5_outline *outline, const char *path)
{
    add(outline, (pf_hdf5_item){.kind = PF_HDF5_GROUP}, path, "", NULL);
}

void pf_hdf5_add_attribute(pf_hdf5_outline *outline, const char *path, const char *name,
                           pf_hdf5_shape shape, const void *values)
{
    add(outline, (pf_hdf5_item){.kind = PF_HDF5_ATTRIBUTE, .shape = shape}, path, name, values);
}

void pf_hdf5_add_text_attribute(pf_hdf5_outline *outline, const char *path, const char *name,
                                const char *text)
{
    pf_hdf5_add_attribute(outline, path, name, PF_HDF5_STRING(text[0] ? strlen(text) : 1), text);
}

size_t pf_hdf5_add_dataset(pf_hdf5_outline *outline, const char *path, pf_hdf5_shape shape)
{
    const size_t index = outline->items.count;
    add(outline, (pf_hdf5_item){.kind = PF_HDF5_DATASET, .shape = shape}, path, "", NULL);
    return index;
}

/* ---- Calls of the library ---- */

/* One pass over an outline. Calls go on after a failure, and fail in turn on its invalid handle, so
 * that everything is closed on one path. */
typedef struct {
    pf_hdf5_outline *outline;
    bool places_datasets;
    size_t room; /* in the outline's head */
    const char *path;
    pf_status status;
} pass;

static herr_t report_cause(unsigned depth, const H5E_error2_t *error, void *context)
{
    const pass *job = context;
    if (depth == 0)
        pf_set_error("HDF5 could not lay out %s: %s", job->path, error->desc ? error->desc : "");
    return 0;
}

static hid_t checked(pass *job, hid_t result)
{
    if (result < 0 && job->status == PF_OK) {
        job->status = PF_FAIL(PF_ERROR_WRITE, "HDF5 could not lay out %s", job->path);
        (void)H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, report_cause, job);
    }
    return result;
}

static hid_t create_type(pass *job, pf_hdf5_shape shape)
{
    const hid_t types[] = {H5T_NATIVE_UINT8, H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
                           H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_C_S1};
    const hid_t type = checked(job, H5Tcopy(types[shape.type]));
    if (shape.type == PF_HDF5_TEXT) {
        checked(job, H5Tset_size(type, shape.size[0]));
        checked(job, H5Tset_strpad(type, H5T_STR_NULLPAD));
    }
    return type;
}

static void create_group(pass *job, hid_t file, const pf_hdf5_item *item)
{
    const hid_t list = checked(job, H5Pcreate(H5P_GROUP_CREATE));
    checked(job, H5Pset_obj_track_times(list, false));
    checked(job,
            H5Gclose(checked(job, H5Gcreate2(file, item->path, H5P_DEFAULT, list, H5P_DEFAULT))));
    checked(job, H5Pclose(list));
}

static void create_dataset(pass *job, hid_t file, pf_hdf5_item *item, hid_t type, hid_t space)
{
    const hid_t list = checked(job, H5Pcreate(H5P_DATASET_CREATE));
    checked(job, H5Pset_obj_track_times(list, false));
    checked(job, H5Pset_fill_time(list, H5D_FILL_TIME_NEVER));
    checked(job, H5Pset_alloc_time(list, job->places_datasets ? H5D_ALLOC_TIME_EARLY
                                                              : H5D_ALLOC_TIME_LATE));
    const hid_t dataset =
        checked(job, H5Dcreate2(file, item->path, type, space, H5P_DEFAULT, list, H5P_DEFAULT));
    item->offset = H5Dget_offset(dataset);
    checked(job, H5Dclose(dataset));
    checked(job, H5Pclose(list));
}

static void create_attribute(pass *job, hid_t file, const pf_hdf5_item *item, hid_t type,
                             hid_t space)
{
    const hid_t owner = checked(job, H5Oopen(file, item->path, H5P_DEFAULT));
    const hid_t attribute =
        checked(job, H5Acreate2(owner, item->name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    checked(job, H5Awrite(attribute, type, item->values));
    checked(job, H5Aclose(attribute));
    checked(job, H5Oclose(owner));
}

static void create_array(pass *job, hid_t file, pf_hdf5_item *item)
{
    hsize_t size[PF_HDF5_MAX_RANK] = {0};
    for (int a = 0; a < item->shape.rank; a++)
        size[a] = item->shape.size[a];
    const hid_t type = create_type(job, item->shape);
    const hid_t space =
        checked(job, item->shape.rank > 0 ? H5Screate_simple(item->shape.rank, size, NULL)
                                          : H5Screate(H5S_SCALAR));
    if (item->kind == PF_HDF5_DATASET)
        create_dataset(job, file, item, type, space);
    else
        create_attribute(job, file, item, type, space);
    checked(job, H5Sclose(space));
    checked(job, H5Tclose(type));
}

/* The in-memory driver works in the outline's head, which it neither moves nor frees. */
static void *lend_head(void *memory, size_t size, H5FD_file_image_op_t operation, void *context)
{
    (void)memory;
    (void)operation;
    const pass *job = context;
    return size <= job->room ? job->outline->head : NULL;
}

static herr_t keep_head(void *memory, H5FD_file_image_op_t operation, void *context)
{
    (void)memory;
    (void)operation;
    (void)context;
    return 0;
}

static void *share_context(void *context)
{
    return context;
}

static herr_t keep_context(void *context)
{
    (void)context;
    return 0;
}

/* One block at the start takes all metadata, so nothing is ever written behind a dataset. */
static void reserve_head(pass *job, hid_t access)
{
    H5FD_file_image_callbacks_t callbacks = {.image_realloc = lend_head,
                                             .image_free = keep_head,
                                             .udata_copy = share_context,
                                             .udata_free = keep_context,
                                             .udata = job};
    checked(job, H5Pset_meta_block_size(access, job->room - job->outline->user_block));
    checked(job, H5Pset_small_data_block_size(access, 0));
    checked(job, H5Pset_file_image_callbacks(access, &callbacks));
}

static hid_t create_image(pass *job)
{
    const hid_t creation = checked(job, H5Pcreate(H5P_FILE_CREATE));
    const hid_t access = checked(job, H5Pcreate(H5P_FILE_ACCESS));
    checked(job, H5Pset_obj_track_times(creation, false));
    checked(job, H5Pset_userblock(creation, job->outline->user_block));
    checked(job, H5Pset_fapl_core(access, PAGE, false));
    checked(job, H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18));
    if (job->places_datasets)
        reserve_head(job, access);
    const hid_t file = job->status == PF_OK
                           ? checked(job, H5Fcreate(IMAGE_NAME, H5F_ACC_TRUNC, creation, access))
                           : H5I_INVALID_HID;
    checked(job, H5Pclose(access));
    checked(job, H5Pclose(creation));
    return file;
}

/* Returns the end of all that HDF5 has placed. */
static uint64_t build_image(pass *job)
{
    const hid_t file = create_image(job);
    for (size_t k = 0; k < job->outline->items.count && job->status == PF_OK; k++) {
        pf_hdf5_item *item = &job->outline->items.items[k];
        job->path = item->path;
        if (item->kind == PF_HDF5_GROUP)
            create_group(job, file, item);
        else
            create_array(job, file, item);
    }
    hsize_t end = 0;
    checked(job, H5Fget_filesize(file, &end));
    checked(job, H5Fclose(file));
    return end;
}

/* Error printing is a setting of the thread, and the host program's to keep. */
static uint64_t build_quietly(pass *job)
{
    uint64_t end = 0;
    (void)pthread_mutex_lock(&library_lock);
    H5E_BEGIN_TRY
    {
        end = build_image(job);
    }
    H5E_END_TRY(void) pthread_mutex_unlock(&library_lock);
    return end;
}

/* ---- Laying out ---- */

static pf_status check_offsets(pf_hdf5_outline *outline)
{
    outline->file_bytes = outline->head_bytes;
    for (size_t k = 0; k < outline->items.count; k++) {
        pf_hdf5_item *item = &outline->items.items[k];
        const uint64_t bytes = item->kind == PF_HDF5_DATASET ? pf_hdf5_bytes(item->shape) : 0;
        if (bytes > 0 && item->offset != outline->file_bytes)
            return PF_FAIL(PF_ERROR_WRITE,
                           "HDF5 " H5_VERSION " put %s at byte %llu instead of %llu; build "
                           "patchflow with another version of it",
                           item->path, (unsigned long long)item->offset,
                           (unsigned long long)outline->file_bytes);
        item->offset = outline->file_bytes;
        outline->file_bytes += bytes;
    }
    return PF_OK;
}

/* A first pass measures the metadata, and a second places the datasets behind it. */
pf_status pf_hdf5_lay_out(pf_hdf5_outline *outline)
{
    PF_TRY(outline->status);
    pass job = {.outline = outline, .path = "/"};
    const uint64_t measured = build_quietly(&job);
    PF_TRY(job.status);
    outline->head_bytes = (outline->user_block + measured + measured / 8) / PAGE * PAGE + PAGE;
    PF_TRY(PF_NEW(outline->head, outline->head_bytes));
    job = (pass){outline, true, outline->head_bytes, "/", PF_OK};
    (void)build_quietly(&job);
    PF_TRY(job.status);
    return check_offsets(outline);
}

pf_status pf_hdf5_draft(pf_hdf5_outline *outline, pf_file *file, const char *path)
{
    *file = (pf_file){0};
    const pf_status laid_out = pf_hdf5_lay_out(outline);
    if (laid_out != PF_OK)
        return PF_FAIL(laid_out, "%s: %s", path, pf_last_error());
    PF_TRY(pf_file_draft(file, path));
    const pf_status status = pf_file_append(file, outline->head, outline->head_bytes);
    if (status != PF_OK)
        pf_file_abandon(file);
    return status;
}
