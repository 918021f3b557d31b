/* Reads STL. Normals are ignored, since files often get them wrong. */
#include "engine/geometry/geometry.h"
#include "engine/geometry/lines.h"

#include "kernels_src/dialect.h"

enum { HEAD_BYTES = 84, RECORD_BYTES = 50, NORMAL_BYTES = 12 };

static uint32_t little_endian(const char *bytes)
{
    uint32_t value = 0;
    for (int k = 3; k >= 0; k--)
        value = value << 8 | (unsigned char)bytes[k];
    return value;
}

static pf_status refuse_size(const char *name)
{
    return PF_FAIL(PF_ERROR_CASE, "%s has more than the limit of %d triangles; export it coarser",
                   name, PF_MAX_TRIANGLES);
}

/* Some writers leave the count at zero, and some add a few bytes at the end. */
static pf_status read_binary(pf_coordinates *coordinates, const char *bytes, size_t size,
                             const char *name)
{
    const size_t announced = little_endian(bytes + HEAD_BYTES - 4);
    const size_t count = (size - HEAD_BYTES) / RECORD_BYTES;
    if (announced != count && (announced != 0 || (size - HEAD_BYTES) % RECORD_BYTES != 0))
        return PF_FAIL(PF_ERROR_CASE,
                       "%s is no whole STL file: as a binary one it announces %zu triangles and "
                       "has room for %zu; export or copy it again, without compression",
                       name, announced, count);
    if (count > PF_MAX_TRIANGLES)
        return refuse_size(name);
    PF_TRY(PF_RESERVE(coordinates, 9 * count));
    for (size_t k = 0; k < 9 * count; k++) {
        const char *at = bytes + HEAD_BYTES + k / 9 * RECORD_BYTES + NORMAL_BYTES + k % 9 * 4;
        const double value = (double)pf_bits_float(little_endian(at));
        if (!pf_is_finite(value))
            return PF_FAIL(
                PF_ERROR_CASE,
                "%s: triangle %zu has a corner that is no finite number; export it again", name,
                k / 9 + 1);
        coordinates->items[coordinates->count++] = value;
    }
    return PF_OK;
}

typedef struct {
    pf_lines lines;
    pf_coordinates *coordinates;
    int corners; /* of the open facet, or −1 between facets */
    bool in_solid;
} text_reader;

static pf_status read_vertex(text_reader *file, pf_span *rest)
{
    if (file->corners < 0 || file->corners++ == 3)
        return PF_REFUSE_LINE(&file->lines, "this vertex belongs to no triangle; put three between "
                                            "each \"facet\" and its \"endfacet\"");
    if (file->coordinates->count / 9 == PF_MAX_TRIANGLES)
        return refuse_size(file->lines.name);
    for (int a = 0; a < 3; a++) {
        pf_span word = pf_next_word(rest);
        word.end -= word.end > word.start && word.end[-1] == ',';
        double value = 0;
        if (!pf_span_number(word, &value))
            return PF_REFUSE_LINE(&file->lines,
                                  "%s is no finite number; write a vertex like \"vertex 0 0.5 1\"",
                                  pf_span_quoted(word).text);
        PF_TRY(PF_APPEND(file->coordinates, value));
    }
    return PF_OK;
}

static pf_status close_facet(text_reader *file)
{
    if (file->corners >= 0 && file->corners != 3)
        return PF_REFUSE_LINE(&file->lines,
                              "the facet ends after %d of its 3 vertices; export or "
                              "copy the file again",
                              file->corners);
    file->corners = -1;
    return PF_OK;
}

/* A solid's name may hold any word. All other words that are not needed are passed over. */
static pf_status read_line(text_reader *file)
{
    pf_span rest = file->lines.line;
    bool after_end = false;
    for (pf_span word = pf_next_word(&rest); word.start < word.end; word = pf_next_word(&rest)) {
        if (pf_span_is(word, "vertex")) {
            PF_TRY(read_vertex(file, &rest));
        } else if (pf_span_is(word, "facet") || pf_span_is(word, "endfacet")) {
            PF_TRY(close_facet(file));
            file->corners = pf_span_is(word, "facet") && !after_end ? 0 : -1;
        } else if (pf_span_is(word, "solid") || pf_span_is(word, "endsolid")) {
            file->in_solid = pf_span_is(word, "solid") && !after_end;
            return close_facet(file);
        } else if (*word.start == '#') {
            break;
        }
        after_end = pf_span_is(word, "end");
    }
    return PF_OK;
}

static pf_status read_text(pf_coordinates *coordinates, const char *bytes, size_t size,
                           const char *name)
{
    text_reader file = {pf_lines_begin(bytes, size, name), coordinates, -1, false};
    while (pf_lines_next(&file.lines))
        PF_TRY(read_line(&file));
    if (file.corners >= 0 || (file.in_solid && coordinates->count > 0))
        return PF_REFUSE_LINE(&file.lines, "the file ends before \"endsolid\"; export or copy it "
                                           "again, or add that line if nothing is missing");
    return PF_OK;
}

/* A binary file may start with "solid" too, but a count within the limit has a byte below 2. */
pf_status pf_read_stl(pf_coordinates *coordinates, const char *bytes, size_t size, const char *name)
{
    const bool binary = size >= HEAD_BYTES && ((unsigned char)bytes[HEAD_BYTES - 1] < '\t' ||
                                               memchr(bytes, 0, size < 4096 ? size : 4096));
    PF_TRY((binary ? read_binary : read_text)(coordinates, bytes, size, name));
    if (coordinates->count == 0)
        return PF_FAIL(PF_ERROR_CASE,
                       "%s holds no triangles; export the model as binary or text STL", name);
    return PF_OK;
}
