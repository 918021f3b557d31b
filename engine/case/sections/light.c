#include "engine/case/names.h"

#include "kernels_src/shape.h"

enum { DEFAULT_LINE_POINTS = 12 };

/* In cells. From farther away, a ray's digits no longer resolve a cell. */
static const double FARTHEST = 1e8;

/* In sizes of the domain. */
static const double REMOTE = 100;

static const char *const source_types[] = {"beam", "point", "line", NULL};

static const pf_key source_keys[] = {
    {"name", PF_VALUE_TEXT, .example = "lamp"},
    {"type", PF_VALUE_WORD, .example = "beam", .words = source_types},
    {"direction", PF_VALUE_VECTOR, &pf_number_item, .example = "[0, -1]"},
    {"irradiance", PF_VALUE_NOT_NEGATIVE, .example = "100"},
    PF_POINT_KEY("at"),
    {"from", PF_VALUE_VECTOR, &pf_number_item, .example = "[0, 0, 0.1]"},
    {"to", PF_VALUE_VECTOR, &pf_number_item, .example = "[0, 0, 0.9]"},
    {"power", PF_VALUE_NOT_NEGATIVE, .example = "30"},
    {"points", PF_VALUE_WHOLE, .example = "12", .least = 1, .most = PF_MAX_LINE_POINTS},
    {"fluence", PF_VALUE_BOOLEAN, .example = "false"},
    {0}};

static const pf_key source_item = {.type = PF_VALUE_MAP,
                                   .inner = source_keys,
                                   .example = "{type: beam, direction: [0, -1], irradiance: 100}"};

const pf_key pf_light_keys[] = {
    {"absorption", PF_VALUE_NOT_NEGATIVE, .example = "0.5", .excludes = "uvt"},
    {"uvt", PF_VALUE_POSITIVE, .example = "0.9", .excludes = "absorption"},
    PF_TIME_KEYS("every"),
    {"dose", PF_VALUE_BOOLEAN, .example = "false"},
    {"sources", PF_VALUE_LIST, &source_item, "[{type: beam, direction: [0, -1], irradiance: 100}]",
     .most = PF_MAX_SOURCES},
    {"detectors", PF_VALUE_LIST, &pf_detector_item, "[{center: [1, 0], size: [2], pixels: [400]}]",
     .most = PF_MAX_DETECTORS},
    {0}};

enum { BEAM = 1 << PF_SOURCE_BEAM, POINT = 1 << PF_SOURCE_POINT, LINE = 1 << PF_SOURCE_LINE };

static pf_status read_type(const pf_node *item, pf_source_type *type)
{
    static const char *const owners[] = {"a beam", "a point source", "a line lamp"};
    static const struct {
        const char *name;
        unsigned types;
    } needed[] = {{"direction", BEAM}, {"irradiance", BEAM}, {"at", POINT},
                  {"from", LINE},      {"to", LINE},         {"power", POINT | LINE}};
    PF_TRY(pf_require_key(item, source_keys, "type"));
    *type = (pf_source_type)pf_node_number(item, "type", 0);
    for (size_t i = 0; i < PF_COUNT_OF(needed); i++)
        PF_TRY(needed[i].types >> *type & 1 ? pf_require_key(item, source_keys, needed[i].name)
                                            : pf_forbid_key(item, needed[i].name, owners[*type]));
    return *type == PF_SOURCE_LINE ? PF_OK : pf_forbid_key(item, "points", owners[*type]);
}

pf_status pf_read_direction(const pf_spec *spec, const pf_node *map, const char *name,
                            double direction[3])
{
    PF_TRY(pf_read_vector(spec, map, name, direction));
    const double largest = fmax(fabs(direction[0]), fmax(fabs(direction[1]), fabs(direction[2])));
    if (largest == 0)
        return PF_REFUSE(pf_node_find(map, name), "zero points nowhere; give a direction");
    for (int a = 0; a < 3; a++)
        direction[a] = fabs(direction[a]) / largest < 1e-15 ? 0 : direction[a] / largest;
    const double length = sqrt(pf_dot(direction, direction));
    for (int a = 0; a < 3; a++)
        direction[a] /= length;
    return PF_OK;
}

pf_status pf_read_position(const pf_spec *spec, const pf_node *map, const char *name, double at[3])
{
    PF_TRY(pf_read_vector(spec, map, name, at));
    for (int a = 0; a < spec->dimensions; a++)
        if (!(fabs(at[a] - spec->origin[a]) <= FARTHEST * spec->cell))
            return PF_REFUSE(pf_node_find(map, name),
                             "%s is more than %g cells from the domain; move it closer, or check "
                             "its unit",
                             pf_point_text(spec, at).text, FARTHEST);
    return PF_OK;
}

static pf_status read_geometry(const pf_spec *spec, const pf_node *item, pf_source_info *source)
{
    if (source->type == PF_SOURCE_BEAM)
        return pf_read_direction(spec, item, "direction", source->direction);
    const bool line = source->type == PF_SOURCE_LINE;
    PF_TRY(pf_read_position(spec, item, line ? "from" : "at", source->from));
    PF_TRY(pf_read_position(spec, item, line ? "to" : "at", source->to));
    double longest = 0;
    for (int a = 0; a < 3; a++)
        longest = fmax(longest, fabs(source->to[a] - source->from[a]));
    if (line && longest < 1e-3 * spec->cell)
        return PF_REFUSE(item, "the lamp is under a thousandth of a cell long; move `from` and "
                               "`to` apart, or use type: point");
    return PF_OK;
}

