#include "engine/case/names.h"

#include <inttypes.h>

static const pf_key patch_keys[] = {
    {"level", PF_VALUE_WHOLE, .example = "1", .least = 1, .most = PF_MAX_LEVELS - 1},
    PF_POINT_KEY("min"),
    PF_POINT_KEY("max"),
    {"around", PF_VALUE_TEXT, .example = "cylinder"},
    {"distance", PF_VALUE_NOT_NEGATIVE, .example = "0.03"},
    {0}};

const pf_key pf_patch_item = {
    .type = PF_VALUE_MAP, .inner = patch_keys, .example = "{level: 1, min: [0, 0], max: [1, 1]}"};

static pf_status read_level(pf_spec *spec, const pf_node *item, pf_patch_spec *patch)
{
    PF_TRY(pf_require_key(item, patch_keys, "level"));
    patch->level = (int)pf_node_number(item, "level", 0);
    for (int axis = 0; axis < spec->dimensions; axis++)
        if (spec->cells[axis] << patch->level > PF_MAX_AXIS_CELLS)
            return PF_REFUSE(pf_node_find(item, "level"),
                             "the domain is %" PRId64 " cells of level %d across, more than the "
                             "limit of %d; use fewer levels or a larger domain.cell",
                             spec->cells[axis] << patch->level, patch->level, PF_MAX_AXIS_CELLS);
    if (spec->levels <= patch->level)
        spec->levels = patch->level + 1;
    return PF_OK;
}

static pf_status check_box(const pf_spec *spec, const pf_node *item, const pf_patch_spec *patch)
{
    const pf_bounds domain = pf_domain_bounds(spec);
    pf_bounds box;
    memcpy(box.min, patch->min, sizeof box.min);
    memcpy(box.max, patch->max, sizeof box.max);
    if (!pf_overlaps_domain(spec, &box))
        return PF_REFUSE(item,
                         "the patch lies wholly outside the domain: it spans %s, and the domain "
                         "%s; move it, or check that both use the same unit",
                         pf_bounds_text(spec, box).text, pf_bounds_text(spec, domain).text);
    double cells = 1;
    for (int axis = 0; axis < spec->dimensions; axis++) {
        const double side =
            fmin(box.max[axis], domain.max[axis]) - fmax(box.min[axis], domain.min[axis]);
        cells *= side / spec->cell * (1 << patch->level);
    }
    if (round(cells) > (double)PF_MAX_LEVEL_CELLS)
        return PF_REFUSE(item,
                         "the patch has %.0f cells, more than the limit of %" PRId64
                         " on a level; use a smaller box or a lower level",
                         cells, PF_MAX_LEVEL_CELLS);
    return PF_OK;
}

static pf_status read_box(const pf_spec *spec, const pf_node *item, pf_patch_spec *patch)
{
    patch->around = -1;
    if (pf_node_find(item, "distance") && !pf_node_find(item, "min"))
        return pf_require_key(item, patch_keys, "around");
    PF_TRY(pf_forbid_key(item, "distance", "a patch given as a box"));
    PF_TRY(pf_require_key(item, patch_keys, "min"));
    PF_TRY(pf_require_key(item, patch_keys, "max"));
    PF_TRY(pf_read_corners(spec, item, patch->min, patch->max));
    return check_box(spec, item, patch);
}

static pf_status refuse_unknown_body(const pf_spec *spec, const pf_node *around)
{
    pf_guess guess = {.written = around->text};
    for (int i = 0; i < spec->body_count; i++)
        pf_guess_offer(&guess, spec->bodies[i].name);
    return PF_REFUSE(around, "no body is named %s; %s", pf_quoted(around->text).text,
                     spec->body_count > 0 ? pf_guess_advice(&guess).text : "add it under `bodies`");
}

static pf_status read_around(const pf_spec *spec, const pf_names *names, const pf_node *around,
                             pf_patch_spec *patch)
{
    const pf_node *item = around->parent;
    PF_TRY(pf_forbid_key(item, "min", "a patch around a body"));
    PF_TRY(pf_forbid_key(item, "max", "a patch around a body"));
    PF_TRY(pf_require_key(item, patch_keys, "distance"));
    patch->distance = pf_node_number(item, "distance", 0);
    patch->around = pf_names_find(names, around->text);
    if (patch->around < 0 || patch->around >= spec->body_count)
        return refuse_unknown_body(spec, around);
    return PF_OK;
}

static pf_status read_patch(pf_spec *spec, const pf_names *names, const pf_node *item)
{
    pf_patch_spec *patch = &spec->patches[item->index];
    const pf_node *around = pf_node_find(item, "around");
    PF_TRY(read_level(spec, item, patch));
    PF_TRY(around ? read_around(spec, names, around, patch) : read_box(spec, item, patch));
    return pf_node_place(item, &patch->place);
}

pf_status pf_read_refine(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    const int count = (int)pf_node_count(section);
    PF_TRY(PF_NEW(spec->patches, count));
    spec->patch_count = count;
    spec->levels = 1;
    pf_names names;
    pf_status status = pf_names_collect(&names, spec);
    for (int i = 0; i < count && status == PF_OK; i++)
        status = read_patch(spec, &names, section->children.items[i]);
    pf_free(names.items);
    return status;
}
