/* The devices that `verify` compares. */
#ifndef PF_CLI_VERIFY_DEVICES_H
#define PF_CLI_VERIFY_DEVICES_H

#include "cli/device.h"
#include "cli/verify/trial.h"

/* The table entries for --device and --seed. */
/* clang-format off */
#define OPTIONS_TRIAL(choice, seed_text)                                                           \
    OPTIONS_DEVICE_WITH_HELP(choice,                                                               \
                             "auto (the default), cuda or cuda:N; cpu and mock skip the GPU"),     \
    {.name = "--seed", .value = "N", .help = "picks the input; 1 by default", .text = (seed_text)}
/* clang-format on */

typedef struct {
    trial_setup setup;
    char no_gpu_reason[PF_MESSAGE_SIZE];
} trial_devices;

/* Both print their error and return an exit code. The CPU always runs, and comes first. */
int devices_read_seed(trial_devices *chosen, const char *text);
int devices_open(trial_devices *chosen, const device_choice *choice);
void devices_close(trial_devices *chosen);

/* NULL unless the GPU is skipped. */
const char *devices_no_gpu_reason(const trial_devices *chosen);

/* The first and last lines of a report. */
void devices_print(const trial_setup *setup, const char *no_gpu_reason);
void devices_print_verdict(bool accepted, const char *no_gpu_reason);

#endif
