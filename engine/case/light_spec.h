/* The `light` section of a spec, in the case's units. */
#ifndef PF_ENGINE_CASE_LIGHT_SPEC_H
#define PF_ENGINE_CASE_LIGHT_SPEC_H

#include <patchflow/light.h>

enum {
    PF_MAX_SOURCES = 256,
    PF_MAX_LINE_POINTS = 256,
    PF_MAX_DETECTORS = 64,
    PF_MAX_PIXELS = 1 << 24 /* of one detector */
};
#define PF_MAX_POWER 1e20

typedef struct {
    pf_source_info info;
    char *name; /* which `info` borrows */
    int points; /* at which a line is sampled; 1 for the others */
    char *place;
} pf_source_spec;

typedef struct {
    pf_detector_info info;
    char *name;
    int source;
    char *place;
} pf_detector_spec;

typedef struct {
    double absorption; /* of the clear fluid, per length */
    int64_t every;     /* steps between updates of the fluence rate */
    pf_source_spec *sources;
    int source_count;
    pf_detector_spec *detectors;
    int detector_count;
    char *place;
} pf_light_spec;

void pf_light_spec_release(pf_light_spec *light);

#endif
