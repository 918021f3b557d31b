/* The mock driver's words for the errors that users are likely to inject. */
#include "runtime/mock/mock.h"

#include "runtime/base/memory.h"

static const struct {
    pf_cu_result code;
    const char *name;
} errors[] = {{1, "CUDA_ERROR_INVALID_VALUE"},
              {2, "CUDA_ERROR_OUT_OF_MEMORY"},
              {46, "CUDA_ERROR_DEVICE_UNAVAILABLE"},
              {100, "CUDA_ERROR_NO_DEVICE"},
              {101, "CUDA_ERROR_INVALID_DEVICE"},
              {201, "CUDA_ERROR_INVALID_CONTEXT"},
              {209, "CUDA_ERROR_NO_BINARY_FOR_GPU"},
              {214, "CUDA_ERROR_ECC_UNCORRECTABLE"},
              {400, "CUDA_ERROR_INVALID_HANDLE"},
              {700, "CUDA_ERROR_ILLEGAL_ADDRESS"},
              {701, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"},
              {702, "CUDA_ERROR_LAUNCH_TIMEOUT"},
              {719, "CUDA_ERROR_LAUNCH_FAILED"},
              {801, "CUDA_ERROR_NOT_SUPPORTED"},
              {900, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"},
              {901, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED"},
              {999, "CUDA_ERROR_UNKNOWN"}};

static pf_cu_result get_error_name(pf_cu_result code, const char **name)
{
    *name = NULL;
    for (size_t index = 0; index < PF_COUNT_OF(errors); index++)
        if (errors[index].code == code)
            *name = errors[index].name;
    return *name ? PF_CU_SUCCESS : (pf_cu_result)PF_CU_ERROR_INVALID_VALUE;
}

static pf_cu_result get_error_text(pf_cu_result code, const char **text)
{
    const pf_cu_result result = get_error_name(code, text);
    if (*text)
        *text = "from the mock driver";
    return result;
}

void pf_mock_bind_error_calls(pf_cuda_driver *driver)
{
    driver->get_error_name = get_error_name;
    driver->get_error_text = get_error_text;
}
