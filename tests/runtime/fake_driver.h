/* A stand-in for the CUDA driver. It runs work at once on the host, counts what is alive, notes
 * misuse, and fails the call that a test chooses. A failed call that releases still releases. */
#ifndef PF_TESTS_RUNTIME_FAKE_DRIVER_H
#define PF_TESTS_RUNTIME_FAKE_DRIVER_H

#include "runtime/cuda/device.h"
#include "tests/runtime/fake_nvrtc.h"

enum { FAKE_BYTES = 1 << 30, FAKE_FIRST_HANDLE = 40, FAKE_MAX_NODES = 4, FAKE_UNKNOWN_ERROR = 999 };

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter,performance-no-int-to-ptr):
 * the signatures are NVIDIA's */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

struct CUctx_st {
    int unused;
};

struct CUfunc_st {
    pf_host_kernel *host;
    unsigned threads;
};

struct CUmod_st {
    struct CUfunc_st functions[2];
};

struct CUgraphNode_st {
    struct CUfunc_st *function;
    unsigned groups;
    _Alignas(8) unsigned char arguments[PF_MAX_ARGUMENT_BYTES];
};

struct CUgraph_st {
    size_t count;
    struct CUgraphNode_st nodes[FAKE_MAX_NODES];
};

static struct fake_state {
    int gpus, version, sm;
    pf_cu_result init_result;
    int failing_call; /* counted from 1; 0 for none */
    bool keeps_failing;
    pf_cu_result failure;
    const char *failed_name; /* of the first call that failed */
    atomic_int calls, waits, objects, retained, misuses;
    _Atomic(pf_cu_stream) last_stream;
    struct CUctx_st primary;
} fake;

static _Thread_local int fake_depth; /* of the context stack */

static inline void fake_require(bool condition)
{
    fake.misuses += !condition;
}

static inline pf_cu_result fake_call(const char *name)
{
    const int call = ++fake.calls;
    if (call == fake.failing_call)
        fake.failed_name = name;
    const bool fails = call == fake.failing_call || (fake.keeps_failing && fake.failed_name);
    return fails ? fake.failure : PF_CU_SUCCESS;
}

static inline pf_cu_result fake_in_context(const char *name)
{
    fake_require(fake_depth > 0);
    return fake_call(name);
}

/* Yields a result, and does `effect` only on success. */
#define FAKE_DO(result, effect) ((result) == PF_CU_SUCCESS ? ((void)(effect), 0U) : fake.failure)

static inline void *fake_object(size_t bytes)
{
    fake.objects++;
    return pf_allocate_aligned(bytes);
}

static inline pf_cu_result fake_release(const char *name, void *object)
{
    fake_require(object != NULL);
    fake.objects--;
    pf_free(object);
    return fake_in_context(name);
}

static inline pf_cu_result fake_init(unsigned flags)
{
    return fake.init_result ? fake.init_result : fake_call("cuInit");
}

static inline pf_cu_result fake_get_version(int *version)
{
    return FAKE_DO(fake_call("cuDriverGetVersion"), *version = fake.version);
}

static inline pf_cu_result fake_get_error_name(pf_cu_result result, const char **name)
{
    *name = result == PF_CU_ERROR_STUB_LIBRARY ? NULL : "FAKE_ERROR";
    return *name ? PF_CU_SUCCESS : result;
}

static inline pf_cu_result fake_get_error_text(pf_cu_result result, const char **text)
{
    return fake_get_error_name(result, text);
}

static inline pf_cu_result fake_count_devices(int *count)
{
    return FAKE_DO(fake_call("cuDeviceGetCount"), *count = fake.gpus);
}

static inline pf_cu_result fake_get_device(pf_cu_device *device, int ordinal)
{
    fake_require(ordinal < fake.gpus);
    return FAKE_DO(fake_call("cuDeviceGet"), *device = FAKE_FIRST_HANDLE + ordinal);
}

static inline pf_cu_result fake_get_device_name(char *name, int size, pf_cu_device device)
{
    return FAKE_DO(fake_call("cuDeviceGetName"), snprintf(name, (size_t)size, "Fake %d", device));
}

static inline pf_cu_result fake_get_attribute(int *value, unsigned which, pf_cu_device device)
{
    const bool major = which == PF_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
    return FAKE_DO(fake_call("cuDeviceGetAttribute"), *value = major ? fake.sm / 10 : fake.sm % 10);
}

static inline pf_cu_result fake_get_total_memory(size_t *bytes, pf_cu_device device)
{
    return FAKE_DO(fake_call("cuDeviceTotalMem"), *bytes = FAKE_BYTES);
}

