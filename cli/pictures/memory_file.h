/* A stream that gathers a whole file in memory. */
#ifndef PF_CLI_PICTURES_MEMORY_FILE_H
#define PF_CLI_PICTURES_MEMORY_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Must not move while it is open. */
typedef struct {
    FILE *stream;
    char *bytes; /* these two are valid after a flush, and a zero follows the bytes */
    size_t size;
} memory_file;

/* Both are false if memory ran out. The file needs releasing either way. */
bool memory_file_open(memory_file *file);
bool memory_file_flush(memory_file *file);
void memory_file_release(memory_file *file);

/* Replaces FOLDER/NAME atomically if the file is `whole`, and otherwise reports that memory ran
 * out. Releases the file, prints its error and returns an exit code. */
int memory_file_save(memory_file *file, bool whole, const char *folder, const char *name);

#endif
