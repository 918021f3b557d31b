#include "engine/case/names.h"

#include "kernels_src/shape.h"

#include <strings.h>

static const char *const outputs[] = {"transmission", "removed", "counts", "log_transmission",
                                      NULL};

static const pf_key output_item = {.type = PF_VALUE_WORD, .example = "counts", .words = outputs};
static const pf_key size_item = {.type = PF_VALUE_POSITIVE, .example = "0.4"};
static const pf_key pixels_item = {
    .type = PF_VALUE_WHOLE, .example = "400", .least = 1, .most = PF_MAX_PIXELS};

static const pf_key detector_keys[] = {
    {"name", PF_VALUE_TEXT, .example = "film"},
    {"source", PF_VALUE_TEXT, .example = "sun"},
    PF_POINT_KEY("center"),
    {"size", PF_VALUE_LIST, &size_item, "[2] in 2D, or [2, 1] in 3D", .most = 3},
    {"pixels", PF_VALUE_LIST, &pixels_item, "[400] in 2D, or [400, 200] in 3D", .most = 3},
    {"normal", PF_VALUE_VECTOR, &pf_number_item, .example = "[0, 1]"},
    {"across", PF_VALUE_VECTOR, &pf_number_item, .example = "[1, 0]"},
    {"outputs", PF_VALUE_LIST, &output_item, "[transmission, counts]", .most = PF_DETECTOR_OUTPUTS},
    PF_TIME_KEYS("every"),
    {0}};

const pf_key pf_detector_item = {.type = PF_VALUE_MAP,
                                 .inner = detector_keys,
                                 .example = "{center: [1, 0], size: [2], pixels: [400]}"};

const char *pf_detector_output_name(pf_detector_output output)
{
    return (unsigned)output < PF_DETECTOR_OUTPUTS ? outputs[output] : NULL;
}

/* It names files, also where they ignore the letter case. */
static pf_status read_name(const pf_spec *spec, const pf_node *item, pf_detector_spec *detector)
{
    PF_TRY(pf_read_name(item, "detector", &detector->name));
    const char *name = detector->info.name = detector->name;
    if (name[0] == '.' || strchr(name, '/') || strlen(name) > 128)
        return PF_REFUSE(item,
                         "%s cannot name a file; use up to 128 bytes, no / and no leading dot",
                         pf_quoted(name).text);
    for (const pf_detector_spec *other = spec->light.detectors; other < detector; other++)
        if (strcasecmp(other->name, name) == 0)
            return PF_REFUSE(item, "the name %s is taken; give each detector its own",
                             pf_quoted(name).text);
    return PF_OK;
}

static pf_status read_source(const pf_light_spec *light, const pf_node *item, int *source)
{
    if (light->source_count == 0)
        return PF_REFUSE(item, "a detector needs light; add a beam or a point to light.sources");
    if (light->source_count > 1)
        PF_TRY(pf_require_key(item, detector_keys, "source"));
    const pf_node *name = pf_node_find(item, "source");
    *source = 0;
    while (name && strcmp(light->sources[*source].name, name->text) != 0)
        if (++*source == light->source_count)
            return PF_REFUSE(name, "no source is called %s; name one of light.sources, such as %s",
                             pf_quoted(name->text).text, pf_quoted(light->sources[0].name).text);
    if (light->sources[*source].info.type == PF_SOURCE_LINE)
        return PF_REFUSE(item,
                         "the source %s is a line lamp, which casts no image; use a beam or "
                         "a point",
                         pf_quoted(light->sources[*source].name).text);
    return PF_OK;
}

static pf_status find_sides(const pf_spec *spec, const pf_node *item, const char *name,
                            const pf_node **list)
{
    PF_TRY(pf_require_key(item, detector_keys, name));
    *list = pf_node_find(item, name);
    if (pf_node_count(*list) == (size_t)spec->dimensions - 1)
        return PF_OK;
    PF_TRY(pf_refuse_decimal_comma(*list));
    return PF_REFUSE(*list, "%s",
                     spec->dimensions == 2
                         ? "a detector is a line in 2D; give one item"
                         : "a detector is a plane in 3D; give two items, columns first");
}

static pf_status read_pixels(const pf_spec *spec, const pf_node *item, pf_detector_info *info)
{
    const pf_node *size = NULL;
    const pf_node *pixels = NULL;
    PF_TRY(find_sides(spec, item, "size", &size));
    PF_TRY(find_sides(spec, item, "pixels", &pixels));
    info->pixels[1] = 1;
    for (int k = 0; k < spec->dimensions - 1; k++) {
        info->size[k] = size->children.items[k]->number;
        info->pixels[k] = (int)pixels->children.items[k]->number;
        if (info->size[k] > 1e8 * spec->cell)
            return PF_REFUSE(size, "%g is more than 1e8 cells; check its unit", info->size[k]);
    }
    if ((int64_t)info->pixels[0] * info->pixels[1] > PF_MAX_PIXELS)
        return PF_REFUSE(pixels, "%d by %d is more than the limit of %d pixels; use fewer",
                         info->pixels[0], info->pixels[1], PF_MAX_PIXELS);
    return PF_OK;
}

