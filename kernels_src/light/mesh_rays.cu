/* The kernels of rays.cu for a case with meshes, whose registers other cases do not pay for. */
#define PF_MESH_RAYS
#include "kernels_src/light/rays.cu"
