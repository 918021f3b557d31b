/* Controls change the host's copy of the surfaces, which the next step call uploads. */
#include "engine/simulation/names.h"
#include "engine/simulation/simulation.h"

pf_status pf_simulation_set_spin(pf_simulation *simulation, const char *body, const double spin[3])
{
    PF_REQUIRE(simulation);
    PF_REQUIRE(body);
    PF_REQUIRE(spin);
    int index = 0;
    PF_TRY(pf_find_body(simulation->plan, body, &index));
    const int first_axis = simulation->plan->info.dimensions == 2 ? 2 : 0;
    for (int a = first_axis; a < 3; a++)
        if (!pf_is_finite(spin[a]))
            return PF_FAIL(PF_ERROR_ARGUMENT, "spin[%d] of body \"%s\" is %g; give a finite number",
                           a, body, spin[a]);
    PF_TRY(pf_simulation_require(simulation, PF_WHEN_OPEN));
    for (int a = first_axis; a < 3; a++)
        simulation->surfaces[PF_FIRST_BODY + index].spin[a] = spin[a];
    simulation->controls_changed = true;
    return PF_OK;
}

static pf_status find_moving_surface(const pf_plan *plan, const char *name, int *surface)
{
    PF_TRY(pf_find_surface(plan, name, surface));
    if (pf_surface_moves(plan->spec, *surface))
        return PF_OK;
    return PF_FAIL(PF_ERROR_ARGUMENT, "\"%s\" has no %s to scale; give it one in the case", name,
                   pf_surface_port(plan->spec, *surface) ? "flow_rate" : "velocity");
}

pf_status pf_simulation_set_velocity_scale(pf_simulation *simulation, const char *surface,
                                           double scale)
{
    PF_REQUIRE(simulation);
    PF_REQUIRE(surface);
    int index = 0;
    PF_TRY(find_moving_surface(simulation->plan, surface, &index));
    if (!pf_is_finite(scale))
        return PF_FAIL(PF_ERROR_ARGUMENT, "the scale of \"%s\" is %g; give a finite number",
                       surface, scale);
    PF_TRY(pf_simulation_require(simulation, PF_WHEN_OPEN));
    simulation->surfaces[index].velocity_scale = scale;
    simulation->controls_changed = true;
    return PF_OK;
}
