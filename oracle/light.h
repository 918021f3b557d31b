/* The fluence rate as docs/light.md defines it, slowly. Lengths are level-0 cells from the domain's
 * low corner, and absorption is per such length. */
#ifndef PF_ORACLE_LIGHT_H
#define PF_ORACLE_LIGHT_H

#include "oracle/geometry.h"

#include <patchflow/light.h>

typedef struct {
    bool transparent;
    double absorption;
    double transmittance;
} oracle_material;

typedef struct {
    pf_source_type type;
    double direction[3];
    double from[3], to[3];
    double power; /* such that the fluence rate comes out in the units wanted */
    int points;
} oracle_source;

typedef struct {
    int dimensions;
    int levels;
    double size[3];
    double absorption; /* of the clear fluid */
    const oracle_geometry *geometry;
    const oracle_material *materials; /* one for each body */
    const oracle_source *sources;
    int source_count;

    /* The species' attenuation in the live cell that holds a point of the domain; 0 if none does.
     */
    double (*attenuation)(const void *context, const double at[3]);
    const void *context;
} oracle_light;

/* From a point to a beam or a point source; infinite behind an opaque body. */
double oracle_depth_at(const oracle_light *light, const oracle_source *source, const double at[3]);

/* Of all sources: at a point, and as the mean that a live cell holds. */
double oracle_fluence_at(const oracle_light *light, const double at[3]);
double oracle_fluence_in(const oracle_light *light, int level, const double center[3]);

#endif
