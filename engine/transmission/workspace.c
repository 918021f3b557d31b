/* The life of a workspace. */
#include "engine/transmission/workspace.h"

#include "kernels_src/sources.h"
#include "kernels_src/transmission/host.h"
#include "runtime/base/memory.h"
#include "runtime/base/modes.h"

#include <inttypes.h>
#include <stdio.h>

enum { STATUSES = 2, GRAIN_GROUPS = 16 };

static pf_status load(pf_transmission *workspace, const char *name, int threads,
                      pf_host_kernel *host, const pf_kernel **kernel)
{
    char variant[32];
    (void)snprintf(variant, sizeof variant, "PF_THREADS=%d", workspace->threads);
    const pf_kernel_request request = {.name = name,
                                       .file = "kernels_src/transmission/operator.cu",
                                       .variant = variant,
                                       .threads = threads,
                                       .host = host,
                                       .host_grain = GRAIN_GROUPS};
    return pf_queue_load(workspace->queue, &request, kernel);
}

#define ENTRY(operation, set, place)                                                               \
    {#operation "_" #set "_" #place, PF_OPERATION_##operation, set, PF_PLACE_##place},

static pf_status load_kernels(pf_transmission *workspace)
{
    static const struct {
        const char *name;
        int operation, set, place;
    } entries[] = {PF_OPERATOR_KERNELS(ENTRY)};
    const pf_operator_functions host = pf_host_operator(pf_best_instruction_set());
    for (size_t k = 0; k < PF_COUNT_OF(entries); k++)
        PF_TRY(load(workspace, entries[k].name, workspace->threads, host.operate,
                    &workspace->kernels[entries[k].operation][entries[k].set][entries[k].place]));
    PF_TRY(load(workspace, "check", workspace->threads, host.check, &workspace->check));
    return load(workspace, "sum", PF_TILE, host.sum, &workspace->sum);
}

static pf_status equip(pf_transmission *workspace, const void *context)
{
    (void)context;
    const pf_transmission_info *info = &workspace->info;
    pf_queue *queue = workspace->queue;
    void *statuses = NULL;
    void *scratch = NULL;
    void *fetched = NULL;
    PF_TRY(pf_transmission_require_no_capture(workspace));
    PF_TRY(load_kernels(workspace));
    PF_TRY(pf_queue_allocate(queue, info->status_bytes, &statuses));
    PF_TRY(pf_queue_allocate(queue, info->scratch_bytes, &scratch));
    PF_TRY(pf_queue_allocate_pinned(queue, sizeof *workspace->fetched, &fetched));
    workspace->statuses = statuses;
    workspace->scratch = scratch;
    workspace->fetched = fetched;
    PF_TRY(pf_queue_fill(queue, statuses, UINT32_MAX, info->status_bytes / sizeof(uint32_t)));
    return pf_queue_wait(queue); /* a graph may later run on another stream */
}

static uint64_t scratch_bytes_for(int64_t capacity)
{
    int64_t sums = pf_tiles_of(capacity);
    for (int64_t count = sums; count > PF_TILE; count = pf_tiles_of(count))
        sums += pf_tiles_of(count);
    return (uint64_t)sums * sizeof(double);
}

static pf_status open_queue(pf_transmission *workspace, pf_device *device, void *stream)
{
    workspace->sources = (pf_sources){pf_source_count, pf_source_names, pf_source_texts};
    const pf_modes caller = pf_modes_enter();
    const pf_status status =
        pf_queue_borrow(&workspace->queue, device, &workspace->sources, stream);
    pf_modes_leave(&caller);
    return status;
}

pf_status pf_transmission_create_with(pf_transmission **created, pf_device *device,
                                      int64_t capacity, void *cuda_stream, int threads)
{
    if (capacity < 0 || capacity > PF_TRANSMISSION_MAX_LENGTH)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "the capacity is %" PRId64 "; it must be from 0 to %" PRId64
                       ", so split a longer array into several calls",
                       capacity, PF_TRANSMISSION_MAX_LENGTH);
    pf_transmission *workspace = NULL;
    PF_TRY(PF_NEW(workspace, 1));
    workspace->info = (pf_transmission_info){.capacity = capacity,
                                             .status_bytes = STATUSES * sizeof(uint64_t),
                                             .scratch_bytes = scratch_bytes_for(capacity)};
    workspace->threads = threads;
    workspace->bad_index = -1;
    pf_status status = open_queue(workspace, device, cuda_stream);
    if (status == PF_OK)
        status = pf_transmission_enter(workspace, equip, NULL);
    if (status == PF_OK)
        *created = workspace;
    else
        pf_transmission_destroy(workspace);
    return status;
}

