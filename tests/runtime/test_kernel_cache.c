#include "runtime/cuda/cache.h"

#include "runtime/base/memory.h"
#include "runtime/mock/mock.h"
#include "tests/runtime/folder.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const names[] = {"a.h", "b.h"};
static const char *const texts[] = {"first", "second"};
static const pf_sources sources = {2, names, texts};
static const pf_compilation usual = {&sources, "a.h", "Q=9 X=32", 90};
static pf_mock *mock;
static pf_compiler compiler;

/* Whether the cache gives what a fresh compilation does. Asserts nothing, for child processes. */
static bool serves(const char *folder, const pf_compilation *compilation, int *compilations)
{
    pf_cubin got = {0};
    pf_cubin fresh = {0};
    const int64_t before = pf_mock_count_calls(mock, "nvrtcCompileProgram");
    const bool served = pf_cache_compile(folder, &compiler, compilation, &got) == PF_OK;
    *compilations = (int)(pf_mock_count_calls(mock, "nvrtcCompileProgram") - before);
    const bool same = served && pf_compile(&compiler, compilation, &fresh, NULL) == PF_OK &&
                      got.size == fresh.size && memcmp(got.bytes, fresh.bytes, got.size) == 0;
    pf_free(got.bytes);
    pf_free(fresh.bytes);
    return same;
}

static bool hits(const char *folder, const pf_compilation *compilation)
{
    int compilations = 0;
    assert_true(serves(folder, compilation, &compilations));
    return compilations == 0;
}

static void check_miss_then_hit(const char *folder, const pf_compilation *compilation)
{
    assert_false(hits(folder, compilation));
    assert_true(hits(folder, compilation));
}

static size_t count_files(const char *folder, char first[PATH_MAX])
{
    glob_t found;
    if (glob(join(first, folder, "*"), 0, NULL, &found) != 0)
        return 0;
    const size_t count = found.gl_pathc;
    (void)snprintf(first, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static void whatever_decides_the_cubin_is_in_the_key(void **state)
{
    char folder[PATH_MAX];
    const pf_sources edited = {2, names, (const char *const[]){"first", "secont"}};
    const pf_sources shifted = {2, names, (const char *const[]){"firsts", "econd"}};
    const pf_sources renamed = {2, (const char *const[]){"a.h", "c.h"}, texts};
    const pf_compilation all[] = {usual,
                                  {&sources, "b.h", "Q=9 X=32", 90},
                                  {&sources, "a.h", "Q=9 X=16", 90},
                                  {&sources, "a.h", "", 90},
                                  {&sources, "a.h", "Q=9 X=32", 80},
                                  {&edited, "a.h", "Q=9 X=32", 90},
                                  {&shifted, "a.h", "Q=9 X=32", 90},
                                  {&renamed, "a.h", "Q=9 X=32", 90}};
    join(folder, *state, "not/yet/made");
    for (size_t index = 0; index < PF_COUNT_OF(all); index++)
        check_miss_then_hit(folder, &all[index]);
    compiler.minor++;
    check_miss_then_hit(folder, &usual);
    compiler.minor--;
    assert_true(hits(folder, &usual));
}

static void flip_bit(const char *path, off_t place)
{
    unsigned char byte = 0;
    const int file = open(path, O_RDWR);
    assert_int_equal(pread(file, &byte, 1, place), 1);
    byte ^= 0x10;
    assert_int_equal(pwrite(file, &byte, 1, place), 1);
    assert_int_equal(close(file), 0);
}

static void a_damaged_entry_heals(void **state)
{
    char entry[PATH_MAX];
    struct stat facts;
    check_miss_then_hit(*state, &usual);
    assert_int_equal(count_files(*state, entry), 1);
    assert_int_equal(stat(entry, &facts), 0);
    for (off_t place = 0; place < facts.st_size; place += 8) {
        flip_bit(entry, place);
        check_miss_then_hit(*state, &usual);
        assert_int_equal(truncate(entry, place), 0);
        check_miss_then_hit(*state, &usual);
    }
    assert_int_equal(unlink(entry) + mkfifo(entry, S_IRWXU), 0);
    check_miss_then_hit(*state, &usual);
    assert_int_equal(count_files(*state, entry), 1);
}

static void an_entry_under_anothers_name_is_not_taken(void **state)
{
    char folder[PATH_MAX];
    char wanted[PATH_MAX];
    char other[PATH_MAX];
    check_miss_then_hit(join(folder, *state, "other"), &(pf_compilation){&sources, "a.h", "", 80});
    assert_int_equal(count_files(folder, other), 1);
    check_miss_then_hit(join(folder, *state, "wanted"), &usual);
    assert_int_equal(count_files(folder, wanted), 1);
    assert_int_equal(rename(other, wanted), 0);
    check_miss_then_hit(folder, &usual);
}

static void a_cache_that_cannot_be_written_costs_only_time(void **state)
{
    char path[PATH_MAX];
    struct rlimit limit;
    int compilations = 0;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max}), 0);
    const bool served = serves(*state, &usual, &compilations);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_true(served);
    assert_int_equal(count_files(*state, path), 0);

    check_miss_then_hit(*state, &usual);
    assert_int_equal(count_files(*state, path), 1);
    assert_false(hits(path, &usual)); /* a file where the folder should be */
    assert_int_equal(unlink(path) + mkdir(path, S_IRWXU), 0);
    assert_false(hits(*state, &usual)); /* and a folder where the entry should be */
    assert_int_equal(count_files(*state, path), 1);
    assert_false(hits(NULL, &usual));
}