static int main_axis(const double vector[3])
{
    const int first = fabs(vector[1]) >= fabs(vector[0]) ? 1 : 0;
    return fabs(vector[2]) >= fabs(vector[first]) ? 2 : first;
}

/* The normal faces the source, whichever way it was given. */
static pf_status read_normal(const pf_spec *spec, const pf_node *item, pf_detector_info *info)
{
    const pf_source_info *source = info->source;
    pf_point towards;
    for (int a = 0; a < 3; a++)
        towards.at[a] = source->type == PF_SOURCE_BEAM
                            ? -source->direction[a]
                            : (source->from[a] - info->center[a]) / spec->cell;
    pf_point normal = pf_scaled(towards, 1 / pf_length(towards));
    if (pf_node_find(item, "normal"))
        PF_TRY(pf_read_direction(spec, item, "normal", normal.at));
    const double facing = pf_dot(normal.at, towards.at);
    if (!(fabs(facing) > 1e-6))
        return PF_REFUSE(item,
                         "the light of %s would only graze the detector; move `center`, or "
                         "turn `normal`",
                         pf_quoted(source->name).text);
    for (int a = 0; a < 3; a++)
        info->normal[a] = 0 + (facing > 0 ? normal.at[a] : -normal.at[a]);
    return PF_OK;
}

/* Unless `across` says otherwise, columns and rows rise with the two axes nearest to them. */
static pf_status read_axes(const pf_spec *spec, const pf_node *item, pf_detector_info *info)
{
    pf_point across = {{0, 0, 0}};
    across.at[main_axis(info->normal) == 0 ? 1 : 0] = 1;
    if (pf_node_find(item, "across"))
        PF_TRY(pf_read_direction(spec, item, "across", across.at));
    (void)pf_split_along(info->normal, &across);
    if (pf_length(across) < 1e-6)
        return PF_REFUSE(item, "`across` runs along the detector's normal, %s; lay it in its plane",
                         pf_point_text(spec, info->normal).text);
    across = pf_scaled(across, 1 / pf_length(across));
    const pf_point up =
        pf_cross((pf_point){{info->normal[0], info->normal[1], info->normal[2]}}, across);
    const double sign = spec->dimensions == 2 ? 0 : up.at[main_axis(up.at)] > 0 ? 1 : -1;
    for (int a = 0; a < 3; a++) {
        info->axes[0][a] = across.at[a];
        info->axes[1][a] = 0 + sign * up.at[a];
    }
    return PF_OK;
}

static pf_status read_records(const pf_spec *spec, const pf_node *item, pf_detector_info *info)
{
    const pf_node *chosen = pf_node_find(item, "outputs");
    info->records[PF_DETECTOR_TRANSMISSION] = pf_node_count(chosen) == 0;
    for (size_t k = 0; k < pf_node_count(chosen); k++)
        info->records[(int)chosen->children.items[k]->number] = true;
    info->every = spec->frames_every > 0 ? spec->frames_every : spec->fields_every;
    return pf_read_interval(spec, item, "every", &info->every);
}

static pf_status read_detector(const pf_spec *spec, const pf_node *item, pf_detector_spec *detector)
{
    pf_detector_info *info = &detector->info;
    PF_TRY(read_name(spec, item, detector));
    PF_TRY(read_source(&spec->light, item, &detector->source));
    info->source = &spec->light.sources[detector->source].info;
    PF_TRY(pf_require_key(item, detector_keys, "center"));
    PF_TRY(pf_read_position(spec, item, "center", info->center));
    PF_TRY(read_pixels(spec, item, info));
    PF_TRY(read_normal(spec, item, info));
    PF_TRY(read_axes(spec, item, info));
    PF_TRY(read_records(spec, item, info));
    return pf_node_place(item, &detector->place);
}

pf_status pf_read_detectors(pf_spec *spec, const pf_node *list)
{
    const int count = (int)pf_node_count(list);
    PF_TRY(PF_NEW(spec->light.detectors, count));
    spec->light.detector_count = count;
    for (int i = 0; i < count; i++)
        PF_TRY(read_detector(spec, list->children.items[i], &spec->light.detectors[i]));
    return PF_OK;
}
