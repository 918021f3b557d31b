/* One run at a time in a folder, on any file system and from any node.
 *
 * No file lock is used: clusters often have none, or one that holds within a node alone. A run
 * makes an empty file whose name tells its process, and touches it every second. Another run's file
 * is stale if its process is gone or, where that cannot be seen, once it has been watched for a
 * lease without being touched. No two clocks are ever compared. */
#ifndef PF_CLI_RUN_LOCK_H
#define PF_CLI_RUN_LOCK_H

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* Starts as zeros, and must not move while it is held. */
typedef struct {
    bool is_held;
    char path[PATH_MAX];
    pthread_t toucher;
    sem_t released;
} folder_lock;

/* These two print their error and return an exit code. */
int lock_take(folder_lock *lock, const char *folder);

/* Comes before each write. It fails if another run has taken the folder, as one may while this one
 * is suspended; `is_held` is then false. */
int lock_confirm(folder_lock *lock);

void lock_release(folder_lock *lock);

#endif
