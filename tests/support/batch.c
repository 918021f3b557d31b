#include "tests/support/batch.h"

#include "cli/clock.h"
#include "cli/phrase.h"

#include <glob.h>
#include <patchflow/checkpoint.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void write_ramp_case(void)
{
    write_text("ramp.yaml",
               "domain: {size: [0.4, 0.2], cell: 0.01}\n"
               "fluid: {viscosity: 0.005}\n"
               "reference: {speed: 1, length: 0.06}\n"
               "time: {steps: 101, lattice_speed: 0.05}\n"
               "faces: {x_min: {type: inlet, velocity: ['min(t / 0.03, 1)', 0]}, x_max: outlet}\n"
               "bodies: [{name: post, shape: circle, center: [0.12, 0.09], radius: 0.03}]\n"
               "refine: [{level: 1, around: post, distance: 0.02}]\n"
               "probes: [{name: wake, at: [0.25, 0.11]}]\n"
               "output: {sample_every_steps: 3, average_from_steps: 20, fields_every_steps: 50,\n"
               "         fields: [velocity, mean_velocity]}\n");
}

void assert_shell(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (system(line) != 0) /* NOLINT(cert-env33-c): the commands are the tests' own */
        fail_msg("failed: %s", line);
}

void assert_same_outputs(const char *folder, const char *reference)
{
    static const char *const keys[] = {"status",  "steps",  "state_hash", "mass_drift",
                                       "samples", "bodies", "probes",     "warnings"};
    json_t *got = json_of_file(phrase_of("%s/summary.json", folder).text);
    json_t *expected = json_of_file(phrase_of("%s/summary.json", reference).text);
    assert_string_equal(string_at(got, "status"), "done");
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++)
        if (!json_equal(value_at(got, keys[index]), value_at(expected, keys[index])))
            fail_msg("%s and %s differ in %s", folder, reference, keys[index]);
    assert_shell("cmp %s/series.csv %s/series.csv && diff -rN %s/fields %s/fields", folder,
                 reference, folder, reference);
}

size_t count_matches(const char *pattern)
{
    glob_t found = {0};
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

long newest_checkpoint(const char *folder)
{
    glob_t found = {0};
    long step = -1;
    if (glob(phrase_of("%s/checkpoints/step-*.h5", folder).text, 0, NULL, &found) == 0) {
        pf_checkpoint *newest = NULL;
        assert_ok(pf_checkpoint_open(&newest, found.gl_pathv[found.gl_pathc - 1]));
        assert_ok(pf_checkpoint_verify(newest));
        step = (long)pf_checkpoint_describe(newest)->steps;
        pf_checkpoint_destroy(newest);
    }
    globfree(&found);
    return step;
}

#define KILLED_RUN(folder)                                                                         \
    "run", "ramp.yaml", "--device=cpu:1", "--set=time.steps=600",                                  \
        "--set=checkpoint.every_steps=25", "--set=output.fields_every_steps=140", "--out", folder

enum { LAUNCHES_A_RUN = 8, MOST_LAUNCHES_A_KILL = 50 };

static bool has_half_checkpoint(void)
{
    return count_matches("killed/checkpoints/.*.part") > 0;
}

/* Every other kill goes on to wait for a checkpoint to be under way. */
static bool launch_and_kill(double seconds, bool aims_at_write)
{
    const pid_t child = start_in_background(KILLED_RUN("killed"));
    usleep((useconds_t)(1e6 * seconds));
    while (aims_at_write && !has_half_checkpoint() && !has_ended(child))
        usleep(50);
    kill(child, SIGKILL);
    const int code = wait_for_exit(child);
    assert_true(code == -SIGKILL || code == 0);
    return code != 0;
}

/* A launch that was killed early says nothing. None may pass over or set aside a checkpoint. */
static void assert_resumed_from(long step, const char *output)
{
    assert_null(strstr(output, "damaged"));
    if (step >= 0)
        assert_null(strstr(output, "moved"));
    if (strstr(output, "resuming") != NULL || (step >= 0 && strstr(output, "100%") != NULL))
        assert_contains(output, phrase_of("resuming at step %ld,", step).text);
}

static void finish_killed_run(void)
{
    const long step = newest_checkpoint("killed");
    assert_resumed_from(step, assert_exit(0, KILLED_RUN("killed"))->output);
    assert_same_outputs("killed", "whole");
    assert_int_equal(count_matches("killed/.[!.]*") + count_matches("killed/[cf]*/.[!.]*"), 0);
    assert_shell("rm -r killed");
}

void assert_kills_do_no_harm(int kills)
{
    write_ramp_case();
    const double start = clock_seconds();
    assert_exit(0, KILLED_RUN("whole"));
    const double whole_seconds = clock_seconds() - start;

    unsigned short seed[3] = {1, 2, 3};
    int struck = 0;
    int in_writes = 0;
    for (int launch = 1; struck < kills || in_writes < kills / 5; launch++) {
        assert_true(launch < MOST_LAUNCHES_A_KILL * kills);
        const long step = newest_checkpoint("killed");
        const bool had_half = has_half_checkpoint();
        const bool was_killed = launch_and_kill(erand48(seed) * whole_seconds / 2, launch % 2);
        assert_resumed_from(step, text_of_file(BACKGROUND_LOG));
        struck += was_killed;
        in_writes += !had_half && has_half_checkpoint();
        if (!was_killed || launch % LAUNCHES_A_RUN == 0)
            finish_killed_run();
    }
    finish_killed_run();
    print_message("%d kills, at least %d of them in a checkpoint's write\n", struck, in_writes);
}
