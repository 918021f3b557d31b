/* Checked host allocation. All of the library's own allocations pass through here, where the calls
 * of patchflow/mock.h count and refuse them. */
#ifndef PF_BASE_MEMORY_H
#define PF_BASE_MEMORY_H

#include "runtime/base/error.h"

#include <stdarg.h>

/* Zeroed memory for `count` items, or NULL with the message set. Zero items are allowed. */
void *pf_allocate(size_t count, size_t item_size) __attribute__((malloc));

/* Uninitialised memory aligned to a cache line or more, or NULL with the message set. */
void *pf_allocate_aligned(size_t bytes) __attribute__((malloc));
void pf_free(void *memory);

/* Points `pointer` at `count` zeroed items and yields a status. */
#define PF_NEW(pointer, count)                                                                     \
    (((pointer) = pf_allocate((size_t)(count), sizeof *(pointer))) ? PF_OK : PF_ERROR_HOST_MEMORY)

/* New text, formatted in the C locale. The caller frees it. */
pf_status pf_format(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));
pf_status pf_format_list(char **text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* A growing array. All zero is empty; pf_free(list.items) releases it. */
#define PF_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `needed` items. `items_pointer` is the address of the array's pointer. */
pf_status pf_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size);

/* These yield a status, and leave the list unchanged on failure. */
#define PF_RESERVE(list, extra)                                                                    \
    pf_grow((void *)&(list)->items, &(list)->capacity, (list)->count + (extra),                    \
            sizeof *(list)->items)
#define PF_APPEND(list, ...)                                                                       \
    ((list)->count < (list)->capacity || PF_RESERVE(list, 1) == PF_OK                              \
         ? ((list)->items[(list)->count++] = (__VA_ARGS__), PF_OK)                                 \
         : PF_ERROR_HOST_MEMORY)

/* Appends all items of another list of the same type. */
pf_status pf_extend(void *items_pointer, size_t *count, size_t *capacity, const void *more,
                    size_t more_count, size_t item_size);
#define PF_EXTEND(list, other)                                                                     \
    pf_extend((void *)&(list)->items, &(list)->count, &(list)->capacity, (other)->items,           \
              (other)->count, sizeof *(list)->items)

#define PF_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