static inline pf_cu_result fake_retain_primary(pf_cu_context *context, pf_cu_device device)
{
    return FAKE_DO(fake_call("cuDevicePrimaryCtxRetain"),
                   (*context = &fake.primary, fake.retained++));
}

/* pf_device_destroy has no status, so there is no failure to inject. */
static inline pf_cu_result fake_release_primary(pf_cu_device device)
{
    fake_require(fake.retained-- > 0 && device >= FAKE_FIRST_HANDLE);
    return PF_CU_SUCCESS;
}

static inline pf_cu_result fake_push_context(pf_cu_context context)
{
    fake_require(context != &fake.primary || fake.retained > 0);
    return FAKE_DO(fake_call("cuCtxPushCurrent"), fake_depth++);
}

static inline pf_cu_result fake_pop_context(pf_cu_context *context)
{
    fake_require(fake_depth-- > 0);
    return fake_call("cuCtxPopCurrent");
}

static inline pf_cu_result fake_get_context_device(pf_cu_device *device)
{
    return FAKE_DO(fake_in_context("cuCtxGetDevice"), *device = FAKE_FIRST_HANDLE + fake.gpus - 1);
}

static inline pf_cu_result fake_get_memory_info(size_t *free_bytes, size_t *total_bytes)
{
    *total_bytes = FAKE_BYTES;
    return FAKE_DO(fake_in_context("cuMemGetInfo"), *free_bytes = FAKE_BYTES / 2);
}

static inline pf_cu_result fake_allocate(pf_cu_address *address, size_t bytes)
{
    fake_require(bytes > 0);
    return FAKE_DO(fake_in_context("cuMemAlloc"), *address = (uintptr_t)fake_object(bytes));
}

static inline pf_cu_result fake_free_memory(pf_cu_address address)
{
    return fake_release("cuMemFree", (void *)address);
}

static inline pf_cu_result fake_allocate_pinned(void **memory, size_t bytes)
{
    return FAKE_DO(fake_in_context("cuMemAllocHost"), *memory = fake_object(bytes));
}

static inline pf_cu_result fake_free_pinned(void *memory)
{
    return fake_release("cuMemFreeHost", memory);
}

static inline pf_cu_result fake_on_stream(const char *name, pf_cu_stream stream)
{
    fake_require(stream != NULL);
    return fake_in_context(name);
}

static inline pf_cu_result fake_upload(pf_cu_address to, const void *from, size_t bytes,
                                       pf_cu_stream stream)
{
    return FAKE_DO(fake_on_stream("cuMemcpyHtoDAsync", stream), memcpy((void *)to, from, bytes));
}

static inline pf_cu_result fake_download(void *to, pf_cu_address from, size_t bytes,
                                         pf_cu_stream stream)
{
    return FAKE_DO(fake_on_stream("cuMemcpyDtoHAsync", stream), memcpy(to, (void *)from, bytes));
}

static inline pf_cu_result fake_copy(pf_cu_address to, pf_cu_address from, size_t bytes,
                                     pf_cu_stream stream)
{
    return FAKE_DO(fake_on_stream("cuMemcpyDtoDAsync", stream),
                   memcpy((void *)to, (void *)from, bytes));
}

static inline pf_cu_result fake_fill(pf_cu_address to, unsigned word, size_t words,
                                     pf_cu_stream stream)
{
    for (size_t index = 0; index < words; index++)
        ((unsigned *)to)[index] = word;
    return fake_on_stream("cuMemsetD32Async", stream);
}

static inline pf_cu_result fake_create_stream(pf_cu_stream *stream, unsigned flags)
{
    fake_require(flags == PF_CU_STREAM_NON_BLOCKING);
    return FAKE_DO(fake_in_context("cuStreamCreate"), fake.last_stream = *stream = fake_object(1));
}

/* A stream knows its context, so none need be current. */
static inline pf_cu_result fake_destroy_stream(pf_cu_stream stream)
{
    fake.objects--;
    pf_free(stream);
    return fake_call("cuStreamDestroy");
}

static inline pf_cu_result fake_wait(pf_cu_stream stream)
{
    fake.waits++;
    return fake_on_stream("cuStreamSynchronize", stream);
}

static inline pf_cu_result fake_load_module(pf_cu_module *module, const void *cubin)
{
    char target[32];
    (void)snprintf(target, sizeof target, "=sm_%d ", fake.sm);
    fake_require(strstr(cubin, target) != NULL);
    return FAKE_DO(fake_in_context("cuModuleLoadData"), *module = fake_object(sizeof **module));
}

