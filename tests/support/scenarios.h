/* The scenarios of the fault sweep. A feature joins the sweep with an entry in scenarios.c. */
#ifndef PF_TESTS_SCENARIOS_H
#define PF_TESTS_SCENARIOS_H

#include "tests/support/rig.h"

enum { MOST_ACTIONS = 32, MOST_BOXES = 2, MOST_VALUES = 1 << 14 };

/* What a scenario has made so far. */
typedef struct {
    const char *text;
    pf_mock *mock; /* or NULL, to run on the CPU */
    pf_case *description;
    pf_plan *plan;
    pf_device *device;
    pf_simulation *simulation;
    pf_populations boxes[MOST_BOXES];
    float values[MOST_BOXES][MOST_VALUES];
    uint64_t digest; /* of what the current action has read */
} scene;

/* What an action's failure does, beside the status. */
typedef enum {
    ON_HOST,     /* nothing: it touches no device, and needs no live simulation */
    OPENS,       /* no device is left */
    CREATES,     /* no simulation is left */
    INITIALIZES, /* as WORKS, but a lack of host memory may cost the old flow */
    WORKS,       /* a device's error fails the simulation, and a lack of host memory does nothing */
    CLOSES
} action_kind;

/* An action returns its first failure, and can be tried again after one. It asserts nothing. */
typedef struct {
    const char *name;
    pf_status (*act)(scene *now);
    action_kind kind;
    pf_status status; /* without a fault */
} action;

typedef struct {
    const char *name;
    const char *text;
    action actions[MOST_ACTIONS]; /* up to the first without a name */
} scenario;

extern const scenario scenarios[];
extern const size_t scenario_count;

#endif
