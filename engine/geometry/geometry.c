#include "engine/geometry/geometry.h"

#include "engine/case/text.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

pf_status pf_geometry_create(pf_geometry **created, int dimensions, const double *coordinates,
                             size_t count)
{
    PF_TRY(PF_NEW(*created, 1));
    atomic_init(&(*created)->owners, 1);
    (*created)->dimensions = dimensions;
    const struct {
        const double *items;
        size_t count;
    } given = {coordinates, count};
    const pf_status status = PF_EXTEND(&(*created)->coordinates, &given);
    if (status != PF_OK) {
        pf_free(*created);
        *created = NULL;
    }
    return status;
}

pf_geometry *pf_geometry_retain(pf_geometry *geometry)
{
    if (geometry)
        atomic_fetch_add(&geometry->owners, 1);
    return geometry;
}

void pf_geometry_release(pf_geometry *geometry)
{
    if (!geometry || atomic_fetch_sub(&geometry->owners, 1) > 1)
        return;
    pf_free(geometry->coordinates.items);
    pf_free(geometry->path);
    pf_free(geometry);
}

bool pf_geometry_equals(const pf_geometry *a, const pf_geometry *b)
{
    if (!a || !b || a == b)
        return a == b;
    bool same = a->coordinates.count == b->coordinates.count;
    for (size_t k = 0; same && k < a->coordinates.count; k++)
        same = a->coordinates.items[k] == b->coordinates.items[k];
    return same;
}

typedef struct {
    char name[1024]; /* safe to print */
    int descriptor;
    char *bytes;
    size_t size;
} source;

static pf_status refuse_unreadable(const source *file)
{
    char buffer[128];
    return PF_FAIL(errno == ENOMEM ? PF_ERROR_HOST_MEMORY : PF_ERROR_CASE,
                   "%s cannot be read: %s; check its permissions and its path, which starts at the "
                   "case file's folder",
                   file->name, strerror_r(errno, buffer, sizeof buffer));
}

/* O_NONBLOCK keeps a named pipe from waiting for its writer. */
static pf_status read_bytes(source *file, const char *path, size_t most)
{
    struct stat about;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &about) != 0)
        return refuse_unreadable(file);
    if (!S_ISREG(about.st_mode))
        return PF_FAIL(PF_ERROR_CASE, "%s is a folder, a pipe or a device; name a plain file",
                       file->name);
    const size_t size = (size_t)about.st_size;
    if (size > most)
        return PF_FAIL(PF_ERROR_CASE, "%s is larger than the limit of %zu MiB; export it coarser",
                       file->name, most >> 20);
    PF_TRY(PF_NEW(file->bytes, size + 1));
    for (ssize_t got = 1; got != 0 && file->size < size;) {
        got = read(file->descriptor, file->bytes + file->size, size - file->size);
        if (got < 0 && errno != EINTR)
            return refuse_unreadable(file);
        file->size += got > 0 ? (size_t)got : 0;
    }
    return PF_OK;
}

/* A spreadsheet's "Unicode text". */
static pf_status decode_utf16(source *file)
{
    const size_t room = 2 * file->size;
    char *text = NULL;
    PF_TRY(PF_NEW(text, room + 1));
    char *ends[2] = {file->bytes, text};
    size_t left[2] = {file->size, room};
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder != -1) {
        (void)iconv(decoder, &ends[0], &left[0], &ends[1], &left[1]);
        (void)iconv_close(decoder);
    }
    pf_free(file->bytes);
    file->bytes = text;
    file->size = room - left[1];
    if (left[0] > 0)
        return PF_FAIL(PF_ERROR_CASE, "%s cannot be read as UTF-16; save it as UTF-8", file->name);
    return PF_OK;
}

pf_status pf_geometry_load(pf_geometry *geometry, pf_geometry_reader *reader)
{
    source file = {.descriptor = -1};
    pf_text_escape(file.name, sizeof file.name, geometry->path);
    pf_status status = read_bytes(
        &file, geometry->path, geometry->dimensions == 3 ? PF_MAX_STL_BYTES : PF_MAX_OUTLINE_BYTES);
    if (file.descriptor >= 0)
        (void)close(file.descriptor);
    if (status == PF_OK &&
        (strncmp(file.bytes, "\xff\xfe", 2) == 0 || strncmp(file.bytes, "\xfe\xff", 2) == 0))
        status = decode_utf16(&file);
    if (status == PF_OK)
        status = reader(&geometry->coordinates, file.bytes, file.size, file.name);
    pf_free(file.bytes);
    return status;
}
