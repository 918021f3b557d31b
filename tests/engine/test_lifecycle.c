/* The states of a simulation, and what each call does in them. */
#include "tests/support/flows.h"

#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#define REFINED                                                                                    \
    "units: lattice\ndomain: {size: [24, 20]}\nfluid: {viscosity: 0.05}\n"                         \
    "faces: {x_min: {type: inlet, velocity: ['0.03*tanh(t/9)', 0]}, x_max: outlet}\n"              \
    "bodies: [{name: b, shape: circle, center: [9.2, 10.1], radius: 3}]\nrefine: [{level: 1, "     \
    "around: b, distance: 2}]\n"                                                                   \
    "initial: {velocity: ['0.01*sin(y/3)', 0]}\n"

static void calls_follow_the_states(void **state)
{
    (void)state;
    pf_simulation *simulation = create_on("cpu:1", plan_of(REFINED));
    pf_force force;
    pf_totals totals;
    assert_int_equal(pf_simulation_state(simulation), PF_STATE_CREATED);
    assert_refused(pf_simulation_step(simulation, 1), PF_ERROR_STATE, "pf_simulation_initialize");
    assert_refused(pf_simulation_totals(simulation, &totals), PF_ERROR_STATE, "no flow yet");

    assert_ok(pf_simulation_initialize(simulation));
    const state_hash start = hash_of(simulation);
    assert_refused(pf_simulation_force(simulation, "b", PF_LAST, &force), PF_ERROR_STATE,
                   "take a step");
    assert_refused(pf_simulation_step(simulation, -1), PF_ERROR_ARGUMENT, "-1 steps");
    assert_refused(pf_simulation_step(simulation, INT64_MAX), PF_ERROR_ARGUMENT, "steps");
    assert_refused(pf_simulation_step(NULL, 1), PF_ERROR_ARGUMENT, "simulation is NULL");
    assert_ok(pf_simulation_step(simulation, 7));
    assert_int_equal(pf_simulation_steps(simulation), 7);
    const state_hash later = hash_of(simulation);

    assert_ok(pf_simulation_initialize(simulation));
    assert_string_equal(hash_of(simulation).text, start.text);
    assert_ok(pf_simulation_step(simulation, 7));
    assert_string_equal(hash_of(simulation).text, later.text);

    assert_ok(pf_simulation_close(simulation));
    assert_ok(pf_simulation_close(simulation));
    assert_int_equal(pf_simulation_state(simulation), PF_STATE_CLOSED);
    assert_refused(pf_simulation_initialize(simulation), PF_ERROR_STATE, "closed");
    assert_int_equal(pf_simulation_steps(simulation), 7);
    assert_int_equal(pf_plan_describe(pf_simulation_plan(simulation))->levels, 2);
    assert_true(force_of(simulation, "b").force[0] != 0);
    pf_simulation_destroy(simulation);
}

static void assert_value_refused(pf_simulation *simulation, pf_populations *levels, float value,
                                 const char *cause)
{
    float *live = levels[1].values + levels[1].count / 2;
    while (isnan(*live))
        live++;
    const float good = *live;
    *live = value;
    assert_refused(pf_simulation_initialize_populations(simulation, levels, 2), PF_ERROR_ARGUMENT,
                   cause);
    assert_contains(pf_last_error(), "level 1");
    *live = good;
}

static void bad_populations_change_nothing_and_good_ones_keep_their_bits(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow(REFINED);
    const state_hash start = hash_of(simulation);
    pf_populations levels[2] = {populations_of(simulation, 0, PF_POPULATIONS_DEVIATION),
                                populations_of(simulation, 1, PF_POPULATIONS_DEVIATION)};
    assert_ok(pf_simulation_step(simulation, 3));
    const state_hash later = hash_of(simulation);

    assert_value_refused(simulation, levels, NAN, "not finite");
    assert_value_refused(simulation, levels, INFINITY, "not finite");
    assert_value_refused(simulation, levels, -0.5F, "negative");
    assert_refused(pf_simulation_initialize_populations(simulation, levels, 1), PF_ERROR_ARGUMENT,
                   "of level 1");
    pf_populations wrong[2] = {levels[0], levels[1]};
    wrong[1].count--;
    assert_refused(pf_simulation_initialize_populations(simulation, wrong, 2), PF_ERROR_ARGUMENT,
                   "wrong shape");
    wrong[1] = levels[1];
    wrong[1].form = PF_POPULATIONS_WHOLE;
    wrong[1].values = test_calloc(wrong[1].count, sizeof(float));
    assert_refused(pf_simulation_initialize_populations(simulation, wrong, 2), PF_ERROR_ARGUMENT,
                   "no positive f");
    test_free(wrong[1].values);
    wrong[1] = levels[1];
    wrong[1].box.min[0] = INT64_MAX;
    assert_refused(pf_simulation_read_populations(simulation, &wrong[1]), PF_ERROR_ARGUMENT,
                   "inside the domain");
    assert_string_equal(hash_of(simulation).text, later.text);

    assert_ok(pf_simulation_initialize_populations(simulation, levels, 2));
    assert_string_equal(hash_of(simulation).text, start.text);
    assert_ok(pf_simulation_step(simulation, 3));
    assert_string_equal(hash_of(simulation).text, later.text);
    test_free(levels[0].values);
    test_free(levels[1].values);
    pf_simulation_destroy(simulation);
}

