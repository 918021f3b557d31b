#include "cli/verify/devices.h"

#include "cli/console.h"
#include "cli/phrase.h"
#include "cli/subject.h"

#include <stdio.h>
#include <strings.h>

int devices_read_seed(trial_devices *chosen, const char *text)
{
    int64_t seed = 0;
    EXIT_TRY(option_whole_number("--seed", text, 0, UINT32_MAX, &seed));
    chosen->setup.seed = (uint32_t)seed;
    return EXIT_DONE;
}

int devices_open(trial_devices *chosen, const device_choice *choice)
{
    trial_setup *setup = &chosen->setup;
    setup->device_count = 1;
    EXIT_TRY(device_open(&setup->devices[0], choice));
    if (device_is_mock(setup->devices[0]))
        (void)snprintf(chosen->no_gpu_reason, sizeof chosen->no_gpu_reason,
                       "--device names the mock, which runs the CPU's kernels");
    if (pf_device_describe(setup->devices[0])->is_gpu || device_is_mock(setup->devices[0])) {
        setup->devices[setup->device_count++] = setup->devices[0];
        return exit_code_of(pf_device_open(&setup->devices[0], "cpu"));
    }
    int gpus = 0;
    const bool none_visible =
        strcasecmp(choice->name, "auto") == 0 && pf_device_count_gpus(&gpus) == PF_OK && gpus == 0;
    (void)snprintf(chosen->no_gpu_reason, sizeof chosen->no_gpu_reason, "%s",
                   none_visible ? pf_last_error() : "--device names the CPU");
    return EXIT_DONE;
}

void devices_close(trial_devices *chosen)
{
    for (int device = 0; device < chosen->setup.device_count; device++)
        pf_device_destroy(chosen->setup.devices[device]);
}

const char *devices_no_gpu_reason(const trial_devices *chosen)
{
    return chosen->no_gpu_reason[0] != '\0' ? chosen->no_gpu_reason : NULL;
}

void devices_print(const trial_setup *setup, const char *no_gpu_reason)
{
    console_print("seed %lu, on %s", (unsigned long)setup->seed,
                  phrase_device(setup->devices[0]).text);
    if (setup->device_count > 1)
        console_print(" and %s", phrase_device(setup->devices[1]).text);
    console_print("\n");
    if (no_gpu_reason != NULL)
        console_print("the GPU was skipped: %s\n", no_gpu_reason);
}

void devices_print_verdict(bool accepted, const char *no_gpu_reason)
{
    console_print("\n%s%s\n", accepted ? "ACCEPT" : "REJECT",
                  no_gpu_reason ? " (the GPU was skipped)" : "");
}
