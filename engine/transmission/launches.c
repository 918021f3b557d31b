/* A request's work on the device, and the status that it leaves. */
#include "engine/transmission/request.h"

#include <inttypes.h>

_Static_assert((int)PF_PLACE_host == PF_BEAM_HOST_SCALAR &&
                   (int)PF_PLACE_scalar == PF_BEAM_DEVICE_SCALAR &&
                   (int)PF_PLACE_array == PF_BEAM_ARRAY,
               "a beam's kind is its place");
_Static_assert(sizeof(pf_operator_arguments) <= PF_MAX_ARGUMENT_BYTES, "they fit a launch");
_Static_assert(PF_CAUSE_COUNT < 1 << PF_STATUS_INDEX_SHIFT, "a cause fits a status");

/* Later calls share this number, and so are ordered by their indices alone. */
static const uint64_t LAST_CALL = UINT64_MAX >> PF_STATUS_CALL_SHIFT;

#define NOT_NEGATIVE "is negative or not finite; it must be a finite number from 0 up"
#define POSITIVE "is zero, negative or not finite; it must be a finite number above 0"
#define FINITE "is not finite; it must be a finite number"
#define TOO_LARGE "is too large for FP32; scale the seeds down"

static const struct {
    const char *array, *complaint;
} causes[PF_CAUSE_COUNT] = {
    [PF_CAUSE_DEPTH] = {"depth", NOT_NEGATIVE},
    [PF_CAUSE_REMOVED] = {"removed", "is out of range; it must be at least 0 and below 1"},
    [PF_CAUSE_COUNTS] = {"counts", POSITIVE},
    [PF_CAUSE_BEAM] = {"beam.values", NOT_NEGATIVE},
    [PF_CAUSE_DIVISOR] = {"beam.values", POSITIVE},
    [PF_CAUSE_INVERSE_SEED] = {"seed", FINITE},
    [PF_CAUSE_SEED + PF_SLOT_TRANSMISSION] = {"seeds.transmission", FINITE},
    [PF_CAUSE_SEED + PF_SLOT_REMOVED] = {"seeds.removed", FINITE},
    [PF_CAUSE_SEED + PF_SLOT_COUNTS] = {"seeds.counts", FINITE},
    [PF_CAUSE_SEED + PF_SLOT_LOG] = {"seeds.log_transmission", FINITE},
    [PF_CAUSE_DEPTH_OVERFLOW] = {"depth_gradient", TOO_LARGE},
    [PF_CAUSE_REMOVED_OVERFLOW] = {"removed_gradient", TOO_LARGE},
    [PF_CAUSE_BEAM_OVERFLOW] = {"beam_gradient", TOO_LARGE}};

/* Waits, and reports and clears one of the two statuses. */
static pf_status collect(pf_transmission *workspace, pf_checking which)
{
    pf_queue *queue = workspace->queue;
    uint64_t *status = workspace->statuses + which;
    PF_TRY(pf_queue_download(queue, workspace->fetched, status, sizeof *status));
    PF_TRY(pf_queue_wait(queue));
    const uint64_t word = *workspace->fetched;
    if (word == UINT64_MAX)
        return PF_OK;
    PF_TRY(pf_queue_fill(queue, status, UINT32_MAX, sizeof *status / sizeof(uint32_t)));
    PF_TRY(pf_queue_wait(queue));
    const uint64_t cause = word % (1U << PF_STATUS_INDEX_SHIFT);
    if (cause == PF_CAUSE_NONE || cause >= PF_CAUSE_COUNT)
        return PF_FAIL(PF_ERROR_DEVICE, "the workspace's status was overwritten; look for an "
                                        "output that is shorter than its call's length");
    workspace->bad_index = (uint32_t)(word >> PF_STATUS_INDEX_SHIFT);
    return PF_FAIL(cause >= PF_CAUSE_DEPTH_OVERFLOW ? PF_ERROR_OVERFLOW : PF_ERROR_ARGUMENT,
                   "%s[%" PRId64 "] %s", causes[cause].array, workspace->bad_index,
                   causes[cause].complaint);
}

static pf_status launch(pf_transmission *workspace, const pf_kernel *kernel, int64_t groups,
                        const void *arguments, size_t bytes)
{
    pf_launch described = {.kernel = kernel, .groups = groups};
    memcpy(described.arguments, arguments, bytes);
    return pf_queue_launch(workspace->queue, &described);
}

static pf_status launch_pixels(pf_transmission *workspace, const pf_kernel *kernel,
                               const pf_operator_arguments *arguments)
{
    const int64_t length = arguments->length;
    const int64_t groups = (length + arguments->group_pixels - 1) / arguments->group_pixels;
    return groups > 0 ? launch(workspace, kernel, groups, arguments, sizeof *arguments) : PF_OK;
}

