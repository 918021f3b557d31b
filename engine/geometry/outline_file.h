/* The table of points that outlines and airfoils are read from. */
#ifndef PF_ENGINE_GEOMETRY_OUTLINE_FILE_H
#define PF_ENGINE_GEOMETRY_OUTLINE_FILE_H

#include "engine/geometry/geometry.h"

/* As pf_read_outline, but blank lines may part the points anywhere. */
pf_geometry_reader pf_read_points;

#endif
