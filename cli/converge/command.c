/* patchflow converge: runs a case on three grids, and estimates each result's error. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/converge/study.h"
#include "cli/document.h"
#include "cli/files.h"
#include "cli/loading.h"
#include "cli/manifest/manifest.h"
#include "cli/results/folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double least_ratio = 1.1;
static const double most_ratio = 4;

static int read_summary(study_grid *grid, const char *folder)
{
    char path[PATH_MAX];
    json_error_t error;
    EXIT_TRY(path_join(path, folder, SUMMARY_FILE));
    grid->summary = json_load_file(path, 0, &error);
    return grid->summary != NULL
               ? EXIT_DONE
               : EXIT_FAIL(EXIT_BAD_INPUT, "cannot read %s: %s; try again", path, error.text);
}

static void print_time_left(const study *work, int done)
{
    const double mlups = json_number_value(json_object_get(work->grids[done].summary, "mlups"));
    double updates = 0;
    for (int grid = done + 1; grid < GRIDS; grid++)
        updates += grid_updates(&work->grids[grid]);
    if (updates > 0 && mlups > 0)
        console_print("at this speed the finer grids take %s from start to end\n",
                      phrase_duration(1e-6 * updates / mlups).text);
}

static int run_grids(study *work)
{
    for (int grid = 0; grid < GRIDS; grid++) {
        run_request request;
        char folder[PATH_MAX];
        EXIT_TRY(study_request(work, grid, &request, folder));
        console_print("\n---- the %s grid\n", grid_names[grid]);
        EXIT_TRY(run_case(&request));
        EXIT_TRY(read_summary(&work->grids[grid], folder));
        print_time_left(work, grid);
    }
    return study_collect(work);
}

/* An unfinished study says so, and keeps no figure of an earlier one. */
static int write_results(const study *work, int code)
{
    const char *folder = work->asked.folder;
    char figure_path[PATH_MAX];
    EXIT_TRY(path_join(figure_path, folder, STUDY_FIGURE));
    if (code == EXIT_DONE)
        EXIT_TRY(study_draw(work));
    else
        (void)unlink(figure_path);
    EXIT_TRY(document_write(study_describe(work, code), folder, STUDY_FILE));
    return manifest_write(folder, work->device, MANIFEST_NAMES(work->asked.path),
                          MANIFEST_NAMES(STUDY_FILE, STUDY_FIGURE, "coarse/" SUMMARY_FILE,
                                         "medium/" SUMMARY_FILE, "fine/" SUMMARY_FILE),
                          code);
}

/* The study's manifest would replace the run's. */
static int check_folder(const char *folder)
{
    char path[PATH_MAX];
    EXIT_TRY(path_join(path, folder, SERIES_FILE));
    if (access(path, F_OK) != 0)
        return EXIT_DONE;
    return EXIT_FAIL(EXIT_BAD_INPUT, "%s holds the results of a run; give the study another --out",
                     folder);
}

static int carry_out(study *work, bool is_dry)
{
    EXIT_TRY(check_folder(work->asked.folder));
    if (work->asked.device.name == NULL && !is_dry)
        work->asked.device.name = "auto";
    EXIT_TRY(device_open(&work->device, &work->asked.device));
    EXIT_TRY(study_plan_grids(work));
    study_print_cost(work);
    if (is_dry)
        return EXIT_DONE;
    const int code = run_grids(work);
    /* A refusal changes nothing, and a folder that cannot be written may be another study's. */
    if (code == EXIT_BAD_INPUT || code == EXIT_NO_DEVICE || code == EXIT_CANNOT_WRITE)
        return code;
    if (code == EXIT_DONE)
        study_print_results(work);
    EXIT_TRY(write_results(work, code));
    if (code == EXIT_DONE)
        console_print("results in %s\n", work->asked.folder);
    return code;
}

static void release(study *work)
{
    for (study_grid *grid = work->grids; grid < work->grids + GRIDS; grid++) {
        for (size_t index = 0; index < grid->settings.count; index++)
            pf_free(grid->settings.items[index]);
        pf_free((void *)grid->settings.items);
        json_decref(grid->summary);
    }
    for (size_t index = 0; index < work->results.count; index++)
        pf_free(work->results.items[index].name);
    pf_free(work->results.items);
    pf_device_destroy(work->device);
}

static int read_grids(study *work, const char *ratio, const char *own_grid)
{
    char *rest = NULL;
    work->ratio = strtod(ratio, &rest);
    if (*rest != '\0' || !(work->ratio >= least_ratio && work->ratio <= most_ratio))
        return EXIT_FAIL(EXIT_BAD_INPUT, "--ratio %s: expected a number from %g to %g, such as 1.5",
                         ratio, least_ratio, most_ratio);
    for (work->own_grid = 0; work->own_grid < GRIDS; work->own_grid++)
        if (strcmp(own_grid, grid_names[work->own_grid]) == 0)
            return EXIT_DONE;
    return EXIT_FAIL(EXIT_BAD_INPUT, "--case-is %s: expected coarse, medium or fine", own_grid);
}

int command_converge(int argc, char **argv)
{
    study work = {.asked.stop_step = -1};
    run_request *asked = &work.asked;
    const char *ratio = "2";
    const char *own_grid = grid_names[COARSE];
    const char *wall = NULL;
    bool is_dry = false;
    const option options[] = {
        {.name = "CASE", .help = "the case file", .text = &asked->path, .required = true},
        {"--out", "DIR", "the study's folder; NAME.converge.out by default",
         .text = &asked->folder},
        {"--ratio", "R", "of each cell to the next; 2 by default", .text = &ratio},
        {"--case-is", "GRID", "coarse (the default), medium or fine", .text = &own_grid},
        {"--keep-speed", .help = "keep the lattice speed, and so the Mach number's error",
         .flag = &work.keeps_speed},
        {"--dry-run", .help = "print the cost, and run nothing", .flag = &is_dry},
        OPTIONS_DEVICE(&asked->device),
        OPTION_SET(&asked->settings),
        {"--max-wall", "DURATION", "checkpoint after this long, and exit with 75", .text = &wall},
        {"--fresh", .help = "start each grid again, as run does", .flag = &asked->fresh},
        {0}};
    int code = EXIT_DONE;
    if (!options_parse(
            "Runs a case on three grids, each in a folder of its own, and gives each\n"
            "result's order, extrapolated value and error band. Given again, it resumes.",
            options, argc, argv, &code))
        return code;
    EXIT_TRY(read_grids(&work, ratio, own_grid));
    EXIT_TRY(run_read_limits(asked, NULL, wall));
    char default_folder[PATH_MAX];
    results_default_folder(default_folder, asked->path, ".converge.out");
    if (asked->folder == NULL)
        asked->folder = default_folder;
    code = carry_out(&work, is_dry);
    release(&work);
    return code;
}
