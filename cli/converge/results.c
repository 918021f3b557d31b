/* Walks the three summaries side by side, so that whatever a run measures is a result. */
#include "cli/converge/study.h"

#include "cli/console.h"

#include <math.h>
#include <string.h>

/* What FP32 leaves of a value that does not depend on the grid. */
static const double rounding = 1e-6;

/* The same place in each summary; NULL where one lacks it. */
typedef struct {
    json_t *of[GRIDS];
} places;

static places member(places owners, const char *key)
{
    for (int grid = 0; grid < GRIDS; grid++)
        owners.of[grid] = json_object_get(owners.of[grid], key);
    return owners;
}

static places item(places lists, size_t index)
{
    for (int grid = 0; grid < GRIDS; grid++)
        lists.of[grid] = json_array_get(lists.of[grid], index);
    return lists;
}

static double number_of(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

static double number_in(const json_t *object, const char *key)
{
    return number_of(json_object_get(object, key));
}

/* One that no grid knows, such as a steady flow's Strouhal number, is left out. */
static pf_status add_result(study *work, const char *name, study_result result)
{
    bool is_known = false;
    for (int grid = 0; grid < GRIDS; grid++) {
        is_known |= !isnan(result.values[grid]);
        result.noise[grid] = fmax(result.noise[grid], rounding * fabs(result.values[grid]));
    }
    if (!is_known)
        return PF_OK;
    result.estimate = richardson(result.values, result.noise, work->ratio);
    PF_TRY(PF_APPEND(&work->results, result));
    return pf_format(&work->results.items[work->results.count - 1].name, "%s", name);
}

static double half_range(const json_t *values)
{
    return (number_in(values, "max") - number_in(values, "min")) / 2;
}

/* A mean from step 0 on would mostly measure the start. One that has not settled may lie anywhere
 * in its range. */
static pf_status add_statistic(study *work, const char *name, places values)
{
    const pf_plan_info *plan = &work->grids[work->own_grid].plan;
    const bool has_window = plan->average_from > 0 || plan->converged_tolerance > 0;
    study_result result = {.statistic = has_window ? "mean" : "last"};
    for (int grid = 0; grid < GRIDS; grid++) {
        const double uncertainty = number_in(values.of[grid], "uncertainty");
        result.values[grid] = number_in(values.of[grid], result.statistic);
        if (has_window)
            result.noise[grid] = isnan(uncertainty) ? half_range(values.of[grid]) : uncertainty;
    }
    return add_result(work, name, result);
}

static pf_status add_lift_amplitude(study *work, const char *body, places lift)
{
    study_result result = {.statistic = "amplitude"};
    for (int grid = 0; grid < GRIDS; grid++)
        result.values[grid] = half_range(lift.of[grid]);
    char *name = NULL;
    PF_TRY(pf_format(&name, "%s.cl", body));
    const pf_status status = add_result(work, name, result);
    pf_free(name);
    return status;
}

static pf_status add_value(study *work, const char *name, places values);

static pf_status add_part(study *work, const char *owner, const char *joint, const char *part,
                          places values)
{
    char *name = NULL;
    PF_TRY(pf_format(&name, "%s%s%s", owner, *owner != '\0' ? joint : "", part));
    const pf_status status = add_value(work, name, values);
    pf_free(name);
    return status;
}

static pf_status add_members(study *work, const char *name, places values)
{
    json_t *fine = values.of[FINE];
    for (void *at = json_object_iter(fine); at != NULL; at = json_object_iter_next(fine, at)) {
        const char *key = json_object_iter_key(at);
        PF_TRY(add_part(work, name, ".", key, member(values, key)));
    }
    if (json_is_number(json_object_get(fine, "strouhal")))
        return add_lift_amplitude(work, name, member(values, "cl"));
    return PF_OK;
}

/* A list is a vector, and a list of one is a torque in 2D. */
static pf_status add_value(study *work, const char *name, places values)
{
    static const char *const axes[] = {"x", "y", "z"};
    const json_t *fine = values.of[FINE];
    const json_t *mean = json_object_get(fine, "mean");
    if (json_is_number(mean) || json_is_null(mean))
        return add_statistic(work, name, values);
    if (json_is_object(fine))
        return add_members(work, name, values);
    const size_t count = json_array_size(fine);
    for (size_t axis = 0; axis < count && axis < 3; axis++)
        PF_TRY(add_part(work, name, "_", axes[count == 1 ? 2 : axis], item(values, axis)));
    study_result result = {.statistic = "value"};
    for (int grid = 0; grid < GRIDS; grid++)
        result.values[grid] = number_of(values.of[grid]);
    return add_result(work, name, result);
}

int study_collect(study *work)
{
    static const char *const groups[] = {"bodies", "probes", "outlets", "species"};
    places summaries;
    for (int grid = 0; grid < GRIDS; grid++)
        summaries.of[grid] = work->grids[grid].summary;
    for (size_t group = 0; group < PF_COUNT_OF(groups); group++)
        EXIT_TRY(exit_code_of(add_members(work, "", member(summaries, groups[group]))));
    return exit_code_of(add_members(work, "light", member(summaries, "light")));
}
