#include "cli/results/stored_tally.h"

#include "cli/document.h"

#include <endian.h>
#include <math.h>
#include <string.h>

/* No run has more steps, so the counts below can neither overflow nor shift out of range. */
enum { MOST_STEP_BITS = 48 };

typedef struct {
    const unsigned char *bytes;
    json_int_t count;
} stored_entries;

static json_t *store_history(const history *signal, word_array *histories)
{
    if (signal == NULL)
        return json_null();
    const size_t first = histories->count;
    for (int index = 0; index < signal->count; index++) {
        uint64_t bits = 0;
        memcpy(&bits, &signal->entries[index], sizeof bits);
        if (PF_APPEND(histories, htole64(bits)) != PF_OK)
            return NULL;
    }
    return json_pack("{sI si si sI so}", "first", (json_int_t)first, "count", signal->count,
                     "merges", signal->merges, "pending", (json_int_t)signal->pending,
                     "pending_sum", document_number(signal->pending_sum));
}

static json_t *store_column(const sampled_column *kind, const column_tally *entry,
                            word_array *histories)
{
    const statistic *running = &entry->running;
    return json_pack("{so sI sI sI so so so so so so}", "place", document_numbers(kind->place, 3),
                     "seen_after", (json_int_t)entry->seen_after, "readings",
                     (json_int_t)running->readings, "counted", (json_int_t)running->counted, "last",
                     document_number(running->last), "sum", document_number(running->sum), "lost",
                     document_number(running->lost), "min", document_number(running->min), "max",
                     document_number(running->max), "history",
                     store_history(entry->signal, histories));
}

json_t *tally_store(const tally *totals, word_array *histories)
{
    json_t *columns = json_object();
    for (size_t index = 0; index < totals->columns->list.count; index++) {
        const sampled_column *kind = &totals->columns->list.items[index];
        columns = document_put(columns, kind->heading,
                               store_column(kind, &totals->entries[index], histories));
    }
    return json_pack("{sI sI sI sI so}", "average_from", (json_int_t)totals->plan->average_from,
                     "sample_every", (json_int_t)totals->plan->sample_every, "samples",
                     (json_int_t)totals->samples, "even_after", (json_int_t)totals->even_after,
                     "columns", columns);
}

static bool load_history(history *signal, const json_t *stored, const stored_entries *entries)
{
    int64_t first = 0;
    int64_t count = 0;
    int64_t merges = 0;
    if (!document_read_count(stored, "count", HISTORY_CAPACITY, &count) ||
        !document_read_count(stored, "first", entries->count - count, &first) ||
        !document_read_count(stored, "merges", MOST_STEP_BITS, &merges) ||
        !document_read_count(stored, "pending", ((int64_t)1 << merges) - 1, &signal->pending))
        return false;
    signal->count = (int32_t)count;
    signal->merges = (int32_t)merges;
    for (int64_t index = 0; index < count; index++) {
        uint64_t bits = 0;
        memcpy(&bits, entries->bytes + (size_t)(first + index) * sizeof bits, sizeof bits);
        bits = le64toh(bits);
        memcpy(&signal->entries[index], &bits, sizeof bits);
    }
    return document_read_number(stored, "pending_sum", &signal->pending_sum);
}

static bool load_statistic(statistic *running, const json_t *stored, int64_t step)
{
    return document_read_count(stored, "readings", step, &running->readings) &&
           document_read_count(stored, "counted", running->readings, &running->counted) &&
           document_read_number(stored, "last", &running->last) &&
           document_read_number(stored, "sum", &running->sum) &&
           document_read_number(stored, "lost", &running->lost) &&
           document_read_number(stored, "min", &running->min) &&
           document_read_number(stored, "max", &running->max);
}

static bool is_at(const json_t *stored, const double place[3])
{
    const json_t *numbers = json_object_get(stored, "place");
    for (size_t axis = 0; axis < 3; axis++)
        if (json_number_value(json_array_get(numbers, axis)) != place[axis])
            return false;
    return true;
}

static bool load_columns(tally *totals, const json_t *columns, const stored_entries *entries,
                         int64_t step, tally_changes *changes)
{
    changes->columns = json_object_size(columns) != totals->columns->list.count;
    for (size_t index = 0; index < totals->columns->list.count; index++) {
        const sampled_column *kind = &totals->columns->list.items[index];
        const json_t *stored = json_object_get(columns, kind->heading);
        column_tally *entry = &totals->entries[index];
        if (stored == NULL || !is_at(stored, kind->place)) {
            changes->columns = true;
            entry->seen_after = step;
            continue;
        }
        if (!load_statistic(&entry->running, stored, step) ||
            !document_read_count(stored, "seen_after", step, &entry->seen_after))
            return false;
        const json_t *signal = json_object_get(stored, "history");
        if (entry->signal != NULL && totals->even_after < step &&
            !load_history(entry->signal, signal, entries))
            return false;
    }
    return json_is_object(columns);
}

bool tally_load(tally *totals, json_t *stored, const void *histories, size_t history_bytes,
                int64_t step, tally_changes *changes)
{
    const stored_entries entries = {histories, (json_int_t)(history_bytes / sizeof(uint64_t))};
    int64_t average_from = 0;
    int64_t sample_every = 0;
    if (!document_read_count(stored, "average_from", INT64_MAX, &average_from) ||
        !document_read_count(stored, "sample_every", INT64_MAX, &sample_every) ||
        !document_read_count(stored, "samples", step, &totals->samples) ||
        !document_read_count(stored, "even_after", step, &totals->even_after))
        return false;
    changes->window = average_from != totals->plan->average_from;
    if (sample_every != totals->plan->sample_every)
        totals->even_after = step;
    return load_columns(totals, json_object_get(stored, "columns"), &entries, step, changes);
}
