/* A beam along an axis, in three kernels: `weigh` sums each segment's depth, `stack` adds those up
 * along each column, and `light_up` writes the fluence rate.
 *
 * Each cell's depth is first rounded to a quantum. Sums below 512 are then exact, so neither their
 * order nor the blocks' shape matters, and beyond PF_DARK_DEPTH there is no light. */
#ifndef PF_KERNELS_LIGHT_SWEEP_H
#define PF_KERNELS_LIGHT_SWEEP_H

#include "kernels_src/light/layouts.h"
#include "kernels_src/light/pin.h"
#include "kernels_src/transmission/mean.h"

#define PF_DARK_DEPTH 86.0F

/* Before a loop over a piece's cells: a GPU unrolls it, and a CPU's compiler makes it a vector. */
#ifdef __CUDACC_RTC__
#define PF_LANES PF_UNROLL
#else
#define PF_LANES _Pragma("GCC unroll 1")
#endif

/* exp(−depth) within 2 FP32 ULP, at a fifth of pf_attenuate's FP64 work. */
PF_INLINE float pf_transmission_single(double depth)
{
    const double rounded = fma(depth, -0x1.71547652b82fep+0, PF_ROUNDER);
    const float r = (float)fma(rounded - PF_ROUNDER, -PF_LN2_HIGH, -depth);
    float sum = 1.0F / 5040;
    sum = fmaf(sum, r, 1.0F / 720);
    sum = fmaf(sum, r, 1.0F / 120);
    sum = fmaf(sum, r, 1.0F / 24);
    sum = fmaf(sum, r, 1.0F / 6);
    sum = fmaf(sum, r, 0.5F);
    sum = fmaf(sum, r, 1.0F);
    sum = fmaf(sum, r, 1.0F);
    const uint32_t bits = pf_float_bits(sum) + ((uint32_t)pf_double_bits(rounded) << 23);
    return depth < (double)PF_DARK_DEPTH ? pf_bits_float(bits) : 0.0F;
}

/* Up to PF_PIECE cells of a segment, in the beam's order. */
typedef struct {
    uint32_t block;
    int cell;
    int count;
    int stride;
    bool is_row; /* known when compiling: the stride is ±1 */
} pf_piece;

PF_INLINE pf_piece pf_piece_of(const pf_sweep_arguments *arguments, pf_segment segment, int first)
{
    const int left = segment.length - first;
    const pf_piece piece = {segment.block, segment.cell + first * arguments->stride,
                            left < PF_PIECE ? left : PF_PIECE, arguments->stride, false};
    return piece;
}

PF_INLINE int64_t pf_piece_index(const pf_sweep_arguments *arguments, const pf_piece *piece,
                                 int components, int64_t component)
{
    return ((int64_t)piece->block * components + component) * arguments->block_cells + piece->cell;
}

#ifdef __CUDACC_RTC__
/* Whether a piece is two aligned vectors, and the lower of them. */
PF_INLINE bool pf_piece_vectors(const pf_piece *piece, const float *first, float4 **vectors)
{
    *vectors = (float4 *)(piece->stride > 0 ? first : first + 1 - PF_PIECE);
    return piece->is_row && piece->count == PF_PIECE && (uint64_t)*vectors % sizeof(float4) == 0;
}
#endif

/* Cells past the piece's end read zero. */
PF_INLINE void pf_piece_load(const pf_piece *piece, const float *first, float values[PF_PIECE])
{
    PF_PIN(first);
#ifdef __CUDACC_RTC__
    float4 *vectors;
    if (pf_piece_vectors(piece, first, &vectors)) {
        const float4 a = vectors[0], b = vectors[1];
        const float row[PF_PIECE] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
        PF_UNROLL
        for (int i = 0; i < PF_PIECE; i++)
            values[i] = piece->stride > 0 ? row[i] : row[PF_PIECE - 1 - i];
        return;
    }
#endif
    if (piece->count == PF_PIECE) {
        PF_UNROLL
        for (int i = 0; i < PF_PIECE; i++)
            values[i] = first[(int64_t)i * piece->stride];
        return;
    }
    PF_UNROLL
    for (int i = 0; i < PF_PIECE; i++)
        values[i] = i < piece->count ? first[(int64_t)i * piece->stride] : 0.0F;
}

