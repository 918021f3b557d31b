/* The GPU's kernel for inner cells. A thread group takes a piece of a block through one component
 * after another, and meanwhile fetches the next one. See piece.h for the variant. */
#include "kernels_src/species/piece.h"
#include "kernels_src/species/transport.h"

/* What a run of cells needs for its profiles. */
template <int W> struct moving_run {
    int spot;
    run<W> speeds[D];
    run<W> eddies;

    __device__ void start(const pf_carried_arrays &arrays, float pace, place at, address stored)
    {
        spot = spot_of(at);
        if (PF_SUBGRID)
            eddies = load<W>(arrays.eddies + stored.index(1));
        EACH (a, D) {
            speeds[a] = load<W>(arrays.velocity + stored.index(D) + a * CELLS);
            EACH (i, W)
                speeds[a].at[i] *= pace;
        }
    }

    __device__ void show_eddies(tile_memory &tile) const
    {
        if (PF_SUBGRID)
            store(tile.shown(D, spot), eddies);
    }

    __device__ void survey(const tile_memory &tile, run<W> values, run<W> *steps,
                           run<W> *offsets) const
    {
        EACH (side, 2 * D)
            steps[side] = beside(tile.values + spot, values, side);
        EACH (i, W) {
            float own_steps[2 * D];
            float speed[D];
            EACH (side, 2 * D) {
                own_steps[side] = steps[side].at[i] -= values.at[i];
                speed[side / 2] = speeds[side / 2].at[i];
            }
            const pf_profile own = pf_profile_of(D, own_steps, speed);
            EACH (side, 2 * D)
                offsets[side].at[i] =
                    pf_side_offset(own.shift, own.reach, own.half[side / 2], side);
        }
    }
};

/* A thread's runs that touch the piece across an axis. */
template <int AXIS> struct ring_runs {
    static constexpr int W = ring<AXIS>::W;
    typedef share<ring<AXIS>, AXIS * PF_THREADS / 2 % PF_THREADS + AXIS / 2 * 32> own;
    static constexpr int COUNT = AXIS < D ? own::COUNT : 0;
    moving_run<W> runs[own::COUNT];

    __device__ void start(const pf_carried_arrays &arrays, float pace, const piece &part)
    {
        EACH (k, COUNT)
            if (own::has(k))
                runs[k].start(arrays, pace, own::place_of(k), part.find(own::place_of(k)));
    }

    __device__ void show_speeds(tile_memory &tile) const
    {
        EACH (k, COUNT) {
            if (!own::has(k))
                continue;
            store(tile.shown(AXIS, runs[k].spot), runs[k].speeds[AXIS % D]);
            runs[k].show_eddies(tile);
        }
    }

    __device__ void show_offsets(tile_memory &tile) const
    {
        constexpr int LOW = 2 * (AXIS % D);
        EACH (k, COUNT) {
            if (!own::has(k))
                continue;
            run<W> steps[2 * D];
            run<W> offsets[2 * D];
            runs[k].survey(tile, load<W>(tile.values + runs[k].spot), steps, offsets);
            const bool below = own::item(k) % 2;
            EACH (i, W)
                offsets[LOW].at[i] = below ? offsets[LOW + 1].at[i] : offsets[LOW].at[i];
            store(tile.shown(LOW + below, runs[k].spot), offsets[LOW]);
        }
    }
};

/* A run inside the piece. */
struct own_run : moving_run<WIDTH> {
    typedef run<WIDTH> floats;
    static constexpr unsigned ALL = (1 << WIDTH) - 1;

    uint64_t index; /* of its carriers */
    unsigned moved; /* a bit for each cell that is this kernel's to move */
    floats fluence_rates, per_carrier, inflows[2 * D], side_eddies[2 * D];
    floats values, steps[2 * D], offsets[2 * D];
    floats rests, next_values;

