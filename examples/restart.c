/* Continues a checkpoint from the case inside it, and then goes on from the same state with a finer
 * patch. Without an argument it first makes a checkpoint of its own, which it removes again.
 * Exits with 1 on an error, or if the restart does not give the unbroken run's state. */
#include <patchflow/checkpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 200 };

static const char channel[] =
    "domain: {size: [0.8, 0.4], cell: 0.01}\n"
    "fluid: {viscosity: 0.005}\n"
    "reference: {speed: 1, length: 0.1}\n"
    "faces: {x_min: {type: inlet, velocity: ['25*y*(0.4-y) * min(5*t, 1)', 0]}, x_max: outlet}\n"
    "bodies: [{name: post, shape: circle, center: [0.25, 0.19], radius: 0.05}]\n";

/* A simulation keeps its plan alive. */
static pf_status create(pf_simulation **flow, const pf_case *description, pf_device *device)
{
    pf_plan *plan = NULL;
    pf_status status = pf_plan_create(&plan, description);
    if (status == PF_OK)
        status = pf_simulation_create(flow, plan, device);
    pf_plan_destroy(plan);
    return status;
}

static bool step_on(pf_simulation *flow, const char *label, char hash[PF_HASH_TEXT_SIZE])
{
    if (pf_simulation_step(flow, STEPS) || pf_simulation_hash(flow, hash))
        return false;
    printf("%-9s step %lld, %lld cells, state %.16s\n", label, (long long)pf_simulation_steps(flow),
           (long long)pf_plan_describe(pf_simulation_plan(flow))->live_cells, hash);
    return true;
}

/* The file is written while the flow steps on. */
static bool run_unbroken(const char *path, pf_device *device, char hash[PF_HASH_TEXT_SIZE])
{
    const pf_attachment note = {"note", "halfway", strlen("halfway")};
    pf_case *description = NULL;
    pf_simulation *flow = NULL;
    pf_checkpoint_writer *writer = NULL;
    bool failed =
        pf_case_parse(&description, channel, "channel") || create(&flow, description, device) ||
        pf_checkpoint_writer_create(&writer, flow) || pf_simulation_initialize(flow) ||
        pf_simulation_step(flow, STEPS) || pf_checkpoint_begin(writer, flow, path, &note, 1) ||
        !step_on(flow, "unbroken", hash) || pf_checkpoint_finish(writer);
    pf_checkpoint_writer_destroy(writer);
    pf_simulation_destroy(flow);
    pf_case_destroy(description);
    return !failed;
}

static bool restart(pf_checkpoint *checkpoint, pf_device *device, char hash[PF_HASH_TEXT_SIZE])
{
    pf_case *description = NULL;
    pf_simulation *flow = NULL;
    bool failed = pf_checkpoint_case(checkpoint, &description) ||
                  create(&flow, description, device) || pf_checkpoint_restore(checkpoint, flow) ||
                  !step_on(flow, "restarted", hash);
    pf_simulation_destroy(flow);
    pf_case_destroy(description);
    return !failed;
}

/* Adds a level around the first body. */
static bool refine(pf_checkpoint *checkpoint, pf_device *device)
{
    char hash[PF_HASH_TEXT_SIZE];
    pf_case *description = NULL;
    pf_plan *plan = NULL;
    pf_simulation *flow = NULL;
    bool failed =
        pf_checkpoint_case(checkpoint, &description) || pf_plan_create(&plan, description);
    if (!failed && pf_plan_describe(plan)->bodies > 0) {
        const int levels = pf_plan_describe(plan)->levels;
        failed = pf_case_add_patch_around(description, levels, pf_plan_body_name(plan, 0),
                                          2 * pf_plan_level(plan, levels - 1)->cell) ||
                 create(&flow, description, device) ||
                 pf_checkpoint_remap(checkpoint, flow, PF_TIME_CONTINUES) ||
                 !step_on(flow, "refined", hash);
    }
    pf_simulation_destroy(flow);
    pf_plan_destroy(plan);
    pf_case_destroy(description);
    return !failed;
}

int main(int argc, char **argv)
{
    char own[] = "/tmp/patchflow-restart-XXXXXX";
    const bool makes_own = argc < 2;
    if (makes_own && close(mkstemp(own)) != 0) {
        perror(own);
        return 1;
    }
    char unbroken[PF_HASH_TEXT_SIZE] = "";
    char restarted[PF_HASH_TEXT_SIZE] = "";
    pf_device *device = NULL;
    pf_checkpoint *checkpoint = NULL;
    bool failed = pf_device_open(&device, "auto") ||
                  (makes_own && !run_unbroken(own, device, unbroken)) ||
                  pf_checkpoint_open(&checkpoint, makes_own ? own : argv[1]) ||
                  !restart(checkpoint, device, restarted) || !refine(checkpoint, device);
    if (failed)
        fprintf(stderr, "%s\n", pf_last_error());
    pf_checkpoint_destroy(checkpoint);
    pf_device_destroy(device);
    if (makes_own)
        remove(own);
    return failed || (makes_own && strcmp(unbroken, restarted) != 0);
}
