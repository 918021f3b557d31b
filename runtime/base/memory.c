#include "runtime/base/memory.h"

#include "runtime/base/modes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static pf_status refuse(size_t count, size_t item_size)
{
    return PF_FAIL(PF_ERROR_HOST_MEMORY,
                   "the host refused %.0f bytes of memory; free some, or use a smaller case",
                   (double)count * (double)item_size);
}

void *pf_allocate(size_t count, size_t item_size)
{
    void *memory = calloc(count > 0 ? count : 1, item_size);
    if (!memory)
        (void)refuse(count, item_size);
    return memory;
}

void *pf_allocate_aligned(size_t bytes)
{
    const bool huge = bytes >= HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : CACHE_LINE, bytes > 0 ? bytes : 1) != 0) {
        (void)refuse(bytes, 1);
        return NULL;
    }
    if (huge)
        (void)madvise(memory, bytes, MADV_HUGEPAGE); /* a hint: stepping is faster with them */
    return memory;
}

void pf_free(void *memory)
{
    free(memory);
}

pf_status pf_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return PF_OK;
    size_t wanted = *capacity + *capacity / 2 + 8;
    if (wanted < needed)
        wanted = needed;
    void *items = NULL;
    memcpy((void *)&items, items_pointer, sizeof items);
    items = reallocarray(items, wanted, item_size);
    if (!items)
        return refuse(wanted, item_size);
    memcpy(items_pointer, (const void *)&items, sizeof items);
    *capacity = wanted;
    return PF_OK;
}

pf_status pf_extend(void *items_pointer, size_t *count, size_t *capacity, const void *more,
                    size_t more_count, size_t item_size)
{
    if (more_count == 0)
        return PF_OK;
    PF_TRY(pf_grow(items_pointer, capacity, *count + more_count, item_size));
    char *items = NULL;
    memcpy((void *)&items, items_pointer, sizeof items);
    memcpy(items + *count * item_size, more, more_count * item_size);
    *count += more_count;
    return PF_OK;
}

pf_status pf_format_list(char **text, const char *format, va_list arguments)
{
    const pf_modes caller = pf_modes_enter();
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    const size_t size = length > 0 ? (size_t)length + 1 : 1;
    *text = pf_allocate(size, 1);
    if (*text)
        (void)vsnprintf(*text, size, format, again);
    va_end(again);
    pf_modes_leave(&caller);
    return *text ? PF_OK : PF_ERROR_HOST_MEMORY;
}

pf_status pf_format(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const pf_status status = pf_format_list(text, format, arguments);
    va_end(arguments);
    return status;
}