    __device__ void start(const pf_carry_arguments &arguments, float pace, const piece &part,
                          place at)
    {
        const pf_carried_arrays &arrays = arguments.arrays;
        const address stored =
            PIECES > 1 ? part.find(at)
                       : address{part.block, (unsigned)((at.z * PY + at.y) * PX + at.x)};
        index = stored.index(arrays.components);
        values = load<WIDTH>(arrays.source + index);
        next_values = load<WIDTH>(arrays.source + index + CELLS);
        rests = load<WIDTH>(arrays.rests + index + CELLS);
        fluence_rates =
            arrays.fluence_rate ? load<WIDTH>(arrays.fluence_rate + stored.index(1)) : floats{};
        const int64_t set = __ldg(arguments.skip_sets + part.block);
        moved = part.holds(at) && !pf_is_stopped(arrays.clock) ? ALL : 0;
        moving_run::start(arrays, pace, at, stored);
        if (set >= 0)
            EACH (i, WIDTH)
                moved &= ~(arguments.skips[set * CELLS + stored.cell + i] << i);
    }

    __device__ void put(float *array, int component, floats results) const
    {
        float *to = array + index + component * CELLS;
        if (moved == ALL) {
            store(to, results);
            return;
        }
        EACH (i, WIDTH)
            if (moved >> i & 1)
                to[i] = results.at[i];
    }

    __device__ void show_carrier(tile_memory &tile) const
    {
        store(tile.values + spot, values);
        EACH (a, D)
            store(tile.shown(a, spot), speeds[a]);
        show_eddies(tile);
    }

    __device__ void find_side_eddies(float pace, tile_memory &tile)
    {
        EACH (side, 2 * D) {
            const floats theirs = beside(tile.shown(D, spot), eddies, side);
            EACH (i, WIDTH)
                side_eddies[side].at[i] = pf_side_eddy(pace, eddies.at[i], theirs.at[i]);
        }
    }

    __device__ float diffusion(pf_rates rates, int side, int i) const
    {
        return PF_SUBGRID ? rates.diffusion + side_eddies[side].at[i] : rates.diffusion;
    }

    __device__ void move_carrier(const pf_carried_arrays &arrays, float pace, tile_memory &tile)
    {
        EACH (side, 2 * D) {
            const floats own = speeds[side / 2];
            const floats speed = beside(tile.shown(side / 2, spot), own, side);
            const floats carrier = beside(tile.values + spot, values, side);
            EACH (i, WIDTH)
                inflows[side].at[i] = pf_plain_inflow(pace, side, own.at[i], speed.at[i],
                                                      values.at[i], carrier.at[i]);
        }
        EACH (i, WIDTH) {
            float sides[2 * D];
            EACH (side, 2 * D)
                sides[side] = inflows[side].at[i];
            values.at[i] = pf_carrier_advance(D, values.at[i], sides);
            per_carrier.at[i] = 1.0F / (1.0F + values.at[i]);
        }
        put(arrays.destination, PF_CARRIER, values);
        if (PF_SUBGRID)
            find_side_eddies(pace, tile);
    }

    __device__ void show_scalar(const pf_carried_arrays &arrays, tile_memory &tile, int component)
    {
        values = next_values;
        store(tile.values + spot, values);
        if (component + 1 < arrays.components)
            next_values = load<WIDTH>(arrays.source + index + (component + 1) * CELLS);
    }

    __device__ void show_offsets(tile_memory &tile)
    {
        survey(tile, values, steps, offsets);
        *tile.shown(0, spot) = offsets[0].at[0];
        *tile.shown(1, spot + WIDTH - 1) = offsets[1].at[WIDTH - 1];
        EACH (side, 2 * D)
            if (side >= 2)
                store(tile.shown(side, spot), offsets[side]);
    }

    __device__ void advance(floats changes, pf_rates rates, bool all_slowly)
    {
        EACH (i, WIDTH) {
            const float fluence_rate = fluence_rates.at[i];
            const pf_amount next =
                pf_amount_advance({values.at[i], rests.at[i]}, changes.at[i], rates, fluence_rate,
                                  all_slowly || pf_decays_slowly(rates, fluence_rate));
            values.at[i] = next.value;
            rests.at[i] = next.rest;
        }
    }

    __device__ void move_scalar(const pf_carried_arrays &arrays, tile_memory &tile, pf_rates rates,
                                int component)
    {
        floats theirs[2 * D];
        EACH (side, 2 * D)
            theirs[side] = beside(tile.shown(side ^ 1, spot), offsets[side ^ 1], side);
        floats changes;
        bool all_slowly = true;
        EACH (i, WIDTH) {
            float gains[2 * D];
            EACH (side, 2 * D)
                gains[side] =
                    pf_side_gain(inflows[side].at[i], diffusion(rates, side, i), steps[side].at[i],
                                 offsets[side].at[i], theirs[side].at[i]);
            changes.at[i] = per_carrier.at[i] * pf_sum_of_sides(D, gains);
            all_slowly &= pf_decays_slowly(rates, fluence_rates.at[i]);
        }
        if (all_slowly)
            advance(changes, rates, true);
        else
            advance(changes, rates, false);
        put(arrays.destination, component, values);
        put(arrays.rests, component, rests);
        if (component + 1 < arrays.components)
            rests = load<WIDTH>(arrays.rests + index + (component + 1) * CELLS);
    }
};

