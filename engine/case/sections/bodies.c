#include "engine/case/names.h"

#include <limits.h>
#include <string.h>

const char *const pf_body_shapes[] = {"circle",  "sphere",  "box", "cylinder",
                                      "polygon", "airfoil", "stl", NULL};
static const char *const opening_words[] = {"auto", "close", "keep", NULL};
static const pf_key point_item = PF_POINT_KEY(NULL);

static const pf_key body_keys[] = {
    {"name", PF_VALUE_TEXT, .example = "cylinder"},
    {"shape", PF_VALUE_WORD, .example = "circle", .words = pf_body_shapes},
    PF_POINT_KEY("center"),
    {"radius", PF_VALUE_POSITIVE, .example = "0.05"},
    PF_POINT_KEY("min"),
    PF_POINT_KEY("max"),
    {"from", PF_VALUE_VECTOR, &pf_number_item, .example = "[0.5, 0.2, 0]"},
    {"to", PF_VALUE_VECTOR, &pf_number_item, .example = "[0.5, 0.2, 1]"},
    {"invert", PF_VALUE_BOOLEAN, .example = "true"},
    PF_VELOCITY_KEY,
    {"spin", PF_VALUE_VECTOR, &pf_number_item, "2.5 in 2D, or [0, 0, 2.5] in 3D",
     .takes_scalar = true},
    {"transparent", PF_VALUE_BOOLEAN, .example = "true"},
    {"absorption", PF_VALUE_NOT_NEGATIVE, .example = "0.5"},
    {"transmittance", PF_VALUE_POSITIVE, .example = "0.9"},
    {"file", PF_VALUE_TEXT, .example = "hull.stl", .most = PATH_MAX - 1},
    {"points", PF_VALUE_LIST, &point_item, "[[0, 0], [1, 0], [0, 1]]",
     .most = PF_MAX_OUTLINE_POINTS},
    {"naca", PF_VALUE_TEXT, .example = "0012"},
    {"chord", PF_VALUE_POSITIVE, .example = "0.2"},
    {"angle", PF_VALUE_NUMBER, .example = "10"},
    {"scale", PF_VALUE_POSITIVE, .example = "0.001"},
    {"rotate", PF_VALUE_VECTOR, &pf_number_item, "30 in 2D, or [0, 0, 30] in 3D",
     .takes_scalar = true},
    PF_POINT_KEY("at"),
    {"openings", PF_VALUE_WORD, .example = "close", .words = opening_words},
    {0}};

const pf_key pf_body_item = {.type = PF_VALUE_MAP,
                             .inner = body_keys,
                             .example = "{shape: circle, center: [1, 1], radius: 0.1}"};

enum {
    CENTER = 1 << 0,
    RADIUS = 1 << 1,
    CORNERS = 1 << 2,
    ENDS = 1 << 3,
    SOURCE = 1 << 4,
    POINTS = 1 << 5,
    CHORD = 1 << 6,
    WING = 1 << 7,
    POSE = 1 << 8,
    AT = 1 << 9,
    OPENINGS = 1 << 10
};

static const struct {
    const char *name;
    unsigned part;
} geometry_keys[] = {{"center", CENTER}, {"radius", RADIUS}, {"min", CORNERS},
                     {"max", CORNERS},   {"from", ENDS},     {"to", ENDS},
                     {"file", SOURCE},   {"points", POINTS}, {"chord", CHORD},
                     {"naca", WING},     {"angle", WING},    {"scale", POSE},
                     {"rotate", POSE},   {"at", AT},         {"openings", OPENINGS}};

static const struct {
    unsigned parts;
    int dimensions;          /* 0 for both */
    const char *alternative; /* in the other number of dimensions */
    unsigned optional_parts;
} shapes[] = {[PF_BODY_CIRCLE] = {CENTER | RADIUS, 2, "a sphere or a cylinder", 0},
              [PF_BODY_SPHERE] = {CENTER | RADIUS, 3, "a circle", 0},
              [PF_BODY_BOX] = {CORNERS, 0, NULL, 0},
              [PF_BODY_CYLINDER] = {ENDS | RADIUS, 3, "a circle", 0},
              [PF_BODY_POLYGON] = {0, 2, "an stl", SOURCE | POINTS | POSE | AT | CENTER},
              [PF_BODY_AIRFOIL] = {CHORD, 2, "an stl", SOURCE | WING | AT | CENTER},
              [PF_BODY_STL] = {SOURCE, 3, "a polygon", POSE | AT | CENTER | OPENINGS}};

