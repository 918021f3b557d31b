/* Device arrays for programs without CUDA calls of their own. */
#include "engine/transmission/workspace.h"

#include <inttypes.h>

typedef struct {
    int64_t length;
    float **array;
    pf_status *outcome; /* a lack of memory goes here, since it is no failure of the device */
} allocation;

typedef struct {
    int64_t length;
    const float *from;
    float *to;
} transfer;

static pf_status check_length(const pf_transmission *workspace, int64_t length)
{
    PF_TRY(pf_transmission_require_health(workspace));
    if (length < 0 || length > PTRDIFF_MAX / (int64_t)sizeof(float))
        return PF_FAIL(PF_ERROR_ARGUMENT, "the length is %" PRId64 "; it must be from 0 to %td",
                       length, PTRDIFF_MAX / (ptrdiff_t)sizeof(float));
    return PF_OK;
}

static pf_status allocate(pf_transmission *workspace, const void *context)
{
    const allocation *asked = context;
    void *address = NULL;
    PF_TRY(pf_transmission_require_no_capture(workspace));
    *asked->outcome =
        pf_queue_allocate(workspace->queue, (size_t)asked->length * sizeof(float), &address);
    *asked->array = address;
    return *asked->outcome == PF_ERROR_DEVICE ? PF_ERROR_DEVICE : PF_OK;
}

pf_status pf_transmission_allocate(pf_transmission *workspace, int64_t length, float **array)
{
    PF_REQUIRE(array);
    *array = NULL;
    PF_REQUIRE(workspace);
    PF_TRY(check_length(workspace, length));
    float *allocated = NULL;
    pf_status outcome = PF_OK;
    PF_TRY(pf_transmission_enter(workspace, allocate, &(allocation){length, &allocated, &outcome}));
    *array = allocated;
    return outcome;
}

static pf_status release(pf_transmission *workspace, const void *context)
{
    PF_TRY(pf_transmission_require_no_capture(workspace));
    return pf_queue_free(workspace->queue, *(float *const *)context);
}

pf_status pf_transmission_free(pf_transmission *workspace, float *array)
{
    PF_REQUIRE(workspace);
    PF_TRY(pf_transmission_require_health(workspace));
    if (!array)
        return PF_OK;
    if (!pf_queue_owns(workspace->queue, array))
        return PF_FAIL(PF_ERROR_ARGUMENT, "the array is freed already, or is not from this "
                                          "workspace's pf_transmission_allocate");
    return pf_transmission_enter(workspace, release, (const void *)&array);
}

static pf_status upload(pf_transmission *workspace, const void *context)
{
    const transfer *asked = context;
    PF_TRY(pf_transmission_require_no_capture(workspace));
    PF_TRY(pf_transmission_require_reach(workspace, "to_device", asked->to, asked->length));
    PF_TRY(pf_queue_upload(workspace->queue, asked->to, asked->from,
                           (size_t)asked->length * sizeof(float)));
    return pf_queue_wait(workspace->queue);
}

pf_status pf_transmission_upload(pf_transmission *workspace, int64_t length, const float *from_host,
                                 float *to_device)
{
    PF_REQUIRE(workspace);
    PF_TRY(check_length(workspace, length));
    if (length == 0)
        return PF_OK;
    PF_REQUIRE(from_host);
    PF_REQUIRE(to_device);
    return pf_transmission_enter(workspace, upload, &(transfer){length, from_host, to_device});
}

static pf_status download(pf_transmission *workspace, const void *context)
{
    const transfer *asked = context;
    PF_TRY(pf_transmission_require_no_capture(workspace));
    PF_TRY(pf_transmission_require_reach(workspace, "from_device", asked->from, asked->length));
    PF_TRY(pf_queue_download(workspace->queue, asked->to, asked->from,
                             (size_t)asked->length * sizeof(float)));
    return pf_queue_wait(workspace->queue);
}

pf_status pf_transmission_download(pf_transmission *workspace, int64_t length,
                                   const float *from_device, float *to_host)
{
    PF_REQUIRE(workspace);
    PF_TRY(check_length(workspace, length));
    if (length == 0)
        return PF_OK;
    PF_REQUIRE(from_device);
    PF_REQUIRE(to_host);
    return pf_transmission_enter(workspace, download, &(transfer){length, from_device, to_host});
}
