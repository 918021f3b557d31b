/* A plan's ports: its inlets and outlets on part of a face or on a body's cap. */
#ifndef PATCHFLOW_PORTS_H
#define PATCHFLOW_PORTS_H

#include <patchflow/patchflow.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In the case's units. It lives as long as its plan. */
typedef struct pf_port_info {
    const char *name;
    bool is_inlet;
    bool by_pressure; /* and not by flow rate */
    double center[3];
    double normal[3]; /* of length 1, into the fluid */
    double across[3]; /* of length 1, along size[0] */
    double radius;    /* 0 for a rectangle */
    double size[2];   /* of the rectangle, or of the one around the disc; size[1] is 0 in 2D */
    double area;      /* that is open on the grid; a length in 2D */
} pf_port_info;

/* NULL for an index out of range. */
PF_API const pf_port_info *pf_plan_port(const pf_plan *plan, int index);

#ifdef __cplusplus
}
#endif

#endif
