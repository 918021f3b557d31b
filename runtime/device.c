/* The public calls on devices. */
#include "runtime/cuda/device.h"
#include "runtime/backend.h"
#include "runtime/base/modes.h"
#include "runtime/base/pool.h"
#include "runtime/cpu/backend.h"

#include <patchflow/mock.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ORDINAL_DIGITS = 6 };

static pf_status open_cpu(pf_device **opened, const char *count)
{
    const int threads = pf_pool_parse_threads(count);
    if (threads == 0)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "device \"cpu:%.64s\": the thread count must be a whole number from 1 to %d",
                       count, PF_MAX_THREADS);
    return pf_cpu_open(opened, threads);
}

static pf_status open_gpu(pf_device **opened, const char *ordinal)
{
    const size_t digits = strspn(ordinal, "0123456789");
    if (digits == 0 || digits > MAX_ORDINAL_DIGITS || ordinal[digits] != '\0')
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "device \"cuda:%.64s\": give the GPU's number, counted from 0, as in cuda:0",
                       ordinal);
    pf_cuda_platform platform;
    PF_TRY(pf_cuda_find_platform(&platform));
    return pf_cuda_open(opened, &platform, (int)strtol(ordinal, NULL, 10));
}

static pf_status open_mock(pf_device **opened)
{
    pf_mock *mock = NULL;
    PF_TRY(pf_mock_create(&mock));
    const pf_status status = pf_mock_open_device(mock, opened);
    pf_mock_destroy(mock);
    return status;
}

static pf_status open_best(pf_device **opened)
{
    pf_cuda_platform platform;
    if (pf_cuda_find_platform(&platform) != PF_OK)
        return pf_cpu_open(opened, 0);
    PF_TRY(pf_cuda_open_if_visible(opened, &platform));
    return *opened ? PF_OK : pf_cpu_open(opened, 0);
}

static pf_status open_named(pf_device **opened, const char *name)
{
    if (strcasecmp(name, "auto") == 0)
        return open_best(opened);
    if (strcasecmp(name, "cpu") == 0)
        return pf_cpu_open(opened, 0);
    if (strcasecmp(name, "cuda") == 0)
        return open_gpu(opened, "0");
    if (strcasecmp(name, "mock") == 0)
        return open_mock(opened);
    if (strncasecmp(name, "cpu:", strlen("cpu:")) == 0)
        return open_cpu(opened, name + strlen("cpu:"));
    if (strncasecmp(name, "cuda:", strlen("cuda:")) == 0)
        return open_gpu(opened, name + strlen("cuda:"));
    return PF_FAIL(PF_ERROR_ARGUMENT,
                   "unknown device \"%.64s\"; use auto, cpu, cpu:THREADS, cuda, cuda:N or mock",
                   name);
}

pf_status pf_device_open(pf_device **opened, const char *name)
{
    PF_REQUIRE(opened);
    *opened = NULL;
    PF_REQUIRE(name);
    const pf_modes caller = pf_modes_enter();
    const pf_status status = open_named(opened, name);
    pf_modes_leave(&caller);
    return status;
}

pf_status pf_device_borrow_context(pf_device **opened, void *cuda_context)
{
    PF_REQUIRE(opened);
    *opened = NULL;
    PF_REQUIRE(cuda_context);
    const pf_modes caller = pf_modes_enter();
    pf_cuda_platform platform;
    pf_status status = pf_cuda_find_platform(&platform);
    if (status == PF_OK)
        status = pf_cuda_borrow(opened, &platform, cuda_context);
    pf_modes_leave(&caller);
    return status;
}

pf_status pf_device_count_gpus(int *count)
{
    PF_REQUIRE(count);
    *count = 0;
    const pf_modes caller = pf_modes_enter();
    pf_cuda_platform platform;
    const pf_status status = pf_cuda_find_platform(&platform) == PF_OK
                                 ? pf_cuda_driver_start(&platform.driver, count)
                                 : PF_OK;
    pf_modes_leave(&caller);
    return status;
}

void pf_device_start(pf_device *device, const pf_backend *backend)
{
    device->backend = backend;
    atomic_init(&device->references, 1);
    device->info = (pf_device_info){
        .name = device->name, .model = device->model, .software = device->software};
}

pf_device *pf_device_retain(pf_device *device)
{
    atomic_fetch_add(&device->references, 1);
    return device;
}

void pf_device_destroy(pf_device *device)
{
    if (device && atomic_fetch_sub(&device->references, 1) == 1)
        device->backend->release_device(device);
}

const pf_device_info *pf_device_describe(const pf_device *device)
{
    return device ? &device->info : NULL;
}

pf_status pf_device_free_bytes(pf_device *device, uint64_t *bytes)
{
    PF_REQUIRE(device);
    PF_REQUIRE(bytes);
    const pf_modes caller = pf_modes_enter();
    const pf_status status = device->backend->free_bytes(device, bytes);
    pf_modes_leave(&caller);
    return status;
}