PF_INLINE void pf_piece_store(const pf_piece *piece, float *first, const float values[PF_PIECE])
{
    PF_PIN(first);
#ifdef __CUDACC_RTC__
    float4 *vectors;
    if (pf_piece_vectors(piece, first, &vectors)) {
        float row[PF_PIECE];
        PF_UNROLL
        for (int i = 0; i < PF_PIECE; i++)
            row[i] = piece->stride > 0 ? values[i] : values[PF_PIECE - 1 - i];
        vectors[0] = make_float4(row[0], row[1], row[2], row[3]);
        vectors[1] = make_float4(row[4], row[5], row[6], row[7]);
        return;
    }
#endif
    if (piece->count == PF_PIECE) {
        PF_UNROLL
        for (int i = 0; i < PF_PIECE; i++)
            first[(int64_t)i * piece->stride] = values[i];
        return;
    }
    PF_UNROLL
    for (int i = 0; i < PF_PIECE; i++)
        if (i < piece->count)
            first[(int64_t)i * piece->stride] = values[i];
}

PF_INLINE void pf_piece_absorb(const pf_sweep_arguments *arguments, const pf_piece *piece,
                               pf_absorber absorber, double depths[PF_PIECE])
{
    const int64_t index =
        pf_piece_index(arguments, piece, arguments->components, absorber.component);
    float values[PF_PIECE];
    pf_piece_load(piece, arguments->carried + index, values);
    const double absorption = absorber.absorption * arguments->cell;
    PF_LANES
    for (int i = 0; i < PF_PIECE; i++)
        depths[i] = fma(absorption, (double)values[i], depths[i]);
}

/* Fills in each cell's depth from the species, of which one at least absorbs. Returns their sum. */
PF_INLINE double pf_piece_depths(const pf_sweep_arguments *arguments, const pf_piece *piece,
                                 double depths[PF_PIECE])
{
    PF_LANES
    for (int i = 0; i < PF_PIECE; i++)
        depths[i] = arguments->rounder;
    pf_piece_absorb(arguments, piece, arguments->absorbers[0], depths);
    PF_ROLLED
    for (int k = 1; k < arguments->absorber_count; k++)
        pf_piece_absorb(arguments, piece, arguments->absorbers[k], depths);
    PF_LANES
    for (int i = 0; i < PF_PIECE; i++)
        depths[i] -= arguments->rounder;
    return ((depths[0] + depths[1]) + (depths[2] + depths[3])) +
           ((depths[4] + depths[5]) + (depths[6] + depths[7]));
}

/* Without bodies, the clear fluid's depth is summed with the species'. */
PF_INLINE double pf_summed_clear_depth(const pf_sweep_arguments *arguments)
{
    return arguments->shade ? 0
                            : (arguments->clear_depth + arguments->rounder) - arguments->rounder;
}

PF_INLINE void pf_piece_means(const double depths[PF_PIECE], double clear_depth,
                              float means[PF_PIECE])
{
    float own[PF_PIECE];
    int thick = 0;
    PF_LANES
    for (int i = 0; i < PF_PIECE; i++) {
        own[i] = (float)depths[i] + (float)clear_depth;
        thick |= own[i] > PF_THIN_DEPTH;
        means[i] = pf_mean_transmission_thin(own[i]);
    }
    if (!thick)
        return;
    PF_UNROLL
    for (int i = 0; i < PF_PIECE; i++)
        means[i] = pf_mean_transmission(own[i]);
}

