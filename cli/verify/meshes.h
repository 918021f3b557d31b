/* Meshes that the gate and the benchmarks make for themselves. */
#ifndef PF_CLI_VERIFY_MESHES_H
#define PF_CLI_VERIFY_MESHES_H

#include "engine/geometry/geometry.h"

/* A tube around an arc that starts on the x axis and turns about z. Its ends are open, unless it
 * goes all the way round. */
typedef struct {
    double arc_radius, tube_radius;
    double turns;
    int rings, sides;
} mesh_tube;

/* These append triangles that face outward. The ball is around the origin, and has 12·divisions².
 */
pf_status mesh_add_tube(pf_coordinates *triangles, const mesh_tube *tube);
pf_status mesh_add_ball(pf_coordinates *triangles, double radius, int divisions);

/* As a binary STL. */
pf_status mesh_write(const pf_coordinates *triangles, const char *path);

#endif
