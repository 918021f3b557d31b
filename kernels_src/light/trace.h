/* One item of the kernels that trace a ray from each cell to each emitter. */
#ifndef PF_KERNELS_LIGHT_TRACE_H
#define PF_KERNELS_LIGHT_TRACE_H

#include "kernels_src/light/depth.h"
#include "kernels_src/light/sources.h"
#include "kernels_src/transmission/mean.h"

typedef struct {
    int64_t block;
    int cell;
    bool live;
    pf_point center;
} pf_target;

PF_INLINE pf_target pf_target_of(const pf_trace_arguments *arguments, int64_t item)
{
    const pf_scene *scene = arguments->optics.scene;
    const pf_grid *grid = scene->grids + arguments->level;
    pf_target target = {
        item / grid->block_cells, (int)(item % grid->block_cells), true, {{0, 0, 0}}};
    const int64_t set = arguments->word_sets[target.block];
    target.live =
        set < 0 || arguments->words[set * grid->block_cells + target.cell] != PF_DEAD_CELL;
    uint32_t rest = (uint32_t)target.cell;
    PF_UNROLL
    for (int a = 0; a < 3; a++) {
        const int32_t at =
            arguments->corners[3 * target.block + a] + (int32_t)(rest % grid->shape[a]);
        target.center.at[a] = a < scene->dimensions ? (at + 0.5) * grid->cell : 0;
        rest /= grid->shape[a];
    }
    return target;
}

PF_INLINE double pf_own_attenuation(const pf_optics *optics, int level, const pf_target *target)
{
    const pf_scene *scene = optics->scene;
    double attenuation = scene->absorption;
    for (int k = 0; k < scene->absorber_count; k++) {
        const int64_t row = target->block * scene->components + optics->absorbers[k].component;
        const float value =
            optics->carried[level][row * scene->grids[level].block_cells + target->cell];
        attenuation = fma(optics->absorbers[k].absorption, (double)value, attenuation);
    }
    return attenuation;
}

/* From a cell's centre to its surface along a ray. */
PF_INLINE double pf_half_chord(const pf_ray *ray, double cell)
{
    const double *along = ray->direction.at;
    return 0.5 * cell /
           pf_greater(pf_greater(pf_abs(along[0]), pf_abs(along[1])), pf_abs(along[2]));
}

/* The fixed depth to where the light enters a cell, `lead` before its centre. Bodies are followed
 * to the centre, so a cell is in a shadow when its centre is. */
PF_INLINE double pf_entry_shade(const pf_optics *optics, const pf_ray *ray, double lead)
{
    return pf_greater(fma(-optics->scene->absorption, lead, pf_fixed_depth(optics, ray)), 0);
}

/* A cell's fluence rate is the mean along its chord. */
PF_INLINE void pf_trace_item(const pf_trace_arguments *arguments, int64_t item)
{
    const pf_optics *optics = &arguments->optics;
    const pf_target target = pf_target_of(arguments, item);
    if (!target.live || pf_is_stopped(arguments->clock))
        return;
    const double cell = optics->scene->grids[arguments->level].cell;
    const double attenuation = pf_own_attenuation(optics, arguments->level, &target);
    double fluence = 0;
    PF_ROLLED
    for (int k = 0; k < arguments->emitter_count; k++) {
        const pf_emitter *emitter = arguments->emitters + k;
        const double power = arguments->sources[emitter->source].power;
        if (power == 0)
            continue;
        pf_sightline path = pf_sightline_to(arguments->sources, emitter, target.center, cell,
                                            optics->scene->dimensions);
        const double half = pf_half_chord(&path.ray, cell);
        const double lead = pf_lesser(half, path.ray.span.leave);
        const double shade = pf_entry_shade(optics, &path.ray, lead);
        if (!pf_is_finite(shade))
            continue;
        const float own_depth = (float)(attenuation * (lead + half));
        const double unshaded = power * path.strength * (double)pf_mean_transmission(own_depth);
        path.ray.span.enter = lead;
        const double depth = shade + pf_species_depth(optics, &path.ray);
        fluence = fma(unshaded, pf_attenuate(depth).transmission, fluence);
    }
    arguments->results[item] = fluence < 0x1p-126 ? 0 : (float)fluence;
}

/* The fixed depths that sweeps need. */
PF_INLINE void pf_shade_item(const pf_trace_arguments *arguments, int64_t item)
{
    const pf_optics *optics = &arguments->optics;
    const pf_target target = pf_target_of(arguments, item);
    const pf_grid *grid = optics->scene->grids + arguments->level;
    for (int k = 0; k < arguments->emitter_count && target.live; k++) {
        const pf_point beam = arguments->sources[arguments->emitters[k].source].axis;
        const pf_ray ray = pf_ray_of(target.center, pf_scaled(beam, -1), PF_INFINITY);
        const int64_t row = target.block * arguments->emitter_count + k;
        arguments->results[row * grid->block_cells + target.cell] =
            (float)pf_entry_shade(optics, &ray, 0.5 * grid->cell);
    }
}

#endif
