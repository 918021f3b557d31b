/* Real failures on a GPU end as they do on the mock, and a host program's CUDA state survives us.
 * Each scenario runs on the mock and then on the GPU, against the same expectations. It prints
 * every outcome and goes on past a wrong one, so that one run shows the whole of a difference. */
#include "engine/simulation/simulation.h"
#include "runtime/cuda/backend.h"
#include "runtime/mock/mock.h"
#include "tests/support/flows.h"

#include <dlfcn.h>

enum { MIB = 1 << 20, STEPS = 4, HOST_WORDS = 4096 };

static const char *const state_names[] = {"created", "ready", "diverged", "failed", "closed"};

static bool on_gpu;

static struct {
    pf_mock *mock;
    pf_device *device;
    pf_cuda_driver driver; /* the device's, before any call was wrapped */
    pf_cu_context context;
    pf_plan *small, *large;
    pf_cu_address taken[64];
    int taken_count;
    int allocations, frees; /* that the wrapped calls saw succeed */
    int surprises;
} rig;

#define assert_cuda(...) assert_ok(PF_CUDA(&rig.driver, __VA_ARGS__))

static pf_status open_device(pf_device **device)
{
    return on_gpu ? pf_device_open(device, "cuda") : pf_mock_open_device(rig.mock, device);
}

static pf_cuda_device *as_cuda(pf_device *device)
{
    return (pf_cuda_device *)device;
}

static pf_plan *periodic_plan(int side)
{
    return plan_of("units: lattice\ndomain: {size: [%d, %d]}\nfluid: {viscosity: 0.1}\n"
                   "initial: {velocity: [0.01*sin(y), 0]}\n"
                   "numerics: {blocks: [[16, 16]]}\n" PERIODIC_2D,
                   side, side);
}

static int set_up(void **state)
{
    (void)state;
    memset(&rig, 0, sizeof rig);
    if (!on_gpu) {
        assert_ok(pf_mock_create(&rig.mock));
        assert_ok(pf_mock_set_free_bytes(rig.mock, 128 * (uint64_t)MIB));
    }
    assert_ok(open_device(&rig.device));
    rig.driver = as_cuda(rig.device)->driver;
    rig.context = as_cuda(rig.device)->context;
    rig.small = periodic_plan(32);
    rig.large = periodic_plan(1024); /* two buffers of 36 MiB */
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    pf_plan_destroy(rig.small);
    pf_plan_destroy(rig.large);
    pf_device_destroy(rig.device);
    assert_int_equal(pf_mock_count_violations(rig.mock), 0);
    assert_int_equal(pf_mock_count_resources(rig.mock, PF_MOCK_ANY_KIND), 0);
    pf_mock_destroy(rig.mock);
    return 0;
}

/* A failure's message holds `part`. Where there is no simulation, it counts as closed at step 0. */
static void expect(const char *what, pf_status got, const pf_simulation *simulation,
                   pf_status status, const char *part, pf_state state, int64_t steps)
{
    print_message("%s: %s: %s, %s at step %d%s%s\n", on_gpu ? "GPU" : "mock", what,
                  pf_status_name(got), state_names[pf_simulation_state(simulation)],
                  (int)pf_simulation_steps(simulation), got == PF_OK ? "" : ": ",
                  got == PF_OK ? "" : pf_last_error());
    if (got != status || !strstr(pf_last_error(), part) ||
        pf_simulation_state(simulation) != state || pf_simulation_steps(simulation) != steps) {
        print_message("    EXPECTED %s, %s at step %d: %s\n", pf_status_name(status),
                      state_names[state], (int)steps, part);
        rig.surprises++;
    }
    pf_set_error("%s", "");
}

static void expect_no_simulation(const char *what, const pf_plan *plan, pf_status status,
                                 const char *part)
{
    pf_simulation *simulation = NULL;
    const pf_status got = pf_simulation_create(&simulation, plan, rig.device);
    expect(what, got, simulation, status, part, PF_STATE_CLOSED, 0);
    rig.surprises += simulation != NULL;
    pf_simulation_destroy(simulation);
}

static pf_simulation *start(const pf_plan *plan, pf_device *device)
{
    pf_simulation *simulation = NULL;
    assert_ok(pf_simulation_create(&simulation, plan, device));
    assert_ok(pf_simulation_initialize(simulation));
    assert_ok(pf_simulation_step(simulation, STEPS));
    return simulation;
}

