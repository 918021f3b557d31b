/* A temporary folder for each test: cmocka's state is its path. */
#ifndef PF_TESTS_RUNTIME_FOLDER_H
#define PF_TESTS_RUNTIME_FOLDER_H

#include "runtime/base/memory.h"
#include "tests/support/check.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static inline int make_folder(void **state)
{
    char *path = NULL;
    const char *parent = getenv("TMPDIR");
    assert_ok(pf_format(&path, "%s/patchflow-XXXXXX", parent ? parent : "/tmp"));
    *state = path;
    return mkdtemp(path) ? 0 : -1;
}

static inline int remove_entry(const char *path, const struct stat *facts, int kind,
                               struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static inline int remove_folder(void **state)
{
    const int result = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    pf_free(*state);
    return result;
}

#define test_in_folder(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

static inline char *join(char path[PATH_MAX], const char *folder, const char *name)
{
    assert_true(snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX);
    return path;
}

/* Makes the folders on the way too. */
static inline void write_text(const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX];
    join(path, folder, name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

#endif
