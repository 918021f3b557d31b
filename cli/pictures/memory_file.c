#include "cli/pictures/memory_file.h"

#include "cli/console.h"
#include "cli/files.h"

#include <stdlib.h>

bool memory_file_open(memory_file *file)
{
    *file = (memory_file){0};
    file->stream = open_memstream(&file->bytes, &file->size);
    return file->stream != NULL;
}

bool memory_file_flush(memory_file *file)
{
    return fflush(file->stream) == 0 && !ferror(file->stream);
}

void memory_file_release(memory_file *file)
{
    if (file->stream != NULL)
        (void)fclose(file->stream);
    free(file->bytes);
    *file = (memory_file){0};
}

int memory_file_save(memory_file *file, bool whole, const char *folder, const char *name)
{
    const int code = whole && memory_file_flush(file)
                         ? file_replace_bytes(folder, name, file->bytes, file->size)
                         : EXIT_OUT_OF_MEMORY();
    memory_file_release(file);
    return code;
}
