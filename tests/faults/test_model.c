/* Random sequences of calls, legal or not and with faults, against a model of the lifecycle. */
#include "runtime/base/memory.h"
#include "tests/support/rig.h"

/* The wall's velocity is not finite after time 12, so step 13 diverges. */
#define DOOMED_TUNNEL                                                                              \
    "units: lattice\ndomain: {size: [16, 12]}\nfluid: {viscosity: 0.05}\n"                         \
    "faces: {x_min: {type: inlet, velocity: [0.03, 0]}, x_max: outlet,\n"                          \
    "        y_max: {type: wall, velocity: ['0.01*sqrt(12 - t)', 0]}}\n"                           \
    "bodies: [{name: b, shape: circle, center: [7.2, 6.1], radius: 1.5}]\n"                        \
    "refine: [{level: 1, around: b, distance: 2}]\noutput: {sample_every_steps: 2}\n"

enum { LAST_GOOD_STEP = 12, SAMPLE_EVERY = 2, LEVELS = 2, SEQUENCES = 400, CALLS = 40 };

typedef enum { INITIALIZE, UPLOAD, STEP, SCALE, HASH, TOTALS, FORCE, CLOSE, VERB_COUNT } verb;

/* Each strikes the first such call, if the library's call makes one. */
typedef enum { NONE, PUSH, LAUNCH, WAIT, POP, FREE, KERNEL, HOST, FAULT_COUNT } fault;

typedef struct {
    verb verb;
    bool bad_argument;
    int64_t steps;
    bool ruinous;
    fault fault;
} call;

/* ---- The model ---- */

typedef struct {
    pf_state state;
    int64_t steps;
    int64_t samples;
    bool measured;
    bool ruinous;
    bool context_lost;
} model;

static pf_status refusal_in(pf_state state)
{
    if (state == PF_STATE_FAILED)
        return PF_ERROR_DEVICE;
    return state == PF_STATE_DIVERGED ? PF_ERROR_DIVERGED : PF_ERROR_STATE;
}

static bool accepts(pf_state state, verb asked)
{
    if (state == PF_STATE_CREATED)
        return asked == INITIALIZE || asked == UPLOAD || asked == SCALE;
    return state == PF_STATE_READY || (state == PF_STATE_DIVERGED && asked != STEP);
}

static pf_status model_failure(model *flow)
{
    flow->state = PF_STATE_FAILED;
    return PF_ERROR_DEVICE;
}

static pf_status model_close(model *flow, fault armed)
{
    if (flow->state == PF_STATE_CLOSED)
        return PF_OK;
    if (armed == PUSH)
        return model_failure(flow);
    flow->state = PF_STATE_CLOSED;
    return armed == POP || armed == FREE || flow->context_lost ? PF_ERROR_DEVICE : PF_OK;
}

static pf_status model_step(model *flow, int64_t steps)
{
    const int64_t last_good = flow->ruinous ? flow->steps : LAST_GOOD_STEP;
    flow->measured = flow->steps + steps <= last_good;
    const int64_t end = flow->measured ? flow->steps + steps : last_good;
    flow->samples = end / SAMPLE_EVERY - flow->steps / SAMPLE_EVERY;
    flow->steps = end;
    flow->state = flow->measured ? PF_STATE_READY : PF_STATE_DIVERGED;
    return flow->measured ? PF_OK : PF_ERROR_DIVERGED;
}

static pf_status model_device_work(model *flow, const call *made)
{
    const bool restarts = made->verb == INITIALIZE || made->verb == UPLOAD;
    if (made->fault == PUSH)
        return model_failure(flow);
    if (restarts || made->verb == STEP)
        flow->samples = 0;
    if (restarts)
        flow->measured = false;
    flow->context_lost = made->fault == KERNEL && (made->verb == STEP || made->verb == INITIALIZE);
    if (flow->context_lost || made->fault == WAIT || (made->fault == LAUNCH && made->verb == STEP))
        return model_failure(flow);
    if (restarts)
        *flow = (model){PF_STATE_READY, .ruinous = flow->ruinous};
    const pf_status status = made->verb == STEP ? model_step(flow, made->steps) : PF_OK;
    return made->fault == POP ? model_failure(flow) : status;
}

static pf_status model_call(model *flow, const call *made)
{
    if (made->bad_argument)
        return PF_ERROR_ARGUMENT;
    if (made->verb == CLOSE)
        return model_close(flow, made->fault);
    if (made->verb == FORCE && flow->state != PF_STATE_DIVERGED)
        return flow->measured ? PF_OK : PF_ERROR_STATE;
    if (made->verb == FORCE || !accepts(flow->state, made->verb))
        return refusal_in(flow->state);
    if (made->verb == SCALE)
        flow->ruinous = made->ruinous;
    else if (made->verb == STEP && made->steps == 0)
        flow->samples = 0;
    else
        return model_device_work(flow, made);
    return PF_OK;
}

/* A refused allocation changes nothing, unless an upload had reached the device. */
static pf_status model_refusal(model *flow, const call *made, bool reached_device)
{
    if (made->verb == UPLOAD && reached_device)
        *flow = (model){PF_STATE_CREATED, .ruinous = flow->ruinous};
    return PF_ERROR_HOST_MEMORY;
}

/* ---- The library ---- */

static pf_populations start[LEVELS];
static state_hash hashes[LAST_GOOD_STEP + 1]; /* from the CPU */

