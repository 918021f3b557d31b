/* patchflow run: steps a case to its end and writes the results. */
#include "cli/advice.h"
#include "cli/clock.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/device.h"
#include "cli/document.h"
#include "cli/loading.h"
#include "cli/phrase.h"
#include "cli/progress.h"
#include "cli/results/folder.h"
#include "cli/results/series.h"
#include "cli/results/summary.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *path;
    const char *folder;
    device_choice device;
    word_list settings;
    bool fresh;
} request;

/* Owns all that it points to. */
typedef struct {
    pf_plan *plan;
    pf_device *device;
    pf_simulation *simulation;
    reading sample;
    tally totals;
    series table;
    pf_totals initial;
    outcome end;
} run;

static int plan_case(run *job, const request *asked)
{
    EXIT_TRY(load_plan(&job->plan, asked->path, &asked->settings));
    const pf_plan_info *plan = pf_plan_describe(job->plan);
    if (plan->steps < 0)
        return EXIT_FAIL(EXIT_BAD_INPUT, "%s: the case has no end; set time.end or time.steps",
                         asked->path);
    console_print(
        "%s: %s, %s, %s, %s", asked->path, plan->lattice, phrase_count(plan->levels, "level").text,
        phrase_count(plan->live_cells, "live cell").text, phrase_count(plan->steps, "step").text);
    if (isfinite(plan->reynolds))
        console_print(", Re %.6g", plan->reynolds);
    console_print("\n");
    EXIT_TRY(advice_print(job->plan));
    EXIT_TRY(reading_create(&job->sample, plan));
    return tally_create(&job->totals, plan);
}

static int open_device(run *job, const device_choice *choice)
{
    EXIT_TRY(device_open(&job->device, choice));
    const bool fell_back =
        strcmp(choice->name, "auto") == 0 && !pf_device_describe(job->device)->is_gpu;
    console_print("device: %s%s\n", phrase_device(job->device).text,
                  fell_back ? ", as no GPU is visible" : "");
    return EXIT_DONE;
}

static int start_simulation(run *job)
{
    EXIT_TRY(exit_code_of(pf_simulation_create(&job->simulation, job->plan, job->device)));
    EXIT_TRY(exit_code_of(pf_simulation_initialize(job->simulation)));
    return exit_code_of(pf_simulation_totals(job->simulation, &job->initial));
}

static int record_samples(run *job)
{
    const int64_t count = pf_simulation_sample_count(job->simulation);
    for (int64_t index = 0; index < count; index++) {
        EXIT_TRY(reading_take_sample(&job->sample, job->simulation, index));
        series_add(&job->table, &job->sample);
        tally_add_sample(&job->totals, &job->sample);
    }
    return series_flush(&job->table);
}

/* A batch that diverges still has the samples of its good steps. */
static int take_batch(run *job, int64_t steps)
{
    const int code = exit_code_of(pf_simulation_step(job->simulation, steps));
    job->end.steps = pf_simulation_steps(job->simulation);
    if (code == EXIT_DONE || code == EXIT_DIVERGED)
        EXIT_TRY(record_samples(job));
    return code;
}

static int step_to_end(run *job)
{
    progress pace = progress_start(job->totals.plan, job->end.steps, clock_seconds());
    while (progress_next_batch(&pace) > 0) {
        const int code = take_batch(job, progress_next_batch(&pace));
        const double now = clock_seconds();
        job->end.wall_seconds = now - pace.start;
        EXIT_TRY(code);
        progress_update(&pace, job->end.steps, now);
        job->end.mlups = progress_mlups(&pace);
    }
    return EXIT_DONE;
}

static int read_final_state(run *job)
{
    if (job->end.steps > 0) {
        EXIT_TRY(reading_take_last(&job->sample, job->simulation));
        tally_add_final(&job->totals, &job->sample);
    }
    EXIT_TRY(exit_code_of(pf_simulation_totals(job->simulation, &job->end.final)));
    EXIT_TRY(advice_print_final(job->plan, &job->end.final));
    job->end.mass_drift = (job->end.final.mass - job->initial.mass) / job->initial.mass;
    return exit_code_of(pf_simulation_hash(job->simulation, job->end.state_hash));
}

static int simulate(run *job, const char *folder)
{
    EXIT_TRY(series_open(&job->table, job->plan, folder));
    EXIT_TRY(job->end.code); /* after a failed start the series is just its header */
    EXIT_TRY(step_to_end(job));
    EXIT_TRY(read_final_state(job));
    return exit_code_of(pf_simulation_close(job->simulation));
}

static int report(const run *job, const char *folder)
{
    json_t *summary = summary_create(job->plan, job->device, &job->end, &job->totals);
    if (job->end.code == EXIT_DONE)
        summary_print(summary);
    EXIT_TRY(document_write(summary, folder, SUMMARY_FILE));
    console_print("%s in %s\n", job->end.code == EXIT_DONE ? "\nresults" : "results so far",
                  folder);
    return job->end.code;
}

static int carry_out(run *job, const request *asked)
{
    EXIT_TRY(plan_case(job, asked));
    EXIT_TRY(open_device(job, &asked->device));
    job->end.code = start_simulation(job);
    /* A refusal leaves no trace. From here on, every end leaves a summary. */
    if (job->end.code == EXIT_BAD_INPUT || job->end.code == EXIT_NO_DEVICE)
        return job->end.code;
    EXIT_TRY(results_prepare_folder(asked->folder));
    job->end.code = simulate(job, asked->folder);
    const int closed = series_close(&job->table);
    if (closed != EXIT_DONE)
        job->end.code = closed;
    return report(job, asked->folder);
}

static int run_case(const request *asked)
{
    run job = {.end = {.mlups = (double)NAN, .mass_drift = (double)NAN}};
    const int code = carry_out(&job, asked);
    tally_release(&job.totals);
    reading_release(&job.sample);
    pf_simulation_destroy(job.simulation);
    pf_device_destroy(job.device);
    pf_plan_destroy(job.plan);
    return code;
}

int command_run(int argc, char **argv)
{
    request asked = {.device.name = "auto"};
    const option options[] = {
        {.name = "CASE", .help = "the case file", .text = &asked.path, .required = true},
        {.name = "--out",
         .value = "DIR",
         .help = "the results' folder; NAME.out for NAME.yaml by default",
         .text = &asked.folder},
        OPTIONS_DEVICE(&asked.device),
        OPTION_SET(&asked.settings),
        {.name = "--fresh", .help = "start at step 0, whatever DIR holds", .flag = &asked.fresh},
        {0}};
    int code = EXIT_DONE;
    if (!options_parse("Runs a case to its end, and writes series.csv and summary.json to DIR.\n"
                       "Earlier results there move to DIR/previous-N.",
                       options, argc, argv, &code))
        return code;

    char default_folder[PATH_MAX];
    results_default_folder(default_folder, asked.path);
    if (asked.folder == NULL)
        asked.folder = default_folder;
    return run_case(&asked);
}