pf_status pf_transmission_create(pf_transmission **created, pf_device *device, int64_t capacity,
                                 void *cuda_stream)
{
    PF_REQUIRE(created);
    *created = NULL;
    PF_REQUIRE(device);
    return pf_transmission_create_with(created, device, capacity, cuda_stream,
                                       PF_TRANSMISSION_THREADS);
}

/* It cannot report a failure, so it leaves the thread's message as it was. */
void pf_transmission_destroy(pf_transmission *workspace)
{
    if (!workspace)
        return;
    char message[PF_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", pf_last_error());
    const pf_modes caller = pf_modes_enter();
    if (pf_queue_close(&workspace->queue) != PF_OK)
        pf_set_error("%s", message);
    pf_queue_abandon(workspace->queue);
    pf_modes_leave(&caller);
    pf_free(workspace);
}

const pf_transmission_info *pf_transmission_describe(const pf_transmission *workspace)
{
    return workspace ? &workspace->info : NULL;
}

pf_status pf_transmission_require_health(const pf_transmission *workspace)
{
    return workspace->failure == PF_OK
               ? PF_OK
               : PF_FAIL(workspace->failure, "%s", workspace->failure_message);
}

pf_status pf_transmission_enter(pf_transmission *workspace, pf_transmission_work *work,
                                const void *context)
{
    PF_TRY(pf_transmission_require_health(workspace));
    const pf_modes caller = pf_modes_enter();
    pf_status refusal = PF_OK;
    pf_status failure = pf_queue_enter(workspace->queue);
    if (failure == PF_OK) {
        const pf_status status = work(workspace, context);
        const bool of_device = status == PF_ERROR_DEVICE || status == PF_ERROR_DEVICE_MEMORY;
        refusal = of_device ? PF_OK : status;
        failure = pf_queue_leave_after(workspace->queue, of_device ? status : PF_OK);
    }
    pf_modes_leave(&caller);
    if (failure == PF_OK)
        return refusal;
    workspace->failure = failure;
    (void)snprintf(workspace->failure_message, sizeof workspace->failure_message, "%s",
                   pf_last_error());
    return failure;
}

pf_status pf_transmission_require_no_capture(pf_transmission *workspace)
{
    bool capturing = false;
    PF_TRY(pf_queue_is_capturing(workspace->queue, &capturing));
    if (capturing)
        return PF_FAIL(PF_ERROR_STATE, "the stream is being captured, and this call would wait or "
                                       "allocate; only PF_UNCHECKED calls can go into a graph");
    return PF_OK;
}

pf_status pf_transmission_require_reach(pf_transmission *workspace, const char *name,
                                        const float *array, int64_t length)
{
    bool reaches = false;
    PF_TRY(pf_queue_reaches(workspace->queue, array, &reaches));
    if (!reaches)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "%s is not in the device's memory; copy it there first, as with "
                       "pf_transmission_allocate and pf_transmission_upload",
                       name);
    PF_TRY(pf_queue_reaches(workspace->queue, array + (length - 1), &reaches));
    if (!reaches)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "%s ends before element %" PRId64 "; give a length that it holds", name,
                       length - 1);
    return PF_OK;
}
