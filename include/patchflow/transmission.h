/* The transmission operator: Beer–Lambert attenuation of FP32 arrays, its inverse and their
 * gradients (docs/transmission.md). It needs a device and no simulation.
 *
 * The rules at the top of patchflow.h hold, and these:
 *  - Arrays are on the device, which on the CPU back end is the host. They need only be aligned to
 *    4 bytes, and are 16-byte aligned for full speed. With a length of 0 they may all be NULL.
 *  - No output may overlap an input or another output. Inputs may overlap, and are only read.
 *  - Results have the same bits on every device, in every run, and for any set of outputs.
 *  - A call that is refused (PF_ERROR_ARGUMENT, PF_ERROR_STATE) has written nothing, and the
 *    workspace stays usable. After a device's error, every call repeats that error. */
#ifndef PATCHFLOW_TRANSMISSION_H
#define PATCHFLOW_TRANSMISSION_H

#include <patchflow/patchflow.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Workspaces ---------------------------------------------------------------------------- */

/* The kernels, the status and the scratch for one stream. It keeps its device alive, and belongs to
 * one thread at a time. */
typedef struct pf_transmission pf_transmission;

#define PF_TRANSMISSION_MAX_LENGTH INT64_C(2147483647)

typedef struct pf_transmission_info {
    int64_t capacity;
    uint64_t status_bytes;  /* on the device */
    uint64_t scratch_bytes; /* on the device: about one for every 32 of the capacity */
} pf_transmission_info;

/* Compiles and allocates all that calls of up to `capacity` elements need. `cuda_stream` is a
 * CUstream or cudaStream_t of the device's context, which must outlive the workspace. NULL is the
 * default stream, and the only one of the CPU. */
PF_API pf_status pf_transmission_create(pf_transmission **created, pf_device *device,
                                        int64_t capacity, void *cuda_stream);

/* A graph that has captured the workspace's calls must not be launched after this. */
PF_API void pf_transmission_destroy(pf_transmission *workspace);

PF_API const pf_transmission_info *pf_transmission_describe(const pf_transmission *workspace);

/* ---- Checks -------------------------------------------------------------------------------- */

/* Both kinds refuse bad pointers, lengths, overlaps and host scalars at once. They differ in how
 * they treat the values on the device. */
typedef enum pf_checking {
    /* Reads all inputs before it writes, refuses the first bad one by its index, and waits for the
     * result. It also refuses memory that the device does not know, and a stream under capture. */
    PF_CHECKED,

    /* Only launches on the stream, so it can be captured in a graph. Where an input is bad, that
     * element's outputs are NaN and the workspace's status keeps the index. */
    PF_UNCHECKED
} pf_checking;

/* Waits for the stream, then reports and clears what the unchecked calls since the last status have
 * met: PF_ERROR_ARGUMENT for a bad value, or PF_ERROR_OVERFLOW. The earliest such call counts, and
 * in it a bad value before an overflow. Checked calls leave this status alone. */
PF_API pf_status pf_transmission_status(pf_transmission *workspace);

/* The index that the latest operator or status call has named; −1 if it named none. */
PF_API int64_t pf_transmission_bad_index(const pf_transmission *workspace);

/* ---- The operator -------------------------------------------------------------------------- */

typedef enum pf_beam_kind {
    PF_BEAM_NONE,
    PF_BEAM_HOST_SCALAR,
    PF_BEAM_DEVICE_SCALAR,
    PF_BEAM_ARRAY
} pf_beam_kind;

/* The counts n0 without attenuation: finite and not negative. A NULL beam is PF_BEAM_NONE. */
typedef struct pf_beam {
    pf_beam_kind kind;
    float value;         /* of a host scalar */
    const float *values; /* on the device: one for a device scalar, `length` for an array */
} pf_beam;

/* NULL for those that are not wanted. */
typedef struct pf_transmission_outputs {
    float *transmission;     /* exp(−L), correctly rounded */
    float *removed;          /* 1 − exp(−L), correctly rounded */
    float *counts;           /* n0·exp(−L) within 1 ULP; needs a beam */
    float *log_transmission; /* −L */
} pf_transmission_outputs;

/* One launch, from optical depths L that are finite and not negative. Only counts read the beam. */
PF_API pf_status pf_transmission_forward(pf_transmission *workspace, pf_checking checking,
                                         int64_t length, const float *depth, const pf_beam *beam,
                                         const pf_transmission_outputs *outputs);

/* depth = −log(1 − removed), correctly rounded, for 0 <= removed < 1. Either zero gives +0. */
PF_API pf_status pf_transmission_inverse(pf_transmission *workspace, pf_checking checking,
                                         int64_t length, const float *removed, float *depth);

/* depth = −log(counts / n0) within 1 ULP, for both finite and above 0. It is negative where noise
 * has put the counts above the beam. */
PF_API pf_status pf_transmission_depth_from_counts(pf_transmission *workspace, pf_checking checking,
                                                   int64_t length, const float *counts,
                                                   const pf_beam *beam, float *depth);

/* ---- Gradients ----------------------------------------------------------------------------- */

/* These are vector–Jacobian products. Seeds are finite, and destinations are overwritten. A
 * gradient too large for FP32 is PF_ERROR_OVERFLOW, and the destinations are then unspecified. */

/* The gradient of a loss by each output. NULL is zero, and so is a NULL set of seeds. */
typedef struct pf_transmission_seeds {
    const float *transmission;
    const float *removed;
    const float *counts; /* needs a beam */
    const float *log_transmission;
} pf_transmission_seeds;

/* One of the destinations may be NULL. `beam_gradient` has the shape of the beam, which must be on
 * the device. A device scalar's is summed in FP64 in a fixed order, and is 0 for a length of 0. */
PF_API pf_status pf_transmission_gradient(pf_transmission *workspace, pf_checking checking,
                                          int64_t length, const float *depth, const pf_beam *beam,
                                          const pf_transmission_seeds *seeds, float *depth_gradient,
                                          float *beam_gradient);

/* removed_gradient = seed / (1 − removed). A NULL seed is zero. */
PF_API pf_status pf_transmission_inverse_gradient(pf_transmission *workspace, pf_checking checking,
                                                  int64_t length, const float *removed,
                                                  const float *seed, float *removed_gradient);

/* ---- Arrays, for programs that have no CUDA calls of their own ----------------------------- */

/* These refuse a stream under capture. Arrays from elsewhere serve the operator just as well. */

/* An uninitialised array, which lasts until it is freed or the workspace is destroyed. It is NULL
 * for a length of 0. A lack of memory leaves the workspace usable. */
PF_API pf_status pf_transmission_allocate(pf_transmission *workspace, int64_t length,
                                          float **array);

/* Takes NULL, or an array that this workspace has allocated. */
PF_API pf_status pf_transmission_free(pf_transmission *workspace, float *array);

/* Copy between the host and any array of the device, after the stream's earlier work, and wait. */
PF_API pf_status pf_transmission_upload(pf_transmission *workspace, int64_t length,
                                        const float *from_host, float *to_device);
PF_API pf_status pf_transmission_download(pf_transmission *workspace, int64_t length,
                                          const float *from_device, float *to_host);

#ifdef __cplusplus
}
#endif

#endif