static inline pf_cu_result fake_unload_module(pf_cu_module module)
{
    return fake_release("cuModuleUnload", module);
}

static inline pf_cu_result fake_get_function(pf_cu_function *function, pf_cu_module module,
                                             const char *name)
{
    return FAKE_DO(fake_in_context("cuModuleGetFunction"),
                   *function = &module->functions[strcmp(name, "scramble") == 0]);
}

static inline void fake_describe_function(pf_cu_function function, const pf_kernel_request *request)
{
    *function = (struct CUfunc_st){request->host, (unsigned)request->threads};
}

static inline void fake_check_shape(const pf_cu_kernel_node *node)
{
    fake_require(node->grid[1] == 1 && node->grid[2] == 1 && node->shared_bytes == 0 &&
                 node->block[0] == node->function->threads && node->block[1] == 1 &&
                 node->block[2] == 1 && !node->extra);
}

static inline pf_cu_result fake_launch(pf_cu_function function, unsigned x, unsigned y, unsigned z,
                                       unsigned block_x, unsigned block_y, unsigned block_z,
                                       unsigned shared_bytes, pf_cu_stream stream,
                                       void **parameters, void **extra)
{
    fake_check_shape(&(pf_cu_kernel_node){.function = function,
                                          .grid = {x, y, z},
                                          .block = {block_x, block_y, block_z},
                                          .shared_bytes = shared_bytes,
                                          .extra = extra});
    return FAKE_DO(fake_on_stream("cuLaunchKernel", stream), function->host(parameters[0], 0, x));
}

static inline pf_cu_result fake_create_graph(pf_cu_graph *graph, unsigned flags)
{
    return FAKE_DO(fake_in_context("cuGraphCreate"),
                   (*graph = fake_object(sizeof **graph), (*graph)->count = 0));
}

static inline pf_cu_result fake_destroy_graph(pf_cu_graph graph)
{
    return fake_release("cuGraphDestroy", graph);
}

/* Nodes that do not each follow the one before would run at the same time. */
static inline pf_cu_result fake_add_kernel_node(pf_cu_node *node, pf_cu_graph graph,
                                                const pf_cu_node *after, size_t count,
                                                const pf_cu_kernel_node *description)
{
    fake_check_shape(description);
    fake_require(graph->count == 0 ? count == 0
                                   : count == 1 && after[0] == &graph->nodes[graph->count - 1]);
    *node = &graph->nodes[graph->count++];
    **node =
        (struct CUgraphNode_st){.function = description->function, .groups = description->grid[0]};
    memcpy((*node)->arguments, description->parameters[0], PF_MAX_ARGUMENT_BYTES);
    return fake_in_context("cuGraphAddKernelNode");
}

static inline pf_cu_result fake_instantiate(pf_cu_executable *executable, pf_cu_graph graph,
                                            unsigned long long flags)
{
    return FAKE_DO(fake_in_context("cuGraphInstantiateWithFlags"),
                   *executable = memcpy(fake_object(sizeof *graph), graph, sizeof *graph));
}

static inline pf_cu_result fake_destroy_executable(pf_cu_executable executable)
{
    return fake_release("cuGraphExecDestroy", executable);
}

static inline pf_cu_result fake_launch_graph(pf_cu_executable executable, pf_cu_stream stream)
{
    const struct CUgraph_st *graph = (void *)executable;
    for (const struct CUgraphNode_st *node = graph->nodes; node < graph->nodes + graph->count;
         node++)
        node->function->host(node->arguments, 0, node->groups);
    return fake_on_stream("cuGraphLaunch", stream);
}

#pragma GCC diagnostic pop
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter,performance-no-int-to-ptr) */

#define FAKE_MEMBER(member, name, suffix, parameters) .member = fake_##member,

static const pf_cuda_platform fake_platform = {
    .driver = {PF_CUDA_CALLS(FAKE_MEMBER).describe_function = fake_describe_function},
    .open_compiler = open_fake_compiler};

static inline void fake_reset(void)
{
    fake =
        (struct fake_state){.gpus = 2, .version = 13000, .sm = 90, .failure = FAKE_UNKNOWN_ERROR};
    fake_nvrtc_major = 13;
    fake_compilations = 0;
}

static inline bool fake_is_clean(void)
{
    return fake.objects == 0 && fake.retained == 0 && fake.misuses == 0 && fake_depth == 0;
}

#endif
