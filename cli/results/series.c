#include "cli/results/series.h"

#include "cli/console.h"
#include "cli/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Quotes as RFC 4180 says. A spreadsheet would run a cell that starts like a formula, even in
 * quotes, so such a heading gains an apostrophe. */
static void put_heading(FILE *file, const char *heading)
{
    const char *start = heading + strspn(heading, " \t\r\n");
    const bool is_formula = strspn(start, "=+-@") > 0;
    const char *quote = strpbrk(heading, ",;\"\t\r\n") != NULL ? "\"" : "";
    (void)fprintf(file, ",%s%s", quote, is_formula ? "'" : "");
    for (const char *next = heading; *next != '\0'; next++) {
        if (*next == '"')
            (void)fputc('"', file);
        (void)fputc(*next, file);
    }
    (void)fputs(quote, file);
}

/* 17 digits read back as the same double. An unknown value leaves its cell empty. */
static void put_number(FILE *file, double value)
{
    (void)fputc(',', file);
    if (isfinite(value))
        (void)fprintf(file, "%.17g", value);
}

/* Times are mostly short decimals, which 17 digits would disguise. */
static void put_time(FILE *file, double time)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", time);
    if (strtod(text, NULL) == time)
        (void)fprintf(file, ",%s", text);
    else
        put_number(file, time);
}

static bool gather_pending(series *table)
{
    return fflush(table->pending) == 0 && !ferror(table->pending);
}

int series_prepare(series *table, const column_set *columns, double time_step, const char *folder)
{
    table->columns = columns;
    table->time_step = time_step;
    EXIT_TRY(path_join(table->path, folder, SERIES_FILE));
    table->pending = open_memstream(&table->text, &table->size);
    if (table->pending == NULL)
        return EXIT_OUT_OF_MEMORY();
    (void)fputs("step,time", table->pending);
    for (size_t index = 0; index < columns->list.count; index++)
        put_heading(table->pending, columns->list.items[index].heading);
    (void)fputc('\n', table->pending);
    table->header = gather_pending(table) ? strndup(table->text, table->size) : NULL;
    (void)fseeko(table->pending, 0, SEEK_SET);
    return table->header != NULL ? EXIT_DONE : EXIT_OUT_OF_MEMORY();
}

void series_release(series *table)
{
    pf_file_abandon(&table->file);
    if (table->pending != NULL)
        (void)fclose(table->pending);
    free(table->text);
    free(table->header);
}

int series_start(series *table)
{
    const size_t size = strlen(table->header);
    table->rows = 0;
    EXIT_TRY(exit_code_of(pf_file_replace(table->path, table->header, size)));
    return exit_code_of(pf_file_reopen(&table->file, table->path, size));
}

void series_add(series *table)
{
    const column_set *row = table->columns;
    (void)fprintf(table->pending, "%lld", (long long)row->step);
    put_time(table->pending, (double)row->step * table->time_step);
    for (size_t index = 0; index < row->list.count; index++)
        put_number(table->pending, row->values[index]);
    (void)fputc('\n', table->pending);
    table->rows++;
}

int series_flush(series *table)
{
    if (!gather_pending(table))
        return EXIT_OUT_OF_MEMORY();
    const int code = table->size == 0
                         ? EXIT_DONE
                         : exit_code_of(pf_file_append(&table->file, table->text, table->size));
    (void)fseeko(table->pending, 0, SEEK_SET);
    if (code == EXIT_DONE)
        return code;
    if (pf_file_resize(&table->file, table->file.end) != PF_OK)
        console_warning("%s may end in the middle of a row", table->path);
    pf_file_abandon(&table->file);
    return code;
}

int series_sync(series *table)
{
    return exit_code_of(pf_file_sync(&table->file));
}

int series_close(series *table)
{
    return table->file.is_open ? exit_code_of(pf_file_commit(&table->file)) : EXIT_DONE;
}
