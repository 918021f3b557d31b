#include "cli/results/series.h"

#include "cli/console.h"
#include "cli/files.h"
#include "runtime/base/files.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Quotes as RFC 4180 says. A spreadsheet would run a cell that starts like a formula, even in
 * quotes, so such a heading gains an apostrophe. */
static void put_heading(FILE *file, const char *owner, const char *quantity)
{
    const char *start = owner + strspn(owner, " \t\r\n");
    const bool is_formula = strspn(start, "=+-@") > 0;
    const char *quote = strpbrk(owner, ",;\"\t\r\n") != NULL ? "\"" : "";
    (void)fprintf(file, ",%s%s", quote, is_formula ? "'" : "");
    for (const char *next = owner; *next != '\0'; next++) {
        if (*next == '"')
            (void)fputc('"', file);
        (void)fputc(*next, file);
    }
    (void)fprintf(file, ".%s%s", quantity, quote);
}

static void put_headings(FILE *file, const pf_plan *plan)
{
    static const char *const force[] = {"force_x", "force_y", "force_z"};
    static const char *const torque[] = {"torque_x", "torque_y", "torque_z"};
    static const char *const velocity[] = {"velocity_x", "velocity_y", "velocity_z"};
    const pf_plan_info *info = pf_plan_describe(plan);
    const int axes = info->dimensions == 2 ? 2 : 3;
    (void)fputs("step,time", file);
    for (int body = 0; body < info->bodies; body++) {
        const char *name = pf_plan_body_name(plan, body);
        put_heading(file, name, "cd");
        put_heading(file, name, "cl");
        for (int axis = 0; axis < axes; axis++)
            put_heading(file, name, force[axis]);
        for (int axis = first_torque_axis(info); axis < 3; axis++)
            put_heading(file, name, torque[axis]);
    }
    for (int probe = 0; probe < info->probes; probe++) {
        const char *name = pf_plan_probe_name(plan, probe);
        put_heading(file, name, "pressure");
        for (int axis = 0; axis < axes; axis++)
            put_heading(file, name, velocity[axis]);
    }
    (void)fputc('\n', file);
}

/* 17 digits read back as the same double. An unknown value leaves its cell empty. */
static void put_numbers(FILE *file, const double *values, int first, int end)
{
    for (int index = first; index < end; index++) {
        (void)fputc(',', file);
        if (isfinite(values[index]))
            (void)fprintf(file, "%.17g", values[index]);
    }
}

/* Times are mostly short decimals, which 17 digits would disguise. */
static void put_time(FILE *file, double time)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", time);
    if (strtod(text, NULL) == time)
        (void)fprintf(file, ",%s", text);
    else
        put_numbers(file, &time, 0, 1);
}

void series_add(series *table, const reading *sample)
{
    const pf_plan_info *plan = table->plan;
    FILE *file = table->file;
    (void)fprintf(file, "%lld", (long long)sample->step);
    put_time(file, (double)sample->step * plan->time_step);
    for (int body = 0; body < plan->bodies; body++) {
        const pf_force *force = &sample->forces[body];
        put_numbers(file, (const double[]){force->drag, force->lift}, 0, 2);
        put_numbers(file, force->force, 0, plan->dimensions);
        put_numbers(file, force->torque, first_torque_axis(plan), 3);
    }
    for (int probe = 0; probe < plan->probes; probe++) {
        put_numbers(file, &sample->probes[probe].pressure, 0, 1);
        put_numbers(file, sample->probes[probe].velocity, 0, plan->dimensions);
    }
    (void)fputc('\n', file);
}

int series_open(series *table, const pf_plan *plan, const char *folder)
{
    table->plan = pf_plan_describe(plan);
    EXIT_TRY(path_join(table->path, folder, SERIES_FILE));
    table->file = fopen(table->path, "wxe");
    if (table->file == NULL)
        return exit_code_of(pf_file_fail(table->path));
    put_headings(table->file, plan);
    return series_flush(table);
}

int series_flush(series *table)
{
    if (fflush(table->file) == 0 && !ferror(table->file)) {
        table->whole_bytes = ftello(table->file);
        return EXIT_DONE;
    }
    const int code = exit_code_of(pf_file_fail(table->path));
    (void)fclose(table->file);
    table->file = NULL;
    if (truncate(table->path, table->whole_bytes) != 0)
        console_warning("%s may end in the middle of a row: %s", table->path, strerror(errno));
    return code;
}

int series_close(series *table)
{
    FILE *file = table->file;
    table->file = NULL;
    if (file == NULL)
        return EXIT_DONE;
    /* A network file system may report a full disk no sooner than this. */
    const int code = fsync(fileno(file)) == 0 ? EXIT_DONE : exit_code_of(pf_file_fail(table->path));
    return fclose(file) == 0 || code != EXIT_DONE ? code : exit_code_of(pf_file_fail(table->path));
}
