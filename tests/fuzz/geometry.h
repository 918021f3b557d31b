/* What the two targets for geometry files share. */
#ifndef PF_TESTS_FUZZ_GEOMETRY_H
#define PF_TESTS_FUZZ_GEOMETRY_H

#include "boundaries/mesh/mesh.h"
#include "tests/fuzz/checks.h"

#include <stdlib.h>

/* A line that starts outside enters as often as it leaves, whatever the file held. */
static inline void check_closed(const pf_mesh *mesh, int dimensions)
{
    for (size_t f = 0; f < mesh->facets.count && f < 8; f++) {
        pf_point through = mesh->facets.items[f].corners[0];
        through.at[2] *= dimensions - 2;
        const pf_line line =
            pf_line_of(through, (pf_point){{1, f % 2 != 0, dimensions == 3 && f % 3}});
        HOLD(pf_tree_look(pf_mesh_tree(mesh), &line, 0, -HUGE_VAL, PF_NO_PART).winding == 0);
    }
}

static inline void build_and_check(const pf_coordinates *found, int dimensions, size_t choice)
{
    const size_t count = found->count / (size_t)dimensions;
    HOLD(count >= 2 && found->count % (dimensions == 3 ? 9 : 2) == 0);
    pf_point *points = NULL;
    pf_mesh *mesh = NULL;
    HOLD(PF_NEW(points, count) == PF_OK && PF_NEW(mesh, 1) == PF_OK);
    bool differ = false;
    for (size_t k = 0; k < found->count; k++) {
        const size_t axis = k % (size_t)dimensions;
        HOLD(isfinite(found->items[k]));
        double *coordinate = &points[k / (size_t)dimensions].at[axis];
        *coordinate = fmod(found->items[k], 1e8); /* the planner refuses more */
        differ |= *coordinate != points[0].at[axis];
    }
    if (dimensions == 3)
        HOLD(pf_mesh_from_triangles(mesh, points, count, (pf_openings)(choice % 3), choice % 2) ==
             PF_OK);
    else if (differ)
        HOLD(pf_mesh_from_outline(mesh, points, count) == PF_OK);
    check_closed(mesh, dimensions);
    pf_mesh_destroy(mesh);
    pf_free(points);
}

static inline void try_reader(pf_geometry_reader *reader, int dimensions, const uint8_t *bytes,
                              size_t size)
{
    char *text = calloc(size + 1, 1);
    HOLD(text != NULL);
    memcpy(text, bytes, size);
    pf_coordinates found = {0};
    if (was_accepted(reader(&found, text, size, "file")))
        build_and_check(&found, dimensions, size);
    pf_free(found.items);
    free(text);
}

#endif
