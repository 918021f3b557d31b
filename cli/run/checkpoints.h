/* DIR/checkpoints: finding the newest good file, writing new ones, and keeping the last few. The
 * calls that return an int print their error and return an exit code. */
#ifndef PF_CLI_RUN_CHECKPOINTS_H
#define PF_CLI_RUN_CHECKPOINTS_H

#include <limits.h>
#include <patchflow/checkpoint.h>

/* Starts as zeros. */
typedef struct {
    char path[PATH_MAX];
    int keep;
    bool has_tried_overlap;
    pf_checkpoint_writer *writer; /* NULL while writes do not overlap */
    bool is_pending;              /* a file has been begun and not finished */
    int64_t step;                 /* of the newest file, whole or pending; −1 for none */
} checkpoint_folder;

int checkpoints_locate(checkpoint_folder *folder, const char *results);
void checkpoints_release(checkpoint_folder *folder);

/* Opens the newest file that is not damaged, with a warning for each that is. *found stays NULL if
 * the folder has no checkpoint; it is an error if it has none but damaged ones. */
int checkpoints_open_newest(const checkpoint_folder *folder, pf_checkpoint **found,
                            char path[PATH_MAX]);

/* For a run that resumes at `step`: the later files are the damaged ones, and get a name that says
 * so. */
int checkpoints_rewind(checkpoint_folder *folder, int64_t step);

/* Lets later writes overlap the stepping, if the host has room. Only the first call does anything.
 * Until then a write takes no copy of the state, and returns when its file is whole. */
int checkpoints_overlap(checkpoint_folder *folder, const pf_simulation *simulation);

int checkpoints_write(checkpoint_folder *folder, pf_simulation *simulation,
                      const pf_attachment *attachments, size_t count);

/* Waits for a pending file, and once it is whole removes all but the last `keep`. */
int checkpoints_settle(checkpoint_folder *folder);

/* The state hash that the newest file, which must be whole, records. */
int checkpoints_read_hash(const checkpoint_folder *folder, char hash[PF_HASH_TEXT_SIZE]);

#endif