static pf_status read_shape(const pf_spec *spec, const pf_node *item, pf_body_spec *body)
{
    PF_TRY(pf_require_key(item, body_keys, "shape"));
    body->shape = (pf_body_shape)pf_node_number(item, "shape", 0);
    const pf_phrase owner = pf_phrase_of("%s %s", body->shape >= PF_BODY_AIRFOIL ? "an" : "a",
                                         pf_body_shapes[body->shape]);
    const int dimensions = shapes[body->shape].dimensions;
    if (dimensions != 0 && dimensions != spec->dimensions)
        return PF_REFUSE(pf_node_find(item, "shape"), "%s is %dD, but the case is %dD; use %s",
                         owner.text, dimensions, spec->dimensions, shapes[body->shape].alternative);
    for (size_t i = 0; i < PF_COUNT_OF(geometry_keys); i++) {
        if (shapes[body->shape].parts & geometry_keys[i].part)
            PF_TRY(pf_require_key(item, body_keys, geometry_keys[i].name));
        else if (!(shapes[body->shape].optional_parts & geometry_keys[i].part))
            PF_TRY(pf_forbid_key(item, geometry_keys[i].name, owner.text));
    }
    if (pf_node_find(item, "file")) {
        PF_TRY(pf_forbid_key(item, "points", "a polygon from a file"));
        PF_TRY(pf_forbid_key(item, "naca", "an airfoil from a file"));
    }
    return PF_OK;
}

static double squared_distance(const double a[3], const double b[3])
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    return sum;
}

static pf_status read_ends(const pf_spec *spec, const pf_node *item, pf_body_spec *body)
{
    PF_TRY(pf_read_vector(spec, item, "from", body->from));
    PF_TRY(pf_read_vector(spec, item, "to", body->to));
    if (squared_distance(body->from, body->to) == 0)
        return PF_REFUSE(item, "the cylinder has no length; make `from` and `to` differ");
    return PF_OK;
}

static pf_status read_geometry(const pf_spec *spec, const pf_node *item, pf_body_spec *body)
{
    if (shapes[body->shape].optional_parts & AT)
        return pf_read_placement(spec, item, body);
    body->radius = pf_node_number(item, "radius", 0);
    if (shapes[body->shape].parts & CENTER)
        return pf_read_vector(spec, item, "center", body->center);
    PF_TRY(body->shape == PF_BODY_BOX ? pf_read_corners(spec, item, body->from, body->to)
                                      : read_ends(spec, item, body));
    for (int axis = 0; axis < 3; axis++)
        body->center[axis] = body->from[axis] / 2 + body->to[axis] / 2;
    return PF_OK;
}

pf_status pf_read_turn(const pf_spec *spec, const pf_node *map, const char *name, double turn[3])
{
    const pf_node *node = pf_node_find(map, name);
    if (!node)
        return PF_OK;
    const char *noun = strcmp(name, "spin") == 0 ? "spin" : "rotation";
    if (spec->dimensions == 3 && node->kind == PF_NODE_LIST)
        return pf_read_vector(spec, map, name, turn);
    if (spec->dimensions == 3)
        return PF_REFUSE(node, "a %s is a vector in 3D; write it like [0, 0, %g]", noun,
                         node->number);
    if (node->kind == PF_NODE_LIST)
        return PF_REFUSE(node, "a %s is one number in 2D; write it without brackets", noun);
    turn[2] = node->number;
    return PF_OK;
}

static pf_status read_material(const pf_spec *spec, const pf_node *item, pf_body_spec *body)
{
    body->transparent = pf_node_number(item, "transparent", 0) != 0;
    body->transmittance = pf_node_number(item, "transmittance", 1);
    const pf_node *transmittance = pf_node_find(item, "transmittance");
    const pf_node *given = transmittance ? transmittance : pf_node_find(item, "absorption");
    if (given && !body->transparent)
        return PF_REFUSE(given, "the body is opaque; add transparent: true, or remove this key");
    if (body->transmittance > 1)
        return PF_REFUSE(transmittance, "%g is more than all of the light; give a fraction up to 1",
                         body->transmittance);
    return pf_read_absorption(spec, item, &body->absorption);
}

static pf_status read_body(const pf_spec *spec, const pf_node *item, pf_body_spec *body)
{
    PF_TRY(pf_read_name(item, "body", &body->name));
    PF_TRY(read_shape(spec, item, body));
    PF_TRY(read_geometry(spec, item, body));
    PF_TRY(pf_read_turn(spec, item, "spin", body->spin));
    PF_TRY(read_material(spec, item, body));
    PF_TRY(pf_read_velocity(spec, item, body->velocity));
    body->has_velocity = pf_node_find(item, "velocity") != NULL;
    body->invert = pf_node_number(item, "invert", 0) != 0;
    return pf_node_place(item, &body->place);
}