static void assert_flow_is_the_cpus(pf_simulation *simulation)
{
    pf_simulation *twin = create_on("cpu:1", pf_plan_retain(pf_simulation_plan(simulation)));
    assert_ok(pf_simulation_initialize(twin));
    assert_ok(pf_simulation_step(twin, pf_simulation_steps(simulation)));
    const state_hash got = hash_of(simulation);
    const state_hash wanted = hash_of(twin);
    assert_string_equal(got.text, wanted.text);
    pf_simulation_destroy(twin);
}

/* ---- Out of memory ---- */

/* Leaves about 16 MiB, in the current context. The driver may not give the rest in one piece. */
static void take_memory(void)
{
    const size_t left = 16 * (size_t)MIB;
    const size_t page = 2 * (size_t)MIB;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    for (size_t most = SIZE_MAX; most >= page && rig.taken_count < (int)PF_COUNT_OF(rig.taken);) {
        assert_cuda(get_memory_info, &free_bytes, &total_bytes);
        if (free_bytes < left + page)
            break;
        const size_t bytes = (free_bytes - left < most ? free_bytes - left : most) / page * page;
        if (pf_cuda_calls(&rig.driver)->allocate(&rig.taken[rig.taken_count], bytes) ==
            PF_CU_SUCCESS)
            rig.taken_count++;
        else
            most = bytes / 2;
    }
    print_message("%d pieces taken, %zu bytes left\n", rig.taken_count, free_bytes);
}

static int give_memory_back(void **state)
{
    (void)state;
    pf_cu_context popped = NULL;
    assert_cuda(push_context, rig.context);
    while (rig.taken_count > 0)
        assert_cuda(free_memory, rig.taken[--rig.taken_count]);
    assert_cuda(pop_context, &popped);
    return 0;
}

/* Another user of the GPU takes its memory after our first buffer. */
static pf_cu_result allocate_in_a_race(pf_cu_address *address, size_t bytes)
{
    if (rig.allocations == 1)
        take_memory();
    const pf_cu_result result = pf_cuda_calls(&rig.driver)->allocate(address, bytes);
    rig.allocations += result == PF_CU_SUCCESS;
    return result;
}

static pf_cu_result free_and_count(pf_cu_address address)
{
    const pf_cu_result result = pf_cuda_calls(&rig.driver)->free_memory(address);
    rig.frees += result == PF_CU_SUCCESS;
    return result;
}

/* A simulation that was there before goes on, and the refused plan runs once there is room. */
static void assert_recovery(pf_simulation *earlier)
{
    expect("step of an earlier simulation", pf_simulation_step(earlier, STEPS), earlier, PF_OK, "",
           PF_STATE_READY, 2 * STEPS);
    (void)give_memory_back(NULL);
    assert_flow_is_the_cpus(earlier);
    expect("its close", pf_simulation_close(earlier), earlier, PF_OK, "", PF_STATE_CLOSED,
           2 * STEPS);
    pf_simulation_destroy(earlier);

    pf_simulation *later = start(rig.large, rig.device);
    expect("close of the refused plan, once it has run", pf_simulation_close(later), later, PF_OK,
           "", PF_STATE_CLOSED, STEPS);
    pf_simulation_destroy(later);
    assert_int_equal(rig.surprises, 0);
}

static void the_preflight_refuses_a_full_device(void **state)
{
    (void)state;
    pf_cu_context popped = NULL;
    pf_simulation *earlier = start(rig.small, rig.device);
    assert_cuda(push_context, rig.context);
    take_memory();
    assert_cuda(pop_context, &popped);
    expect_no_simulation("create", rig.large, PF_ERROR_DEVICE_MEMORY, "exceed free device memory");
    assert_recovery(earlier);
}

static void memory_runs_out_after_the_preflight(void **state)
{
    (void)state;
    pf_simulation *earlier = start(rig.small, rig.device);
    pf_cuda_driver *driver = &as_cuda(rig.device)->driver;
    driver->allocate = allocate_in_a_race;
    driver->free_memory = free_and_count;
    expect_no_simulation("create", rig.large, PF_ERROR_DEVICE_MEMORY,
                         "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY");
    *driver = rig.driver;
    assert_recovery(earlier);
    assert_int_equal(rig.allocations, 1);
    assert_int_equal(rig.frees, 1);
}

static int tear_down_with_memory(void **state)
{
    return give_memory_back(state) + tear_down(state);
}

/* ---- An illegal address ---- */

