/* The GPU's kernels of the transmission operator. A thread takes four pixels. The variant
 * defines PF_THREADS, the size of a group. */
#include "kernels_src/transmission/operations.h"

enum { WARP = 32, TILE_WARPS = PF_TILE / (WARP * PF_THREAD_PIXELS) };

/* A thread's pixels are first, first + step, and so on. */
struct span {
    uint32_t first, step, length;
    bool whole; /* they are one aligned 16 bytes of every array */
};

/* Without alignment, lanes take turns, so that each access of a warp is still one run of bytes. The
 * sum's tree needs neighbours in one thread. */
PF_INLINE span span_of(const pf_operator_arguments &arguments, bool sums)
{
    const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    const uint32_t first = thread * PF_THREAD_PIXELS;
    const bool whole = arguments.aligned && first + PF_THREAD_PIXELS <= arguments.length;
    if (arguments.aligned || sums)
        return {first, 1, arguments.length, whole};
    return {first - thread % WARP * (PF_THREAD_PIXELS - 1), WARP, arguments.length, false};
}

PF_INLINE void load(const float *array, span at, bool whole, float *values)
{
    if (whole) {
        const float4 loaded = __ldg((const float4 *)(array + at.first));
        values[0] = loaded.x, values[1] = loaded.y, values[2] = loaded.z, values[3] = loaded.w;
        return;
    }
    PF_UNROLL
    for (uint32_t k = 0; k < PF_THREAD_PIXELS; k++)
        if (at.first + k * at.step < at.length)
            values[k] = __ldg(array + (at.first + k * at.step));
}

PF_INLINE void store(float *array, span at, bool whole, bool streams, const float *values)
{
    if (whole) {
        const float4 packed = make_float4(values[0], values[1], values[2], values[3]);
        if (streams)
            __stcs((float4 *)(array + at.first), packed);
        else
            *(float4 *)(array + at.first) = packed;
        return;
    }
    PF_UNROLL
    for (uint32_t k = 0; k < PF_THREAD_PIXELS; k++)
        if (at.first + k * at.step < at.length)
            array[at.first + k * at.step] = values[k];
}

/* Past the end of the arrays are pixels that every operation accepts, with seeds of zero. */
struct inputs {
    float input[PF_THREAD_PIXELS] = {0.5F, 0.5F, 0.5F, 0.5F};
    float beam[PF_THREAD_PIXELS];
    float seeds[PF_SLOTS][PF_THREAD_PIXELS] = {};
};

PF_INLINE void load_arrays(const pf_operator_arguments &arguments, uint32_t place, int seed_slots,
                           span at, bool whole, inputs &loaded)
{
    load(arguments.input, at, whole, loaded.input);
    if (place == PF_PLACE_array)
        load(arguments.beam, at, whole, loaded.beam);
    PF_UNROLL
    for (int slot = 0; slot < seed_slots; slot++)
        if (arguments.seeds[slot])
            load(arguments.seeds[slot], at, whole, loaded.seeds[slot]);
}

PF_INLINE inputs load_inputs(const pf_operator_arguments &arguments, uint32_t place, int seed_slots,
                             span at)
{
    inputs loaded;
    const float beam = place == PF_PLACE_host     ? arguments.host_beam
                       : place == PF_PLACE_scalar ? __ldg(arguments.beam)
                                                  : 1.0F;
    PF_UNROLL
    for (int k = 0; k < PF_THREAD_PIXELS; k++)
        loaded.beam[k] = beam;
    if (at.whole)
        load_arrays(arguments, place, seed_slots, at, true, loaded);
    else
        load_arrays(arguments, place, seed_slots, at, false, loaded);
    return loaded;
}

PF_INLINE pf_pixel pixel_of(const inputs &loaded, int k)
{
    return {loaded.input[k],
            loaded.beam[k],
            {loaded.seeds[0][k], loaded.seeds[1][k], loaded.seeds[2][k], loaded.seeds[3][k]}};
}

/* `causes` has a byte for each pixel. */
PF_INLINE void raise_causes(const pf_operator_arguments &arguments, span at, uint32_t causes)
{
    PF_ROLLED
    for (uint32_t index = at.first; causes != 0; causes >>= 8, index += at.step)
        if (causes & 0xff)
            pf_raise(arguments.status, index, causes & 0xff);
}

