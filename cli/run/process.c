#include "cli/run/process.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define UNKNOWN_MACHINE "unknown"

enum { LINE_SIZE = 1024, FIELDS_FROM_STATE_TO_START = 19 };

static bool read_line(const char *path, char line[LINE_SIZE])
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    const bool found = fgets(line, LINE_SIZE, file) != NULL;
    (void)fclose(file);
    return found;
}

static const char *skip_fields(const char *text, char separator, int count)
{
    for (int field = 0; field < count && text != NULL; field++) {
        text = strchr(text, separator);
        text = text != NULL ? text + 1 : NULL;
    }
    return text;
}

/* In clock ticks since the boot; 0 for a process that has ended, and −1 if /proc does not tell. */
static long long read_start(long long process)
{
    char line[LINE_SIZE];
    const bool found = read_line(phrase_of("/proc/%lld/stat", process).text, line);
    const char *state = found ? skip_fields(strrchr(line, ')'), ' ', 1) : NULL;
    const char *start = skip_fields(state, ' ', FIELDS_FROM_STATE_TO_START);
    if (state == NULL || start == NULL)
        return -1;
    return *state == 'Z' || *state == 'X' ? 0 : strtoll(start, NULL, 10);
}

static phrase name_machine(void)
{
    char boot[LINE_SIZE];
    struct stat space;
    if (!read_line("/proc/sys/kernel/random/boot_id", boot) ||
        stat("/proc/self/ns/pid", &space) != 0)
        return phrase_of(UNKNOWN_MACHINE);
    return phrase_of("%.36s-%llx", boot, (unsigned long long)space.st_ino);
}

phrase process_name_own(void)
{
    struct utsname names = {0};
    (void)uname(&names);
    return phrase_of("%ld.%lld.%s.%.*s", (long)getpid(), read_start(getpid()), name_machine().text,
                     (int)strcspn(names.nodename, "/"), names.nodename);
}

process_state process_find(const char *name)
{
    const phrase own = phrase_of("%s.", name_machine().text);
    const char *machine = skip_fields(name, '.', 2);
    const long long process = strtoll(name, NULL, 10);
    if (machine == NULL || strncmp(machine, own.text, strlen(own.text)) != 0 ||
        strcmp(own.text, UNKNOWN_MACHINE ".") == 0 || process <= 0 || process > INT_MAX)
        return PROCESS_ELSEWHERE;
    if (kill((pid_t)process, 0) != 0 && errno == ESRCH)
        return PROCESS_GONE;
    const long long start = read_start(process);
    const bool is_same = start < 0 || start == strtoll(skip_fields(name, '.', 1), NULL, 10);
    return is_same ? PROCESS_ALIVE : PROCESS_GONE;
}

phrase process_describe(const char *name)
{
    const char *host = skip_fields(name, '.', 3);
    return host == NULL ? phrase_of("an unknown process")
                        : phrase_of("process %lld on %s", strtoll(name, NULL, 10), host);
}
