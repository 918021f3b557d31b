#include "engine/transmission/request.h"

#include "kernels_src/transmission/operations.h"
#include "runtime/base/modes.h"

#include <inttypes.h>

static const struct {
    const char *input;
    const char *seeds[PF_SLOTS];
    const char *outputs[PF_SLOTS];
    const char *any_output;
} names[PF_PIXEL_OPERATIONS] = {
    [PF_OPERATION_forward] = {.input = "depth",
                              .outputs = {"outputs.transmission", "outputs.removed",
                                          "outputs.counts", "outputs.log_transmission"},
                              .any_output = "every member of outputs"},
    [PF_OPERATION_gradient] = {.input = "depth",
                               .seeds = {"seeds.transmission", "seeds.removed", "seeds.counts",
                                         "seeds.log_transmission"},
                               .outputs = {"depth_gradient", "beam_gradient"},
                               .any_output = "each of depth_gradient and beam_gradient"},
    [PF_OPERATION_inverse] = {.input = "removed", .outputs = {"depth"}, .any_output = "depth"},
    [PF_OPERATION_inverse_gradient] = {.input = "removed",
                                       .seeds = {"seed"},
                                       .outputs = {"removed_gradient"},
                                       .any_output = "removed_gradient"},
    [PF_OPERATION_depth_from_counts] = {
        .input = "counts", .outputs = {"depth"}, .any_output = "depth"}};

bool pf_request_sums(const pf_request *request)
{
    return request->operation == PF_OPERATION_gradient &&
           request->beam.kind == PF_BEAM_DEVICE_SCALAR && request->outputs[PF_SLOT_BEAM_GRADIENT];
}

static void add(pf_operands *list, pf_operand operand)
{
    if (operand.start && operand.length > 0)
        list->items[list->count++] = operand;
}

pf_operands pf_request_operands(const pf_request *request)
{
    const int64_t length = request->length;
    const pf_beam *beam = &request->beam;
    pf_operands list = {.count = 0};
    add(&list, (pf_operand){names[request->operation].input, request->input, length, false});
    if (beam->kind == PF_BEAM_DEVICE_SCALAR || beam->kind == PF_BEAM_ARRAY)
        add(&list, (pf_operand){"beam.values", beam->values,
                                beam->kind == PF_BEAM_ARRAY ? length : 1, false});
    for (int slot = 0; slot < PF_SLOTS; slot++)
        add(&list, (pf_operand){names[request->operation].seeds[slot], request->seeds[slot], length,
                                false});
    for (int slot = 0; slot < PF_SLOTS; slot++) {
        const bool is_total = slot == PF_SLOT_BEAM_GRADIENT && pf_request_sums(request);
        add(&list, (pf_operand){names[request->operation].outputs[slot], request->outputs[slot],
                                is_total ? 1 : length, true});
    }
    return list;
}

static bool overlap(const pf_operand *a, const pf_operand *b)
{
    const uintptr_t first = (uintptr_t)a->start;
    const uintptr_t second = (uintptr_t)b->start;
    return first <= second ? second - first < (uint64_t)a->length * sizeof(float)
                           : first - second < (uint64_t)b->length * sizeof(float);
}

static pf_status check_operands(const pf_operands *list)
{
    for (const pf_operand *one = list->items; one < list->items + list->count; one++) {
        if ((uintptr_t)one->start % sizeof(float) != 0)
            return PF_FAIL(PF_ERROR_ARGUMENT, "%s is at %p; it must be aligned to 4 bytes",
                           one->name, (const void *)one->start);
        for (const pf_operand *earlier = list->items; one->written && earlier < one; earlier++)
            if (overlap(one, earlier))
                return PF_FAIL(PF_ERROR_ARGUMENT, "%s overlaps %s; give each output its own memory",
                               one->name, earlier->name);
    }
    return PF_OK;
}

/* Under the caller's modes, a subnormal could pass for zero and NaN could trap. */
static pf_status check_host_beam(const pf_request *request)
{
    const pf_modes caller = pf_modes_enter();
    pf_status status = PF_OK;
    if (pf_beam_cause(request->operation, request->beam.value) != PF_CAUSE_NONE)
        status = PF_FAIL(PF_ERROR_ARGUMENT, "beam.value is %.9g; it must be finite and %s",
                         (double)request->beam.value,
                         request->operation == PF_OPERATION_depth_from_counts ? "above 0"
                                                                              : "not negative");
    pf_modes_leave(&caller);
    return status;
}

static pf_status check_beam(const pf_request *request)
{
    const pf_beam *beam = &request->beam;
    const bool has_counts = request->operation == PF_OPERATION_depth_from_counts ||
                            request->seeds[PF_SLOT_COUNTS] || request->outputs[PF_SLOT_COUNTS];
    if ((unsigned)beam->kind > PF_BEAM_ARRAY)
        return PF_FAIL(PF_ERROR_ARGUMENT, "beam.kind is %d, which is no pf_beam_kind",
                       (int)beam->kind);
    if (has_counts && beam->kind == PF_BEAM_NONE)
        return PF_FAIL(PF_ERROR_ARGUMENT, "counts need a beam; give one, or leave the counts out");
    const bool on_device = beam->kind == PF_BEAM_DEVICE_SCALAR || beam->kind == PF_BEAM_ARRAY;
    if (on_device && !beam->values && request->length > 0)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "beam.values is NULL; a beam on the device needs its address there");
    if (request->operation == PF_OPERATION_gradient && request->outputs[PF_SLOT_BEAM_GRADIENT] &&
        !on_device)
        return PF_FAIL(PF_ERROR_ARGUMENT, "beam_gradient needs a beam of the kind "
                                          "PF_BEAM_DEVICE_SCALAR or PF_BEAM_ARRAY");
    return beam->kind == PF_BEAM_HOST_SCALAR ? check_host_beam(request) : PF_OK;
}

static pf_status check_presence(const pf_request *request)
{
    bool has_output = false;
    for (int slot = 0; slot < PF_SLOTS; slot++)
        has_output |= request->outputs[slot] != NULL;
    if (request->length == 0 || (request->input && has_output))
        return PF_OK;
    return PF_FAIL(PF_ERROR_ARGUMENT, "%s is NULL; give an array of the device",
                   request->input ? names[request->operation].any_output
                                  : names[request->operation].input);
}

pf_status pf_request_check(const pf_request *request, int64_t capacity)
{
    if (request->checking != PF_CHECKED && request->checking != PF_UNCHECKED)
        return PF_FAIL(PF_ERROR_ARGUMENT, "checking is %d; give PF_CHECKED or PF_UNCHECKED",
                       (int)request->checking);
    if (request->length < 0 || request->length > capacity)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "the length is %" PRId64 "; it must be from 0 to the workspace's capacity, "
                       "%" PRId64,
                       request->length, capacity);
    PF_TRY(check_presence(request));
    PF_TRY(check_beam(request));
    const pf_operands operands = pf_request_operands(request);
    return check_operands(&operands);
}
