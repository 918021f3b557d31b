#include "cli/results/watch.h"

#include "cli/console.h"
#include "cli/document.h"
#include "cli/phrase.h"
#include "cli/suggestion.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Shares of a column's scale, below which a flaw of its statistics is not worth a warning. */
static const double notable_change = 5e-3;
static const double notable_growth = 1e-4;

static bool is_asked(const pf_plan_info *plan)
{
    return plan->converged_tolerance > 0;
}

/* A name is a heading, or that of a vector without its axis. */
static bool has_name(const sampled_column *kind, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(kind->heading, name, length) == 0 &&
           (kind->heading[length] == '\0' ||
            (kind->axis != 0 && length + 2 == strlen(kind->heading)));
}

static int add_named(watch *judge, const char *name)
{
    const column_set *columns = judge->totals->columns;
    const size_t before = judge->columns.count;
    suggestion nearest = {.typed = name};
    for (size_t index = 0; index < columns->list.count; index++) {
        const sampled_column *kind = &columns->list.items[index];
        suggestion_offer(&nearest, kind->heading);
        if (!has_name(kind, name))
            continue;
        if (column_is_coefficient(kind) && isnan(judge->totals->plan->reference_speed))
            return EXIT_FAIL(EXIT_BAD_INPUT,
                             "time.converged.of: \"%s\" is empty in a case without `reference`; "
                             "add that section, or name a force",
                             name);
        EXIT_TRY(exit_code_of(PF_APPEND(&judge->columns, index)));
    }
    if (judge->columns.count > before)
        return EXIT_DONE;
    return EXIT_FAIL(EXIT_BAD_INPUT,
                     "time.converged.of: series.csv has no column \"%s\"; name one such as \"%s\"",
                     name, nearest.best != NULL ? nearest.best : columns->list.items[0].heading);
}

/* The forces and what leaves by the outlets, or else the probes. */
static int add_defaults(watch *judge)
{
    const column_set *columns = judge->totals->columns;
    for (int with_probes = 0; with_probes < 2 && judge->columns.count == 0; with_probes++)
        for (size_t index = 0; index < columns->list.count; index++) {
            const char *const *path = columns->list.items[index].path;
            if (strcmp(path[0], "bodies") == 0 ? strcmp(path[2], "force") == 0
                                               : with_probes || strcmp(path[0], "probes") != 0)
                EXIT_TRY(exit_code_of(PF_APPEND(&judge->columns, index)));
        }
    return EXIT_DONE;
}

int watch_create(watch *judge, const pf_plan *plan, const tally *totals)
{
    *judge = (watch){totals, .first_block = -1};
    if (is_asked(totals->plan) &&
        (totals->columns->list.count == 0 || totals->plan->sample_every == 0))
        return EXIT_FAIL(EXIT_BAD_INPUT,
                         "time.converged: the case takes no samples to judge; give it a body or a "
                         "probe, and an output.sample_every above 0");
    for (int index = 0; pf_plan_converged_column(plan, index) != NULL; index++)
        EXIT_TRY(add_named(judge, pf_plan_converged_column(plan, index)));
    EXIT_TRY(add_defaults(judge));
    return exit_code_of(PF_NEW(judge->signals, judge->columns.count));
}

void watch_release(watch *judge)
{
    pf_free(judge->columns.items);
    pf_free(judge->signals);
}

int watch_check_plan(const pf_plan *plan)
{
    if (!is_asked(pf_plan_describe(plan)))
        return EXIT_DONE;
    column_set columns = {0};
    const tally totals = {.plan = pf_plan_describe(plan), .columns = &columns};
    watch judge = {0};
    int code = columns_create(&columns, plan);
    if (code == EXIT_DONE)
        code = watch_create(&judge, plan, &totals);
    watch_release(&judge);
    columns_release(&columns);
    return code;
}

int64_t watch_steps_to_go(const watch *judge, int64_t step)
{
    const pf_plan_info *plan = judge->totals->plan;
    if (!is_asked(plan))
        return INT64_MAX;
    /* Where a check is due now, the next sample shows how far the one after it is. */
    const int64_t samples = MAX(stopping_samples_to_go(&judge->totals->steps), 1);
    const int64_t next = roundup(MAX(step + 1, plan->average_from), plan->sample_every);
    return next - step + (samples - 1) * plan->sample_every;
}

