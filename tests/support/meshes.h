/* Meshes in tests. All of these assert success. */
#ifndef PF_TESTS_MESHES_H
#define PF_TESTS_MESHES_H

#include "cli/verify/meshes.h"
#include "kernels_src/shape.h"
#include "tests/support/flows.h"

void add_triangle(pf_coordinates *mesh, pf_point a, pf_point b, pf_point c);

/* Twelve triangles that face outward, two for each face from x_min to z_max. */
void add_cuboid(pf_coordinates *mesh, pf_point low, pf_point high);

/* Appends the mesh to a case as the body "m", and frees it. `keys` is "KEY=VALUE;..." for it. */
pf_plan *plan_with_mesh(const char *text, pf_coordinates *mesh, const char *keys);

/* An initialized simulation. Takes over the plan. */
pf_simulation *start_on(const char *device, pf_plan *plan);

/* Compares the state of lit cases with every kind of mesh, on the CPU and on `device`. */
void assert_same_mesh_light(const char *device);

#endif
