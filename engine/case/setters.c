/* The typed setters of the public header. Each builds the value that a case file would hold. */
#include "engine/case/edit.h"
#include "engine/case/sections.h"
#include "runtime/base/modes.h"

#include <math.h>

typedef enum {
    FIELD_END,
    FIELD_TEXT, /* left out if NULL */
    FIELD_NUMBER,
    FIELD_PAIR,
    FIELD_TRIPLE,
    FIELD_VECTOR /* as many numbers as the domain has dimensions; left out if NULL */
} field_type;

typedef struct {
    const char *key;
    field_type type;
    const char *text;
    const double *numbers;
} field;

static pf_status add_vector(pf_node *map, const field *entry, size_t count)
{
    if (count < 2)
        return PF_FAIL(PF_ERROR_CASE,
                       "%s needs to know the case's dimensions; call pf_case_set_domain first",
                       entry->key);
    pf_node *list = NULL;
    PF_TRY(pf_node_add(map, entry->key, PF_NODE_LIST, NULL, &list));
    for (size_t i = 0; i < count; i++)
        PF_TRY(
            pf_node_add(list, NULL, PF_NODE_SCALAR, pf_number_text(entry->numbers[i]).text, NULL));
    return PF_OK;
}

static pf_status add_field(pf_node *map, const field *entry, const pf_node *root)
{
    if (!entry->text && !entry->numbers)
        return PF_OK;
    switch (entry->type) {
    case FIELD_TEXT: return pf_node_add(map, entry->key, PF_NODE_SCALAR, entry->text, NULL);
    case FIELD_NUMBER:
        return pf_node_add(map, entry->key, PF_NODE_SCALAR, pf_number_text(*entry->numbers).text,
                           NULL);
    case FIELD_PAIR: return add_vector(map, entry, 2);
    case FIELD_TRIPLE: return add_vector(map, entry, 3);
    default:
        return add_vector(map, entry,
                          pf_node_count(pf_node_find(pf_node_find(root, "domain"), "size")));
    }
}

/* Puts at `key` a map of the fields and of the other entries of `base`, which may be NULL. */
static pf_status put_map(pf_case *description, const char *key, const pf_node *base,
                         const field *fields)
{
    const pf_modes caller = pf_modes_enter();
    pf_node *map = NULL;
    pf_status status = base ? pf_node_copy(&map, base) : pf_node_create(&map, PF_NODE_MAP, NULL);
    for (; status == PF_OK && fields->type != FIELD_END; fields++) {
        pf_node_remove(pf_node_find(map, fields->key));
        status = add_field(map, fields, description->root);
    }
    if (status == PF_OK)
        status = pf_case_put(description, key, map);
    else
        pf_node_destroy(map);
    pf_modes_leave(&caller);
    return status;
}

static pf_status update(pf_case *description, const char *section, const field *fields)
{
    return put_map(description, section, pf_node_find(description->root, section), fields);
}

static pf_status append(pf_case *description, const char *section, const field *fields)
{
    const size_t count = pf_node_count(pf_node_find(description->root, section));
    return put_map(description, pf_phrase_of("%s.%zu", section, count).text, NULL, fields);
}

pf_status pf_case_set_number(pf_case *description, const char *key, double value)
{
    PF_REQUIRE(description);
    PF_REQUIRE(key);
    const pf_modes caller = pf_modes_enter();
    pf_node *node = NULL;
    pf_status status = pf_node_create(&node, PF_NODE_SCALAR, pf_number_text(value).text);
    if (status == PF_OK)
        status = pf_case_put(description, key, node);
    pf_modes_leave(&caller);
    return status;
}

pf_status pf_case_set_domain(pf_case *description, int dimensions, const double *size, double cell)
{
    PF_REQUIRE(description);
    PF_REQUIRE(size);
    if (dimensions != 2 && dimensions != 3)
        return PF_FAIL(PF_ERROR_ARGUMENT, "%s: dimensions is %d; use 2 or 3", __func__, dimensions);
    const field fields[] = {{"size", dimensions == 2 ? FIELD_PAIR : FIELD_TRIPLE, NULL, size},
                            {"cell", FIELD_NUMBER, NULL, &cell},
                            {0}};
    return update(description, "domain", fields);
}

