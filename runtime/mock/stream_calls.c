/* The mock driver's calls on streams, their captures and their events. */
#include "runtime/mock/mock.h"

#include "runtime/base/host.h"

void pf_mock_forbid_capture(pf_mock *mock, const pf_mock_stream *stream)
{
    for (pf_mock_object *object = mock->newest; object; object = object->older)
        if (object->maker == PF_CALL(create_stream) && (!stream || stream == &object->stream) &&
            !pf_mock_require(mock, !object->stream.capture, PF_CU_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                             "a stream is being captured"))
            object->stream.capture_broken = true;
}

static pf_mock_stream *find_uncaptured(pf_mock *mock, pf_cu_stream handle)
{
    pf_mock_stream *stream = pf_mock_find_stream(mock, handle);
    if (!stream || !stream->capture)
        return stream;
    pf_mock_forbid_capture(mock, stream);
    return NULL;
}

static pf_cu_result create_stream(pf_cu_stream *stream, unsigned flags)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(create_stream), PF_IN_CONTEXT);
    pf_mock_object *object = pf_mock_make(mock, PF_MOCK_STREAM);
    if (object) {
        object->stream.flags = flags;
        *stream = object->handle;
    }
    return pf_mock_end(mock);
}

/* A stream knows its context, so none need be current. */
static pf_cu_result destroy_stream(pf_cu_stream stream)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(destroy_stream), PF_ANYWHERE);
    pf_mock_object *object = pf_mock_find(mock, PF_CALL(create_stream), stream);
    if (object &&
        pf_mock_require(mock, stream, PF_CU_ERROR_INVALID_HANDLE, "it is the default stream")) {
        pf_mock_finish(mock, &object->stream);
        pf_mock_remove(mock, object);
    }
    return pf_mock_end(mock);
}

static pf_cu_result wait_for_stream(pf_cu_stream handle)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(wait), PF_IN_CONTEXT);
    pf_mock_stream *stream = find_uncaptured(mock, handle);
    if (stream)
        pf_mock_wait(mock, stream);
    return pf_mock_end(mock);
}

static pf_cu_result begin_capture(pf_cu_stream handle, unsigned mode)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(begin_capture), PF_IN_CONTEXT);
    pf_mock_stream *stream = pf_mock_find_stream(mock, handle);
    (void)mode; /* the mock keeps the strictest rules in each */
    if (stream &&
        pf_mock_require(mock, handle, PF_CU_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                        "it is the default stream") &&
        pf_mock_require(mock, !stream->capture, PF_CU_ERROR_ILLEGAL_STATE,
                        "the stream is being captured already") &&
        (stream->capture = pf_mock_make(mock, PF_MOCK_GRAPH)))
        stream->capture_broken = false;
    return pf_mock_end(mock);
}

/* A capture ends even when this call fails. */
static pf_cu_result end_capture(pf_cu_stream handle, pf_cu_graph *graph)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(end_capture), PF_IN_CONTEXT);
    pf_mock_stream *stream = pf_mock_find_stream(mock, handle);
    *graph = NULL;
    if (stream && pf_mock_require(mock, stream->capture, PF_CU_ERROR_ILLEGAL_STATE,
                                  "the stream is not being captured")) {
        if (stream->capture_broken)
            pf_mock_fail(mock, PF_CU_ERROR_STREAM_CAPTURE_INVALIDATED);
        stream->capture->maker = PF_CALL(create_graph);
        if (pf_mock_ok(mock))
            *graph = stream->capture->handle;
        else
            pf_mock_remove(mock, stream->capture);
        stream->capture = NULL;
    }
    return pf_mock_end(mock);
}

static pf_cu_result is_capturing(pf_cu_stream handle, unsigned *state)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(is_capturing), PF_IN_CONTEXT);
    const pf_mock_stream *stream = pf_mock_find_stream(mock, handle);
    if (stream && pf_mock_ok(mock))
        *state = !stream->capture         ? (unsigned)PF_CU_STREAM_CAPTURE_STATUS_NONE
                 : stream->capture_broken ? (unsigned)PF_CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                          : (unsigned)PF_CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return pf_mock_end(mock);
}

static pf_cu_result create_event(pf_cu_event *event, unsigned flags)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(create_event), PF_IN_CONTEXT);
    (void)pf_mock_require(mock, flags == 0, PF_CU_ERROR_NOT_SUPPORTED, "the flags are not 0");
    const pf_mock_object *object = pf_mock_make(mock, PF_MOCK_EVENT);
    if (object)
        *event = object->handle;
    return pf_mock_end(mock);
}

static pf_cu_result destroy_event(pf_cu_event event)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(destroy_event), PF_IN_CONTEXT);
    (void)pf_mock_destroy_object(mock, PF_CALL(create_event), event);
    return pf_mock_end(mock);
}

/* The stream's work runs now, so that the host's clock can stand for the device's. */
static pf_cu_result record_event(pf_cu_event event, pf_cu_stream handle)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(record_event), PF_IN_CONTEXT);
    pf_mock_object *object = pf_mock_find(mock, PF_CALL(create_event), event);
    pf_mock_stream *stream = find_uncaptured(mock, handle);
    if (object && stream && pf_mock_ok(mock)) {
        pf_mock_finish(mock, stream);
        object->recorded_at = pf_host_seconds();
    }
    return pf_mock_end(mock);
}

static pf_cu_result get_elapsed_time(float *milliseconds, pf_cu_event start, pf_cu_event stop)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(get_elapsed_time), PF_IN_CONTEXT);
    const pf_mock_object *first = pf_mock_find(mock, PF_CALL(create_event), start);
    const pf_mock_object *last = pf_mock_find(mock, PF_CALL(create_event), stop);
    if (first && last &&
        pf_mock_require(mock, first->recorded_at > 0 && last->recorded_at > 0,
                        PF_CU_ERROR_INVALID_HANDLE, "an event was never recorded") &&
        pf_mock_ok(mock))
        *milliseconds = (float)(1e3 * (last->recorded_at - first->recorded_at));
    return pf_mock_end(mock);
}

void pf_mock_bind_stream_calls(pf_cuda_driver *driver)
{
    driver->create_stream = create_stream;
    driver->destroy_stream = destroy_stream;
    driver->wait = wait_for_stream;
    driver->begin_capture = begin_capture;
    driver->end_capture = end_capture;
    driver->is_capturing = is_capturing;
    driver->create_event = create_event;
    driver->destroy_event = destroy_event;
    driver->record_event = record_event;
    driver->get_elapsed_time = get_elapsed_time;
}
