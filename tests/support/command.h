/* Runs the real `patchflow` in a scratch folder, and reads what it leaves there. */
#ifndef PF_TESTS_COMMAND_H
#define PF_TESTS_COMMAND_H

#include "tests/support/check.h"

#include <jansson.h>
#include <sys/types.h>

enum { CAPTURE_SIZE = 1 << 16 };

typedef enum { TO_PIPE, TO_TERMINAL, TO_BROKEN_PIPE, TO_CLOSED_DESCRIPTOR } output_kind;

typedef struct {
    output_kind output;
    unsigned short columns; /* of the terminal */
    long file_size_limit;   /* bytes; 0 for none */
    int flock_error;        /* the errno of every flock; 0 for none */
} surroundings;

typedef struct {
    int code; /* minus the signal, if one ended the command */
    double peak_bytes;
    char output[CAPTURE_SIZE];
    char errors[CAPTURE_SIZE];
} finished;

/* The command sees no GPU. The result is valid until the next call. */
const finished *run_patchflow(surroundings place, const char *const *arguments);
const finished *check_exit(const finished *command, int code, const char *file, int line);

/* Run the command with these arguments, and assert its exit code. */
#define assert_exit_in(place, code, ...)                                                           \
    check_exit(run_patchflow(place, (const char *const[]){__VA_ARGS__, NULL}), code, __FILE__,     \
               __LINE__)
#define assert_exit(code, ...) assert_exit_in((surroundings){0}, code, __VA_ARGS__)

/* The same without waiting. Both outputs go to BACKGROUND_LOG, and wait_for_exit gives the code. */
#define BACKGROUND_LOG "background.log"
#define start_in_background(...) start_patchflow((const char *const[]){__VA_ARGS__, NULL})
pid_t start_patchflow(const char *const *arguments);
bool has_ended(pid_t child);
int wait_for_exit(pid_t child);

/* A test whose working folder is new, and holds channel.yaml alone. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)
int enter_scratch(void **state);
int leave_scratch(void **state);

void write_text(const char *path, const char *text);
int count_entries(const char *folder);

/* What these return lives until the scratch test ends. */
const char *text_of_file(const char *path);
json_t *json_of_text(const char *text);
json_t *json_of_file(const char *path);

/* Follow a path such as "bodies.post.force.0.mean", and fail the test if it leads nowhere. */
json_t *value_at(json_t *root, const char *path);
double number_at(json_t *root, const char *path);
const char *string_at(json_t *root, const char *path);

#endif
