#include "io/checkpoint/geometry.h"

#include "engine/case/sections.h"

#define SOURCES "/geometry_sources"

static pf_phrase path_of(int32_t body)
{
    return pf_phrase_of("/geometry_%d", body);
}

/* Bodies that share a file share a dataset, which has the first one's number. */
pf_status pf_checkpoint_add_geometry(pf_checkpoint_record *record, const pf_spec *spec)
{
    int32_t *sources = NULL;
    for (int b = 0; b < spec->body_count; b++) {
        const pf_geometry *geometry = spec->bodies[b].geometry;
        if (!spec->bodies[b].has_file)
            continue;
        if (!sources)
            PF_TRY(pf_checkpoint_record_add(
                record, SOURCES, PF_HDF5_ARRAY(PF_HDF5_INT32, (uint64_t)spec->body_count), NULL,
                (void *)&sources));
        while (spec->bodies[sources[b]].geometry != geometry)
            sources[b]++;
        const pf_hdf5_shape shape = PF_HDF5_ARRAY(PF_HDF5_DOUBLE, pf_geometry_points(geometry),
                                                  (uint64_t)geometry->dimensions);
        if (sources[b] == b)
            PF_TRY(pf_checkpoint_record_add(record, path_of(b).text, shape,
                                            geometry->coordinates.items, NULL));
    }
    return PF_OK;
}

static pf_status take_geometry(const pf_checkpoint *checkpoint, int32_t body, int dimensions,
                               pf_geometry **geometry)
{
    const pf_phrase path = path_of(body);
    const pf_entry *entry = pf_checkpoint_entry(checkpoint, path.text);
    const size_t count = entry ? entry->bytes / sizeof(double) : 0;
    const double *coordinates =
        pf_checkpoint_dataset(checkpoint, path.text, count * sizeof(double));
    if (!coordinates || count == 0 || count % (dimensions == 3 ? 9 : 2) != 0)
        return PF_DAMAGED(checkpoint, "%s is missing or malformed", path.text);
    return pf_geometry_create(geometry, dimensions, coordinates, count);
}

pf_status pf_checkpoint_attach_geometry(const pf_checkpoint *checkpoint, pf_case *description)
{
    const pf_node *size = pf_node_find(pf_node_find(description->root, "domain"), "size");
    const size_t bodies = pf_node_count(pf_node_find(description->root, "bodies"));
    const int32_t *sources = pf_checkpoint_dataset(checkpoint, SOURCES, bodies * sizeof *sources);
    for (size_t b = 0; b < bodies; b++) {
        pf_node *file = pf_body_file(description, b);
        if (!file)
            continue;
        if (!sources || (size_t)sources[b] > b || !pf_body_file(description, (size_t)sources[b]))
            return PF_DAMAGED(checkpoint, SOURCES " is missing or malformed");
        file->geometry =
            pf_geometry_retain(pf_body_file(description, (size_t)sources[b])->geometry);
        if (!file->geometry)
            PF_TRY(take_geometry(checkpoint, sources[b], pf_node_count(size) == 3 ? 3 : 2,
                                 &file->geometry));
    }
    return PF_OK;
}

pf_status pf_checkpoint_match_geometry(const pf_checkpoint *checkpoint, const pf_spec *spec)
{
    for (int b = 0; b < spec->body_count; b++) {
        const pf_geometry *geometry = spec->bodies[b].geometry;
        if (pf_geometry_equals(geometry, checkpoint->spec->bodies[b].geometry))
            continue;
        char path[1024];
        pf_text_escape(path, sizeof path, geometry->path ? geometry->path : "its points");
        return PF_FAIL(PF_ERROR_MISMATCH,
                       "bodies.%d.file: the shape of body \"%s\", from %s, is not the one in the "
                       "checkpoint %s; "
                       "bring the old one back to continue, or start a new run from that state",
                       b, spec->bodies[b].name, path, checkpoint->name);
    }
    return PF_OK;
}
