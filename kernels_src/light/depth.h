/* The optical depth along a ray: a fixed part from the exact geometry, and the species' part. */
#ifndef PF_KERNELS_LIGHT_DEPTH_H
#define PF_KERNELS_LIGHT_DEPTH_H

#include "kernels_src/light/pin.h"
#include "kernels_src/light/ray.h"

/* A shorter stretch only grazes a body, as where a ray starts on its surface. */
#define PF_LIGHT_GRAZE 1e-6

#if defined(__CUDACC_RTC__) && !defined(PF_MESH_RAYS)
#define PF_RAYS_MEET_MESHES false
#else
#define PF_RAYS_MEET_MESHES true
#endif

typedef struct {
    double at;    /* infinite if there is none */
    bool leaves;  /* whether the ray is inside until there */
    double sheet; /* where it next meets a sheet */
} pf_surface_crossing;

PF_INLINE pf_surface_crossing pf_mesh_crossing(pf_tree trees, const pf_optical_solid *solid,
                                               const pf_ray *ray, double t)
{
    const pf_tree tree = {trees.nodes + solid->first_node, trees.facets + solid->first_facet};
    const pf_line line = pf_line_of(pf_minus(ray->origin, solid->shift), ray->direction);
    const pf_outlook ahead = pf_tree_look(tree, &line, 0, t, PF_NO_PART);
    const pf_surface_crossing crossing = {pf_lesser(ahead.surface, ahead.sheet), ahead.winding != 0,
                                          ahead.sheet};
    return crossing;
}

/* The next crossing of a solid's surface after t. Rays know shapes through this function alone. */
PF_INLINE pf_surface_crossing pf_next_crossing(const pf_optics *optics,
                                               const pf_optical_solid *solid, const pf_ray *ray,
                                               double t)
{
    if (PF_RAYS_MEET_MESHES && solid->shape.kind == PF_SHAPE_MESH)
        return pf_mesh_crossing(optics->trees, solid, ray, t);
    const pf_interval inside = pf_shape_interval(&solid->shape, ray->origin, ray->direction);
    pf_surface_crossing crossing = {PF_INFINITY, false, PF_INFINITY};
    if (inside.enter < inside.leave && inside.leave > t) {
        crossing.leaves = inside.enter <= t;
        crossing.at = crossing.leaves ? inside.leave : inside.enter;
    }
    return crossing;
}

/* The solid that holds the ray from t on, or −1 for the fluid. Lowers *end to where that may
 * change, and sets *sheet to the solid that has a sheet there, or to −1. */
PF_INLINE int pf_holder_from(const pf_optics *optics, const pf_ray *ray, double t, double *end,
                             int *sheet)
{
    PF_ROLLED
    for (int k = optics->scene->solid_count - 1; k >= 0; k--) {
        const pf_surface_crossing crossing = pf_next_crossing(optics, optics->solids + k, ray, t);
        if (PF_RAYS_MEET_MESHES && (crossing.at < *end || (crossing.at == *end && *sheet < 0)))
            *sheet = crossing.sheet == crossing.at ? k : -1;
        *end = pf_lesser(crossing.at, *end);
        if (crossing.leaves)
            return optics->solids[k].invert ? -1 : k;
    }
    return optics->scene->background;
}

typedef struct {
    double depth; /* up to `end` */
    double end;
    int blocker; /* the opaque body that ends the ray, or −1 */
} pf_passage;

/* Through the clear fluid and the bodies, as far as the first opaque one. */
PF_INLINE pf_passage pf_pass_bodies(const pf_optics *optics, const pf_ray *ray)
{
    const pf_scene *scene = optics->scene;
    const pf_interval span = pf_ray_clip(ray, scene->low, scene->high);
    pf_passage passage = {0, span.enter, -1};
    int body_before = -1;
    while (passage.end < span.leave) {
        double end = span.leave;
        int sheet = -1;
        const int holder = pf_holder_from(optics, ray, passage.end, &end, &sheet);
        const double length = end - passage.end;
        if (holder < 0) {
            passage.depth = fma(scene->absorption, length, passage.depth);
            body_before = length < PF_LIGHT_GRAZE ? body_before : -1;
        } else if (length >= PF_LIGHT_GRAZE) {
            const pf_optical_solid *solid = optics->solids + holder;
            if (!pf_is_finite(solid->absorption)) {
                passage.blocker = solid->body;
                break;
            }
            passage.depth = fma(solid->absorption, length, passage.depth) +
                            (solid->body == body_before ? 0 : solid->passage);
            body_before = solid->body;
        }
        passage.end = end;
        if (sheet < 0 || end < span.enter + PF_LIGHT_GRAZE || end > span.leave - PF_LIGHT_GRAZE)
            continue;
        if (!pf_is_finite(optics->solids[sheet].absorption)) {
            passage.blocker = optics->solids[sheet].body;
            break;
        }
        passage.depth += optics->solids[sheet].passage;
    }
    return passage;
}

/* Infinite if the ray meets an opaque body. */
PF_INLINE double pf_fixed_depth(const pf_optics *optics, const pf_ray *ray)
{
    const pf_passage passage = pf_pass_bodies(optics, ray);
    return passage.blocker < 0 ? passage.depth : PF_INFINITY;
}

/* The sum of value × chord over a level's cells. Blocks are `stride` values apart. Cells go in
 * fours, so that their loads overlap; those past the walk's end have no chord. */
PF_INLINE double pf_march(pf_walk walk, const pf_grid *shared_grid, const pf_listing *directory,
                          const float *values, uint32_t stride)
{
    enum { CELLS = 4 };
    const pf_grid grid = *shared_grid;
    PF_PIN(directory);
    PF_PIN(values);
    double sum = 0;
    do {
        pf_listing listings[CELLS];
        uint32_t keys[CELLS];
        double chords[CELLS];
        PF_UNROLL
        for (int k = 0; k < CELLS; k++) {
            listings[k] = directory[pf_grid_position(&grid, walk.place)];
            keys[k] = pf_grid_key(&grid, walk.place);
            chords[k] = pf_walk_on(&walk);
        }
        PF_UNROLL
        for (int k = 0; k < CELLS; k++) {
            const uint32_t block = (uint32_t)(listings[k] >> 32);
            const uint64_t index = (uint64_t)block * stride + (keys[k] - (uint32_t)listings[k]) / 2;
            const float value = block == PF_NO_BLOCK ? 0.0F : values[index];
            sum = fma((double)value, chords[k], sum);
        }
    } while (pf_walk_goes_on(&walk));
    return sum;
}

/* The live cells of all levels tile the fluid and the others hold zero, so the levels just add. */
PF_INLINE double pf_species_depth(const pf_optics *optics, const pf_ray *ray)
{
    const pf_scene *scene = optics->scene;
    double depth = 0;
    PF_ROLLED
    for (int k = 0; k < scene->absorber_count; k++) {
        PF_ROLLED
        for (int level = 0; level < scene->levels; level++) {
            const pf_grid *grid = scene->grids + level;
            const pf_interval span = pf_ray_clip(ray, grid->low, grid->high);
            if (!(span.enter < span.leave) || !optics->carried[level])
                continue;
            const pf_absorber *absorber = optics->absorbers + k;
            const double amount =
                pf_march(pf_walk_begin(ray, grid, span), grid, optics->directory + grid->directory,
                         optics->carried[level] + absorber->component * grid->block_cells,
                         (uint32_t)(scene->components * grid->block_cells));
            depth = fma(absorber->absorption, amount, depth);
        }
    }
    return pf_greater(depth, 0);
}

#endif
