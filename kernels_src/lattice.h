/* The lattices, as tables. Kernels take a pointer to one; it folds away once they are inlined. */
#ifndef PF_KERNELS_LATTICE_H
#define PF_KERNELS_LATTICE_H

#include "kernels_src/dialect.h"

enum { PF_MAX_DIRECTIONS = 27 };

/* Direction 0 rests. The others come in opposite pairs (1, 2), (3, 4), ..., of which the first
 * `dimensions` pairs start with +x, +y, +z. */
typedef struct {
    int dimensions;
    int directions;
    int velocity[PF_MAX_DIRECTIONS][3];
    double weight[4]; /* by the number of axes that a direction moves along */
} pf_lattice;

/* clang-format off */
PF_TABLE pf_lattice pf_D2Q9 = {2, 9,
    {{0, 0, 0},
     {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0},
     {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}},
    {4.0 / 9, 1.0 / 9, 1.0 / 36, 0}};

PF_TABLE pf_lattice pf_D3Q19 = {3, 19,
    {{0, 0, 0},
     {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
     {1, 1, 0}, {-1, -1, 0}, {1, 0, 1}, {-1, 0, -1}, {0, 1, 1}, {0, -1, -1},
     {1, -1, 0}, {-1, 1, 0}, {1, 0, -1}, {-1, 0, 1}, {0, 1, -1}, {0, -1, 1}},
    {1.0 / 3, 1.0 / 18, 1.0 / 36, 0}};

PF_TABLE pf_lattice pf_D3Q27 = {3, 27,
    {{0, 0, 0},
     {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
     {1, 1, 0}, {-1, -1, 0}, {1, 0, 1}, {-1, 0, -1}, {0, 1, 1}, {0, -1, -1},
     {1, -1, 0}, {-1, 1, 0}, {1, 0, -1}, {-1, 0, 1}, {0, 1, -1}, {0, -1, 1},
     {1, 1, 1}, {-1, -1, -1}, {1, 1, -1}, {-1, -1, 1},
     {1, -1, 1}, {-1, 1, -1}, {-1, 1, 1}, {1, -1, -1}},
    {8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216}};
/* clang-format on */

#define PF_LATTICES(X, extra) X(D2Q9, extra) X(D3Q19, extra) X(D3Q27, extra)

#define PF_LATTICE_NUMBER(name, unused) PF_LATTICE_##name,
enum { PF_LATTICES(PF_LATTICE_NUMBER, ) PF_LATTICE_COUNT };

/* Whether some directions move along all three axes. */
PF_INLINE bool pf_has_corners(const pf_lattice *lattice)
{
    return lattice->directions == 27;
}

PF_INLINE int pf_opposite(int direction)
{
    return direction == 0 ? 0 : ((direction - 1) ^ 1) + 1;
}

PF_INLINE int pf_speed_squared(const pf_lattice *lattice, int direction)
{
    const int *c = lattice->velocity[direction];
    return c[0] * c[0] + c[1] * c[1] + c[2] * c[2];
}

PF_INLINE double pf_weight(const pf_lattice *lattice, int direction)
{
    return lattice->weight[pf_speed_squared(lattice, direction)];
}

/* sum + sign × value for a sign of −1, 0 or 1. A sum that starts at −0 costs no first addition. */
PF_INLINE float pf_add_signed(float sum, int sign, float value)
{
    return sign == 0 ? sum : sign > 0 ? sum + value : sum - value;
}

/* c · vector */
PF_INLINE float pf_along(const pf_lattice *lattice, int direction, const float *vector)
{
    float sum = -0.0F;
    PF_UNROLL
    for (int axis = 0; axis < lattice->dimensions; axis++)
        sum = pf_add_signed(sum, lattice->velocity[direction][axis], vector[axis]);
    return sum;
}

#endif
