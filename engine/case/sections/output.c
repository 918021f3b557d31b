#include "engine/case/sections.h"

#include <inttypes.h>

enum { SAMPLES_PER_PASSAGE = 100, MOST_DEFAULT_SAMPLES = 100000 };

const pf_key pf_output_keys[] = {
    PF_TIME_KEYS("sample_every"), PF_TIME_KEYS("average_from"), PF_TIME_KEYS("fields_every"), {0}};

static int64_t default_sample_interval(const pf_spec *spec)
{
    if (spec->body_count == 0 && spec->probe_count == 0)
        return 0;
    double interval = 1;
    if (spec->has_reference) {
        const double passage = spec->reference_length / spec->reference_speed / spec->time_step;
        interval = round(passage / SAMPLES_PER_PASSAGE);
    }
    const double longest = (double)(spec->steps > 0 ? spec->steps : PF_MAX_STEPS);
    const double shortest = fmax(1, ceil((double)spec->steps / MOST_DEFAULT_SAMPLES));
    return (int64_t)fmin(fmax(interval, shortest), longest);
}

/* The entry that gives this time, in either of its forms. */
static const pf_node *either_form(const pf_node *section, const char *name)
{
    const pf_node *time = pf_node_find(section, name);
    return time ? time : pf_node_find(section, pf_phrase_of("%s_steps", name).text);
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

pf_status pf_read_output(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    const pf_node *interval = either_form(section, "sample_every");
    spec->sample_every = default_sample_interval(spec);
    PF_TRY(pf_read_steps(spec, section, "sample_every", "sample_every_steps", &spec->sample_every));
    if (interval && interval->number > 0 && spec->sample_every == 0)
        spec->sample_every = 1;
    PF_TRY(warn_if_past_end(spec, interval, spec->sample_every, "no sample is taken"));

    PF_TRY(pf_read_steps(spec, section, "average_from", "average_from_steps", &spec->average_from));
    PF_TRY(warn_if_past_end(spec, either_form(section, "average_from"), spec->average_from,
                            "no sample counts in the statistics"));

    const pf_node *fields = either_form(section, "fields_every");
    if (fields && fields->number > 0)
        return pf_spec_warn(spec, fields, "this version writes no fields");
    return PF_OK;
}