PF_INLINE double sum_lanes(double value, int lanes)
{
    PF_UNROLL
    for (int distance = 1; distance < lanes; distance *= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

/* Goes on with the tree across each run of `warps` warps. Thread k gets the sum of the kth run. */
PF_INLINE double sum_warps(double value, int warps)
{
    __shared__ double warp_sums[PF_MOST_THREADS / WARP];
    value = sum_lanes(value, WARP);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads();
    if (threadIdx.x >= WARP)
        return 0.0;
    value = sum_lanes(threadIdx.x < blockDim.x / WARP ? warp_sums[threadIdx.x] : 0.0, warps);
    return __shfl_sync(0xffffffff, value, threadIdx.x * warps % WARP);
}

PF_INLINE void sum_tiles(const pf_operator_arguments &arguments, const double *terms)
{
    const uint32_t tiles = arguments.group_pixels / PF_TILE;
    const uint32_t tile = blockIdx.x * tiles + threadIdx.x;
    const double sum = sum_warps((terms[0] + terms[1]) + (terms[2] + terms[3]), TILE_WARPS);
    if (threadIdx.x < tiles && tile * PF_TILE < arguments.length)
        arguments.tile_sums[tile] = sum;
}

PF_INLINE void store_arrays(const pf_operator_arguments &arguments, uint32_t set, span at,
                            bool whole, bool streams, const float (*outputs)[PF_THREAD_PIXELS])
{
    PF_UNROLL
    for (int slot = 0; slot < PF_SLOTS; slot++)
        if (set >> slot & 1)
            store(arguments.outputs[slot], at, whole, streams, outputs[slot]);
}

/* Holds a multiprocessor of Hopper to 1280 threads, by taking shared memory that nothing reads. */
PF_INLINE void limit_occupancy(const pf_operator_arguments &arguments)
{
#if __CUDA_ARCH__ == 900
    [[maybe_unused]] __shared__ volatile uint8_t ballast[160 * PF_THREADS];
    if (arguments.length == 0) /* never, but the compiler cannot know */
        ballast[threadIdx.x] = 0;
#endif
}

PF_INLINE void operate(const pf_operator_arguments &arguments, uint32_t operation, uint32_t set,
                       uint32_t place)
{
    const bool sums = operation == PF_OPERATION_gradient && place == PF_PLACE_scalar &&
                      (set >> PF_SLOT_BEAM_GRADIENT & 1);
    const int seed_slots =
        operation == PF_OPERATION_gradient ? PF_SLOTS : operation == PF_OPERATION_inverse_gradient;
    /* With four stores to a load, streaming stores and fewer threads each gain 0.5 % on an H100. */
    const bool mostly_writes = set == (1 << PF_SLOTS) - 1 && place != PF_PLACE_array;
    if (mostly_writes)
        limit_occupancy(arguments);
    const span at = span_of(arguments, sums);
    const inputs loaded = load_inputs(arguments, place, seed_slots, at);
    float outputs[PF_SLOTS][PF_THREAD_PIXELS];
    double terms[PF_THREAD_PIXELS];
    uint32_t causes = 0;
    PF_UNROLL
    for (int k = 0; k < PF_THREAD_PIXELS; k++) {
        const pf_pixel pixel = pixel_of(loaded, k);
        const pf_pixel_result result = pf_operate(operation, set & 1, &pixel);
        PF_UNROLL
        for (int slot = 0; slot < PF_SLOTS; slot++)
            outputs[slot][k] = result.outputs[slot];
        terms[k] = result.beam_term;
        causes |= result.cause << 8 * k;
    }
    if (at.whole)
        store_arrays(arguments, sums ? set & 1 : set, at, true, mostly_writes, outputs);
    else
        store_arrays(arguments, sums ? set & 1 : set, at, false, false, outputs);
    if (sums)
        sum_tiles(arguments, terms);
    raise_causes(arguments, at, causes);
}

#define KERNEL(operation, set, place)                                                              \
    extern "C" __global__ void __launch_bounds__(PF_MOST_THREADS)                                  \
        operation##_##set##_##place(const pf_operator_arguments arguments)                         \
    {                                                                                              \
        operate(arguments, PF_OPERATION_##operation, set, PF_PLACE_##place);                       \
    }

PF_OPERATOR_KERNELS(KERNEL)

extern "C" __global__ void __launch_bounds__(PF_MOST_THREADS)
    check(const pf_operator_arguments arguments)
{
    const span at = span_of(arguments, false);
    const inputs loaded = load_inputs(arguments, arguments.place, PF_SLOTS, at);
    uint32_t causes = 0;
    PF_UNROLL
    for (int k = 0; k < PF_THREAD_PIXELS; k++) {
        const pf_pixel pixel = pixel_of(loaded, k);
        causes |= pf_pixel_cause(arguments.operation, &pixel) << 8 * k;
    }
    raise_causes(arguments, at, causes);
}

extern "C" __global__ void __launch_bounds__(PF_TILE) sum(const pf_sum_arguments arguments)
{
    const uint32_t index = blockIdx.x * PF_TILE + threadIdx.x;
    const double total =
        sum_warps(index < arguments.count ? arguments.values[index] : 0.0, PF_TILE / WARP);
    if (threadIdx.x == 0)
        pf_store_sum(&arguments, blockIdx.x, total);
}
