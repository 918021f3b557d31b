/* Output folders and whole files. Each call prints its error and returns an exit code. */
#ifndef PF_CLI_FILES_H
#define PF_CLI_FILES_H

#include <limits.h>

/* Writes "FOLDER/NAME". */
int path_join(char path[PATH_MAX], const char *folder, const char *name);

/* Makes the folder and its parents, unless they exist. */
int folder_create(const char *folder);

/* Writes the text and a newline under a new name, syncs it and renames it to FOLDER/NAME. A reader
 * sees the old file or the new one, never a part. */
int file_replace(const char *folder, const char *name, const char *text);

/* Reports that `path` could not be written, for the reason in errno. */
int fail_to_write(const char *path);

#endif
