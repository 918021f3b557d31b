/* Plans and running simulations from case text, for tests. All of these assert success. */
#ifndef PF_TESTS_FLOWS_H
#define PF_TESTS_FLOWS_H

#include "tests/support/check.h"

#define FORMAT(first) __attribute__((format(printf, first, (first) + 1)))

#define PERIODIC_X "x_min: periodic, x_max: periodic"
#define PERIODIC_Y "y_min: periodic, y_max: periodic"
#define PERIODIC_Z "z_min: periodic, z_max: periodic"
#define PERIODIC_2D "faces: {" PERIODIC_X ", " PERIODIC_Y "}\n"
#define PERIODIC_3D "faces: {" PERIODIC_X ", " PERIODIC_Y ", " PERIODIC_Z "}\n"

/* The case is called "t.yaml". */
pf_status try_plan(pf_plan **plan, const char *text);
pf_plan *plan_of(const char *format, ...) FORMAT(1);

/* A created simulation. Takes over the plan. */
pf_simulation *create_on(const char *device, pf_plan *plan);

/* An initialized one, on the device that PATCHFLOW_TEST_DEVICE names or else on the CPU. */
pf_simulation *start_flow(const char *format, ...) FORMAT(1);

/* Steps on to the end that the case names. */
void run_to_end(pf_simulation *simulation);

pf_force force_of(const pf_simulation *simulation, const char *body);
pf_probe probe_of(const pf_simulation *simulation, const char *probe);
pf_totals totals_of(pf_simulation *simulation);

/* A level's populations over its bounds. The caller frees the values with test_free. */
pf_populations populations_of(pf_simulation *simulation, int level, pf_population_form form);

typedef struct {
    char text[PF_HASH_TEXT_SIZE];
} state_hash;

state_hash hash_of(pf_simulation *simulation);

/* The velocity's distance from a known flow, over the live cells of all levels. */
typedef void exact_flow(const double at[3], const void *context, double velocity[3]);
typedef struct {
    double relative; /* in the L2 norm, by volume */
    double largest;  /* of any component */
} flow_error;

flow_error error_against(pf_simulation *simulation, exact_flow *exact, const void *context);

/* An exact_flow whose context is its three components. */
void uniform_flow(const double at[3], const void *context, double velocity[3]);

/* Whether some warning of the plan holds this text. */
bool warns_of(const pf_plan *plan, const char *part);

/* Whether no GPU is visible, in which case it prints why the test is skipped. */
bool skips_without_gpu(void);

/* Seeded random numbers: 0 <= result < count, and low <= result < high. */
int draw(uint64_t *seed, int count);
double draw_between(uint64_t *seed, double low, double high);

#endif