static pf_status make(pf_simulation *flow, const call *made, state_hash *hash)
{
    const bool bad = made->bad_argument;
    pf_totals totals;
    pf_force force;
    switch (made->verb) {
    case INITIALIZE: return pf_simulation_initialize(bad ? NULL : flow);
    case UPLOAD: return pf_simulation_initialize_populations(flow, start, bad ? 1 : LEVELS);
    case STEP: return pf_simulation_step(flow, bad ? -1 - made->steps : made->steps);
    case SCALE:
        return pf_simulation_set_velocity_scale(flow, bad ? "y_min" : "x_min",
                                                made->ruinous ? RUINOUS_SCALE : 1);
    case HASH: return pf_simulation_hash(flow, bad ? NULL : hash->text);
    case TOTALS: return pf_simulation_totals(flow, bad ? NULL : &totals);
    case FORCE: return pf_simulation_force(flow, bad ? "c" : "b", PF_MEAN, &force);
    default: return pf_simulation_close(bad ? NULL : flow);
    }
}

static void arm(pf_mock *mock, fault chosen, uint64_t *seed)
{
    static const char *const names[FAULT_COUNT] = {[PUSH] = "cuCtxPushCurrent",
                                                   [LAUNCH] = "cuGraphLaunch",
                                                   [WAIT] = "cuStreamSynchronize",
                                                   [POP] = "cuCtxPopCurrent",
                                                   [FREE] = "cuMemFree"};
    pf_mock_clear_faults(mock);
    pf_mock_clear_log(mock);
    const pf_mock_repeat repeat = draw(seed, 2) ? PF_MOCK_ONCE : PF_MOCK_FROM_THEN_ON;
    if (names[chosen])
        assert_ok(pf_mock_fail_call(mock, names[chosen], 1, PF_MOCK_UNKNOWN_ERROR, repeat));
    if (chosen == KERNEL)
        assert_ok(pf_mock_fail_kernel(mock, 1 + draw(seed, LEVELS), PF_MOCK_ILLEGAL_ADDRESS));
    if (chosen == HOST)
        assert_ok(pf_mock_fail_host_allocation(1 + draw(seed, 1 + draw(seed, 24)), repeat));
}

/* What ends a simulation is rare, so that sequences spend long in the other states. */
static call draw_call(uint64_t *seed)
{
    static const verb verbs[] = {INITIALIZE, UPLOAD, STEP, STEP, STEP, SCALE, HASH, TOTALS, FORCE};
    call made = {.verb = verbs[draw(seed, PF_COUNT_OF(verbs))]};
    if (draw(seed, 40) == 0)
        made.verb = CLOSE;
    made.bad_argument = draw(seed, 8) == 0;
    made.steps = draw(seed, 8);
    made.ruinous = draw(seed, 4) == 0;
    if (draw(seed, made.verb == CLOSE ? 2 : 16) == 0)
        made.fault = (fault)draw(seed, FAULT_COUNT);
    else if (draw(seed, 6) == 0)
        made.fault = HOST;
    return made;
}

static bool agrees(const rig *setup, model *flow, const call *made)
{
    const bool was_failed = flow->state == PF_STATE_FAILED;
    const int64_t refusals = pf_mock_count_host_refusals();
    state_hash hash = {""};
    const pf_status status = make(setup->simulation, made, &hash);
    pf_mock_clear_host_fault();
    const bool reached_device = pf_mock_log_size(setup->mock) > 0;
    const pf_status expected = pf_mock_count_host_refusals() > refusals
                                   ? model_refusal(flow, made, reached_device)
                                   : model_call(flow, made);
    if (made->verb == HASH && status == PF_OK && flow->state == PF_STATE_READY &&
        strcmp(hash.text, hashes[flow->steps].text) != 0)
        return false;
    return status == expected && pf_simulation_state(setup->simulation) == flow->state &&
           pf_simulation_steps(setup->simulation) == flow->steps &&
           pf_simulation_sample_count(setup->simulation) == flow->samples &&
           (handles_held(setup->mock) == 0) == (flow->state == PF_STATE_CLOSED) &&
           !(made->bad_argument && reached_device) &&
           !(was_failed && work_since(setup->mock, 0) > 0);
}

typedef bool coverage[PF_STATE_CLOSED + 1][VERB_COUNT];

static void play(int sequence, coverage seen)
{
    uint64_t seed = (uint64_t)sequence;
    rig setup = rig_create(DOOMED_TUNNEL);
    model flow = {.state = PF_STATE_CREATED};
    for (int k = 0; k < CALLS; k++) {
        const call made = draw_call(&seed);
        const pf_state before = flow.state;
        seen[before][made.verb] = true;
        arm(setup.mock, made.fault, &seed);
        if (!agrees(&setup, &flow, &made))
            fail_msg(
                "sequence %d, call %d: verb %d with fault %d in state %d gave state %d at step "
                "%lld, and the model %d at %lld; the last error is \"%s\"",
                sequence, k, made.verb, made.fault, before, pf_simulation_state(setup.simulation),
                (long long)pf_simulation_steps(setup.simulation), flow.state, (long long)flow.steps,
                pf_last_error());
    }
    pf_mock_clear_faults(setup.mock);
    rig_finish(&setup);
}

static void random_calls_agree_with_the_model(void **state)
{
    (void)state;
    pf_simulation *reference = create_on("cpu:1", plan_of(DOOMED_TUNNEL));
    assert_ok(pf_simulation_initialize(reference));
    for (int l = 0; l < LEVELS; l++)
        start[l] = populations_of(reference, l, PF_POPULATIONS_DEVIATION);
    pf_simulation_destroy(reference);
    for (int step = 0; step <= LAST_GOOD_STEP; step++)
        hashes[step] = hash_on_cpu(DOOMED_TUNNEL, step);

    coverage seen = {{false}};
    for (int sequence = 0; sequence < SEQUENCES; sequence++)
        play(sequence, seen);
    assert_null(memchr(seen, false, sizeof seen));
    for (int l = 0; l < LEVELS; l++)
        test_free(start[l].values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_agree_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
