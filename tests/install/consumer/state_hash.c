/* Prints the state hashes of a 2D and a 3D case with a patch, a curved wall and an expression. */
#include <patchflow/patchflow.h>
#include <stdio.h>

static const char *const cases[] = {
    "domain: {size: [0.6, 0.3], cell: 0.01}\n"
    "fluid: {viscosity: 0.003}\n"
    "reference: {speed: 1, length: 0.1}\n"
    "faces: {x_min: {type: inlet, velocity: ['sin(pi*y/0.3)', 0]}, x_max: {type: outlet}}\n"
    "bodies: [{name: rod, shape: circle, center: [0.2, 0.14], radius: 0.047, spin: 3}]\n"
    "refine: [{level: 1, around: rod, distance: 0.03}]\n",

    "domain: {size: [0.3, 0.2, 0.2], cell: 0.01}\n"
    "fluid: {viscosity: 0.003}\n"
    "reference: {speed: 1, length: 0.06, area: 0.003}\n"
    "faces: {x_min: {type: inlet, velocity: ['tanh(99*t)', 0, 0]}, x_max: {type: outlet}}\n"
    "bodies: [{name: ball, shape: sphere, center: [0.1, 0.1, 0.097], radius: 0.03}]\n"
    "refine: [{level: 1, around: ball, distance: 0.02}]\n",
};

static bool print_hash(const char *text, pf_device *device)
{
    pf_case *description = NULL;
    pf_plan *plan = NULL;
    pf_simulation *flow = NULL;
    char hash[PF_HASH_TEXT_SIZE];
    bool failed = pf_case_parse(&description, text, "case") || pf_plan_create(&plan, description) ||
                  pf_simulation_create(&flow, plan, device) || pf_simulation_initialize(flow) ||
                  pf_simulation_step(flow, 60) || pf_simulation_hash(flow, hash);
    if (!failed)
        puts(hash);
    pf_simulation_destroy(flow);
    pf_plan_destroy(plan);
    pf_case_destroy(description);
    return !failed;
}

int main(void)
{
    pf_device *device = NULL;
    bool done = pf_device_open(&device, "cpu") == PF_OK && print_hash(cases[0], device) &&
                print_hash(cases[1], device);
    if (!done)
        fprintf(stderr, "%s\n", pf_last_error());
    pf_device_destroy(device);
    return !done;
}
