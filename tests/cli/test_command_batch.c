/* What a cluster does to `run`: signals, kills, a second run, missing locks and full disks. */
#include "tests/support/batch.h"

#include "cli/phrase.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RAMP "run", "ramp.yaml", "--device=cpu:1"
#define ENDLESS RAMP, "--set=time.steps=1000000000", "--set=output.fields_every_steps=0"
#define FOREIGN_LOCK "ramp.out/.lock.4711.1.another-boot.node7"

static void await_file(const char *pattern)
{
    for (int looks = 0; count_matches(pattern) == 0; looks++) {
        assert_true(looks < 600000);
        usleep(1000);
    }
}

static json_t *summary_of(const char *folder)
{
    return json_of_file(phrase_of("%s/summary.json", folder).text);
}

/* The checkpoint of a stop holds the state that one by interval has, with fields on. */
static void assert_stopped_soundly(const char *reason)
{
    json_t *stopped = summary_of("ramp.out");
    const long step = lround(number_at(stopped, "steps"));
    assert_string_equal(string_at(stopped, "status"), "stopped");
    assert_contains(string_at(stopped, "message"), reason);
    assert_int_equal(newest_checkpoint("ramp.out"), step);
    assert_int_equal(count_matches("ramp.out/.lock*"), 0);

    assert_exit(0, RAMP, "--out=interval", "--set", phrase_of("time.steps=%ld", step + 1).text,
                "--set", phrase_of("checkpoint.every_steps=%ld", step).text, "--set",
                phrase_of("output.fields_every_steps=%ld", step / 2 + 1).text);
    assert_shell("'%s' info interval/checkpoints/step-%012ld.h5 | grep %s > /dev/null", PF_COMMAND,
                 step, string_at(stopped, "state_hash"));
    assert_shell("rm -r ramp.out interval");
}

static void test_every_kind_of_stop_leaves_the_same_state(void **state)
{
    (void)state;
    static const struct {
        int number;
        const char *name;
    } signals[] = {{SIGTERM, "SIGTERM"}, {SIGUSR1, "SIGUSR1"}, {SIGINT, "SIGINT"}};
    write_ramp_case();
    for (size_t index = 0; index < 3; index++) {
        const pid_t child = start_in_background(ENDLESS, "--set=checkpoint.every_wall=0.001s");
        await_file("ramp.out/checkpoints/step-*");
        for (int again = 0; again < 20; again++) {
            kill(child, signals[index].number);
            usleep(500);
        }
        assert_int_equal(wait_for_exit(child), 75);
        assert_stopped_soundly(signals[index].name);
    }
    assert_exit(75, ENDLESS, "--max-wall=0.000001s");
    assert_int_equal(newest_checkpoint("ramp.out"), 1);
    assert_exit(75, ENDLESS, "--max-wall=0.05s");
    assert_stopped_soundly("--max-wall");
}

static void test_bad_limits_are_refused(void **state)
{
    (void)state;
    const char *const options[] = {"--max-wall=0",       "--max-wall=soon",
                                   "--max-wall=-1h",     "--stop-at-step=-1",
                                   "--stop-at-step=1e3", "--stop-at-step=99999999999999999999"};
    for (size_t index = 0; index < sizeof options / sizeof *options; index++)
        assert_contains(assert_exit(2, "run", "channel.yaml", options[index])->errors, "such as");
    assert_int_equal(count_entries("."), 1);
}

static void test_kills_do_no_harm(void **state)
{
    (void)state;
    assert_kills_do_no_harm(20);
}

static void test_two_runs_cannot_share_a_folder(void **state)
{
    (void)state;
    write_ramp_case();
    const pid_t first = start_in_background(ENDLESS);
    await_file("ramp.out/series.csv");
    assert_contains(assert_exit(6, RAMP, "--fresh")->errors,
                    phrase_of("in use by another run (process %ld on", (long)first).text);

    /* A suspended run gives no sign of life, but on its own machine it is seen to be there. */
    kill(first, SIGSTOP);
    assert_int_equal(waitpid(first, NULL, WUNTRACED), first);
    setenv("PATCHFLOW_LOCK_LEASE", "0.05s", 1);
    assert_exit(6, RAMP, "--fresh");
    unsetenv("PATCHFLOW_LOCK_LEASE");
    assert_int_equal(count_matches("ramp.out/previous-*"), 0);

    /* A run on another node cannot see that, and takes over. */
    assert_shell("rm ramp.out/.lock.*");
    assert_exit(0, RAMP);
    assert_shell("cp -r ramp.out copy");
    kill(first, SIGCONT);
    assert_int_equal(wait_for_exit(first), 6);
    assert_contains(text_of_file(BACKGROUND_LOG), "lost the lock");
    assert_shell("diff -r -x 'previous-*' ramp.out copy");
}

