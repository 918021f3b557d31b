/* A plan and its simulation on a mock of their own, for tests. All of these assert success. */
#ifndef PF_TESTS_RIG_H
#define PF_TESTS_RIG_H

#include "tests/support/flows.h"

#include <patchflow/mock.h>

/* Two levels, with an inlet, an outlet, a body "b", a probe "p" and a sample every other step. */
#define SMALL_TUNNEL TUNNEL_FLOW "output: {sample_every_steps: 2}\n"
#define TUNNEL_FLOW                                                                                \
    "units: lattice\ndomain: {size: [20, 14]}\nfluid: {viscosity: 0.05}\n"                         \
    "faces: {x_min: {type: inlet, velocity: [0.03, 0]}, x_max: outlet}\n"                          \
    "bodies: [{name: b, shape: circle, center: [8.2, 7.1], radius: 2}]\n"                          \
    "refine: [{level: 1, around: b, distance: 2}]\nprobes: [{name: p, at: [16, 7]}]\n"             \
    "initial: {velocity: ['0.01*sin(y/3)', 0]}\n"

/* A scale for that inlet which empties the cells beside it in one step. */
#define RUINOUS_SCALE (-1e6)

typedef struct {
    int64_t host_blocks; /* before any of the rest existed */
    pf_mock *mock;
    pf_device *device;
    pf_plan *plan;
    pf_simulation *simulation;
} rig;

/* Without a simulation, with a created one, and with a ready one. Each leaves the log empty. */
rig rig_open(const char *text);
rig rig_create(const char *text);
rig rig_start(const char *text);

/* Destroys it all, and asserts that nothing is left on the mock or the host and no rule broken. */
void rig_finish(rig *setup);

/* The same, where some handles were stranded on a device that could not be activated. */
void rig_finish_with(rig *setup, int64_t stranded);

/* What the mock holds beside its context's retains. */
int64_t handles_held(pf_mock *mock);

/* The size of the live allocation that begins here. */
uint64_t bytes_at(pf_mock *mock, const void *address);

/* The launches, copies, fills and waits among the log's entries from `first` on. */
int64_t work_since(pf_mock *mock, int64_t first);

/* The index of the first failed call from `first` on whose result the library heeds, or −1. */
int64_t failure_since(pf_mock *mock, int64_t first);

/* The state hash after some steps on the CPU. */
state_hash hash_on_cpu(const char *text, int64_t steps);

#endif
