/* patchflow verify: picks the cases and the devices for the gate. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/device.h"
#include "cli/loading.h"
#include "cli/verify/cases.h"
#include "cli/verify/gate.h"
#include "runtime/base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    bool big;
    device_choice device;
    const char *seed;
    const char *folder;
    word_list settings;
} request;

typedef struct {
    trial_setup setup;
    PF_LIST(gate_case) cases;
    char no_gpu_reason[PF_MESSAGE_SIZE];
} selection;

static int read_seed(const char *text, uint32_t *seed)
{
    char *end = NULL;
    const unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || value > UINT32_MAX)
        return EXIT_FAIL(EXIT_BAD_INPUT, "--seed %s: expected a whole number from 0 to %lu", text,
                         (unsigned long)UINT32_MAX);
    *seed = (uint32_t)value;
    return EXIT_DONE;
}

static int choose_own_cases(selection *chosen, bool big)
{
    for (const verify_case *own = verify_cases; own->name != NULL; own++) {
        if (own->big && !big)
            continue;
        EXIT_TRY(exit_code_of(PF_APPEND(&chosen->cases, (gate_case){.name = own->name})));
        gate_case *added = &chosen->cases.items[chosen->cases.count - 1];
        EXIT_TRY(exit_code_of(pf_case_parse(&added->description, own->text, own->name)));
    }
    return EXIT_DONE;
}

static int choose_cases(selection *chosen, const request *asked)
{
    if (asked->path == NULL && asked->settings.count > 0)
        return EXIT_FAIL(EXIT_BAD_INPUT, "--set changes a CASE; name one, or leave --set out");
    if (asked->path == NULL)
        return choose_own_cases(chosen, asked->big);
    if (asked->big)
        return EXIT_FAIL(EXIT_BAD_INPUT, "--big adds built-in cases; leave out either it or %s",
                         asked->path);
    EXIT_TRY(exit_code_of(PF_APPEND(&chosen->cases, (gate_case){.name = basename(asked->path)})));
    return load_case(&chosen->cases.items[0].description, asked->path, &asked->settings);
}

/* The CPU always runs, and comes first. */
static int choose_devices(selection *chosen, const device_choice *choice)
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

static int choose_and_judge(selection *chosen, const request *asked)
{
    EXIT_TRY(read_seed(asked->seed, &chosen->setup.seed));
    EXIT_TRY(choose_cases(chosen, asked));
    EXIT_TRY(choose_devices(chosen, &asked->device));
    return gate_judge(&chosen->setup, chosen->cases.items, (int)chosen->cases.count,
                      chosen->no_gpu_reason[0] != '\0' ? chosen->no_gpu_reason : NULL,
                      asked->folder);
}

int command_verify(int argc, char **argv)
{
    request asked = {.device.name = "auto", .seed = "1"};
    const option options[] = {
        {.name = "CASE",
         .help = "a case file, in place of the built-in cases",
         .text = &asked.path},
        {.name = "--big", .help = "add larger built-in cases", .flag = &asked.big},
        OPTIONS_DEVICE_WITH_HELP(&asked.device,
                                 "auto (the default), cuda or cuda:N; cpu and mock skip the GPU"),
        {.name = "--seed",
         .value = "N",
         .help = "picks the input; 1 by default",
         .text = &asked.seed},
        {.name = "--out", .value = "DIR", .help = "write DIR/verify.json", .text = &asked.folder},
        OPTION_SET(&asked.settings),
        {0}};
    int code = EXIT_DONE;
    if (!options_parse("Gives one seeded input to an FP64 reference, the CPU and the GPU, and "
                       "compares them.\nEnds with ACCEPT (exit 0) or REJECT (exit 1).",
                       options, argc, argv, &code))
        return code;
    selection chosen = {0};
    code = choose_and_judge(&chosen, &asked);
    for (size_t index = 0; index < chosen.cases.count; index++)
        pf_case_destroy(chosen.cases.items[index].description);
    pf_free(chosen.cases.items);
    for (int device = 0; device < chosen.setup.device_count; device++)
        pf_device_destroy(chosen.setup.devices[device]);
    return code;
}
