#include "cli/files.h"

#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int fail_to_write(const char *path)
{
    return EXIT_FAIL(EXIT_CANNOT_WRITE, "cannot write %s: %s; make room or choose another --out",
                     path, strerror(errno));
}

int path_join(char path[PATH_MAX], const char *folder, const char *name)
{
    const size_t length = strlen(folder);
    const char *separator = length > 0 && folder[length - 1] == '/' ? "" : "/";
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, separator, name) < PATH_MAX)
        return EXIT_DONE;
    errno = ENAMETOOLONG;
    return fail_to_write(name);
}

static int create_one_folder(const char *path)
{
    if (mkdir(path, 0777) == 0)
        return EXIT_DONE;
    const int reason = errno;
    struct stat found;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode))
        return EXIT_DONE;
    return EXIT_FAIL(EXIT_CANNOT_WRITE, "cannot make the folder %s: %s; choose another --out", path,
                     reason == EEXIST ? "a file has that name" : strerror(reason));
}

int folder_create(const char *folder)
{
    char path[PATH_MAX];
    EXIT_TRY(path_join(path, folder, ""));
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        EXIT_TRY(create_one_folder(path));
        *slash = '/';
    }
    return EXIT_DONE;
}

/* On failure errno has the first reason. */
static bool write_synced(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (file == NULL)
        return false;
    if (fprintf(file, "%s\n", text) >= 0 && fflush(file) == 0 && fsync(fileno(file)) == 0)
        return fclose(file) == 0;
    const int reason = errno;
    (void)fclose(file);
    errno = reason;
    return false;
}

/* Some file systems cannot sync a folder. The file is whole either way, so that is no failure. */
static void sync_folder(const char *folder)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        (void)close(descriptor);
    }
}

int file_replace(const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX];
    char draft_name[NAME_MAX + 1];
    char draft[PATH_MAX];
    (void)snprintf(draft_name, sizeof draft_name, ".%s.%ld.part", name, (long)getpid());
    EXIT_TRY(path_join(path, folder, name));
    EXIT_TRY(path_join(draft, folder, draft_name));
    if (!write_synced(draft, text) || rename(draft, path) != 0) {
        const int code = fail_to_write(path);
        (void)unlink(draft);
        return code;
    }
    sync_folder(folder);
    return EXIT_DONE;
}