/* The step kernel then reads 2 TB past its buffer. The mock's kernels would crash the process. */
static void misdirect_the_next_step(pf_simulation *simulation)
{
    if (!on_gpu) {
        assert_ok(pf_mock_fail_kernel(rig.mock, 1, PF_MOCK_ILLEGAL_ADDRESS));
        return;
    }
    const pf_resources *resources = &simulation->resources;
    const size_t bytes = simulation->plan->levels[0].arrays[PF_ARRAY_NEIGHBOURS].bytes;
    assert_ok(pf_queue_enter(resources->queue));
    assert_ok(pf_queue_fill(resources->queue, resources->levels[0][PF_ARRAY_NEIGHBOURS], 1U << 28,
                            bytes / sizeof(int32_t)));
    assert_ok(pf_queue_leave_after(resources->queue, pf_queue_wait(resources->queue)));
}

/* cuda.h promises nothing of these calls after a fatal error, but they explain what close does. */
static void print_context_calls(void)
{
    pf_cu_context context = NULL;
    const pf_cu_device handle = as_cuda(rig.device)->handle;
    const pf_cu_result pushed = pf_cuda_calls(&rig.driver)->push_context(rig.context);
    const pf_cu_result popped = pf_cuda_calls(&rig.driver)->pop_context(&context);
    const pf_cu_result retained = pf_cuda_calls(&rig.driver)->retain_primary(&context, handle);
    print_message("push gives %u, pop %u, retain %u\n", pushed, popped, retained);
    if (retained == PF_CU_SUCCESS)
        print_message("release gives %u\n", pf_cuda_calls(&rig.driver)->release_primary(handle));
}

/* Which call reports it first depends on timing, so only the code is expected. */
static void an_illegal_address_fails_the_whole_context(void **state)
{
    (void)state;
    const char *const code = "CUDA_ERROR_ILLEGAL_ADDRESS";
    char hash[PF_HASH_TEXT_SIZE];
    pf_simulation *other = start(rig.small, rig.device);
    pf_simulation *stray = start(rig.small, rig.device);
    misdirect_the_next_step(stray);
    expect("step", pf_simulation_step(stray, STEPS), stray, PF_ERROR_DEVICE, code, PF_STATE_FAILED,
           STEPS);
    expect("step again", pf_simulation_step(stray, 1), stray, PF_ERROR_DEVICE, code,
           PF_STATE_FAILED, STEPS);
    expect("initialize", pf_simulation_initialize(stray), stray, PF_ERROR_DEVICE, code,
           PF_STATE_FAILED, STEPS);
    expect("hash", pf_simulation_hash(stray, hash), stray, PF_ERROR_DEVICE, code, PF_STATE_FAILED,
           STEPS);
    expect("step of another simulation", pf_simulation_step(other, 1), other, PF_ERROR_DEVICE, code,
           PF_STATE_FAILED, STEPS);
    expect_no_simulation("create", rig.small, PF_ERROR_DEVICE, code);
    expect("close", pf_simulation_close(stray), stray, PF_ERROR_DEVICE, code, PF_STATE_CLOSED,
           STEPS);
    expect("close again", pf_simulation_close(stray), stray, PF_OK, "", PF_STATE_CLOSED, STEPS);
    expect("step after close", pf_simulation_step(stray, 1), stray, PF_ERROR_STATE, "closed",
           PF_STATE_CLOSED, STEPS);

    pf_set_error("the caller's message");
    pf_simulation_destroy(stray);
    pf_simulation_destroy(other);
    print_context_calls();
    assert_string_equal(pf_last_error(), "the caller's message");
    assert_int_equal(rig.surprises, 0);
}

/* ---- The host program's context ---- */

/* Calls that the library never makes, and that the mock therefore lacks. */
static struct {
    pf_cu_result (*create_context)(pf_cu_context *, unsigned, pf_cu_device);
    pf_cu_result (*destroy_context)(pf_cu_context);
    pf_cu_result (*get_current)(pf_cu_context *);
} host_calls;

static int load_host_calls(void **state)
{
    (void)state;
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    assert_non_null(library);
    *(void **)&host_calls.create_context = dlsym(library, "cuCtxCreate_v2");
    *(void **)&host_calls.destroy_context = dlsym(library, "cuCtxDestroy_v2");
    *(void **)&host_calls.get_current = dlsym(library, "cuCtxGetCurrent");
    assert_true(host_calls.create_context && host_calls.destroy_context && host_calls.get_current);
    return 0;
}

static void assert_current(pf_cu_context expected)
{
    pf_cu_context current = NULL;
    if (on_gpu) {
        assert_int_equal(host_calls.get_current(&current), PF_CU_SUCCESS);
    } else {
        const pf_mock_object *push = pf_mock_newest(rig.mock, PF_CALL(push_context));
        current = push ? push->handle : NULL;
    }
    assert_ptr_equal(current, expected);
}

