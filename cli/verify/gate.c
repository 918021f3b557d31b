#include "cli/verify/gate.h"

#include "cli/console.h"
#include "cli/document.h"
#include "cli/files.h"
#include "cli/phrase.h"
#include "cli/verify/report.h"

#include <stdlib.h>

enum { SCHEMA_VERSION = 1 };

typedef struct {
    const trial_setup *setup;
    const char *no_gpu_reason;
    trial_result *results;
    int count;
    bool accepted;
} judgement;

static void print_preamble(const judgement *gate)
{
    console_print("seed %lu, on %s", (unsigned long)gate->setup->seed,
                  phrase_device(gate->setup->devices[0]).text);
    if (gate->setup->device_count > 1)
        console_print(" and %s", phrase_device(gate->setup->devices[1]).text);
    console_print("\n");
    if (gate->no_gpu_reason != NULL)
        console_print("the GPU was skipped: %s\n", gate->no_gpu_reason);
    verify_print_quality_heading();
}

static int run_trials(judgement *gate, const gate_case *cases)
{
    for (int index = 0; index < gate->count; index++) {
        trial_result *result = &gate->results[index];
        result->name = cases[index].name;
        EXIT_TRY(exit_code_of(trial_run(gate->setup, cases[index].description, result)));
        if (index == 0) /* not before, so that a refused case gets its error alone */
            print_preamble(gate);
        verify_print_quality(gate->setup, result);
        for (int device = 0; device < gate->setup->device_count; device++)
            if (trial_fault(result, device) != NULL)
                gate->accepted = false;
    }
    return EXIT_DONE;
}

static int write_report(const judgement *gate, const char *verdict, const char *folder)
{
    EXIT_TRY(folder_create(folder));
    json_t *cases = json_array();
    for (int index = 0; index < gate->count; index++)
        cases = document_append(cases, verify_describe(gate->setup, &gate->results[index]));
    return document_write(json_pack("{si ss ss sI so so}", "schema_version", SCHEMA_VERSION,
                                    "version", pf_version(), "verdict", verdict, "seed",
                                    (json_int_t)gate->setup->seed, "gpu_skipped",
                                    document_text(gate->no_gpu_reason), "cases", cases),
                          folder, "verify.json");
}

static int conclude(const judgement *gate, const char *folder)
{
    const char *verdict = gate->accepted ? "ACCEPT" : "REJECT";
    verify_print_times(gate->setup, gate->results, gate->count);
    console_print("\n%s%s\n", verdict, gate->no_gpu_reason ? " (the GPU was skipped)" : "");
    const int written = folder == NULL ? EXIT_DONE : write_report(gate, verdict, folder);
    return gate->accepted ? written : EXIT_REJECTED;
}

int gate_judge(const trial_setup *setup, const gate_case *cases, int count,
               const char *no_gpu_reason, const char *folder)
{
    judgement gate = {setup, no_gpu_reason, calloc((size_t)count, sizeof(trial_result)), count,
                      true};
    if (gate.results == NULL)
        return EXIT_OUT_OF_MEMORY();
    int code = run_trials(&gate, cases);
    if (code == EXIT_DONE)
        code = conclude(&gate, folder);
    free(gate.results);
    return code;
}
