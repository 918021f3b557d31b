/* The mock driver's calls on memory. A device address is an address of the host. */
#include "runtime/mock/mock.h"

#include "runtime/base/host.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256, LARGE_BYTES = 64 << 20, NAN_BYTE = 0xff /* of a float and a double */ };

static pf_cu_result get_memory_info(size_t *free_bytes, size_t *total_bytes)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(get_memory_info), PF_IN_CONTEXT);
    if (pf_mock_ok(mock)) {
        *free_bytes = mock->free_bytes;
        *total_bytes = mock->free_bytes + mock->used_bytes;
    }
    return pf_mock_end(mock);
}

/* Filling more than the host has would get the process killed. */
static void *take_from_host(size_t bytes)
{
    void *memory = NULL;
    if ((bytes >= LARGE_BYTES && bytes > pf_host_read_memory("").free_bytes) ||
        posix_memalign(&memory, ALIGNMENT, bytes) != 0)
        return NULL;
    return memset(memory, NAN_BYTE, bytes);
}

static void *make_memory(pf_mock *mock, pf_mock_kind kind, size_t bytes)
{
    mock->entry.bytes = bytes;
    pf_mock_forbid_capture(mock, NULL);
    (void)pf_mock_require(mock, bytes > 0, PF_CU_ERROR_INVALID_VALUE, "the size is 0");
    pf_mock_object *object = pf_mock_make(mock, kind);
    if (!object)
        return NULL;
    if (kind == PF_MOCK_PINNED || bytes <= mock->free_bytes)
        object->contents = take_from_host(bytes);
    if (!object->contents) {
        pf_mock_remove(mock, object);
        pf_mock_fail(mock, PF_CU_ERROR_OUT_OF_MEMORY);
        return NULL;
    }
    object->handle = object->contents;
    object->resource.address = (uintptr_t)object->contents;
    object->resource.bytes = bytes;
    return object->contents;
}

static pf_cu_result allocate(pf_cu_address *address, size_t bytes)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(allocate), PF_IN_CONTEXT);
    const void *memory = make_memory(mock, PF_MOCK_BUFFER, bytes);
    if (memory) {
        *address = mock->entry.address = (uintptr_t)memory;
        mock->free_bytes -= bytes;
        mock->used_bytes += bytes;
    }
    return pf_mock_end(mock);
}

static pf_cu_result allocate_pinned(void **pinned, size_t bytes)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(allocate_pinned), PF_IN_CONTEXT);
    void *memory = make_memory(mock, PF_MOCK_PINNED, bytes);
    if (memory)
        *pinned = memory;
    return pf_mock_end(mock);
}

/* Any stream's work may use the memory, so all of it is finished first. Yields the bytes freed. */
static uint64_t release_memory(pf_mock *mock, pf_mock_call maker, const void *memory)
{
    pf_mock_object *object = pf_mock_find(mock, maker, memory);
    pf_mock_forbid_capture(mock, NULL);
    if (!object || mock->refused)
        return 0;
    for (pf_mock_object *other = mock->newest; other; other = other->older)
        if (other->maker == PF_CALL(create_stream))
            pf_mock_finish(mock, &other->stream);
    const uint64_t bytes = object->resource.bytes;
    pf_mock_remove(mock, object);
    return bytes;
}

static void *on_host(pf_cu_address address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it came from a pointer */
    return (void *)(uintptr_t)address;
}

static pf_cu_result free_memory(pf_cu_address address)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(free_memory), PF_IN_CONTEXT);
    const uint64_t bytes = release_memory(mock, PF_CALL(allocate), on_host(address));
    mock->entry.address = address;
    mock->free_bytes += bytes;
    mock->used_bytes -= bytes;
    return pf_mock_end(mock);
}

static pf_cu_result free_pinned(void *memory)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(free_pinned), PF_IN_CONTEXT);
    (void)release_memory(mock, PF_CALL(allocate_pinned), memory);
    return pf_mock_end(mock);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the driver's signature */
static pf_cu_result describe_pointer(unsigned count, unsigned *attributes, void **answers,
                                     pf_cu_address address)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(describe_pointer), PF_IN_CONTEXT);
    if (pf_mock_require(mock, count == 1 && *attributes == PF_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                        PF_CU_ERROR_NOT_SUPPORTED, "the mock lacks this attribute") &&
        pf_mock_ok(mock))
        *(unsigned *)*answers =
            pf_mock_memory_at(mock, PF_CALL(allocate), address)          ? PF_CU_MEMORYTYPE_DEVICE
            : pf_mock_memory_at(mock, PF_CALL(allocate_pinned), address) ? PF_CU_MEMORYTYPE_HOST
                                                                         : 0;
    return pf_mock_end(mock);
}

