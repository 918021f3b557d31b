#include "engine/case/sections.h"

#include <inttypes.h>

enum { SAMPLES_PER_PASSAGE = 100, MOST_DEFAULT_SAMPLES = 100000 };

const pf_key pf_output_keys[] = {
    PF_TIME_KEYS("sample_every"),
    PF_TIME_KEYS("average_from"),
    PF_TIME_KEYS("average_every"),
    PF_TIME_KEYS("fields_every"),
    {"fields", PF_VALUE_LIST, &pf_field_item, "[velocity, pressure]", .most = PF_MAX_CHOSEN_FIELDS,
     .takes_scalar = true},
    PF_VIEW_KEYS("fields_"),
    PF_TIME_KEYS("frames_every"),
    {"frames", PF_VALUE_LIST, &pf_frame_item, "[{field: vorticity}]", .most = PF_MAX_FRAMES},
    {0}};

/* It ignores the end, so that a run which is resumed with a later end keeps its mean fields. */
static double natural_interval(const pf_spec *spec)
{
    if (!spec->has_reference)
        return 1;
    const double passage = spec->reference_length / spec->reference_speed / spec->time_step;
    return fmin(fmax(1, round(passage / SAMPLES_PER_PASSAGE)), (double)PF_MAX_STEPS);
}

static int64_t default_sample_interval(const pf_spec *spec)
{
    const double longest = (double)(spec->steps > 0 ? spec->steps : PF_MAX_STEPS);
    const double shortest = fmax(1, ceil((double)spec->steps / MOST_DEFAULT_SAMPLES));
    return (int64_t)fmin(fmax(natural_interval(spec), shortest), longest);
}

static pf_status warn_if_past_end(pf_spec *spec, const pf_node *node, int64_t step,
                                  const char *consequence)
{
    if (!node || spec->steps < 0 || step <= spec->steps)
        return PF_OK;
    return pf_spec_warn(spec, node,
                        "step %" PRId64 " is past the end, step %" PRId64
                        ", so %s; lower it, or run longer",
                        step, spec->steps, consequence);
}

static pf_status read_interval(pf_spec *spec, const pf_node *section, const char *name,
                               int64_t *steps, const char *consequence)
{
    PF_TRY(pf_read_interval(spec, section, name, steps));
    return warn_if_past_end(spec, pf_find_time(section, name), *steps, consequence);
}

static pf_status read_averaging(pf_spec *spec, const pf_node *section)
{
    const pf_node *start = pf_find_time(section, "average_from");
    spec->has_average_from = start != NULL;
    PF_TRY(pf_read_steps(spec, section, "average_from", "average_from_steps", &spec->average_from));
    PF_TRY(warn_if_past_end(spec, start, spec->average_from, "no sample counts in the statistics"));
    PF_TRY(read_interval(spec, section, "average_every", &spec->average_every,
                         "the mean fields get no sample"));
    if (spec->average_every == 0)
        spec->average_every =
            spec->sample_every > 0 ? spec->sample_every : (int64_t)natural_interval(spec);
    return PF_OK;
}

pf_status pf_read_output(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    const bool carries = spec->species_count > 0 || pf_node_find(root, "light");
    if (spec->body_count > 0 || spec->probe_count > 0 || (carries && pf_has_outlet(spec)))
        spec->sample_every = default_sample_interval(spec);
    PF_TRY(read_interval(spec, section, "sample_every", &spec->sample_every, "no sample is taken"));
    PF_TRY(read_averaging(spec, section));
    PF_TRY(pf_read_interval(spec, section, "fields_every", &spec->fields_every));
    PF_TRY(pf_read_interval(spec, section, "frames_every", &spec->frames_every));
    return pf_read_fields(spec, section);
}
