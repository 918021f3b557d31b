/* Fails each file operation of `run` in turn. Every failure gives exit 6 and leaves no half file,
 * and the same command then ends as if nothing had happened. */
#ifndef PF_TESTS_FILE_SWEEP_H
#define PF_TESTS_FILE_SWEEP_H

#include "tests/support/batch.h"

#include "cli/phrase.h"

/* Each kind of file once, and a checkpoint that replaces another. */
#define SWEPT_RUN                                                                                  \
    "run", "ramp.yaml", "--device=cpu:1", "--set=time.steps=6", "--set=refine=null",               \
        "--set=checkpoint={every_steps: 3, keep: 1}", "--set=output.average_from_steps=0",         \
        "--set=output.frames_every_steps=6", "--set=output.frames=[{field: pressure, width: 480}]"

typedef struct {
    const char *before; /* the folder starts as a copy of this one, or is missing if this one is */
    const char *option; /* one more for the run that fails */
    bool stays_full;    /* every later operation fails too */
    int continue_every; /* of the failed runs */
} file_sweep;

/* Returns the number of operations. The folder "whole" holds the unbroken run. */
static inline int sweep_file_operations(file_sweep sweep)
{
    for (int nth = 1;; nth++) {
        assert_shell("rm -rf part && if test -d %s; then cp -r %s part; fi", sweep.before,
                     sweep.before);
        const phrase fault = phrase_of("--fault=file:%d%s:28", nth, sweep.stays_full ? "+" : "");
        const finished *command =
            run_patchflow((surroundings){0}, (const char *const[]){SWEPT_RUN, "--out=part",
                                                                   fault.text, sweep.option, NULL});
        if (command->code == 0) {
            assert_null(strstr(command->errors, "error"));
            assert_same_outputs("part", "whole");
            print_message("%d file operations\n", nth - 1);
            return nth - 1;
        }
        check_exit(command, 6, fault.text, nth);
        assert_contains(command->errors, " part");
        assert_contains(command->errors, ": No space left on device; make room");
        assert_int_equal(count_matches("part/.[!.]*") + count_matches("part/[cf]*/.[!.]*"), 0);
        if (nth % sweep.continue_every == 0) {
            assert_exit(0, SWEPT_RUN, "--out=part");
            assert_same_outputs("part", "whole");
        }
    }
}

#endif
