#include "cli/report/traces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIME_COLUMN = 1 };

/* Removes RFC 4180 quoting in place, and moves on to the next cell, or to NULL after the last. */
static char *take_heading(char **next)
{
    char *const heading = *next;
    char *written = heading;
    char *read = heading;
    for (bool quoted = false; *read != '\0' && (quoted || strchr(",\r\n", *read) == NULL); read++) {
        if (*read != '"')
            *written++ = *read;
        else if (quoted && read[1] == '"')
            *written++ = *read++;
        else
            quoted = !quoted;
    }
    *next = *read == ',' ? read + 1 : NULL;
    *written = '\0';
    return heading;
}

/* Names may hold dots, so the longest that fits is the owner. A name that looks like a formula has
 * gained an apostrophe in the file. */
static void find_owner(const pf_plan *plan, const char *heading, const char **owner,
                       const char **quantity)
{
    const pf_plan_info *info = pf_plan_describe(plan);
    *owner = NULL;
    *quantity = heading;
    for (int index = 0; index < info->bodies + info->probes; index++) {
        const char *name = index < info->bodies ? pf_plan_body_name(plan, index)
                                                : pf_plan_probe_name(plan, index - info->bodies);
        const char *start = heading + (heading[0] == '\'' && name[0] != '\'');
        const size_t length = strlen(name);
        if (strncmp(start, name, length) == 0 && start[length] == '.' &&
            start + length >= *quantity) {
            *owner = name;
            *quantity = start + length + 1;
        }
    }
}

static pf_status add_column(trace_set *set, const pf_plan *plan, size_t column, const char *heading)
{
    const char *owner = NULL;
    const char *quantity = NULL;
    find_owner(plan, heading, &owner, &quantity);
    int group = set->groups;
    int owners = 0;
    for (size_t index = 0; index < set->traces.count; index++)
        if (strcmp(set->traces.items[index].quantity, quantity) == 0) {
            group = set->traces.items[index].group;
            owners++;
        }
    if (group == MOST_QUANTITIES || owners == MOST_OWNERS) {
        set->left_out++;
        return PF_OK;
    }
    set->groups += group == set->groups;
    return PF_APPEND(
        &set->traces,
        (trace){.column = column, .owner = owner, .quantity = quantity, .group = group});
}

static void add_to_bin(trace *column, size_t bin, bool is_first, double time, double value)
{
    double *times = &column->times[2 * bin];
    double *values = &column->values[2 * bin];
    if (is_first || isnan(values[0])) {
        times[0] = times[1] = time;
        values[0] = values[1] = isfinite(value) ? value : (double)NAN;
        return;
    }
    const int low = values[1] < values[0];
    const bool is_lowest = value < values[low];
    if (!isfinite(value) || !(is_lowest || value >= values[1 - low]))
        return;
    /* The other extreme stays, and comes first. */
    const int kept = is_lowest ? 1 - low : low;
    times[0] = times[kept];
    values[0] = values[kept];
    times[1] = time;
    values[1] = value;
}

static void halve_bins(trace_set *set)
{
    for (size_t index = 0; index < set->traces.count; index++) {
        trace *column = &set->traces.items[index];
        for (size_t bin = 0; bin < TRACE_BINS / 2; bin++) {
            double times[4];
            double values[4];
            memcpy(times, &column->times[4 * bin], sizeof times);
            memcpy(values, &column->values[4 * bin], sizeof values);
            for (int point = 0; point < 4; point++)
                add_to_bin(column, bin, point == 0, times[point], values[point]);
        }
    }
    set->rows_per_bin *= 2;
}

/* Moves from cell `*column` of a row on to cell `wanted`. An empty or missing cell is NaN. */
static double read_cell(const char **cell, size_t *column, size_t wanted)
{
    for (; *cell != NULL && *column < wanted; ++*column) {
        const char *comma = strchr(*cell, ',');
        *cell = comma != NULL ? comma + 1 : NULL;
    }
    char *end = NULL;
    const double value = *cell != NULL ? strtod(*cell, &end) : 0;
    return end != *cell ? value : (double)NAN;
}

static void add_row(trace_set *set, const char *row)
{
    size_t column = 0;
    const double time = read_cell(&row, &column, TIME_COLUMN);
    if (!isfinite(time))
        return;
    if (set->rows == TRACE_BINS * set->rows_per_bin)
        halve_bins(set);
    for (size_t index = 0; index < set->traces.count; index++) {
        trace *next = &set->traces.items[index];
        add_to_bin(next, (size_t)(set->rows / set->rows_per_bin),
                   set->rows % set->rows_per_bin == 0, time,
                   read_cell(&row, &column, next->column));
    }
    set->rows++;
}

static pf_status check_end(FILE *series)
{
    if (feof(series) || ferror(series))
        return PF_OK;
    return PF_FAIL(PF_ERROR_HOST_MEMORY, "out of host memory for a row of the series");
}

pf_status traces_read(trace_set *set, const pf_plan *plan, FILE *series)
{
    *set = (trace_set){.rows_per_bin = 1};
    size_t capacity = 0;
    if (getline(&set->headings, &capacity, series) < 0)
        return check_end(series);
    char *next = set->headings;
    for (size_t column = 0; next != NULL; column++) {
        const char *heading = take_heading(&next);
        if (column > TIME_COLUMN)
            PF_TRY(add_column(set, plan, column, heading));
    }
    char *row = NULL;
    capacity = 0;
    for (ssize_t length; (length = getline(&row, &capacity, series)) > 0;)
        if (row[length - 1] == '\n')
            add_row(set, row);
    free(row);
    return check_end(series);
}

void traces_release(trace_set *set)
{
    pf_free(set->traces.items);
    free(set->headings);
}

size_t traces_length(const trace_set *set)
{
    return 2 * (size_t)((set->rows + set->rows_per_bin - 1) / set->rows_per_bin);
}
