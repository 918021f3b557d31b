#include "cli/results/reading.h"

#include "cli/console.h"

#include <stdlib.h>

int reading_create(reading *values, const pf_plan_info *plan)
{
    values->forces = calloc((size_t)plan->bodies + 1, sizeof *values->forces);
    values->probes = calloc((size_t)plan->probes + 1, sizeof *values->probes);
    return values->forces != NULL && values->probes != NULL ? EXIT_DONE : EXIT_OUT_OF_MEMORY();
}

void reading_release(reading *values)
{
    free(values->forces);
    free(values->probes);
}

int reading_take_sample(reading *values, const pf_simulation *simulation, int64_t index)
{
    return exit_code_of(
        pf_simulation_sample(simulation, index, &values->step, values->forces, values->probes));
}

int reading_take_last(reading *values, const pf_simulation *simulation)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    values->step = pf_simulation_steps(simulation);
    for (int body = 0; body < pf_plan_describe(plan)->bodies; body++)
        EXIT_TRY(exit_code_of(pf_simulation_force(simulation, pf_plan_body_name(plan, body),
                                                  PF_LAST, &values->forces[body])));
    for (int probe = 0; probe < pf_plan_describe(plan)->probes; probe++)
        EXIT_TRY(exit_code_of(pf_simulation_probe(simulation, pf_plan_probe_name(plan, probe),
                                                  PF_LAST, &values->probes[probe])));
    return EXIT_DONE;
}

int first_torque_axis(const pf_plan_info *plan)
{
    return plan->dimensions == 2 ? 2 : 0;
}
