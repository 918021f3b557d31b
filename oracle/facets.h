/* A closed surface of triangles, which every question looks at one by one. */
#ifndef PF_ORACLE_FACETS_H
#define PF_ORACLE_FACETS_H

#include "oracle/case.h"

/* Negative inside. Its size never exceeds the distance to the surface, and equals it near a face.
 */
double oracle_outside_facets(const oracle_body *shape, int dimensions, const double at[3]);

/* The t at which start + t·step meets a facet or its rim, or NaN. */
double oracle_meet_facet(const oracle_body *shape, int64_t index, const double start[3],
                         const double step[3]);

#endif
