/* Simulations on four threads share a plan and a device. ThreadSanitizer runs this too. */
#include "runtime/base/error.h"
#include "tests/support/rig.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 3, STEPS = 12 };

/* Large enough that the CPU shares a launch among its threads. */
#define WIDE_TUNNEL                                                                                \
    "units: lattice\ndomain: {size: [96, 64]}\nfluid: {viscosity: 0.05}\n"                         \
    "faces: {x_min: {type: inlet, velocity: [0.03, 0]}, x_max: outlet}\n"                          \
    "bodies: [{name: b, shape: circle, center: [30.2, 31.1], radius: 6}]\n"                        \
    "refine: [{level: 1, around: b, distance: 4}]\nprobes: [{at: [60, 30]}]\n"                     \
    "output: {sample_every_steps: 2}\n"

/* A worker only takes notes, since cmocka's assertions belong to the main thread. */
typedef struct {
    pf_plan *plan;
    pf_device *device;
    pthread_barrier_t *start;
    struct {
        pf_status status;
        state_hash hash;
        char message[PF_MESSAGE_SIZE];
    } rounds[ROUNDS];
} worker;

static pf_status simulate(pf_simulation *flow, state_hash *hash)
{
    pf_totals totals;
    pf_force force;
    PF_TRY(pf_simulation_initialize(flow));
    PF_TRY(pf_simulation_set_velocity_scale(flow, "x_min", 1));
    for (int step = 0; step < STEPS; step += 3)
        PF_TRY(pf_simulation_step(flow, 3));
    PF_TRY(pf_simulation_sample(flow, 0, NULL, &force, NULL));
    PF_TRY(pf_simulation_totals(flow, &totals));
    return pf_simulation_hash(flow, hash->text);
}

static void *work(void *untyped)
{
    worker *own = untyped;
    (void)pthread_barrier_wait(own->start);
    for (int round = 0; round < ROUNDS; round++) {
        pf_simulation *flow = NULL;
        pf_status status = pf_simulation_create(&flow, own->plan, own->device);
        if (status == PF_OK)
            status = simulate(flow, &own->rounds[round].hash);
        pf_simulation_destroy(flow);
        own->rounds[round].status = status;
        (void)snprintf(own->rounds[round].message, PF_MESSAGE_SIZE, "%s", pf_last_error());
    }
    return NULL;
}

/* Returns how many simulations failed, each with this status and cause. The rest must be right. */
static int run_workers(pf_plan *plan, pf_device *device, pf_status failure, const char *cause)
{
    worker workers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, THREADS), 0);
    for (int k = 0; k < THREADS; k++) {
        workers[k] = (worker){.plan = plan, .device = device, .start = &start};
        assert_int_equal(pthread_create(&threads[k], NULL, work, &workers[k]), 0);
    }
    for (int k = 0; k < THREADS; k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);
    assert_int_equal(pthread_barrier_destroy(&start), 0);

    const state_hash expected = hash_on_cpu(WIDE_TUNNEL, STEPS);
    int failures = 0;
    for (int k = 0; k < THREADS; k++) {
        for (int round = 0; round < ROUNDS; round++) {
            if (workers[k].rounds[round].status == PF_OK) {
                assert_string_equal(workers[k].rounds[round].hash.text, expected.text);
                continue;
            }
            assert_contains(workers[k].rounds[round].message, cause);
            assert_int_equal(workers[k].rounds[round].status, failure);
            failures++;
        }
    }
    return failures;
}

static void threads_share_the_cpu(void **state)
{
    (void)state;
    pf_plan *plan = plan_of(WIDE_TUNNEL);
    pf_device *device = NULL;
    assert_ok(pf_device_open(&device, "cpu:2"));
    assert_int_equal(run_workers(plan, device, PF_OK, ""), 0);
    pf_device_destroy(device);
    pf_plan_destroy(plan);
}

static void threads_share_the_mock(void **state)
{
    (void)state;
    rig setup = rig_open(WIDE_TUNNEL);
    assert_int_equal(run_workers(setup.plan, setup.device, PF_OK, ""), 0);
    rig_finish(&setup);
}

static void a_failed_launch_harms_one_simulation_alone(void **state)
{
    (void)state;
    rig setup = rig_open(WIDE_TUNNEL);
    assert_ok(
        pf_mock_fail_call(setup.mock, "cuGraphLaunch", 20, PF_MOCK_OUT_OF_RESOURCES, PF_MOCK_ONCE));
    assert_int_equal(run_workers(setup.plan, setup.device, PF_ERROR_DEVICE, "cuGraphLaunch"), 1);
    rig_finish(&setup);
}

static void a_refused_allocation_harms_one_simulation_alone(void **state)
{
    (void)state;
    rig setup = rig_open(WIDE_TUNNEL);
    assert_ok(pf_mock_fail_host_allocation(100, PF_MOCK_ONCE));
    assert_int_equal(run_workers(setup.plan, setup.device, PF_ERROR_HOST_MEMORY, "refused"), 1);
    rig_finish(&setup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_the_cpu), cmocka_unit_test(threads_share_the_mock),
        cmocka_unit_test(a_failed_launch_harms_one_simulation_alone),
        cmocka_unit_test(a_refused_allocation_harms_one_simulation_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
