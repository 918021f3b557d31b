#include "cli/results/summary.h"

#include "cli/advice.h"
#include "cli/console.h"
#include "cli/document.h"

enum { SCHEMA_VERSION = 1 };

static json_t *describe_statistic(const statistic *running)
{
    const statistic_values values = statistic_read(running);
    return json_pack("{so so so so}", "last", document_number(values.last), "mean",
                     document_number(values.mean), "min", document_number(values.min), "max",
                     document_number(values.max));
}

static json_t *describe_axes(const statistic running[3], int first, int end)
{
    json_t *list = json_array();
    for (int axis = first; axis < end; axis++)
        list = document_append(list, describe_statistic(&running[axis]));
    return list;
}

static json_t *describe_bodies(const pf_plan *plan, const tally *totals)
{
    const pf_plan_info *info = totals->plan;
    json_t *bodies = json_object();
    for (int index = 0; index < info->bodies; index++) {
        const body_tally *body = &totals->bodies[index];
        json_t *entry = json_object();
        entry = document_put(entry, "cd", describe_statistic(&body->drag));
        entry = document_put(entry, "cl", describe_statistic(&body->lift));
        entry = document_put(entry, "force", describe_axes(body->force, 0, info->dimensions));
        entry =
            document_put(entry, "torque", describe_axes(body->torque, first_torque_axis(info), 3));
        entry = document_put(entry, "strouhal", document_number(tally_strouhal(totals, index)));
        bodies = document_put(bodies, pf_plan_body_name(plan, index), entry);
    }
    return bodies;
}

static json_t *describe_probes(const pf_plan *plan, const tally *totals)
{
    json_t *probes = json_object();
    for (int index = 0; index < totals->plan->probes; index++) {
        const probe_tally *probe = &totals->probes[index];
        json_t *entry =
            json_pack("{so so}", "pressure", describe_statistic(&probe->pressure), "velocity",
                      describe_axes(probe->velocity, 0, totals->plan->dimensions));
        probes = document_put(probes, pf_plan_probe_name(plan, index), entry);
    }
    return probes;
}

static json_t *describe_cells(const pf_plan *plan)
{
    json_t *cells = json_array();
    for (int level = 0; level < pf_plan_describe(plan)->levels; level++)
        cells = document_append(cells, json_integer(pf_plan_level(plan, level)->live_cells));
    return cells;
}

static json_t *describe_end(const outcome *end, double time_step)
{
    const bool done = end->code == EXIT_DONE;
    const char *failure = end->code == EXIT_DIVERGED ? "diverged" : "failed";
    const char *hash = end->state_hash[0] != '\0' ? end->state_hash : NULL;
    json_t *summary = json_object();
    summary = document_put(summary, "schema_version", json_integer(SCHEMA_VERSION));
    summary = document_put(summary, "status", document_text(done ? "done" : failure));
    summary = document_put(summary, "message", document_text(done ? NULL : console_last_error()));
    summary = document_put(summary, "steps", json_integer(end->steps));
    summary = document_put(summary, "time", document_number((double)end->steps * time_step));
    summary = document_put(summary, "wall_seconds", document_number(end->wall_seconds));
    summary = document_put(summary, "mlups", document_number(end->mlups));
    summary = document_put(summary, "state_hash", document_text(hash));
    return document_put(summary, "mass_drift", document_number(end->mass_drift));
}

json_t *summary_create(const pf_plan *plan, const pf_device *device, const outcome *end,
                       const tally *totals)
{
    const pf_plan_info *info = pf_plan_describe(plan);
    json_t *summary = describe_end(end, info->time_step);
    summary = document_put(summary, "version", document_text(pf_version()));
    summary = document_put(summary, "device", document_text(pf_device_describe(device)->name));
    summary =
        document_put(summary, "device_model", document_text(pf_device_describe(device)->model));
    summary = document_put(summary, "ranks", json_integer(1));
    summary = document_put(summary, "units", document_text(units_of(info)));
    summary = document_put(summary, "size", document_numbers(info->size, info->dimensions));
    summary = document_put(summary, "cell", document_number(pf_plan_level(plan, 0)->cell));
    summary = document_put(summary, "time_step", document_number(info->time_step));
    summary = document_put(summary, "cells", describe_cells(plan));
    summary = document_put(summary, "samples", json_integer(totals->samples));
    summary = document_put(summary, "warnings",
                           advice_add_final(advice_warnings(plan), plan, &end->final));
    summary = document_put(summary, "notes", advice_notes(plan));
    summary = document_put(summary, "bodies", describe_bodies(plan, totals));
    return document_put(summary, "probes", describe_probes(plan, totals));
}

static void print_statistic(const char *quantity, const char *suffix, const json_t *values)
{
    static const char *const keys[] = {"last", "mean", "min", "max"};
    char label[32];
    (void)snprintf(label, sizeof label, "%s%s", quantity, suffix);
    console_print("  %-12s", label);
    for (int column = 0; column < 4; column++) {
        const json_t *value = json_object_get(values, keys[column]);
        if (json_is_number(value))
            console_print(" %13.6g", json_number_value(value));
        else
            console_print(" %13s", "-");
    }
    console_print("\n");
}

static void print_quantity(const char *quantity, const json_t *value)
{
    static const char *const suffixes[] = {"_x", "_y", "_z"};
    const size_t axes = json_array_size(value);
    for (size_t axis = 0; axis < axes && axis < 3; axis++)
        print_statistic(quantity, suffixes[axes == 1 ? 2 : axis], json_array_get(value, axis));
    if (json_is_object(value))
        print_statistic(quantity, "", value);
    else if (json_is_number(value))
        console_print("  %-12s %13.6g\n", quantity, json_number_value(value));
    else if (json_is_null(value))
        console_print("  %-12s %13s\n", quantity, "none");
}

static void print_group(const char *kind, json_t *group)
{
    for (void *at = json_object_iter(group); at != NULL; at = json_object_iter_next(group, at)) {
        console_print("\n%s %s\n  %-12s %13s %13s %13s %13s\n", kind, json_object_iter_key(at), "",
                      "last", "mean", "min", "max");
        json_t *entry = json_object_iter_value(at);
        for (void *row = json_object_iter(entry); row != NULL;
             row = json_object_iter_next(entry, row))
            print_quantity(json_object_iter_key(row), json_object_iter_value(row));
    }
}

void summary_print(json_t *summary)
{
    print_group("body", json_object_get(summary, "bodies"));
    print_group("probe", json_object_get(summary, "probes"));
}