static pf_status launch_sums(pf_transmission *workspace, const pf_request *request,
                             pf_status_slot status)
{
    double *values = workspace->scratch;
    int64_t count = pf_tiles_of(request->length);
    for (; count > PF_TILE; values += count, count = pf_tiles_of(count)) {
        const pf_sum_arguments round = {values, values + count, NULL, status, (uint32_t)count};
        PF_TRY(launch(workspace, workspace->sum, pf_tiles_of(count), &round, sizeof round));
    }
    const pf_sum_arguments last = {values, NULL, request->outputs[PF_SLOT_BEAM_GRADIENT], status,
                                   (uint32_t)count};
    return launch(workspace, workspace->sum, 1, &last, sizeof last);
}

static pf_operator_arguments arguments_of(const pf_transmission *workspace,
                                          const pf_request *request)
{
    pf_operator_arguments arguments = {
        .input = request->input,
        .beam = request->beam.values,
        .status = {workspace->statuses + request->checking,
                   workspace->unchecked_calls << PF_STATUS_CALL_SHIFT},
        .host_beam = request->beam.value,
        .length = (uint32_t)request->length,
        .group_pixels = (uint32_t)workspace->threads * PF_THREAD_PIXELS,
        .operation = request->operation,
        .place = request->beam.kind};
    memcpy((void *)arguments.seeds, (const void *)request->seeds, sizeof arguments.seeds);
    memcpy((void *)arguments.outputs, (const void *)request->outputs, sizeof arguments.outputs);
    if (pf_request_sums(request)) {
        arguments.tile_sums = workspace->scratch;
        arguments.outputs[PF_SLOT_BEAM_GRADIENT] = NULL;
    }
    uintptr_t addresses = (uintptr_t)arguments.input;
    addresses |= request->beam.kind == PF_BEAM_ARRAY ? (uintptr_t)arguments.beam : 0;
    for (int slot = 0; slot < PF_SLOTS; slot++)
        addresses |= (uintptr_t)arguments.seeds[slot] | (uintptr_t)arguments.outputs[slot];
    arguments.aligned = addresses % (PF_THREAD_PIXELS * sizeof(float)) == 0;
    return arguments;
}

static pf_status run_unchecked(pf_transmission *workspace, const void *context)
{
    const pf_request *request = context;
    const pf_operator_arguments arguments = arguments_of(workspace, request);
    unsigned set = 0;
    for (int slot = 0; slot < PF_SLOTS; slot++)
        set |= request->outputs[slot] ? 1U << slot : 0;
    PF_TRY(launch_pixels(workspace, workspace->kernels[request->operation][set][arguments.place],
                         &arguments));
    return pf_request_sums(request) ? launch_sums(workspace, request, arguments.status) : PF_OK;
}

static pf_status run_checked(pf_transmission *workspace, const void *context)
{
    const pf_request *request = context;
    const pf_operands operands = pf_request_operands(request);
    const pf_operator_arguments arguments = arguments_of(workspace, request);
    PF_TRY(pf_transmission_require_no_capture(workspace));
    for (const pf_operand *one = operands.items; one < operands.items + operands.count; one++)
        PF_TRY(pf_transmission_require_reach(workspace, one->name, one->start, one->length));
    PF_TRY(launch_pixels(workspace, workspace->check, &arguments));
    PF_TRY(collect(workspace, PF_CHECKED));
    PF_TRY(run_unchecked(workspace, request));
    return collect(workspace, PF_CHECKED);
}

pf_status pf_request_run(pf_transmission *workspace, const pf_request *request)
{
    workspace->bad_index = -1;
    PF_TRY(pf_transmission_require_health(workspace));
    PF_TRY(pf_request_check(request, workspace->info.capacity));
    if (request->checking == PF_CHECKED)
        return pf_transmission_enter(workspace, run_checked, request);
    workspace->unchecked_calls += workspace->unchecked_calls < LAST_CALL;
    return pf_transmission_enter(workspace, run_unchecked, request);
}

static pf_status read_status(pf_transmission *workspace, const void *context)
{
    (void)context;
    PF_TRY(pf_transmission_require_no_capture(workspace));
    workspace->unchecked_calls = 0;
    return collect(workspace, PF_UNCHECKED);
}

pf_status pf_transmission_status(pf_transmission *workspace)
{
    PF_REQUIRE(workspace);
    workspace->bad_index = -1;
    return pf_transmission_enter(workspace, read_status, NULL);
}

int64_t pf_transmission_bad_index(const pf_transmission *workspace)
{
    return workspace ? workspace->bad_index : -1;
}
