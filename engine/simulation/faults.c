/* Puts what the kernels reported into words. */
#include "engine/simulation/simulation.h"

static pf_vector_text place_of(const pf_plan *plan, int level, int64_t index)
{
    const int32_t *size = plan->domain.nest.levels[level].size;
    const pf_cell cell = pf_box_cell(&(pf_box){{0, 0, 0}, {size[0], size[1], size[2]}}, index);
    return pf_point_as_text(plan->spec, pf_domain_center(&plan->domain, level, cell));
}

static void explain_expression(const pf_plan *plan, uint64_t key, int64_t step)
{
    const int feed = (int)key - plan->surface_count * PF_CODES_PER_SURFACE;
    const int components = plan->species.components;
    const pf_expression *expression =
        feed < 0 ? pf_surface_expression(plan->spec, (int)(key / PF_CODES_PER_SURFACE),
                                         (int)(key % PF_CODES_PER_SURFACE))
                 : pf_feed_expression(plan, feed / components, feed % components);
    const char *wanted = feed < 0 ? "finite" : "a concentration from 0 to 1e30";
    pf_set_error("%s is not %s at step %lld (time %g); make it so wherever it applies",
                 expression->label, wanted, (long long)step, (double)step * plan->info.time_step);
}

/* By a key that this case can have. */
static const char *slowing_down(const pf_spec *spec)
{
    if (strcmp(spec->units, "lattice") == 0)
        return "lower the speeds, raise fluid.viscosity";
    return spec->has_reference ? "lower time.lattice_speed" : "lower time.step";
}

static void explain_cell(const pf_plan *plan, uint64_t key, int64_t step)
{
    const int level = (int)(key >> PF_FAULT_LEVEL_SHIFT);
    const pf_vector_text place =
        place_of(plan, level, (int64_t)(key - ((uint64_t)level << PF_FAULT_LEVEL_SHIFT)));
    if (step == 0)
        pf_set_error(
            "initial: the flow at %s has no positive, finite density; bring "
            "initial.pressure and initial.velocity nearer to zero, or shorten the time step",
            place.text);
    else
        pf_set_error("the flow diverged at step %lld (time %g), at %s on level %d, where the "
                     "density is not positive and finite; %s, or refine there%s",
                     (long long)step, (double)step * plan->info.time_step, place.text, level,
                     slowing_down(plan->spec),
                     plan->levels[level].structure.collision == PF_COLLISION_bgk
                         ? ", or use numerics.collision central"
                     : plan->spec->has_subgrid ? ""
                                               : ", or use numerics.subgrid smagorinsky");
}

void pf_faults_explain(const pf_plan *plan, pf_faults faults, int64_t step)
{
    if (faults.expression != PF_NO_FAULT)
        explain_expression(plan, faults.expression, step);
    else
        explain_cell(plan, faults.cell, step);
}