pf_status pf_case_set_fluid(pf_case *description, double viscosity, double density)
{
    PF_REQUIRE(description);
    const field fields[] = {{"viscosity", FIELD_NUMBER, NULL, &viscosity},
                            {"density", FIELD_NUMBER, NULL, &density},
                            {0}};
    return update(description, "fluid", fields);
}

pf_status pf_case_set_reference(pf_case *description, double speed, double length)
{
    PF_REQUIRE(description);
    const field fields[] = {
        {"speed", FIELD_NUMBER, NULL, &speed}, {"length", FIELD_NUMBER, NULL, &length}, {0}};
    return update(description, "reference", fields);
}

pf_status pf_case_set_face(pf_case *description, pf_face face, pf_face_type type,
                           const double *velocity)
{
    PF_REQUIRE(description);
    if ((unsigned)face > PF_Z_MAX)
        return PF_FAIL(PF_ERROR_ARGUMENT, "%s: face %d is no pf_face", __func__, (int)face);
    if ((unsigned)type > PF_FACE_FAR_FIELD)
        return PF_FAIL(PF_ERROR_ARGUMENT, "%s: type %d is no pf_face_type", __func__, (int)type);
    if (velocity && type != PF_FACE_WALL && type != PF_FACE_INLET && type != PF_FACE_FAR_FIELD)
        return PF_FAIL(PF_ERROR_ARGUMENT, "%s: a face of type %s takes no velocity; pass NULL",
                       __func__, pf_face_types[type]);
    const field fields[] = {{"type", FIELD_TEXT, pf_face_types[type], NULL},
                            {"velocity", FIELD_VECTOR, NULL, velocity},
                            {0}};
    return put_map(description, pf_phrase_of("faces.%s", pf_face_name(face)).text, NULL, fields);
}

static pf_status add_ball(pf_case *description, const char *name, pf_body_shape shape,
                          const double *center, double radius)
{
    const field fields[] = {
        {"name", FIELD_TEXT, name, NULL},
        {"shape", FIELD_TEXT, pf_body_shapes[shape], NULL},
        {"center", shape == PF_BODY_CIRCLE ? FIELD_PAIR : FIELD_TRIPLE, NULL, center},
        {"radius", FIELD_NUMBER, NULL, &radius},
        {0}};
    return append(description, "bodies", fields);
}

pf_status pf_case_add_circle(pf_case *description, const char *name, const double center[2],
                             double radius)
{
    PF_REQUIRE(description);
    PF_REQUIRE(center);
    return add_ball(description, name, PF_BODY_CIRCLE, center, radius);
}

pf_status pf_case_add_sphere(pf_case *description, const char *name, const double center[3],
                             double radius)
{
    PF_REQUIRE(description);
    PF_REQUIRE(center);
    return add_ball(description, name, PF_BODY_SPHERE, center, radius);
}

pf_status pf_case_add_box(pf_case *description, const char *name, const double *min,
                          const double *max)
{
    PF_REQUIRE(description);
    PF_REQUIRE(min);
    PF_REQUIRE(max);
    const field fields[] = {{"name", FIELD_TEXT, name, NULL},
                            {"shape", FIELD_TEXT, pf_body_shapes[PF_BODY_BOX], NULL},
                            {"min", FIELD_VECTOR, NULL, min},
                            {"max", FIELD_VECTOR, NULL, max},
                            {0}};
    return append(description, "bodies", fields);
}

pf_status pf_case_add_cylinder(pf_case *description, const char *name, const double from[3],
                               const double to[3], double radius)
{
    PF_REQUIRE(description);
    PF_REQUIRE(from);
    PF_REQUIRE(to);
    const field fields[] = {{"name", FIELD_TEXT, name, NULL},
                            {"shape", FIELD_TEXT, pf_body_shapes[PF_BODY_CYLINDER], NULL},
                            {"from", FIELD_TRIPLE, NULL, from},
                            {"to", FIELD_TRIPLE, NULL, to},
                            {"radius", FIELD_NUMBER, NULL, &radius},
                            {0}};
    return append(description, "bodies", fields);
}

static pf_status add_file(pf_case *description, const char *name, pf_body_shape shape,
                          const char *path, const double *scale)
{
    const field fields[] = {{"name", FIELD_TEXT, name, NULL},
                            {"shape", FIELD_TEXT, pf_body_shapes[shape], NULL},
                            {"file", FIELD_TEXT, path, NULL},
                            {"scale", FIELD_NUMBER, NULL, scale},
                            {0}};
    return append(description, "bodies", fields);
}

