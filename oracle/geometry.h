/* Where the bodies are: which points are solid, and where a straight path first meets solid. */
#ifndef PF_ORACLE_GEOMETRY_H
#define PF_ORACLE_GEOMETRY_H

#include "oracle/case.h"

/* A body, or its copy beyond a periodic face. */
typedef struct {
    oracle_body shape;
    int body;
} oracle_image;

typedef struct {
    int dimensions;
    oracle_image *images; /* in the order of their bodies; a body itself follows its copies */
    int image_count;
    const oracle_image *background; /* the last inverted body, or NULL if space starts out fluid */
    double *breaks;                 /* room for all the places where a leg can meet a surface */
} oracle_geometry;

/* Half of a link: the points start + t·step for 0 <= t <= ½, where `step` is the whole link. */
typedef struct {
    double start[3];
    double step[3];
} oracle_leg;

typedef struct {
    const oracle_image *image; /* NULL if no body cuts the link */
    double fraction;
    int leg; /* at the fraction ½, whether that is before or after the link wraps or is mirrored */
} oracle_hit;

/* False when memory runs out. Either way the caller releases the geometry. */
bool oracle_geometry_build(oracle_geometry *geometry, const oracle_case *description);
void oracle_geometry_release(oracle_geometry *geometry);

/* The image that makes a point solid, or NULL in the fluid. */
const oracle_image *oracle_solid_at(const oracle_geometry *geometry, const double at[3]);

/* Writes the ends of the leg's pieces to geometry->breaks, in order, and counts them. */
int oracle_split_leg(const oracle_geometry *geometry, const oracle_leg *leg);

/* Follows a link that a face ends after one leg, or that has two legs. */
oracle_hit oracle_first_hit(const oracle_geometry *geometry, const oracle_leg *legs, int leg_count);

#endif
