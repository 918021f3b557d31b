#include "cli/results/folder.h"

#include "cli/console.h"
#include "cli/files.h"
#include "cli/results/series.h"
#include "cli/results/summary.h"
#include "runtime/base/files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ARCHIVE_PREFIX "previous-"

static const char *const result_files[] = {SUMMARY_FILE, SERIES_FILE};

void results_default_folder(char folder[PATH_MAX], const char *case_path)
{
    const char *slash = strrchr(case_path, '/');
    const char *name = slash != NULL ? slash + 1 : case_path;
    const char *dot = strrchr(name, '.');
    const size_t length = dot != NULL && dot != name ? (size_t)(dot - name) : strlen(name);
    (void)snprintf(folder, PATH_MAX, "%.*s.out", (int)length, name);
}

/* Numbers go on from the highest, so they stay in order when the user deletes some. */
static long highest_archive(const char *folder)
{
    long highest = 0;
    DIR *listing = opendir(folder);
    if (listing == NULL)
        return highest;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        if (strncmp(entry->d_name, ARCHIVE_PREFIX, strlen(ARCHIVE_PREFIX)) != 0)
            continue;
        char *end = NULL;
        const long number = strtol(entry->d_name + strlen(ARCHIVE_PREFIX), &end, 10);
        if (*end == '\0' && number > highest && number < LONG_MAX)
            highest = number;
    }
    (void)closedir(listing);
    return highest;
}

static int create_archive(char archive[PATH_MAX], const char *folder)
{
    char name[NAME_MAX + 1];
    (void)snprintf(name, sizeof name, ARCHIVE_PREFIX "%ld", highest_archive(folder) + 1);
    EXIT_TRY(path_join(archive, folder, name));
    return mkdir(archive, 0777) == 0 ? EXIT_DONE : exit_code_of(pf_file_fail(archive));
}

int results_prepare_folder(const char *folder)
{
    char archive[PATH_MAX] = "";
    EXIT_TRY(folder_create(folder));
    for (size_t index = 0; index < sizeof result_files / sizeof result_files[0]; index++) {
        char from[PATH_MAX];
        char to[PATH_MAX];
        struct stat found;
        EXIT_TRY(path_join(from, folder, result_files[index]));
        if (lstat(from, &found) != 0)
            continue;
        if (archive[0] == '\0')
            EXIT_TRY(create_archive(archive, folder));
        EXIT_TRY(path_join(to, archive, result_files[index]));
        if (rename(from, to) != 0)
            return exit_code_of(pf_file_fail(to));
    }
    if (archive[0] != '\0')
        console_print("moved the earlier results to %s\n", archive);
    return EXIT_DONE;
}
