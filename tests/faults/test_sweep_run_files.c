/* Fails each file operation of `run` in turn. Every failure gives exit 6 and leaves no half file,
 * and the same command then ends as if nothing had happened. */
#include "tests/support/batch.h"

#include "cli/phrase.h"

#define RUN                                                                                        \
    "run", "ramp.yaml", "--device=cpu:1", "--set=time.steps=24",                                   \
        "--set=checkpoint={every_steps: 12, keep: 1}", "--set=output.frames_every_steps=24",       \
        "--set=output.frames=[{field: pressure, width: 480}]"

/* Returns the number of operations. `repeat` is "" for one failure, and "+" for a disk that stays
 * full. The folder starts as a copy of `before`, or is missing. */
static int sweep(const char *before, const char *option, const char *repeat)
{
    for (int nth = 1;; nth++) {
        assert_shell("rm -rf part && { ! test -d %s || cp -r %s part; }", before, before);
        const phrase fault = phrase_of("--fault=file:%d%s:28", nth, repeat);
        const finished *command = run_patchflow(
            (surroundings){0}, (const char *const[]){RUN, "--out=part", option, fault.text, NULL});
        if (command->code == 0) {
            assert_string_equal(command->errors, "");
            return nth - 1;
        }
        check_exit(command, 6, fault.text, nth);
        assert_contains(command->errors, " part");
        assert_contains(command->errors, ": No space left on device; make room");
        assert_shell("test -z \"$(find part -name '.lock*' -o -name '*.part' ! -name '.old*' 2> "
                     "/dev/null)\"");
        assert_null(strstr(assert_exit(0, RUN, "--out=part", option)->errors, "whole only"));
        assert_same_results("part", "whole");
    }
}

static void test_each_write_of_a_run_may_fail(void **state)
{
    (void)state;
    write_ramp_case();
    assert_exit(0, RUN, "--out=whole");
    const int operations = sweep("nothing", "--device=cpu:1", "");
    print_message("%d file operations\n", operations);
    assert_true(operations > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(test_each_write_of_a_run_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
