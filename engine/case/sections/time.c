/* `reference` and `time`, which fix the time step between them. */
#include "engine/case/sections.h"

static const double default_lattice_speed = 0.05;

const pf_key pf_reference_keys[] = {{"speed", PF_VALUE_POSITIVE, .example = "1"},
                                    {"length", PF_VALUE_POSITIVE, .example = "0.1"},
                                    {"area", PF_VALUE_POSITIVE, .example = "0.01"},
                                    {0}};

enum { MOST_WATCHED_COLUMNS = 256, WINDOW_PASSAGES = 5, WINDOW_STEPS = 1000 };

static const pf_key column_item = {.type = PF_VALUE_TEXT, .example = "cylinder.cd"};

static const pf_key converged_keys[] = {{"tolerance", PF_VALUE_POSITIVE, .example = "0.001"},
                                        {"absolute", PF_VALUE_NOT_NEGATIVE, .example = "1.0e-6"},
                                        {"of", PF_VALUE_LIST, &column_item, "[cylinder.cd]",
                                         .most = MOST_WATCHED_COLUMNS, .takes_scalar = true},
                                        PF_TIME_KEYS("window"),
                                        {0}};

const pf_key pf_time_keys[] = {
    {"end", PF_VALUE_NOT_NEGATIVE, .example = "8", .excludes = "steps"},
    {"steps", PF_VALUE_WHOLE, .example = "1000", .most = PF_MAX_STEPS, .excludes = "end"},
    {"lattice_speed", PF_VALUE_POSITIVE, .example = "0.05", .excludes = "step"},
    {"step", PF_VALUE_POSITIVE, .example = "5.0e-4", .excludes = "lattice_speed"},
    {"converged", PF_VALUE_MAP, converged_keys, "0.001", .takes_scalar = true},
    {0}};

pf_status pf_read_reference(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    if (pf_node_count(section) == 0 &&
        (pf_in_lattice_units(spec) || pf_node_find(pf_node_find(root, "time"), "step")))
        return PF_OK;
    PF_TRY(pf_require_section(root, "reference"));
    PF_TRY(pf_require_key(section, pf_reference_keys, "speed"));
    PF_TRY(pf_require_key(section, pf_reference_keys, "length"));
    const double length = pf_node_number(section, "length", 0);
    spec->has_reference = true;
    spec->reference_speed = pf_node_number(section, "speed", 0);
    spec->reference_length = length;
    if (spec->dimensions == 3) {
        spec->reference_area = pf_node_number(section, "area", M_PI * length * length / 4);
        return PF_OK;
    }
    spec->reference_area = length;
    return pf_forbid_key(section, "area", "a 2D case, whose forces are per unit depth,");
}

static pf_status read_time_step(pf_spec *spec, const pf_node *section)
{
    const pf_node *step = pf_node_find(section, "step");
    if (pf_in_lattice_units(spec)) {
        spec->time_step = 1;
        if (step && step->number != 1)
            return PF_REFUSE(step,
                             "the step is 1 in lattice units, not %g; remove it, or remove `units`",
                             step->number);
        return pf_forbid_key(section, "lattice_speed", "a case in lattice units");
    }
    const double speed = pf_node_number(section, "lattice_speed", default_lattice_speed);
    if (speed >= sqrt(1.0 / 3))
        return PF_REFUSE(pf_node_find(section, "lattice_speed"),
                         "%g cells a step is at or past the speed of sound, 0.577; use about %g",
                         speed, default_lattice_speed);
    spec->time_step = step ? step->number : speed * spec->cell / spec->reference_speed;
    return PF_OK;
}

static pf_status read_watched_columns(pf_converged_spec *converged, const pf_node *list)
{
    if (!list)
        return PF_OK;
    const bool is_one = list->kind == PF_NODE_SCALAR;
    const size_t count = is_one ? 1 : pf_node_count(list);
    PF_TRY(PF_NEW(converged->columns, count));
    for (size_t i = 0; i < count; i++, converged->column_count++)
        PF_TRY(pf_format(&converged->columns[i], "%s",
                         (is_one ? list : list->children.items[i])->text));
    return PF_OK;
}

static pf_status read_converged(pf_spec *spec, const pf_node *map)
{
    if (pf_node_count(map) == 0)
        return PF_OK;
    pf_converged_spec *converged = &spec->converged;
    PF_TRY(pf_require_key(map, converged_keys, "tolerance"));
    converged->tolerance = pf_node_number(map, "tolerance", 0);
    if (converged->tolerance >= 1)
        return PF_REFUSE(pf_node_find(map, "tolerance"),
                         "%g is not below 1; give a fraction, such as 0.01 for 1 %%",
                         converged->tolerance);
    converged->absolute = pf_node_number(map, "absolute", 0);
    converged->window = WINDOW_STEPS;
    if (spec->has_reference) {
        const double passage = spec->reference_length / spec->reference_speed / spec->time_step;
        converged->window = (int64_t)fmin(round(WINDOW_PASSAGES * passage), (double)PF_MAX_STEPS);
    }
    PF_TRY(pf_read_steps(spec, map, "window", "window_steps", &converged->window));
    return read_watched_columns(converged, pf_node_find(map, "of"));
}

pf_status pf_read_time(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    PF_TRY(read_time_step(spec, section));
    if (spec->time_step < 1e-30 || spec->time_step > 1e30)
        return PF_REFUSE(section ? section : pf_node_find(root, "reference"),
                         "the time step, %g, is outside 1e-30 to 1e30; use another unit of time",
                         spec->time_step);
    PF_TRY(read_converged(spec, pf_node_find(section, "converged")));
    spec->steps = -1;
    PF_TRY(pf_read_steps(spec, section, "end", "steps", &spec->steps));
    const pf_node *end = pf_node_find(section, "end");
    if (end && end->number > 0 && spec->steps == 0)
        return pf_spec_warn(spec, end,
                            "%g is under half a step of %g, so no step is taken; raise it",
                            end->number, spec->time_step);
    return PF_OK;
}
