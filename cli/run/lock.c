#include "cli/run/lock.h"

#include "cli/clock.h"
#include "cli/console.h"
#include "cli/files.h"
#include "cli/phrase.h"
#include "cli/run/process.h"
#include "cli/run/signals.h"
#include "runtime/base/duration.h"
#include "runtime/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_PREFIX ".lock."

enum { TOUCH_SECONDS = 1, DEFAULT_LEASE_SECONDS = 20, LOOK_MICROSECONDS = 50000, MOST_TRIES = 20 };

static int read_lease(double *seconds)
{
    const char *text = getenv("PATCHFLOW_LOCK_LEASE");
    *seconds = DEFAULT_LEASE_SECONDS;
    if (text == NULL || *text == '\0' || (pf_parse_duration(text, seconds) && *seconds > 0))
        return EXIT_DONE;
    return EXIT_FAIL(EXIT_BAD_INPUT, "PATCHFLOW_LOCK_LEASE=%s: expected a duration such as 60s",
                     text);
}

static bool find_other_lock(const char *folder, const char *own, char name[NAME_MAX + 1])
{
    DIR *listing = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing)) != NULL;) {
        (void)snprintf(name, NAME_MAX + 1, "%s", entry->d_name);
        found = strncmp(name, LOCK_PREFIX, strlen(LOCK_PREFIX)) == 0 && strcmp(name, own) != 0;
    }
    if (listing != NULL)
        (void)closedir(listing);
    return found;
}

/* Opening makes an NFS client ask the server, where stat alone would answer from its cache. */
static bool read_last_touch(const char *path, struct timespec *touch)
{
    struct stat found;
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file >= 0)
        (void)close(file);
    if (lstat(path, &found) != 0)
        return false;
    *touch = found.st_mtim;
    return true;
}

static int refuse_busy(const char *folder, const char *holder)
{
    return EXIT_FAIL(
        EXIT_CANNOT_WRITE,
        "%s is in use by another run (%s); wait for it to end, or choose another --out", folder,
        process_describe(holder).text);
}

/* Watches a lock until it is gone or stale, or shows that its holder lives. */
static int outlast(const char *folder, const char *name, double lease)
{
    const char *holder = name + strlen(LOCK_PREFIX);
    char path[PATH_MAX];
    struct timespec first;
    struct timespec touch;
    EXIT_TRY(path_join(path, folder, name));
    if (!read_last_touch(path, &first))
        return EXIT_DONE;
    if (process_find(holder) == PROCESS_ELSEWHERE)
        console_print("%s is locked by %s; waiting up to %s for a sign of life\n", folder,
                      process_describe(holder).text, phrase_duration(lease).text);
    for (const double start = clock_seconds(); process_find(holder) != PROCESS_GONE;) {
        const bool is_last_look = clock_seconds() - start > lease;
        if (!read_last_touch(path, &touch))
            return EXIT_DONE;
        if (touch.tv_sec != first.tv_sec || touch.tv_nsec != first.tv_nsec ||
            (is_last_look && process_find(holder) == PROCESS_ALIVE))
            return refuse_busy(folder, holder);
        if (is_last_look)
            break;
        (void)usleep(LOOK_MICROSECONDS);
    }
    console_print("removing the lock that %s left\n", process_describe(holder).text);
    return exit_code_of(pf_file_remove(path));
}

static bool touch_lock(const folder_lock *lock)
{
    return utimensat(AT_FDCWD, lock->path, NULL, 0) == 0;
}

static void *keep_touching(void *context)
{
    folder_lock *lock = context;
    struct timespec next;
    do {
        (void)touch_lock(lock);
        (void)clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += TOUCH_SECONDS;
    } while (sem_timedwait(&lock->released, &next) != 0);
    return NULL;
}

static int hold(folder_lock *lock)
{
    (void)sem_init(&lock->released, 0, 0);
    const int failure = pthread_create(&lock->toucher, NULL, keep_touching, lock);
    lock->is_held = failure == 0;
    if (lock->is_held) {
        signals_remove_at_early_stop(lock->path);
        return EXIT_DONE;
    }
    (void)unlink(lock->path);
    return EXIT_FAIL(EXIT_NO_DEVICE, "the host refused a thread: %s; raise ulimit -u",
                     strerror(failure));
}

static int create_lock(const char *path)
{
    pf_file file;
    EXIT_TRY(exit_code_of(pf_file_create(&file, path)));
    const int code = exit_code_of(pf_file_commit_unsynced(&file));
    if (code != EXIT_DONE)
        (void)unlink(path);
    return code;
}

/* Each run makes its file before it looks for others, so of two that start together at least one
 * sees the other. Both may, and then each steps back for a time of its own. */
int lock_take(folder_lock *lock, const char *folder)
{
    char own[NAME_MAX + 1];
    char other[NAME_MAX + 1];
    double lease = 0;
    EXIT_TRY(read_lease(&lease));
    (void)snprintf(own, sizeof own, LOCK_PREFIX "%.200s", process_name_own().text);
    EXIT_TRY(path_join(lock->path, folder, own));
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        for (int seen = 0; seen < MOST_TRIES && find_other_lock(folder, own, other); seen++)
            EXIT_TRY(outlast(folder, other, lease));
        EXIT_TRY(create_lock(lock->path));
        if (!find_other_lock(folder, own, other))
            return hold(lock);
        (void)unlink(lock->path);
        (void)usleep((useconds_t)fmod(1e9 * clock_seconds(), LOOK_MICROSECONDS));
    }
    return refuse_busy(folder, other + strlen(LOCK_PREFIX));
}

int lock_confirm(folder_lock *lock)
{
    if (touch_lock(lock))
        return EXIT_DONE;
    const int reason = errno;
    lock_release(lock);
    return EXIT_FAIL(EXIT_CANNOT_WRITE,
                     "lost the lock %s: %s; another run may have taken the folder, so this one "
                     "writes nothing more",
                     lock->path, strerror(reason));
}

/* A file that cannot be removed is stale as soon as this process ends. */
void lock_release(folder_lock *lock)
{
    if (!lock->is_held)
        return;
    lock->is_held = false;
    signals_remove_at_early_stop(NULL);
    (void)sem_post(&lock->released);
    (void)pthread_join(lock->toucher, NULL);
    (void)sem_destroy(&lock->released);
    (void)unlink(lock->path);
}
