/* What the parts of `patchflow converge` share. Each call that returns an int prints its error and
 * returns an exit code. */
#ifndef PF_CLI_CONVERGE_STUDY_H
#define PF_CLI_CONVERGE_STUDY_H

#include "cli/converge/richardson.h"
#include "cli/run/job.h"

#define STUDY_FILE "convergence.json"
#define STUDY_FIGURE "convergence.svg"

extern const char *const grid_names[GRIDS];

typedef struct {
    PF_LIST(char *) settings; /* KEY=VALUE, which make it from the case */
    pf_plan_info plan;        /* its numbers alone: the texts go with the plan */
    double cell;              /* of level 0 */
    json_t *summary;          /* NULL until its run is done */
} study_grid;

typedef struct {
    char *name;            /* as in series.csv */
    const char *statistic; /* "mean", "last", "amplitude" or "value" */
    double values[GRIDS];
    double noise[GRIDS];
    grid_estimate estimate;
} study_result;

/* Starts as zeros but for the first four members, and owns all that it points to. */
typedef struct {
    run_request asked; /* with the study's own folder */
    double ratio;
    int own_grid;     /* the case as it is written */
    bool keeps_speed; /* on the lattice, which otherwise falls with the cell */
    pf_device *device;
    study_grid grids[GRIDS];
    PF_LIST(study_result) results;
} study;

/* grids.c. Plans all three, and refuses those that differ in their domain or miss the device. */
int study_plan_grids(study *work);

/* What to ask of `run` for one of them. The request points to `folder`. */
int study_request(const study *work, int grid, run_request *request, char folder[PATH_MAX]);

/* results.c. Collects and judges the results of the three summaries. */
int study_collect(study *work);

/* output.c. */
void study_print_cost(const study *work);
void study_print_results(const study *work);
json_t *study_describe(const study *work, int code);

/* figure.c. */
int study_draw(const study *work);

static inline double grid_updates(const study_grid *grid)
{
    return (double)grid->plan.updates_per_step * (double)grid->plan.steps;
}

#endif
