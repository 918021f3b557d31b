#include "engine/case/names.h"

static const pf_key probe_keys[] = {
    {"name", PF_VALUE_TEXT, .example = "wake"}, PF_POINT_KEY("at"), {0}};

const pf_key pf_probe_item = {
    .type = PF_VALUE_MAP, .inner = probe_keys, .example = "{name: wake, at: [1, 0.5]}"};

/* A probe that misses a face by rounding alone is moved onto it. */
static bool move_into(const pf_bounds *domain, double at[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const double inside = fmin(fmax(at[axis], domain->min[axis]), domain->max[axis]);
        if (fabs(inside - at[axis]) > 1e-9 * (domain->max[axis] - domain->min[axis]))
            return false;
        at[axis] = inside;
    }
    return true;
}

static pf_status read_probe(const pf_spec *spec, const pf_node *item, pf_probe_spec *probe)
{
    PF_TRY(pf_read_name(item, "probe", &probe->name));
    PF_TRY(pf_require_key(item, probe_keys, "at"));
    PF_TRY(pf_read_vector(spec, item, "at", probe->at));
    const pf_bounds domain = pf_domain_bounds(spec);
    if (!move_into(&domain, probe->at))
        return PF_REFUSE(item, "the probe %s at %s is outside the domain, %s; move it inside",
                         pf_quoted(probe->name).text, pf_point_text(spec, probe->at).text,
                         pf_bounds_text(spec, domain).text);
    return pf_node_place(item, &probe->place);
}

pf_status pf_read_probes(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    const int count = (int)pf_node_count(section);
    PF_TRY(PF_NEW(spec->probes, count));
    spec->probe_count = count;
    for (int i = 0; i < count; i++)
        PF_TRY(read_probe(spec, section->children.items[i], &spec->probes[i]));
    return pf_check_names_differ(spec, root);
}
