/* The part of `output` that chooses fields, and where they are shown. The planner checks their
 * names, since it has the table of fields. */
#include "engine/case/sections.h"

enum { DEFAULT_WIDTH = 1280, LEAST_WIDTH = 480, MOST_WIDTH = 4000 };

static const char *const components[] = {"x", "y", "z", "magnitude", NULL};

const pf_key pf_field_item = {.type = PF_VALUE_TEXT, .example = "vorticity"};
const pf_key pf_box_keys[] = {PF_POINT_KEY("min"), PF_POINT_KEY("max"), {0}};
const pf_key pf_slice_keys[] = {{"x", PF_VALUE_NUMBER, .example = "0.5"},
                                {"y", PF_VALUE_NUMBER, .example = "0.5"},
                                {"z", PF_VALUE_NUMBER, .example = "0.5"},
                                {0}};

static const pf_key frame_keys[] = {
    {"field", PF_VALUE_TEXT, .example = "vorticity"},
    {"component", PF_VALUE_WORD, .example = "x", .words = components},
    PF_VIEW_KEYS(""),
    {"range", PF_VALUE_LIST, &pf_number_item, "[-1, 1]", .most = 2},
    {"width", PF_VALUE_WHOLE, .example = "1280", .least = LEAST_WIDTH, .most = MOST_WIDTH},
    {0}};

const pf_key pf_frame_item = {.type = PF_VALUE_MAP,
                              .inner = frame_keys,
                              .example = "{field: vorticity, range: [-1, 1]}",
                              .takes_scalar = true};

static pf_status read_box(const pf_spec *spec, const pf_node *box, pf_view_spec *view)
{
    const pf_bounds domain = pf_domain_bounds(spec);
    pf_bounds given = domain;
    if (box)
        PF_TRY(pf_read_corners(spec, box, given.min, given.max));
    if (!pf_overlaps_domain(spec, &given))
        return PF_REFUSE(box, "the box, %s, is outside the domain, %s; move it inside",
                         pf_bounds_text(spec, given).text, pf_bounds_text(spec, domain).text);
    for (int axis = 0; axis < 3; axis++) {
        view->min[axis] = fmax(given.min[axis], domain.min[axis]);
        view->max[axis] = fmin(given.max[axis], domain.max[axis]);
    }
    return PF_OK;
}

static pf_status read_slice(const pf_spec *spec, const pf_node *slice, pf_view_spec *view)
{
    if (spec->dimensions == 2)
        return PF_REFUSE(slice, "a 2D case is a slice already; remove it");
    if (pf_node_count(slice) != 1)
        return PF_REFUSE(slice, "a slice takes one of x, y and z; write it like {z: 0.5}");
    const pf_node *entry = slice->children.items[0];
    const int axis = entry->key[0] - 'x';
    const double position = fmin(fmax(entry->number, view->min[axis]), view->max[axis]);
    if (fabs(position - entry->number) > 1e-9 * spec->cell)
        return PF_REFUSE(entry, "%g is outside what is shown, %.10g to %.10g; move it inside",
                         entry->number, view->min[axis], view->max[axis]);
    view->normal = axis;
    view->position = position;
    return PF_OK;
}

static pf_status read_view(const pf_spec *spec, const pf_node *box, const pf_node *slice,
                           pf_view_spec *view)
{
    view->normal = -1;
    PF_TRY(read_box(spec, box, view));
    return slice ? read_slice(spec, slice, view) : PF_OK;
}

static pf_status read_choice(const pf_node *name, pf_field_choice *choice)
{
    PF_TRY(pf_format(&choice->name, "%s", name->text));
    return pf_node_place(name, &choice->place);
}

static pf_status read_choices(pf_spec *spec, const pf_node *list)
{
    const bool lone = list->kind == PF_NODE_SCALAR;
    const int count = lone ? 1 : (int)list->children.count;
    if (count == 0)
        return PF_REFUSE(list, "the list is empty; name a field, such as velocity, or remove it");
    PF_TRY(PF_NEW(spec->fields, count));
    spec->field_count = count;
    for (int i = 0; i < count; i++)
        PF_TRY(read_choice(lone ? list : list->children.items[i], &spec->fields[i]));
    return PF_OK;
}

static pf_status read_range(const pf_node *list, double range[2])
{
    range[0] = range[1] = (double)NAN;
    if (!list)
        return PF_OK;
    for (size_t k = 0; k < list->children.count; k++)
        range[k] = list->children.items[k]->number;
    if (!(range[0] < range[1]) || !isfinite(range[1] - range[0]))
        return PF_REFUSE(list, "a range is a low and a higher value; write it like [-1, 1]");
    return PF_OK;
}

static pf_status read_frame(const pf_spec *spec, const pf_node *item, pf_frame_spec *frame)
{
    PF_TRY(pf_require_key(item, frame_keys, "field"));
    PF_TRY(read_choice(pf_node_find(item, "field"), &frame->field));
    frame->component = (int)pf_node_number(item, "component", PF_ANY_COMPONENT);
    frame->width = (int)pf_node_number(item, "width", DEFAULT_WIDTH);
    PF_TRY(read_view(spec, pf_node_find(item, "box"), pf_node_find(item, "slice"), &frame->view));
    return read_range(pf_node_find(item, "range"), frame->range);
}

/* An interval alone asks for the vorticity. */
static pf_status read_frames(pf_spec *spec, const pf_node *list)
{
    const int count = (int)pf_node_count(list);
    PF_TRY(PF_NEW(spec->frames, count + 1));
    spec->frame_count = count;
    for (int i = 0; i < count; i++)
        PF_TRY(read_frame(spec, list->children.items[i], &spec->frames[i]));
    if (count > 0 || spec->frames_every == 0)
        return PF_OK;
    pf_frame_spec *frame = &spec->frames[spec->frame_count++];
    *frame = (pf_frame_spec){.component = PF_ANY_COMPONENT, .width = DEFAULT_WIDTH};
    PF_TRY(read_view(spec, NULL, NULL, &frame->view));
    PF_TRY(read_range(NULL, frame->range));
    return pf_format(&frame->field.name, "vorticity");
}

pf_status pf_read_fields(pf_spec *spec, const pf_node *output)
{
    PF_TRY(read_view(spec, pf_node_find(output, "fields_box"), pf_node_find(output, "fields_slice"),
                     &spec->field_view));
    const pf_node *list = pf_node_find(output, "fields");
    if (list)
        PF_TRY(read_choices(spec, list));
    return read_frames(spec, pf_node_find(output, "frames"));
}