enum { JOBS = 4, VARIANTS = 40 };

static bool serves_all_variants(const char *folder, int *compilations)
{
    bool served = true;
    *compilations = 0;
    for (int index = 0; index < VARIANTS; index++) {
        char variant[16];
        int made = 0;
        (void)snprintf(variant, sizeof variant, "Q=%d", index);
        served &= serves(folder, &(pf_compilation){&sources, "a.h", variant, 90}, &made);
        *compilations += made;
    }
    return served;
}

static void jobs_share_a_cache(void **state)
{
    char folder[PATH_MAX];
    char entry[PATH_MAX];
    int compilations = 0;
    join(folder, *state, "shared/cache");
    for (int job = 0; job < JOBS; job++)
        if (fork() == 0)
            _exit(serves_all_variants(folder, &compilations) ? 0 : 1);
    for (int job = 0; job < JOBS; job++) {
        int outcome = -1;
        assert_true(wait(&outcome) > 0);
        assert_int_equal(outcome, 0);
    }
    assert_int_equal(count_files(folder, entry), VARIANTS);
    assert_true(serves_all_variants(folder, &compilations));
    assert_int_equal(compilations, 0);
}

static void check_folder(const char *variable, const char *value, const char *expected)
{
    char *folder = NULL;
    assert_int_equal(setenv(variable, value, 1), 0);
    assert_ok(pf_cache_find_folder(&folder));
    assert_string_equal(folder ? folder : "none", expected);
    pf_free(folder);
}

static void the_environment_names_the_folder(void **state)
{
    (void)state;
    assert_int_equal(unsetenv("PATCHFLOW_CACHE") + unsetenv("XDG_CACHE_HOME"), 0);
    check_folder("HOME", "", "none");
    check_folder("HOME", "/home/ada", "/home/ada/.cache/patchflow");
    check_folder("XDG_CACHE_HOME", "relative", "/home/ada/.cache/patchflow");
    check_folder("XDG_CACHE_HOME", "/scratch", "/scratch/patchflow");
    check_folder("PATCHFLOW_CACHE", "", "/scratch/patchflow");
    check_folder("PATCHFLOW_CACHE", "kernels", "kernels");
    check_folder("PATCHFLOW_CACHE", "off", "none");
}

static int open_compiler(void **state)
{
    assert_ok(pf_mock_create(&mock));
    assert_ok(pf_compiler_open_stand_in(&compiler, &mock->stand_in, &(pf_compiler_needs){0}));
    *state = NULL;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_folder(whatever_decides_the_cubin_is_in_the_key),
        test_in_folder(a_damaged_entry_heals),
        test_in_folder(an_entry_under_anothers_name_is_not_taken),
        test_in_folder(a_cache_that_cannot_be_written_costs_only_time),
        test_in_folder(jobs_share_a_cache),
        cmocka_unit_test(the_environment_names_the_folder)};
    return cmocka_run_group_tests(tests, open_compiler, NULL);
}
