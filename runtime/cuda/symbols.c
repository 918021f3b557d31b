#include "runtime/cuda/symbols.h"

#include <dlfcn.h>
#include <string.h>

const char *pf_bind_symbols(void *library, const pf_symbol *symbols, size_t count, void *table)
{
    const char *absent = NULL;
    for (size_t index = 0; index < count; index++) {
        void *address = dlsym(library, symbols[index].name);
        /* POSIX gives function pointers the representation of void *; ISO C has no such cast. */
        memcpy((char *)table + symbols[index].offset, (const void *)&address, sizeof address);
        if (!address && !absent)
            absent = symbols[index].name;
    }
    return absent;
}
