/* Batches and progress lines, on a made-up clock. */
#include "tests/support/command.h"

#include "cli/phrase.h"
#include "cli/progress.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Paces a run whose steps take `step_seconds` each, with standard output sent to log.txt. Returns
 * the seconds of the longest batch. */
static double pace_run(int64_t steps, double step_seconds)
{
    const pf_plan_info plan = {.steps = steps, .time_step = 0.5, .updates_per_step = 3000};
    const int saved = dup(STDOUT_FILENO);
    const int log = open("log.txt", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    fflush(stdout);
    dup2(log, STDOUT_FILENO);

    progress pace = progress_start(&plan, 0, 100);
    double longest = 0;
    int64_t step = 0;
    for (int64_t batch; (batch = progress_next_batch(&pace)) > 0;) {
        step += batch;
        longest = fmax(longest, (double)batch * step_seconds);
        progress_update(&pace, step, 100 + (double)step * step_seconds);
    }
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(log);
    assert_int_equal(step, steps);
    return longest;
}

static void test_batches_settle_at_a_fifth_of_a_second(void **state)
{
    (void)state;
    assert_near(pace_run(10000000, 1e-6), 0.2, 0.01);
    assert_near(pace_run(1000, 0.01), 0.2, 0.01);
    assert_near(pace_run(10, 3), 3, 0);
    assert_near(pace_run(1000, 0), 0, 0);
}

static void test_plain_lines_are_sparse_and_right(void **state)
{
    (void)state;
    pace_run(3600, 1);
    const char *log = text_of_file("log.txt");
    assert_contains(log, "  0%  step 5 of 3600  time 2.5  0.0 MLUPS  59 min 55 s left\n");
    int lines = 0;
    for (const char *next = log; *next != '\0'; next++)
        lines += *next == '\n';
    assert_in_range(lines, 10, 40);

    pace_run(20000, 1e-4);
    assert_string_equal(text_of_file("log.txt"),
                        "100%  step 20000 of 20000  time 10000  30.0 MLUPS  2.0 s in all\n");
}

static void test_phrases(void **state)
{
    (void)state;
    assert_string_equal(phrase_duration(59.7).text, "1 min 00 s");
    assert_string_equal(phrase_duration(7500).text, "2 h 05 min");
    assert_string_equal(phrase_duration(3 * 86400 + 7200).text, "3 d 02 h");
    assert_string_equal(phrase_bytes(1023).text, "1023 B");
    assert_string_equal(phrase_bytes((uint64_t)3 << 29).text, "1.5 GiB");
    assert_string_equal(phrase_bytes(UINT64_MAX).text, "16.0 EiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_batches_settle_at_a_fifth_of_a_second),
        scratch_test(test_plain_lines_are_sparse_and_right),
        cmocka_unit_test(test_phrases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