static void test_a_lock_of_another_node_holds_while_it_is_touched(void **state)
{
    (void)state;
    write_ramp_case();
    assert_shell("mkdir ramp.out && touch " FOREIGN_LOCK);
    setenv("PATCHFLOW_LOCK_LEASE", "10m", 1);
    pid_t child = start_in_background(RAMP);
    for (int touches = 0; !has_ended(child); touches++) {
        const struct timespec far_off_clock[2] = {{touches, 0}, {touches, 0}};
        assert_int_equal(utimensat(AT_FDCWD, FOREIGN_LOCK, far_off_clock, 0), 0);
        usleep(1000);
    }
    assert_int_equal(wait_for_exit(child), 6);
    assert_contains(text_of_file(BACKGROUND_LOG), "another run (process 4711 on node7)");

    child = start_in_background(RAMP);
    while (strstr(text_of_file(BACKGROUND_LOG), "waiting up to") == NULL)
        usleep(1000);
    kill(child, SIGTERM);
    assert_int_equal(wait_for_exit(child), 75);
    assert_int_equal(count_entries("ramp.out"), 1);

    setenv("PATCHFLOW_LOCK_LEASE", "0.05s", 1);
    assert_contains(assert_exit(0, RAMP)->output, "removing the lock that process 4711 on node7");
    unsetenv("PATCHFLOW_LOCK_LEASE");
}

static void test_no_file_lock_is_needed_or_heeded(void **state)
{
    (void)state;
    const int reasons[] = {ENOLCK, ENOSYS, 524};
    write_ramp_case();
    assert_exit(0, RAMP, "--out=whole");
    setenv("HDF5_USE_FILE_LOCKING", "TRUE", 1);
    for (size_t index = 0; index < 3; index++) {
        const surroundings cluster = {.flock_error = reasons[index]};
        assert_exit_in(cluster, 75, RAMP, "--fresh", "--stop-at-step=37");
        assert_exit_in(cluster, 0, RAMP);
        assert_same_outputs("ramp.out", "whole");
    }

    assert_exit(0, RAMP, "--fresh", "--set=checkpoint={every_steps: 37, keep: 3}");
    assert_shell("rm ramp.out/checkpoints/*74.h5 ramp.out/checkpoints/*101.h5");
    const int viewed[] = {open("ramp.out/fields/step-000000000050.vtkhdf", O_RDONLY | O_CLOEXEC),
                          open("ramp.out/checkpoints/step-000000000037.h5", O_RDONLY | O_CLOEXEC)};
    assert_true(flock(viewed[0], LOCK_EX) == 0 && flock(viewed[1], LOCK_EX) == 0);
    assert_exit(0, RAMP);
    assert_same_outputs("ramp.out", "whole");
    close(viewed[0]);
    close(viewed[1]);
    unsetenv("HDF5_USE_FILE_LOCKING");
}

static void test_a_full_disk_keeps_the_older_checkpoint(void **state)
{
    (void)state;
    write_ramp_case();
    assert_exit(0, RAMP, "--out=whole");
    assert_exit(75, RAMP, "--stop-at-step=37");
    const surroundings cramped = {.file_size_limit = 30000};
    assert_contains(assert_exit_in(cramped, 6, RAMP, "--set=checkpoint={every_steps: 40, keep: 1}",
                                   "--set=output.fields_every_steps=0")
                        ->errors,
                    "step-000000000040.h5: File too large");
    assert_int_equal(count_entries("ramp.out/checkpoints"), 1);
    assert_int_equal(newest_checkpoint("ramp.out"), 37);
    assert_exit(0, RAMP);
    assert_same_outputs("ramp.out", "whole");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_every_kind_of_stop_leaves_the_same_state),
        scratch_test(test_bad_limits_are_refused),
        scratch_test(test_kills_do_no_harm),
        scratch_test(test_two_runs_cannot_share_a_folder),
        scratch_test(test_a_lock_of_another_node_holds_while_it_is_touched),
        scratch_test(test_no_file_lock_is_needed_or_heeded),
        scratch_test(test_a_full_disk_keeps_the_older_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
