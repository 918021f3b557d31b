/* The points of an outline or the triangles of a mesh, as a file or a caller gives them. */
#ifndef PF_ENGINE_GEOMETRY_GEOMETRY_H
#define PF_ENGINE_GEOMETRY_GEOMETRY_H

#include "runtime/base/memory.h"

#include <stdatomic.h>

enum {
    PF_MAX_TRIANGLES = 1 << 24,
    PF_MAX_OUTLINE_POINTS = 1 << 20,
    PF_MAX_OUTLINE_BYTES = 1 << 26
};
#define PF_MAX_STL_BYTES ((size_t)1 << 31)

typedef PF_LIST(double) pf_coordinates;

/* Cases, plans and checkpoints share one, which never changes once it is filled. */
typedef struct pf_geometry {
    atomic_int owners;
    int dimensions;             /* 2 for an outline, 3 for a mesh */
    pf_coordinates coordinates; /* finite: [point][x, y], or [triangle][corner][x, y, z] */
    char *path;                 /* of the file that was read, or NULL */
} pf_geometry;

/* Copies `count` coordinates, which may be none. */
pf_status pf_geometry_create(pf_geometry **created, int dimensions, const double *coordinates,
                             size_t count);

/* These two accept NULL. */
pf_geometry *pf_geometry_retain(pf_geometry *geometry);
void pf_geometry_release(pf_geometry *geometry);

static inline size_t pf_geometry_points(const pf_geometry *geometry)
{
    return geometry->coordinates.count / (size_t)geometry->dimensions;
}

bool pf_geometry_equals(const pf_geometry *a, const pf_geometry *b);

/* A reader appends what a file holds. A zero follows the bytes. Its messages start with `name`. It
 * needs the C locale. */
typedef pf_status pf_geometry_reader(pf_coordinates *coordinates, const char *bytes, size_t size,
                                     const char *name);

/* These give a loop. An airfoil's has its nose at the origin and a chord of 1 along x. */
pf_geometry_reader pf_read_outline, pf_read_airfoil;
pf_geometry_reader pf_read_stl;

/* Fills an empty geometry from its `path`. */
pf_status pf_geometry_load(pf_geometry *geometry, pf_geometry_reader *reader);

/* The four digits of a name such as "2412" or "NACA 2412", or NULL. */
const char *pf_naca_digits(const char *name);
pf_status pf_naca_outline(pf_coordinates *coordinates, const char *digits);

#endif
