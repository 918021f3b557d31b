/* The GPU's kernels for a beam along an axis. Across x, a thread takes a segment. Along x it takes
 * one piece, so that a warp's accesses lie side by side there too. */
#include "kernels_src/arguments.h"
#include "kernels_src/light/sweep.h"

PF_INLINE int64_t forward_thread()
{
    return (int64_t)blockIdx.x * PF_LIST_THREADS + threadIdx.x;
}

/* `weigh` runs against its neighbours in the schedule, so each starts on what is still in cache. */
PF_INLINE int64_t backward_thread()
{
    return (int64_t)(gridDim.x - 1 - blockIdx.x) * PF_LIST_THREADS + threadIdx.x;
}

/* Neighbouring threads that share an item. */
struct team {
    int size;
    int lane;
    unsigned mask;
};

PF_INLINE team team_of(int lane_bits)
{
    const int size = 1 << lane_bits;
    const int lane = threadIdx.x & (size - 1);
    return {size, lane, 0xffffffffU >> (32 - size) << (threadIdx.x % 32 - lane)};
}

/* Of this lane's value and those before it. */
PF_INLINE double running_sum(team lanes, double value)
{
    for (int distance = 1; distance < lanes.size; distance *= 2) {
        const double before = __shfl_up_sync(lanes.mask, value, distance, lanes.size);
        value += lanes.lane >= distance ? before : 0;
    }
    return value;
}

/* Of those before it alone. A difference would lose them behind a huge value. */
PF_INLINE double sum_before(team lanes, double running)
{
    const double before = __shfl_up_sync(lanes.mask, running, 1, lanes.size);
    return lanes.lane > 0 ? before : 0;
}

PF_INLINE pf_piece row_piece(const pf_sweep_arguments *arguments, pf_segment segment, team lanes)
{
    pf_piece piece = pf_piece_of(arguments, segment, lanes.lane * PF_PIECE);
    piece.is_row = true;
    return piece;
}

#define KERNEL(name, type)                                                                         \
    extern "C" __global__ void __launch_bounds__(PF_LIST_THREADS, 4)                               \
        name(const pf_##type##_arguments arguments)

KERNEL(weigh, sweep)
{
    if (backward_thread() < arguments.count)
        pf_weigh_item(&arguments, backward_thread());
}

KERNEL(weigh_rows, sweep)
{
    const int64_t item = backward_thread() >> arguments.lane_bits;
    if (item >= arguments.count)
        return;
    const team lanes = team_of(arguments.lane_bits);
    const pf_segment segment = arguments.segments[item];
    const pf_piece piece = row_piece(&arguments, segment, lanes);
    double depths[PF_PIECE];
    const double sum = running_sum(lanes, pf_piece_depths(&arguments, &piece, depths));
    if (lanes.lane == lanes.size - 1)
        arguments.depths[item] = segment.length * pf_summed_clear_depth(&arguments) + sum;
}

KERNEL(stack, stack)
{
    const int64_t item = forward_thread() >> PF_STACK_LANE_BITS;
    if (item >= arguments.count)
        return;
    const team lanes = team_of(PF_STACK_LANE_BITS);
    const int64_t end = arguments.starts[item + 1];
    double entry = 0;
    for (int64_t first = arguments.starts[item]; first < end; first += lanes.size * PF_PIECE) {
        const pf_batch batch = pf_batch_load(&arguments, first + lanes.lane * PF_PIECE, end);
        const double running = running_sum(lanes, batch.depths[PF_PIECE - 1]);
        pf_batch_store(&arguments, &batch, entry + sum_before(lanes, running));
        entry += __shfl_sync(lanes.mask, running, lanes.size - 1, lanes.size);
    }
}

KERNEL(light_up, sweep)
{
    if (forward_thread() < arguments.count)
        pf_light_up_item(&arguments, forward_thread());
}

KERNEL(light_up_rows, sweep)
{
    const int64_t item = forward_thread() >> arguments.lane_bits;
    if (item >= arguments.count)
        return;
    const team lanes = team_of(arguments.lane_bits);
    const pf_piece piece = row_piece(&arguments, arguments.segments[item], lanes);
    const double entry =
        fma(lanes.lane * PF_PIECE, pf_summed_clear_depth(&arguments), arguments.entries[item]);
    const bool stopped = pf_is_stopped(arguments.clock);
    double depths[PF_PIECE];
    const double running = running_sum(lanes, pf_piece_depths(&arguments, &piece, depths));
    const double before = sum_before(lanes, running);
    if (!stopped)
        (void)pf_light_piece(&arguments, &piece, depths, entry + before);
}