static void whole_populations_are_the_equilibrium(void **state)
{
    (void)state;
    pf_simulation *simulation = start_flow(
        "units: lattice\ndomain: {size: [3, 2, 2]}\nfluid: {viscosity: 0.1}\n" PERIODIC_3D
        "numerics: {collision: bgk, equilibrium: compressible}\n"
        "initial: {velocity: [0.05, -0.02, 0.01], pressure: 0.01}\n");
    float values[19];
    assert_ok(pf_simulation_read_populations(
        simulation,
        &(pf_populations){0, PF_POPULATIONS_WHOLE, {{2, 1, 1}, {1, 1, 1}}, 19, values}));
    for (int q = 0; q < 19; q++) {
        int c[3];
        double weight = 0;
        assert_ok(pf_plan_direction(pf_simulation_plan(simulation), q, c, &weight));
        const double along = 0.05 * c[0] - 0.02 * c[1] + 0.01 * c[2];
        assert_near((double)values[q],
                    1.03 * weight * (1 + 3 * along + 4.5 * along * along - 1.5 * 0.003), 3e-8);
    }
    pf_simulation_destroy(simulation);
}

static void divergence_names_its_step_and_place_however_the_steps_are_split(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [64, 64]}\nfluid: {viscosity: 3.3e-5}\n"
                   "numerics: {collision: bgk}\n"
                   "faces: {y_max: {type: wall, velocity: [0.3, 0]}}\n"
                   "probes: [{at: [9, 9]}]\noutput: {sample_every_steps: 10}\n");
    char message[512] = "";
    assert_refused(pf_simulation_step(simulation, 2000), PF_ERROR_DIVERGED, "on level 0");
    assert_contains(pf_last_error(), "lower the speeds");
    strncpy(message, pf_last_error(), sizeof message - 1);
    const int64_t good = pf_simulation_steps(simulation);
    assert_int_equal(pf_simulation_state(simulation), PF_STATE_DIVERGED);
    assert_int_equal(pf_simulation_sample_count(simulation), good / 10);
    assert_refused(pf_simulation_step(simulation, 1), PF_ERROR_DIVERGED, message);
    const state_hash left = hash_of(simulation);

    assert_ok(pf_simulation_initialize(simulation));
    assert_ok(pf_simulation_step(simulation, good));
    assert_refused(pf_simulation_step(simulation, 1), PF_ERROR_DIVERGED, message);
    assert_string_equal(hash_of(simulation).text, left.text);
    pf_simulation_destroy(simulation);
}

static void an_expression_that_turns_non_finite_is_named(void **state)
{
    (void)state;
    pf_simulation *simulation =
        start_flow("units: lattice\ndomain: {size: [8, 8]}\nfluid: {viscosity: 0.1}\n"
                   "faces: {y_max: {type: wall, velocity: ['0.01*sqrt(5 - t)', 0]}}\n");
    assert_refused(pf_simulation_step(simulation, 9), PF_ERROR_DIVERGED, "faces.y_max.velocity.0");
    assert_contains(pf_last_error(), "at step 6");
    pf_simulation_destroy(simulation);

    simulation = create_on(
        "cpu:1", plan_of("units: lattice\ndomain: {size: [8, 8]}\nfluid: {viscosity: 0.1}\n"
                         "initial: {pressure: 'log(x - 4)'}\n"));
    assert_refused(pf_simulation_initialize(simulation), PF_ERROR_CASE, "t.yaml:4:");
    assert_int_equal(pf_simulation_state(simulation), PF_STATE_CREATED);
    pf_simulation_destroy(simulation);

    simulation = create_on(
        "cpu:1", plan_of("units: lattice\ndomain: {size: [8, 8]}\nfluid: {viscosity: 0.1}\n"
                         "initial: {pressure: '-(x > 6)*(y > 2)'}\n"));
    assert_refused(pf_simulation_initialize(simulation), PF_ERROR_CASE, "at [6.5, 2.5]");
    pf_simulation_destroy(simulation);

    simulation = create_on(
        "cpu:1", plan_of("units: lattice\ndomain: {size: [8, 8]}\nfluid: {viscosity: 0.1}\n"
                         "initial: {velocity: [1e20, 0]}\n"));
    assert_refused(pf_simulation_initialize(simulation), PF_ERROR_CASE, "initial.velocity");
    pf_simulation_destroy(simulation);
}

