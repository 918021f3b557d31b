/* What the machine and this process's cgroups (version 1 or 2) allow. `root` is "" but in tests,
 * which give a folder that holds a proc/ and a sys/ of their own. */
#ifndef PF_BASE_HOST_H
#define PF_BASE_HOST_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t total_bytes;
    uint64_t free_bytes; /* file cache that the kernel can reclaim counts as free */
} pf_host_memory;

pf_host_memory pf_host_read_memory(const char *root);

/* The cores in this thread's affinity mask, or the CPU quota, rounded up, where that is less. */
int pf_host_cores(const char *root);

/* The processor's name, or its architecture where it tells none. */
void pf_host_model(const char *root, char *model, size_t size);

/* Seconds since some fixed moment, on a clock that never steps back. */
double pf_host_seconds(void);

#endif