static void require_inside(pf_mock *mock, const pf_mock_object *memory, uint64_t address,
                           size_t bytes)
{
    const bool inside =
        memory && bytes <= memory->resource.bytes - (address - memory->resource.address);
    (void)pf_mock_require(mock, inside, PF_CU_ERROR_INVALID_VALUE,
                          "the range is not inside one allocation");
}

static void require_on_device(pf_mock *mock, pf_cu_address address, size_t bytes)
{
    require_inside(mock, pf_mock_memory_at(mock, PF_CALL(allocate), address), address, bytes);
}

static bool is_pinned(pf_mock *mock, const void *host, size_t bytes)
{
    const pf_mock_object *memory =
        pf_mock_memory_at(mock, PF_CALL(allocate_pinned), (uintptr_t)host);
    if (memory)
        require_inside(mock, memory, (uintptr_t)host, bytes);
    (void)pf_mock_require(mock,
                          host && !pf_mock_memory_at(mock, PF_CALL(allocate), (uintptr_t)host),
                          PF_CU_ERROR_INVALID_VALUE, "the host's side is not host memory");
    return memory != NULL;
}

/* Gives the stream of a call that works on this range of the device, or NULL. */
static pf_mock_stream *check_transfer(pf_mock *mock, pf_cu_address address, size_t bytes,
                                      pf_cu_stream stream)
{
    mock->entry.address = address;
    mock->entry.bytes = bytes;
    require_on_device(mock, address, bytes);
    return pf_mock_find_stream(mock, stream);
}

static pf_cu_result upload(pf_cu_address to, const void *from, size_t bytes, pf_cu_stream handle)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(upload), PF_IN_CONTEXT);
    pf_mock_stream *stream = check_transfer(mock, to, bytes, handle);
    const bool direct = is_pinned(mock, from, bytes);
    pf_mock_enqueue_copy(mock, stream, direct ? PF_COPY_DIRECT : PF_COPY_FROM_PAGEABLE, on_host(to),
                         from, bytes);
    return pf_mock_end(mock);
}

static pf_cu_result download(void *to, pf_cu_address from, size_t bytes, pf_cu_stream handle)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(download), PF_IN_CONTEXT);
    pf_mock_stream *stream = check_transfer(mock, from, bytes, handle);
    const bool direct = is_pinned(mock, to, bytes);
    pf_mock_enqueue_copy(mock, stream, direct ? PF_COPY_DIRECT : PF_COPY_TO_PAGEABLE, to,
                         on_host(from), bytes);
    return pf_mock_end(mock);
}

static pf_cu_result copy(pf_cu_address to, pf_cu_address from, size_t bytes, pf_cu_stream handle)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(copy), PF_IN_CONTEXT);
    pf_mock_stream *stream = check_transfer(mock, to, bytes, handle);
    require_on_device(mock, from, bytes);
    pf_mock_enqueue_copy(mock, stream, PF_COPY_DIRECT, on_host(to), on_host(from), bytes);
    return pf_mock_end(mock);
}

static pf_cu_result fill(pf_cu_address to, unsigned word, size_t words, pf_cu_stream handle)
{
    pf_mock *mock = pf_mock_begin(PF_CALL(fill), PF_IN_CONTEXT);
    const size_t bytes = words <= SIZE_MAX / sizeof word ? words * sizeof word : SIZE_MAX;
    pf_mock_stream *stream = check_transfer(mock, to, bytes, handle);
    (void)pf_mock_require(mock, to % sizeof word == 0, PF_CU_ERROR_INVALID_VALUE,
                          "the address is not a multiple of 4");
    pf_mock_enqueue_fill(mock, stream, on_host(to), word, bytes);
    return pf_mock_end(mock);
}

void pf_mock_bind_memory_calls(pf_cuda_driver *driver)
{
    driver->get_memory_info = get_memory_info;
    driver->allocate = allocate;
    driver->free_memory = free_memory;
    driver->allocate_pinned = allocate_pinned;
    driver->free_pinned = free_pinned;
    driver->describe_pointer = describe_pointer;
    driver->upload = upload;
    driver->download = download;
    driver->copy = copy;
    driver->fill = fill;
}