static pf_status read_source(const pf_spec *spec, const pf_node *item, pf_source_spec *source)
{
    pf_source_info *info = &source->info;
    PF_TRY(pf_read_name(item, "source", &source->name));
    info->name = source->name;
    for (const pf_source_spec *other = spec->light.sources; other < source; other++)
        if (strcmp(other->name, source->name) == 0)
            return PF_REFUSE(item, "the name %s is taken; give each source its own",
                             pf_quoted(source->name).text);
    PF_TRY(read_type(item, &info->type));
    PF_TRY(read_geometry(spec, item, info));
    const pf_node *power =
        pf_node_find(item, info->type == PF_SOURCE_BEAM ? "irradiance" : "power");
    if (power->number > PF_MAX_POWER)
        return PF_REFUSE(power, "%g is above the limit of %g; use a larger unit", power->number,
                         PF_MAX_POWER);
    info->power = power->number;
    info->adds_fluence = pf_node_number(item, "fluence", 1) != 0;
    source->points =
        info->type == PF_SOURCE_LINE ? (int)pf_node_number(item, "points", DEFAULT_LINE_POINTS) : 1;
    return pf_node_place(item, &source->place);
}

pf_status pf_read_absorption(const pf_spec *spec, const pf_node *map, double *absorption)
{
    const pf_node *given = pf_node_find(map, "absorption");
    *absorption = given ? given->number : 0;
    if (given && *absorption * spec->cell > 1e20)
        return PF_REFUSE(given, "%g is a depth above 1e20 in each cell; check its unit",
                         *absorption);
    const pf_node *uvt = pf_node_find(map, "uvt");
    if (!uvt)
        return PF_OK;
    if (strcmp(spec->units, "SI") != 0)
        return PF_REFUSE(uvt, "a transmittance per centimetre needs lengths in metres; add "
                              "units: SI, or give `absorption` instead");
    if (uvt->number > 100)
        return PF_REFUSE(uvt,
                         "%g is more than all of the light; give a fraction up to 1, or a "
                         "percentage up to 100",
                         uvt->number);
    *absorption = 0 - 100 * pf_log(uvt->number > 1 ? uvt->number / 100 : uvt->number);
    return PF_OK;
}

/* Carrying the dose costs as much as a species, and its main use is at an outlet. */
static bool wants_dose(const pf_spec *spec)
{
    return pf_has_outlet(spec) || spec->species_count == 0;
}

/* So far out, a lamp's place is likelier to be in millimetres than to be meant. */
static pf_status warn_if_remote(pf_spec *spec, const pf_node *item, const pf_source_info *source)
{
    double size = 0;
    double distance = 0;
    for (int a = 0; a < spec->dimensions; a++) {
        size = fmax(size, (double)spec->cells[a] * spec->cell);
        distance = fmax(distance, fmax(fabs(source->from[a] - spec->origin[a]),
                                       fabs(source->to[a] - spec->origin[a])));
    }
    if (source->type == PF_SOURCE_BEAM || !source->adds_fluence || distance <= REMOTE * size)
        return PF_OK;
    return pf_spec_warn(spec, item,
                        "the lamp reaches %.3g times the domain's size away, so next to none of "
                        "its power arrives; check the unit of its place",
                        distance / size);
}

static pf_status warn_if_nothing_decays(pf_spec *spec, const pf_node *sources)
{
    for (int i = 0; i < spec->species_count && !spec->has_fluence; i++)
        if (spec->species[i].photolysis > 0)
            return pf_spec_warn(spec, sources,
                                "all have fluence: false, so species %s does not decay; remove "
                                "that from a source, or remove the photolysis",
                                pf_quoted(spec->species[i].name).text);
    return PF_OK;
}

pf_status pf_read_light(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    pf_light_spec *light = &spec->light;
    light->every = 1;
    if (!section)
        return PF_OK;
    PF_TRY(pf_node_place(section, &light->place));
    PF_TRY(pf_read_absorption(spec, section, &light->absorption));
    PF_TRY(pf_read_interval(spec, section, "every", &light->every));
    if (light->every == 0)
        return PF_REFUSE(pf_find_time(section, "every"),
                         "light needs an interval above zero; remove the key for every step");
    const pf_node *sources = pf_node_find(section, "sources");
    const int count = (int)pf_node_count(sources);
    PF_TRY(PF_NEW(light->sources, count));
    light->source_count = count;
    for (int i = 0; i < count; i++) {
        PF_TRY(read_source(spec, sources->children.items[i], &light->sources[i]));
        PF_TRY(warn_if_remote(spec, sources->children.items[i], &light->sources[i].info));
        spec->has_fluence |= light->sources[i].info.adds_fluence;
    }
    spec->has_light = spec->has_fluence;
    spec->has_dose = pf_node_number(section, "dose", spec->has_fluence && wants_dose(spec)) != 0;
    if (spec->has_dose && !spec->has_fluence)
        return PF_REFUSE(pf_node_find(section, "dose"),
                         "no source adds to the fluence rate; add one, or remove this key");
    PF_TRY(pf_read_detectors(spec, pf_node_find(section, "detectors")));
    return count > 0 ? warn_if_nothing_decays(spec, sources)
                     : pf_spec_warn(spec, section, "all is dark; add `sources`");
}

void pf_light_spec_release(pf_light_spec *light)
{
    for (int i = 0; i < light->source_count; i++) {
        pf_free(light->sources[i].name);
        pf_free(light->sources[i].place);
    }
    for (int i = 0; i < light->detector_count; i++) {
        pf_free(light->detectors[i].name);
        pf_free(light->detectors[i].place);
    }
    pf_free(light->sources);
    pf_free(light->detectors);
    pf_free(light->place);
}
