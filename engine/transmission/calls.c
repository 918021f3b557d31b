/* The public calls of the operator, each of which becomes a request. */
#include "engine/transmission/request.h"

static pf_beam beam_or_none(const pf_beam *beam)
{
    return beam ? *beam : (pf_beam){.kind = PF_BEAM_NONE};
}

pf_status pf_transmission_forward(pf_transmission *workspace, pf_checking checking, int64_t length,
                                  const float *depth, const pf_beam *beam,
                                  const pf_transmission_outputs *outputs)
{
    PF_REQUIRE(workspace);
    const pf_transmission_outputs given = outputs ? *outputs : (pf_transmission_outputs){0};
    const pf_request request = {
        .operation = PF_OPERATION_forward,
        .checking = checking,
        .length = length,
        .input = depth,
        .beam = beam_or_none(given.counts ? beam : NULL),
        .outputs = {given.transmission, given.removed, given.counts, given.log_transmission}};
    return pf_request_run(workspace, &request);
}

/* NOLINTBEGIN(readability-non-const-parameter): the request writes through them */
pf_status pf_transmission_inverse(pf_transmission *workspace, pf_checking checking, int64_t length,
                                  const float *removed, float *depth)
{
    PF_REQUIRE(workspace);
    return pf_request_run(workspace, &(pf_request){.operation = PF_OPERATION_inverse,
                                                   .checking = checking,
                                                   .length = length,
                                                   .input = removed,
                                                   .outputs = {depth}});
}

pf_status pf_transmission_depth_from_counts(pf_transmission *workspace, pf_checking checking,
                                            int64_t length, const float *counts,
                                            const pf_beam *beam, float *depth)
{
    PF_REQUIRE(workspace);
    return pf_request_run(workspace, &(pf_request){.operation = PF_OPERATION_depth_from_counts,
                                                   .checking = checking,
                                                   .length = length,
                                                   .input = counts,
                                                   .beam = beam_or_none(beam),
                                                   .outputs = {depth}});
}

pf_status pf_transmission_gradient(pf_transmission *workspace, pf_checking checking, int64_t length,
                                   const float *depth, const pf_beam *beam,
                                   const pf_transmission_seeds *seeds, float *depth_gradient,
                                   float *beam_gradient)
{
    PF_REQUIRE(workspace);
    const pf_transmission_seeds given = seeds ? *seeds : (pf_transmission_seeds){0};
    const pf_request request = {
        .operation = PF_OPERATION_gradient,
        .checking = checking,
        .length = length,
        .input = depth,
        .beam = beam_or_none(beam),
        .seeds = {given.transmission, given.removed, given.counts, given.log_transmission},
        .outputs = {depth_gradient, beam_gradient}};
    return pf_request_run(workspace, &request);
}

pf_status pf_transmission_inverse_gradient(pf_transmission *workspace, pf_checking checking,
                                           int64_t length, const float *removed, const float *seed,
                                           float *removed_gradient)
{
    PF_REQUIRE(workspace);
    return pf_request_run(workspace, &(pf_request){.operation = PF_OPERATION_inverse_gradient,
                                                   .checking = checking,
                                                   .length = length,
                                                   .input = removed,
                                                   .seeds = {seed},
                                                   .outputs = {removed_gradient}});
}
/* NOLINTEND(readability-non-const-parameter) */
