#include "runtime/cuda/driver.h"

#include "runtime/base/memory.h"
#include "runtime/cuda/symbols.h"

#include <dlfcn.h>

enum { OLDEST_DRIVER = 12000 };

#define NAME(member, name, suffix, parameters) .member = #name,
#define SYMBOL(member, name, suffix, parameters) {#name suffix, offsetof(pf_cuda_driver, member)},

const pf_cuda_call_names pf_cuda_names = {PF_CUDA_CALLS(NAME)};

static const pf_symbol symbols[] = {PF_CUDA_CALLS(SYMBOL)};

pf_status pf_cuda_driver_load(pf_cuda_driver *driver, const char *library)
{
    *driver = (pf_cuda_driver){0};
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return PF_FAIL(PF_ERROR_NO_DEVICE,
                       "no NVIDIA driver (%s); to use a GPU, install the driver, or start the "
                       "container with the GPU passed in",
                       dlerror());
    driver->absent_symbol = pf_bind_symbols(handle, symbols, PF_COUNT_OF(symbols), driver);
    if (driver->init && driver->get_version && driver->get_error_name && driver->get_error_text &&
        driver->count_devices)
        return PF_OK;
    (void)dlclose(handle);
    return PF_FAIL(PF_ERROR_NO_DEVICE,
                   "%s is no NVIDIA driver, since it lacks %s; take it off the loader's path",
                   library, driver->absent_symbol);
}

static const char *advice_for(pf_cu_result result)
{
    switch (result) {
    case PF_CU_ERROR_OUT_OF_MEMORY: return "; free some memory, or use a smaller case";
    case PF_CU_ERROR_STUB_LIBRARY:
        return "; this libcuda is the toolkit's stub, which is only for linking: take its "
               "\"stubs\" folder off LD_LIBRARY_PATH";
    case PF_CU_ERROR_DEVICE_UNAVAILABLE:
        return "; another process holds the GPU in exclusive mode, or its compute mode is "
               "\"prohibited\": see nvidia-smi, or choose another GPU";
    case PF_CU_ERROR_NO_DEVICE:
        return "; the driver sees no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES, and that the "
               "job asked for one";
    case PF_CU_ERROR_SYSTEM_NOT_READY:
        return "; the driver's services are not ready: on an NVSwitch machine, start "
               "nvidia-fabricmanager";
    case PF_CU_ERROR_SYSTEM_DRIVER_MISMATCH:
        return "; libcuda and the kernel module are of different releases: reboot after a driver "
               "update, or take the other libcuda off LD_LIBRARY_PATH";
    case PF_CU_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return "; this GPU cannot use a forward-compatibility libcuda: take its \"compat\" folder "
               "off the loader's path";
    default: return "";
    }
}

pf_status pf_cuda_check(const pf_cuda_driver *driver, pf_cu_result result, const char *call)
{
    if (result == PF_CU_SUCCESS)
        return PF_OK;
    const char *name = NULL;
    const char *text = NULL;
    (void)driver->get_error_name(result, &name);
    (void)driver->get_error_text(result, &text);
    if (name && text)
        pf_set_error("%s failed with %s (%u, %s)%s", call, name, result, text, advice_for(result));
    else /* the stub cannot even name its own error */
        pf_set_error("%s failed with error %u%s", call, result, advice_for(result));
    return result == PF_CU_ERROR_OUT_OF_MEMORY ? PF_ERROR_DEVICE_MEMORY : PF_ERROR_DEVICE;
}

pf_status pf_cuda_driver_start(const pf_cuda_driver *driver, int *gpus)
{
    *gpus = 0;
    const pf_cu_result result = pf_cuda_calls(driver)->init(0);
    if (pf_cuda_check(driver, result, pf_cuda_names.init) != PF_OK) {
        const bool none = result == PF_CU_ERROR_NO_DEVICE || result == PF_CU_ERROR_STUB_LIBRARY;
        return none ? PF_OK : PF_ERROR_NO_DEVICE;
    }
    if (PF_CUDA(driver, count_devices, gpus) != PF_OK)
        return PF_ERROR_NO_DEVICE;
    if (*gpus == 0)
        pf_set_error("cuDeviceGetCount gave 0%s", advice_for(PF_CU_ERROR_NO_DEVICE));
    return PF_OK;
}

pf_status pf_cuda_driver_check_version(const pf_cuda_driver *driver, int *version)
{
    PF_TRY(PF_CUDA(driver, get_version, version));
    if (*version < OLDEST_DRIVER)
        return PF_FAIL(PF_ERROR_NO_DEVICE,
                       "the NVIDIA driver supports only CUDA %d.%d, and patchflow needs 12; update "
                       "it to release 525 or later",
                       *version / 1000, *version % 1000 / 10);
    if (driver->absent_symbol)
        return PF_FAIL(PF_ERROR_NO_DEVICE, "the NVIDIA driver lacks %s; install it afresh",
                       driver->absent_symbol);
    return PF_OK;
}
