/* Every instruction set that this CPU has gives the same bits, and none stores a subnormal. */
#include "engine/simulation/simulation.h"
#include "tests/support/random_case.h"

/* Runs one step's stages by hand. On the CPU, a device address is a host pointer. */
static void step_with(pf_simulation *simulation, pf_instruction_set set)
{
    const pf_plan *plan = simulation->plan;
    const pf_phase *phase = &plan->schedule.phases[simulation->phase];
    for (size_t k = 0; k < phase->stages.count; k++) {
        const pf_stage *stage = &phase->stages.items[k];
        const pf_launch launch = pf_stage_launch(&simulation->resources, plan, stage);
        pf_kernel_describe(stage->kernel, &plan->levels[stage->level].structure, set)
            .host(launch.arguments, 0, launch.groups);
    }
    simulation->phase = (simulation->phase + 1) % PF_PHASE_COUNT;
}

static void all_sets_agree(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        const case_text given = random_case(seed, false);
        pf_simulation *simulation = create_on("cpu:1", random_plan(&given, seed % 2 ? 0 : seed));
        assert_ok(pf_simulation_initialize(simulation));
        assert_ok(pf_simulation_step(simulation, 3));
        const state_hash expected = hash_of(simulation);
        for (pf_instruction_set set = 0; set <= pf_best_instruction_set(); set++) {
            assert_ok(pf_simulation_initialize(simulation));
            for (int step = 0; step < 3; step++)
                step_with(simulation, set);
            assert_string_equal(hash_of(simulation).text, expected.text);
        }
        pf_simulation_destroy(simulation);
    }
}

static void a_dying_wave_ends_at_zero(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [2, 4]}\nfluid: {viscosity: 0.1667}\n"
                   "initial: {velocity: [1e-3, 0]}\nfaces: {" PERIODIC_X "}\n");
    for (int round = 0; round < 40; round++) {
        assert_ok(pf_simulation_step(simulation, 25));
        const pf_populations now = populations_of(simulation, 0, PF_POPULATIONS_DEVIATION);
        for (size_t i = 0; i < now.count; i++)
            assert_true(now.values[i] == 0 || fabsf(now.values[i]) >= 0x1p-60F);
        test_free(now.values);
    }
    assert_near(totals_of(simulation).momentum[0], 0, 1e-12);
    pf_simulation_destroy(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_sets_agree),
                                       cmocka_unit_test(a_dying_wave_ends_at_zero)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