/* The case holds the points in place of a file. */
static pf_status add_points(pf_case *description, const char *name, pf_body_shape shape,
                            const double *coordinates, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (!isfinite(coordinates[k]))
            return PF_FAIL(PF_ERROR_ARGUMENT, "coordinate %zu of the new body is not finite", k);
    pf_geometry *geometry = NULL;
    PF_TRY(pf_geometry_create(&geometry, shape == PF_BODY_STL ? 3 : 2, coordinates, count));
    const size_t index = pf_node_count(pf_node_find(description->root, "bodies"));
    const pf_status status = add_file(description, name, shape, "(from memory)", NULL);
    if (status == PF_OK)
        pf_body_file(description, index)->geometry = pf_geometry_retain(geometry);
    pf_geometry_release(geometry);
    return status;
}

pf_status pf_case_add_polygon(pf_case *description, const char *name, const double *points,
                              size_t count)
{
    PF_REQUIRE(description);
    PF_REQUIRE(points);
    if (count < 2 || count > PF_MAX_OUTLINE_POINTS)
        return PF_FAIL(PF_ERROR_ARGUMENT, "%s: count is %zu; give 2 to %d points", __func__, count,
                       PF_MAX_OUTLINE_POINTS);
    return add_points(description, name, PF_BODY_POLYGON, points, 2 * count);
}

pf_status pf_case_add_mesh(pf_case *description, const char *name, const double *triangles,
                           size_t count)
{
    PF_REQUIRE(description);
    PF_REQUIRE(triangles);
    if (count < 1 || count > PF_MAX_TRIANGLES)
        return PF_FAIL(PF_ERROR_ARGUMENT, "%s: count is %zu; give 1 to %d triangles", __func__,
                       count, PF_MAX_TRIANGLES);
    return add_points(description, name, PF_BODY_STL, triangles, 9 * count);
}

pf_status pf_case_add_stl(pf_case *description, const char *name, const char *path, double scale)
{
    PF_REQUIRE(description);
    PF_REQUIRE(path);
    return add_file(description, name, PF_BODY_STL, path, &scale);
}

pf_status pf_case_add_airfoil(pf_case *description, const char *name, const char *source,
                              double chord, double degrees, const double at[2])
{
    PF_REQUIRE(description);
    PF_REQUIRE(source);
    PF_REQUIRE(at);
    const field fields[] = {{"name", FIELD_TEXT, name, NULL},
                            {"shape", FIELD_TEXT, pf_body_shapes[PF_BODY_AIRFOIL], NULL},
                            {"file", FIELD_TEXT, source, NULL},
                            {"chord", FIELD_NUMBER, NULL, &chord},
                            {"angle", FIELD_NUMBER, NULL, &degrees},
                            {"at", FIELD_PAIR, NULL, at},
                            {0}};
    return append(description, "bodies", fields);
}

pf_status pf_case_add_patch(pf_case *description, int level, const double *min, const double *max)
{
    PF_REQUIRE(description);
    PF_REQUIRE(min);
    PF_REQUIRE(max);
    const double number = level;
    const field fields[] = {{"level", FIELD_NUMBER, NULL, &number},
                            {"min", FIELD_VECTOR, NULL, min},
                            {"max", FIELD_VECTOR, NULL, max},
                            {0}};
    return append(description, "refine", fields);
}

pf_status pf_case_add_patch_around(pf_case *description, int level, const char *body,
                                   double distance)
{
    PF_REQUIRE(description);
    PF_REQUIRE(body);
    const double number = level;
    const field fields[] = {{"level", FIELD_NUMBER, NULL, &number},
                            {"around", FIELD_TEXT, body, NULL},
                            {"distance", FIELD_NUMBER, NULL, &distance},
                            {0}};
    return append(description, "refine", fields);
}

pf_status pf_case_add_probe(pf_case *description, const char *name, const double *at)
{
    PF_REQUIRE(description);
    PF_REQUIRE(at);
    const field fields[] = {{"name", FIELD_TEXT, name, NULL}, {"at", FIELD_VECTOR, NULL, at}, {0}};
    return append(description, "probes", fields);
}
