/* Fills a table of function pointers from a library that dlopen gave. */
#ifndef PF_RUNTIME_CUDA_SYMBOLS_H
#define PF_RUNTIME_CUDA_SYMBOLS_H

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; /* of its member in the table */
} pf_symbol;

/* Sets absent symbols to NULL. Returns the name of the first of them, or NULL. */
const char *pf_bind_symbols(void *library, const pf_symbol *symbols, size_t count, void *table);

#endif