static watched_signal signal_of(const watch *judge, size_t item)
{
    const tally *totals = judge->totals;
    const size_t index = judge->columns.items[item];
    const double scale = tally_scale(totals, index);
    return (watched_signal){
        &totals->entries[index].whole, scale,
        fmax(totals->plan->converged_tolerance * scale, totals->plan->converged_absolute)};
}

void watch_update(watch *judge, int64_t step)
{
    const tally *totals = judge->totals;
    const course *steps = &totals->steps;
    judge->first_block = -1;
    if (!is_asked(totals->plan) || stopping_samples_to_go(steps) > 0 ||
        steps->blocks[steps->count - 1].max != (double)step)
        return;
    for (size_t item = 0; item < judge->columns.count; item++)
        judge->signals[item] = signal_of(judge, item);
    const int first = stopping_first_block(judge->signals, judge->columns.count);
    if (first >= 0 &&
        (double)step - steps->blocks[first].min >= (double)totals->plan->converged_window)
        judge->first_block = first;
}

int64_t watch_window_start(const watch *judge)
{
    return tally_block_start(judge->totals, MAX(judge->first_block, 0));
}

typedef struct {
    const char *heading;
    watched_signal watched;
    stretch late;
    double bias; /* of the window's mean, from what precedes that stretch */
} finding;

static finding examine(const watch *judge, size_t item)
{
    const tally *totals = judge->totals;
    const size_t index = judge->columns.items[item];
    finding found = {totals->columns->list.items[index].heading, .watched = signal_of(judge, item)};
    found.late =
        stretch_after_transient(found.watched.signal, totals->steps.count, found.watched.scale);
    found.bias = fabs(tally_read(totals, index).mean - found.late.mean);
    return found;
}

/* 0 for sound statistics, and more for a graver flaw. */
static int flaw_of(const finding *found)
{
    const double scale = found->watched.scale;
    const stretch *late = &found->late;
    if (late->kind == TREND_GROWING && late->range > notable_growth * scale)
        return 3;
    if (late->kind == TREND_UNKNOWN)
        return 0;
    if (late->kind != TREND_STATIONARY && late->range > notable_change * scale)
        return 2;
    return late->first > 0 && found->bias > fmax(notable_change * scale, late->uncertainty);
}

static json_t *describe_flaw(const watch *judge, const finding *found)
{
    const tally *totals = judge->totals;
    const double start =
        (double)tally_block_start(totals, found->late.first) * totals->plan->time_step;
    switch (flaw_of(found)) {
    case 3:
        return json_sprintf("%s changes ever more up to the end, so its statistics are those of a "
                            "growing oscillation or a ramp; run longer, and raise "
                            "output.average_from",
                            found->heading);
    case 2:
        return json_sprintf("%s has not settled: from time %.6g on it still drifts or fades, or "
                            "swings too few times for a mean; run longer",
                            found->heading, start);
    default:
        return json_sprintf("the statistics of %s include a transient, which moves its mean by "
                            "%.2g; the same command with --set output.average_from=%.6g takes "
                            "them anew without it",
                            found->heading, found->bias, start);
    }
}

static json_t *describe_shortfall(const watch *judge)
{
    phrase cause = {"its test has not held for long enough"};
    for (size_t item = judge->columns.count; item-- > 0;) {
        const finding found = examine(judge, item);
        if (found.late.kind == TREND_UNKNOWN)
            cause = phrase_of("%.100s has too few samples", found.heading);
        else if (isnan(found.late.uncertainty))
            cause = phrase_of("%.100s has not settled", found.heading);
        else if (found.watched.allowed == 0)
            cause = phrase_of("%.100s is zero, which takes an absolute tolerance", found.heading);
        else if (found.late.uncertainty >= found.watched.allowed)
            cause = phrase_of("the mean of %.100s is known to %.2g, and %.2g is asked for",
                              found.heading, found.late.uncertainty, found.watched.allowed);
    }
    return json_sprintf("the run reached its end before time.converged was met: %s; a later end "
                        "continues it",
                        cause.text);
}

json_t *watch_warnings(const watch *judge)
{
    json_t *warnings = json_array();
    if (watch_has_converged(judge))
        return warnings;
    if (is_asked(judge->totals->plan))
        warnings = document_append(warnings, describe_shortfall(judge));
    finding worst = {0};
    for (size_t item = 0; item < judge->columns.count; item++) {
        const finding found = examine(judge, item);
        if (flaw_of(&found) > flaw_of(&worst))
            worst = found;
    }
    return flaw_of(&worst) > 0 ? document_append(warnings, describe_flaw(judge, &worst)) : warnings;
}