/* Few groups fit a multiprocessor, so each asks the cache for a block that a later one will take.
 */
PF_INLINE void prefetch(const float *array, int components, int first, unsigned block)
{
    const float *start = array + address{block, 0}.index(components);
    PF_ROLLED
    for (int i = first * CELLS + threadIdx.x * 32; i < components * CELLS; i += PF_THREADS * 32)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(start + i));
}

PF_INLINE void prefetch_ahead(const pf_carried_arrays &arrays)
{
    const unsigned group = blockIdx.x + 400; /* more than run at once on a large GPU */
    if (group >= gridDim.x || group % PIECES != 0)
        return;
    prefetch(arrays.source, arrays.components, 0, group / PIECES);
    prefetch(arrays.rests, arrays.components, 1, group / PIECES);
    prefetch(arrays.velocity, D, 0, group / PIECES);
    if (PF_SUBGRID)
        prefetch(arrays.eddies, 1, 0, group / PIECES);
    if (arrays.fluence_rate)
        prefetch(arrays.fluence_rate, 1, 0, group / PIECES);
}

typedef share<inside> own_share;
#define EACH_OWN(k)                                                                                \
    EACH (k, own_share::COUNT)                                                                     \
        if (own_share::has(k))
#define EACH_RING(call) (ring_x.call, ring_y.call, ring_z.call)

/* Two groups share a multiprocessor where that spills no registers. */
constexpr bool IS_DEFAULT_BLOCK = PIECES == 1 && CELLS == WIDEST * PF_THREADS;
constexpr int RESIDENT_GROUPS = IS_DEFAULT_BLOCK && (!PF_SUBGRID || D == 3) ? 2 : 1;

extern "C" __global__ void __launch_bounds__(PF_THREADS, RESIDENT_GROUPS)
    carry(const pf_carry_arguments arguments)
{
    __shared__ tile_memory tile;
    const pf_carried_arrays &arrays = arguments.arrays;
    const float pace = arrays.record->pace;
    const piece part(arguments.neighbours);

    own_run own[own_share::COUNT];
    ring_runs<0> ring_x;
    ring_runs<1> ring_y;
    ring_runs<2> ring_z;
    courier<margin_rows, PF_THREADS / 4> rows;
    courier<margin_ends, PF_THREADS * 5 / 8> ends;
    rows.start(arrays, part);
    ends.start(arrays, part);
    auto carrier_rows = rows;
    auto carrier_ends = ends;
    carrier_rows.fetch(PF_CARRIER);
    carrier_ends.fetch(PF_CARRIER);
    rows.fetch(1);
    ends.fetch(1);
    prefetch_ahead(arrays);
    EACH_OWN (k)
        own[k].start(arguments, pace, part, own_share::place_of(k));
    EACH_RING(start(arrays, pace, part));

    carrier_rows.deliver(tile);
    carrier_ends.deliver(tile);
    EACH_OWN (k)
        own[k].show_carrier(tile);
    EACH_RING(show_speeds(tile));
    __syncthreads();
    EACH_OWN (k)
        own[k].move_carrier(arrays, pace, tile);
    __syncthreads();

    PF_ROLLED
    for (int component = 1; component < arrays.components; component++) {
        const pf_rates rates = arrays.record->rates[component];
        rows.deliver(tile);
        ends.deliver(tile);
        EACH_OWN (k)
            own[k].show_scalar(arrays, tile, component);
        if (component + 1 < arrays.components) {
            rows.fetch(component + 1);
            ends.fetch(component + 1);
        }
        __syncthreads();
        EACH_RING(show_offsets(tile));
        EACH_OWN (k)
            own[k].show_offsets(tile);
        __syncthreads();
        EACH_OWN (k)
            own[k].move_scalar(arrays, tile, rates, component);
    }
}