/* Returns the depth behind a whole piece. */
PF_INLINE double pf_light_piece(const pf_sweep_arguments *arguments, const pf_piece *piece,
                                const double depths[PF_PIECE], double entry)
{
    const double clear = pf_summed_clear_depth(arguments);
    double before[PF_PIECE] = {entry};
    PF_UNROLL
    for (int i = 1; i < PF_PIECE; i++)
        before[i] = before[i - 1] + (depths[i - 1] + clear);
    const double behind = before[PF_PIECE - 1] + (depths[PF_PIECE - 1] + clear);
    float values[PF_PIECE];
    if (arguments->shade) {
        const int64_t index = pf_piece_index(arguments, piece, arguments->shade_components, 0);
        pf_piece_load(piece, arguments->shade + index, values);
        PF_LANES
        for (int i = 0; i < PF_PIECE; i++)
            before[i] += (double)values[i];
    }
    const float irradiance = (float)arguments->source->power;
    pf_piece_means(depths, arguments->clear_depth, values);
    PF_LANES
    for (int i = 0; i < PF_PIECE; i++)
        values[i] = irradiance * values[i] * pf_transmission_single(before[i]);

    float *fluence = arguments->fluence + pf_piece_index(arguments, piece, 1, 0);
    if (arguments->accumulates) {
        float others[PF_PIECE];
        pf_piece_load(piece, fluence, others);
        PF_LANES
        for (int i = 0; i < PF_PIECE; i++)
            values[i] += others[i];
    }
    pf_piece_store(piece, fluence, values);
    return behind;
}

PF_INLINE void pf_weigh_item(const pf_sweep_arguments *arguments, int64_t item)
{
    const pf_segment segment = arguments->segments[item];
    double sum = segment.length * pf_summed_clear_depth(arguments);
    for (int first = 0; first < segment.length; first += PF_PIECE) {
        const pf_piece piece = pf_piece_of(arguments, segment, first);
        double depths[PF_PIECE];
        sum += pf_piece_depths(arguments, &piece, depths);
    }
    arguments->depths[item] = sum;
}

PF_INLINE void pf_light_up_item(const pf_sweep_arguments *arguments, int64_t item)
{
    const pf_segment segment = arguments->segments[item];
    double entry = arguments->entries[item];
    if (pf_is_stopped(arguments->clock))
        return;
    for (int first = 0; first < segment.length; first += PF_PIECE) {
        const pf_piece piece = pf_piece_of(arguments, segment, first);
        double depths[PF_PIECE];
        (void)pf_piece_depths(arguments, &piece, depths);
        entry = pf_light_piece(arguments, &piece, depths, entry);
    }
}

/* Up to PF_PIECE layers of a column. Their loads all start before the first is used. */
typedef struct {
    uint32_t segments[PF_PIECE];
    double depths[PF_PIECE]; /* up to the end of each */
} pf_batch;

PF_INLINE pf_batch pf_batch_load(const pf_stack_arguments *arguments, int64_t first, int64_t end)
{
    pf_batch batch;
    float shares[PF_PIECE];
    PF_UNROLL
    for (int i = 0; i < PF_PIECE; i++) {
        const pf_stratum none = {0, 0};
        const pf_stratum layer = first + i < end ? arguments->layers[first + i] : none;
        batch.segments[i] = layer.segment;
        shares[i] = layer.share;
    }
    PF_UNROLL
    for (int i = 0; i < PF_PIECE; i++)
        batch.depths[i] =
            fma((double)shares[i], arguments->depths[batch.segments[i] & ~PF_OWN_SEGMENT],
                i > 0 ? batch.depths[i - 1] : 0);
    return batch;
}

PF_INLINE void pf_batch_store(const pf_stack_arguments *arguments, const pf_batch *batch,
                              double entry)
{
    PF_UNROLL
    for (int i = 0; i < PF_PIECE; i++)
        if (batch->segments[i] >= PF_OWN_SEGMENT)
            arguments->entries[batch->segments[i] - PF_OWN_SEGMENT] =
                entry + (i > 0 ? batch->depths[i - 1] : 0);
}

PF_INLINE void pf_stack_item(const pf_stack_arguments *arguments, int64_t item)
{
    const int64_t end = arguments->starts[item + 1];
    double entry = 0;
    for (int64_t first = arguments->starts[item]; first < end; first += PF_PIECE) {
        const pf_batch batch = pf_batch_load(arguments, first, end);
        pf_batch_store(arguments, &batch, entry);
        entry += batch.depths[PF_PIECE - 1];
    }
}

#endif
