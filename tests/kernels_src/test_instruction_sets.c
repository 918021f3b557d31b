/* The CPU's kernels: one result from every instruction set, and no slow subnormal numbers. */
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

static int count_not_zero(const char *collision, const char *speed)
{
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [2, 4]}\nfluid: {viscosity: 0.01}\n"
                   "numerics: {collision: %s}\ninitial: {velocity: [%s, 0]}\n",
                   collision, speed);
    assert_ok(pf_simulation_step(simulation, 300));
    const pf_populations now = populations_of(simulation, 0, PF_POPULATIONS_DEVIATION);
    int count = 0;
    for (size_t i = 0; i < now.count; i++)
        count += now.values[i] != 0;
    test_free(now.values);
    pf_simulation_destroy(simulation);
    return count;
}

static void a_dying_flow_ends_at_zero_before_it_turns_subnormal(void **state)
{
    assert_int_equal(count_not_zero(*state, "1e-18"), 0);
    assert_true(count_not_zero(*state, "1e-9") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_sets_agree),
        cmocka_unit_test_prestate(a_dying_flow_ends_at_zero_before_it_turns_subnormal, "central"),
        cmocka_unit_test_prestate(a_dying_flow_ends_at_zero_before_it_turns_subnormal, "bgk")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