static pf_bounds bounds_of(const pf_body_spec *body)
{
    const bool ball = shapes[body->shape].parts & CENTER;
    pf_bounds bounds;
    for (int axis = 0; axis < 3; axis++) {
        const double from = ball ? body->center[axis] : body->from[axis];
        const double to = ball ? body->center[axis] : body->to[axis];
        double reach = body->radius;
        if (body->shape == PF_BODY_CYLINDER)
            reach *= sqrt(
                fmax(0, 1 - (to - from) * (to - from) / squared_distance(body->from, body->to)));
        bounds.min[axis] = fmin(from, to) - reach;
        bounds.max[axis] = fmax(from, to) + reach;
    }
    return bounds;
}

static bool holds(const pf_body_spec *body, const double point[3])
{
    if (body->shape == PF_BODY_BOX) {
        for (int axis = 0; axis < 3; axis++)
            if (point[axis] < body->from[axis] || point[axis] > body->to[axis])
                return false;
        return true;
    }
    double from_core = squared_distance(point, body->center);
    if (body->shape == PF_BODY_CYLINDER) {
        const double length = sqrt(squared_distance(body->from, body->to));
        double along = 0;
        for (int axis = 0; axis < 3; axis++)
            along +=
                (point[axis] - body->center[axis]) * (body->to[axis] - body->from[axis]) / length;
        if (fabs(along) > length / 2)
            return false;
        from_core -= along * along;
    }
    return from_core <= body->radius * body->radius;
}

/* The shapes are convex, so one that holds the domain's corners holds it all. */
static bool swallows(const pf_body_spec *body, const pf_bounds *domain)
{
    for (int corner = 0; corner < 8; corner++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = (corner >> axis & 1) ? domain->max[axis] : domain->min[axis];
        if (!holds(body, point))
            return false;
    }
    return true;
}

static const char *misplacement(const pf_spec *spec, const pf_body_spec *body, bool hollowed)
{
    const pf_bounds bounds = bounds_of(body);
    const pf_bounds domain = pf_domain_bounds(spec);
    if (!pf_overlaps_domain(spec, &bounds))
        return "lies wholly outside the domain";
    if (!hollowed && !body->geometry && swallows(body, &domain))
        return "fills the whole domain";
    for (int axis = 0; axis < spec->dimensions; axis++) {
        const double width =
            fmax(bounds.max[axis], body->center[axis]) - fmin(bounds.min[axis], body->center[axis]);
        if (width > 1e12 * spec->cell)
            return "is more than 1e12 cells wide";
        if (body->geometry && width > 1e8 * spec->cell)
            return "is more than 1e8 cells wide";
    }
    return NULL;
}

/* `hollowed` says that the body or a later one is inverted, and so makes room for fluid. */
static pf_status check_placement(const pf_spec *spec, const pf_node *item, bool hollowed)
{
    const pf_body_spec *body = &spec->bodies[item->index];
    const char *fault = misplacement(spec, body, hollowed);
    if (!fault)
        return PF_OK;
    return PF_REFUSE(item,
                     "the body %s %s: it spans %s, and the domain %s; check its position and size, "
                     "and that both use the same unit",
                     pf_quoted(body->name).text, fault, pf_bounds_text(spec, bounds_of(body)).text,
                     pf_bounds_text(spec, pf_domain_bounds(spec)).text);
}

pf_status pf_read_bodies(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    const int count = (int)pf_node_count(section);
    PF_TRY(PF_NEW(spec->bodies, count));
    spec->body_count = count;
    int last_inverted = -1;
    size_t points = 0;
    for (int i = 0; i < count; i++) {
        PF_TRY(read_body(spec, section->children.items[i], &spec->bodies[i]));
        if (spec->bodies[i].invert)
            last_inverted = i;
        points += spec->bodies[i].geometry ? pf_geometry_points(spec->bodies[i].geometry) : 0;
        if (points > 3 * (size_t)PF_MAX_TRIANGLES / (spec->dimensions == 3 ? 1 : 6))
            return PF_REFUSE(section->children.items[i],
                             "with this body the case passes the limit of %d triangles, where a "
                             "point of an outline counts as two; use coarser geometry",
                             PF_MAX_TRIANGLES);
    }
    for (int i = 0; i < count; i++)
        PF_TRY(check_placement(spec, section->children.items[i], i <= last_inverted));
    return PF_OK;
}
