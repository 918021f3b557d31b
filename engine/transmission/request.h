/* One call of any operation, as its caller gave it. */
#ifndef PF_ENGINE_TRANSMISSION_REQUEST_H
#define PF_ENGINE_TRANSMISSION_REQUEST_H

#include "engine/transmission/workspace.h"

typedef struct {
    pf_pixel_operation operation;
    pf_checking checking;
    int64_t length;
    const float *input;
    pf_beam beam;
    const float *seeds[PF_SLOTS];
    float *outputs[PF_SLOTS];
} pf_request;

/* An array that a call reads or writes, under its name in the public header. */
typedef struct {
    const char *name;
    const float *start;
    int64_t length;
    bool written;
} pf_operand;

typedef struct {
    pf_operand items[2 + 2 * PF_SLOTS];
    int count;
} pf_operands;

/* Leaves out those that are NULL or empty. */
pf_operands pf_request_operands(const pf_request *request);

/* Whether it asks for the gradient of a device scalar. */
bool pf_request_sums(const pf_request *request);

/* All refusals that need no device. */
pf_status pf_request_check(const pf_request *request, int64_t capacity);

/* Refuses or runs it. */
pf_status pf_request_run(pf_transmission *workspace, const pf_request *request);

#endif
