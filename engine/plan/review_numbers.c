/* Finds the Mach number, and warns where it or tau puts the result at risk. */
#include "engine/plan/plan.h"

#include "kernels_src/flow/surfaces.h"

static const double HIGH_MACH = 0.2;
static const double HIGH_TAU = 2;

/* The least tau − 1/2 of each collision that needs no warning. */
static const double LEAST_MARGIN[PF_COLLISION_COUNT] = {
    [PF_COLLISION_central] = 1e-3, [PF_COLLISION_bgk] = 1e-2};

enum { LINKS_SAMPLED = 2000, TIMES_SAMPLED = 23, POINTS_PER_AXIS = 13 };

/* In lattice units. An expression that is not finite is left for the run to name. */
static double speed_at(const pf_plan *plan, int level, int surface, const float at[3], double time)
{
    pf_clock unused = {0};
    const pf_site site = {plan->surfaces, plan->code.items, &plan->levels[level].record,
                          &unused,        surface,          time};
    const pf_prescribed given = pf_site_prescribe(&site, at, 0, 3);
    const float *u = given.velocity;
    const double speed = (double)sqrtf(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
    return pf_is_finite(speed) ? speed : 0;
}

static double fastest_wall(const pf_plan *plan, int level)
{
    const pf_level_tables *tables = &plan->levels[level].tables;
    const double end =
        plan->spec->time_step * (double)(plan->spec->steps > 0 ? plan->spec->steps : 1000);
    const size_t stride = tables->links.count / LINKS_SAMPLED | 1;
    double fastest = 0;
    for (size_t k = tables->outlet_count; k < tables->links.count; k += stride) {
        const pf_link *link = &tables->links.items[k];
        for (int t = 0; t <= TIMES_SAMPLED; t++)
            fastest = fmax(fastest,
                           speed_at(plan, level, link->surface, link->at, end * t / TIMES_SAMPLED));
    }
    return fastest;
}

static double fastest_initial_flow(const pf_plan *plan)
{
    const int dimensions = plan->spec->dimensions;
    const int side = POINTS_PER_AXIS;
    double fastest = 0;
    for (int i = 0; i < side * side * (dimensions == 3 ? side : 1); i++) {
        const int steps[3] = {i % side, i / side % side, i / side / side};
        float at[3] = {0};
        for (int a = 0; a < 3; a++)
            at[a] = a < dimensions ? (float)((steps[a] + 0.5) / side * (double)plan->spec->cells[a])
                                   : 0;
        const pf_point point = {{(double)at[0], (double)at[1], (double)at[2]}};
        if (!pf_solids_at(&plan->domain.solids, point))
            fastest = fmax(fastest, speed_at(plan, 0, plan->surface_count - 1, at, 0));
    }
    return fastest;
}

static pf_status review_mach(pf_plan *plan)
{
    pf_plan_info *info = &plan->info;
    double fastest = fmax(fastest_initial_flow(plan), info->lattice_speed);
    for (int l = 0; l < info->levels; l++)
        fastest = fmax(fastest, fastest_wall(plan, l));
    info->mach = fastest * sqrt(3);
    if (info->mach <= HIGH_MACH)
        return PF_OK;
    const double factor = 0.5 * HIGH_MACH / info->mach;
    const bool by_speed = plan->spec->has_reference;
    return pf_remark(&plan->warnings,
                     "the Mach number reaches %.2g, and above %g compressibility spoils the result "
                     "and the run may diverge; lower %s to %.2g",
                     info->mach, HIGH_MACH, by_speed ? "time.lattice_speed" : "the time step",
                     factor * (by_speed ? info->lattice_speed : info->time_step));
}

static pf_status review_tau(pf_plan *plan)
{
    const pf_level_plan *coarsest = &plan->levels[0];
    const int last = plan->info.levels - 1;
    const pf_collision collision = coarsest->structure.collision;
    if (coarsest->info.tau - 0.5 < LEAST_MARGIN[collision])
        PF_TRY(pf_remark(
            &plan->warnings,
            "tau is %.7g on level 0, so near 1/2 that the run may diverge; %slower domain.cell to "
            "%.2g, or raise fluid.viscosity",
            coarsest->info.tau,
            collision == PF_COLLISION_bgk ? "use numerics.collision central, " : "",
            plan->spec->cell * (coarsest->info.tau - 0.5) / LEAST_MARGIN[collision]));
    if (plan->levels[last].info.tau <= HIGH_TAU)
        return PF_OK;
    return pf_remark(
        &plan->warnings,
        "tau is %.3g on level %d, and above %g walls slip noticeably; shorten the time "
        "step %.0f times, by time.lattice_speed or time.step",
        plan->levels[last].info.tau, last, HIGH_TAU, ceil(2 * plan->levels[last].info.tau - 1));
}

pf_status pf_plan_review_numbers(pf_plan *plan)
{
    PF_TRY(review_mach(plan));
    return review_tau(plan);
}
