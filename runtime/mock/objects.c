/* The list of all that is alive in a mock. */
#include "runtime/mock/mock.h"

#include <stdlib.h>

void *pf_mock_new_handle(pf_mock *mock)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): NVIDIA's handles are pointers */
    return (void *)++mock->handles;
}

pf_mock_object *pf_mock_make(pf_mock *mock, pf_mock_kind kind)
{
    pf_mock_object *object = pf_mock_ok(mock) ? pf_mock_allocate(mock, sizeof *object) : NULL;
    if (!object)
        return NULL;
    object->older = mock->newest;
    object->resource = (pf_mock_resource){.kind = kind, .call = mock->entry.call};
    object->maker = mock->call;
    object->handle = pf_mock_new_handle(mock);
    mock->newest = object;
    return object;
}

pf_mock_object *pf_mock_find(pf_mock *mock, pf_mock_call maker, const void *handle)
{
    for (pf_mock_object *object = mock->newest; object; object = object->older)
        if (object->maker == maker && object->handle == handle)
            return object;
    if (maker == PF_CALL(allocate) || maker == PF_CALL(allocate_pinned))
        (void)pf_mock_require(mock, false, PF_CU_ERROR_INVALID_VALUE,
                              "the memory was freed already, or never allocated");
    else
        (void)pf_mock_require(mock, false,
                              maker == PF_NVRTC_CALL(create_program)
                                  ? PF_NVRTC_ERROR_INVALID_PROGRAM
                                  : PF_CU_ERROR_INVALID_HANDLE,
                              "the handle was destroyed already, or never created");
    return NULL;
}

pf_mock_stream *pf_mock_find_stream(pf_mock *mock, pf_cu_stream handle)
{
    if (!handle && !mock->has_default_stream) {
        pf_mock_object *made = pf_mock_make(mock, PF_MOCK_ANY_KIND);
        if (!made)
            return NULL;
        made->maker = PF_CALL(create_stream);
        made->handle = NULL;
        mock->has_default_stream = true;
    }
    pf_mock_object *object = pf_mock_find(mock, PF_CALL(create_stream), handle);
    return object ? &object->stream : NULL;
}

pf_mock_object *pf_mock_newest(const pf_mock *mock, pf_mock_call maker)
{
    for (pf_mock_object *object = mock->newest; object; object = object->older)
        if (object->maker == maker &&
            (maker != PF_CALL(push_context) || pthread_equal(object->pusher, pthread_self())))
            return object;
    return NULL;
}

pf_mock_object *pf_mock_memory_at(const pf_mock *mock, pf_mock_call maker, uint64_t address)
{
    for (pf_mock_object *object = mock->newest; object; object = object->older)
        if (object->maker == maker && address - object->resource.address < object->resource.bytes)
            return object;
    return NULL;
}

void pf_mock_remove(pf_mock *mock, pf_mock_object *object)
{
    pf_mock_object **link = &mock->newest;
    while (*link != object)
        link = &(*link)->older;
    *link = object->older;
    if (object->maker == PF_CALL(create_stream))
        pf_mock_drop_work(&object->stream);
    free(object->contents);
    free(object);
}

bool pf_mock_destroy_object(pf_mock *mock, pf_mock_call maker, const void *handle)
{
    pf_mock_object *object = pf_mock_find(mock, maker, handle);
    if (object && !mock->refused)
        pf_mock_remove(mock, object);
    return !mock->refused;
}

static bool is_listed(const pf_mock_object *object, pf_mock_kind kind)
{
    const pf_mock_kind own = object->resource.kind;
    return own != PF_MOCK_ANY_KIND && (kind == PF_MOCK_ANY_KIND || kind == own);
}

static int64_t count_listed(const pf_mock *mock, pf_mock_kind kind)
{
    int64_t count = 0;
    for (const pf_mock_object *object = mock->newest; object; object = object->older)
        count += is_listed(object, kind);
    return count;
}

int64_t pf_mock_count_resources(pf_mock *mock, pf_mock_kind kind)
{
    if (!mock)
        return 0;
    pf_mock_lock(mock);
    const int64_t count = count_listed(mock, kind);
    pf_mock_unlock(mock);
    return count;
}

bool pf_mock_resource_at(pf_mock *mock, pf_mock_kind kind, int64_t index,
                         pf_mock_resource *resource)
{
    if (!mock || !resource)
        return false;
    pf_mock_lock(mock);
    const int64_t count = count_listed(mock, kind);
    int64_t position = count;
    for (const pf_mock_object *object = mock->newest; object; object = object->older)
        if (is_listed(object, kind) && --position == index)
            *resource = object->resource;
    pf_mock_unlock(mock);
    return index >= 0 && index < count;
}
