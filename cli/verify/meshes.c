#include "cli/verify/meshes.h"

#include "kernels_src/shape.h"
#include "runtime/base/files.h"

static pf_status add_quadrangle(pf_coordinates *triangles, const pf_point corners[4])
{
    static const int order[6] = {0, 1, 2, 0, 2, 3};
    for (int k = 0; k < 18; k++)
        PF_TRY(PF_APPEND(triangles, corners[order[k / 3]].at[k % 3]));
    return PF_OK;
}

static pf_point tube_point(const mesh_tube *tube, int ring, int side)
{
    const double along = 2 * M_PI * fmod(tube->turns * ring / tube->rings, 1);
    const double around = 2 * M_PI * (side % tube->sides) / tube->sides;
    const double reach = tube->arc_radius + tube->tube_radius * pf_cos(around);
    return (pf_point){
        {reach * pf_cos(along), reach * pf_sin(along), tube->tube_radius * pf_sin(around)}};
}

pf_status mesh_add_tube(pf_coordinates *triangles, const mesh_tube *tube)
{
    for (int r = 0; r < tube->rings; r++)
        for (int s = 0; s < tube->sides; s++)
            PF_TRY(add_quadrangle(triangles,
                                  (pf_point[]){tube_point(tube, r, s), tube_point(tube, r + 1, s),
                                               tube_point(tube, r + 1, s + 1),
                                               tube_point(tube, r, s + 1)}));
    return PF_OK;
}

/* A cube's point, blown up. Its coordinates are whole, so both faces at an edge give one point. */
static pf_point ball_point(double radius, int divisions, int face, int u, int v)
{
    const int axis = face / 2;
    pf_point point;
    point.at[axis] = face % 2 ? divisions : -divisions;
    point.at[(axis + 1) % 3] = 2 * (face % 2 ? u : v) - divisions;
    point.at[(axis + 2) % 3] = 2 * (face % 2 ? v : u) - divisions;
    return pf_scaled(point, radius / pf_length(point));
}

pf_status mesh_add_ball(pf_coordinates *triangles, double radius, int divisions)
{
    for (int k = 0; k < 6 * divisions * divisions; k++) {
        pf_point corners[4];
        for (int c = 0; c < 4; c++)
            corners[c] =
                ball_point(radius, divisions, k / divisions / divisions,
                           k % divisions + (c == 1 || c == 2), k / divisions % divisions + c / 2);
        PF_TRY(add_quadrangle(triangles, corners));
    }
    return PF_OK;
}

static void put_word(unsigned char *bytes, uint32_t word)
{
    for (int k = 0; k < 4; k++)
        bytes[k] = (unsigned char)(word >> 8 * k);
}

pf_status mesh_write(const pf_coordinates *triangles, const char *path)
{
    const size_t count = triangles->count / 9;
    unsigned char *bytes = NULL;
    PF_TRY(PF_NEW(bytes, 84 + 50 * count));
    put_word(bytes + 80, (uint32_t)count);
    for (size_t k = 0; k < triangles->count; k++)
        put_word(bytes + 96 + k / 9 * 50 + k % 9 * 4, pf_float_bits((float)triangles->items[k]));
    const pf_status status = pf_file_replace(path, bytes, 84 + 50 * count);
    pf_free(bytes);
    return status;
}
