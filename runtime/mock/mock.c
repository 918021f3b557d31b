/* The life of a mock. */
#include "runtime/mock/mock.h"

#include "runtime/base/modes.h"

#include <stdlib.h>

static const uint64_t DEFAULT_FREE_BYTES = (uint64_t)4 << 30;

static _Thread_local pf_mock *selected;

void pf_mock_lock(pf_mock *mock)
{
    (void)pthread_mutex_lock(&mock->lock);
}

void pf_mock_unlock(pf_mock *mock)
{
    (void)pthread_mutex_unlock(&mock->lock);
}

pf_mock *pf_mock_lock_selected(void)
{
    pf_mock_lock(selected);
    return selected;
}

static void select_mock(pf_stand_in *stand_in)
{
    selected = (pf_mock *)stand_in;
}

static void retain_mock(pf_stand_in *stand_in)
{
    atomic_fetch_add(&((pf_mock *)stand_in)->references, 1);
}

static void release_mock(pf_stand_in *stand_in)
{
    pf_mock_destroy((pf_mock *)stand_in);
}

pf_status pf_mock_create(pf_mock **created)
{
    PF_REQUIRE(created);
    pf_mock *mock = calloc(1, sizeof *mock);
    *created = mock;
    if (!mock)
        return PF_FAIL(PF_ERROR_HOST_MEMORY, "the host refused the memory for a mock; free some");
    *mock = (pf_mock){.stand_in = {"mock", &pf_mock_nvrtc, select_mock, retain_mock, release_mock},
                      .references = 1,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .machine = {.gpus = 1, .driver_version = 13000, .sm = 90, .nvrtc_major = 13},
                      .free_bytes = DEFAULT_FREE_BYTES};
    return PF_OK;
}

void pf_mock_destroy(pf_mock *mock)
{
    if (!mock || atomic_fetch_sub(&mock->references, 1) != 1)
        return;
    pf_mock_clear_faults(mock);
    pf_mock_clear_log(mock);
    while (mock->newest)
        pf_mock_remove(mock, mock->newest);
    while (mock->kernels) {
        pf_mock_kernel *kernel = mock->kernels;
        mock->kernels = kernel->next;
        free(kernel);
    }
    (void)pthread_mutex_destroy(&mock->lock);
    free(mock);
}

pf_cuda_platform pf_mock_platform(pf_mock *mock)
{
    pf_cuda_platform platform = {.driver.stand_in = &mock->stand_in};
    pf_mock_bind_context_calls(&platform.driver);
    pf_mock_bind_stream_calls(&platform.driver);
    pf_mock_bind_memory_calls(&platform.driver);
    pf_mock_bind_launch_calls(&platform.driver);
    pf_mock_bind_error_calls(&platform.driver);
    return platform;
}

pf_status pf_mock_open_device(pf_mock *mock, pf_device **opened)
{
    PF_REQUIRE(opened);
    *opened = NULL;
    PF_REQUIRE(mock);
    const pf_modes caller = pf_modes_enter();
    const pf_cuda_platform platform = pf_mock_platform(mock);
    const pf_status status = pf_cuda_open(opened, &platform, 0);
    pf_modes_leave(&caller);
    return status;
}

pf_status pf_mock_set_free_bytes(pf_mock *mock, uint64_t bytes)
{
    PF_REQUIRE(mock);
    if (bytes > INT64_MAX)
        return PF_FAIL(PF_ERROR_ARGUMENT, "a mock's free memory must be below 2^63 bytes");
    pf_mock_lock(mock);
    mock->free_bytes = bytes;
    pf_mock_unlock(mock);
    return PF_OK;
}