static pf_status borrow(pf_device **device, pf_cu_context context)
{
    const pf_cuda_platform mock = {.driver = rig.driver};
    return on_gpu ? pf_device_borrow_context(device, context)
                  : pf_cuda_borrow(device, &mock, context);
}

/* A whole life, in the lent context if there is one. `current` stays current between all calls. */
static void simulate(pf_cu_context lent, pf_cu_context current)
{
    pf_device *device = NULL;
    pf_simulation *simulation = NULL;
    assert_ok(lent ? borrow(&device, lent) : open_device(&device));
    assert_current(current);
    assert_true(!lent || as_cuda(device)->context == lent);
    assert_ok(pf_simulation_create(&simulation, rig.small, device));
    assert_current(current);
    assert_ok(pf_simulation_initialize(simulation));
    assert_ok(pf_simulation_step(simulation, STEPS));
    assert_flow_is_the_cpus(simulation);
    assert_current(current);
    assert_ok(pf_simulation_close(simulation));
    assert_current(current);
    pf_simulation_destroy(simulation);
    pf_device_destroy(device);
    assert_current(current);
}

/* Starts with `context` current, and ends with none. */
static void simulate_beside_a_buffer(pf_cu_context context)
{
    static uint32_t written[HOST_WORDS];
    static uint32_t found[HOST_WORDS];
    pf_cu_stream stream = NULL;
    pf_cu_address buffer = 0;
    pf_cu_context popped = NULL;
    for (uint32_t i = 0; i < HOST_WORDS; i++)
        written[i] = 2654435761U * (i + 1);
    assert_cuda(create_stream, &stream, 0);
    assert_cuda(allocate, &buffer, sizeof written);
    assert_cuda(upload, buffer, written, sizeof written, stream);
    assert_cuda(wait, stream);

    for (int lends = 0; lends < 2; lends++) {
        print_message("the context is %s\n", lends ? "lent" : "not lent");
        simulate(lends ? context : NULL, context);
        assert_cuda(pop_context, &popped);
        simulate(lends ? context : NULL, NULL);
        assert_cuda(push_context, context);
        memset(found, 0, sizeof found);
        assert_cuda(download, found, buffer, sizeof found, stream);
        assert_cuda(wait, stream);
        assert_memory_equal(found, written, sizeof found);
    }
    assert_cuda(free_memory, buffer);
    assert_cuda(destroy_stream, stream);
    assert_cuda(pop_context, &popped);
}

/* The rig's device stands for the host here: its retain is the only one but those under test. */
static void the_primary_context_survives(void **state)
{
    (void)state;
    assert_cuda(push_context, rig.context);
    simulate_beside_a_buffer(rig.context);
}

/* Without the rig's device, each of our releases of the primary context is its last. */
static void the_hosts_own_context_survives(void **state)
{
    (void)state;
    pf_cu_context context = NULL;
    const pf_cu_device handle = as_cuda(rig.device)->handle;
    pf_device_destroy(rig.device);
    rig.device = NULL;
    if (on_gpu) {
        assert_int_equal(host_calls.create_context(&context, 0, handle), PF_CU_SUCCESS);
    } else {
        context = (pf_cu_context)&rig.mock->host_context;
        assert_cuda(push_context, context);
    }
    simulate_beside_a_buffer(context);
    if (on_gpu)
        assert_int_equal(host_calls.destroy_context(context), PF_CU_SUCCESS);
}

#define scenario(test, end) cmocka_unit_test_setup_teardown(test, set_up, end)

int main(void)
{
    /* The illegal address comes last, since it ends the use of CUDA in this process. */
    const struct CMUnitTest tests[] = {
        scenario(the_hosts_own_context_survives, tear_down),
        scenario(the_primary_context_survives, tear_down),
        scenario(the_preflight_refuses_a_full_device, tear_down_with_memory),
        scenario(memory_runs_out_after_the_preflight, tear_down_with_memory),
        scenario(an_illegal_address_fails_the_whole_context, tear_down)};
    const int failures = cmocka_run_group_tests_name("mock", tests, NULL, NULL);
    int gpus = 0;
    if (pf_device_count_gpus(&gpus) == PF_OK && gpus == 0) {
        print_message("skipped: %s\n", pf_last_error());
        return failures > 0 ? failures : TEST_SKIPPED;
    }
    on_gpu = true;
    return failures + cmocka_run_group_tests_name("GPU", tests, load_host_calls, NULL);
}