typedef struct {
    pf_plan *plan;
    pf_device *device;
    char hash[PF_HASH_TEXT_SIZE];
} job;

/* Leaves the hash empty on a failure, since cmocka's assertions belong to the main thread. */
static void *run_job(void *untyped)
{
    job *work = untyped;
    pf_simulation *simulation = NULL;
    if (pf_simulation_create(&simulation, work->plan, work->device) == PF_OK &&
        pf_simulation_initialize(simulation) == PF_OK &&
        pf_simulation_step(simulation, 40) == PF_OK)
        (void)pf_simulation_hash(simulation, work->hash);
    pf_simulation_destroy(simulation);
    return NULL;
}

static state_hash after_40_steps(void)
{
    pf_simulation *simulation = start_flow(REFINED);
    assert_ok(pf_simulation_step(simulation, 40));
    const state_hash hash = hash_of(simulation);
    pf_simulation_destroy(simulation);
    return hash;
}

static void threads_share_a_plan_and_a_device(void **state)
{
    (void)state;
    job jobs[4] = {{plan_of(REFINED), NULL, ""}};
    pthread_t threads[4];
    assert_ok(pf_device_open(&jobs[0].device, "cpu:2"));
    jobs[1] = jobs[2] = jobs[3] = jobs[0];
    for (int k = 0; k < 4; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, run_job, &jobs[k]), 0);
    for (int k = 0; k < 4; k++) {
        assert_int_equal(pthread_join(threads[k], NULL), 0);
        assert_string_equal(jobs[k].hash, after_40_steps().text);
    }
    pf_device_destroy(jobs[0].device);
    pf_plan_destroy(jobs[0].plan);
}

static void the_callers_floating_point_modes_change_nothing_and_survive(void **state)
{
    (void)state;
    const state_hash expected = after_40_steps();
    assert_int_equal(fesetround(FE_UPWARD), 0);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush subnormal inputs and results */
#endif
    const state_hash got = after_40_steps();
    const int rounding = fegetround();
    assert_int_equal(fesetenv(FE_DFL_ENV), 0);
    assert_string_equal(got.text, expected.text);
    assert_int_equal(rounding, FE_UPWARD);
}

/* Under AddressSanitizer the heap's count stays at zero, and the leak checker takes over. */
static void rounds_of_create_and_close_leave_no_memory_behind(void **state)
{
    (void)state;
    size_t settled = 0;
    for (int round = 0; round < 220; round++) {
        pf_plan *plan = NULL;
        assert_int_equal(try_plan(&plan, REFINED "probes: [{at: [9, 10]}]\n"), PF_ERROR_CASE);
        pf_simulation *simulation = create_on("cpu:2", plan_of(REFINED));
        assert_ok(pf_simulation_initialize(simulation));
        assert_ok(pf_simulation_set_velocity_scale(simulation, "x_min", round % 3 ? 1 : -1e6));
        assert_int_equal(pf_simulation_step(simulation, 3), round % 3 ? PF_OK : PF_ERROR_DIVERGED);
        pf_simulation_destroy(simulation);
        if (round == 19)
            settled = mallinfo2().uordblks;
    }
    assert_true(mallinfo2().uordblks < settled + 200 * 256); /* malloc's own caches count as used */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_follow_the_states),
        cmocka_unit_test(bad_populations_change_nothing_and_good_ones_keep_their_bits),
        cmocka_unit_test(whole_populations_are_the_equilibrium),
        cmocka_unit_test(divergence_names_its_step_and_place_however_the_steps_are_split),
        cmocka_unit_test(an_expression_that_turns_non_finite_is_named),
        cmocka_unit_test(threads_share_a_plan_and_a_device),
        cmocka_unit_test(the_callers_floating_point_modes_change_nothing_and_survive),
        cmocka_unit_test(rounds_of_create_and_close_leave_no_memory_behind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
