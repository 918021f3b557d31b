/* The bodies that are made of points: where those come from, and where they go. */
#include "engine/case/sections.h"
#include "kernels_src/elementary.h"

#include <unistd.h>

static pf_status list_points(const pf_spec *spec, const pf_node *list, pf_geometry *geometry)
{
    if (list->children.count < 2)
        return PF_REFUSE(list, "an outline needs at least two points; add some");
    for (size_t k = 0; k < list->children.count; k++) {
        const pf_node *point = list->children.items[k];
        PF_TRY(pf_check_axes(spec, point));
        for (int a = 0; a < 2; a++)
            PF_TRY(PF_APPEND(&geometry->coordinates, point->children.items[a]->number));
    }
    return PF_OK;
}

static pf_status name_airfoil(const pf_node *name, pf_geometry *geometry)
{
    const char *digits = pf_naca_digits(name->text);
    if (!digits)
        return PF_REFUSE(name,
                         "%s is no four-digit NACA name; write one like 0012, or give the "
                         "coordinates as a file",
                         pf_quoted(name->text).text);
    if (digits[0] != '0' && digits[1] == '0')
        return PF_REFUSE(
            name, "NACA %s has camber but no place for it; make the second digit 1 to 9", digits);
    return pf_naca_outline(&geometry->coordinates, digits);
}

static pf_status load_file(const pf_spec *spec, const pf_node *file, const pf_body_spec *body)
{
    pf_geometry *geometry = body->geometry;
    PF_TRY(
        pf_format(&geometry->path, "%s%s", file->text[0] == '/' ? "" : spec->folder, file->text));
    const bool is_airfoil = body->shape == PF_BODY_AIRFOIL;
    if (is_airfoil && pf_naca_digits(file->text) && access(geometry->path, F_OK) != 0) {
        pf_free(geometry->path);
        geometry->path = NULL;
        return name_airfoil(file, geometry);
    }
    pf_geometry_reader *outline_reader = is_airfoil ? pf_read_airfoil : pf_read_outline;
    const pf_status status =
        pf_geometry_load(geometry, body->shape == PF_BODY_STL ? pf_read_stl : outline_reader);
    return status == PF_ERROR_CASE ? PF_REFUSE(file, "%s", pf_last_error()) : status;
}

pf_node *pf_body_file(const pf_case *description, size_t body)
{
    const pf_node *bodies = pf_node_find(description->root, "bodies");
    return body < pf_node_count(bodies) ? pf_node_find(bodies->children.items[body], "file") : NULL;
}

/* What the case holds in place of a file, or what an earlier body has read from it. */
static pf_geometry *known_geometry(const pf_spec *spec, const pf_node *item, const pf_node *file)
{
    if (file->geometry && file->geometry->dimensions == spec->dimensions)
        return file->geometry;
    for (size_t b = 0; b < item->index; b++) {
        const pf_node *other = pf_node_find(item->parent->children.items[b], "file");
        if (other && spec->bodies[b].shape == spec->bodies[item->index].shape &&
            strcmp(other->text, file->text) == 0)
            return spec->bodies[b].geometry;
    }
    return NULL;
}

static pf_status find_geometry(const pf_spec *spec, const pf_node *item, pf_body_spec *body)
{
    const pf_node *file = pf_node_find(item, "file");
    const pf_node *points = pf_node_find(item, "points");
    const pf_node *name = pf_node_find(item, "naca");
    if (!file && !points && !name)
        return PF_REFUSE(item, "the %s has no coordinates; add %s", pf_body_shapes[body->shape],
                         body->shape == PF_BODY_POLYGON
                             ? "file: outline.csv, or points: [[0, 0], [1, 0], [0, 1]]"
                             : "file: wing.dat, or naca: 0012");
    body->has_file = file != NULL;
    body->geometry = file ? pf_geometry_retain(known_geometry(spec, item, file)) : NULL;
    if (body->geometry)
        return PF_OK;
    PF_TRY(pf_geometry_create(&body->geometry, spec->dimensions, NULL, 0));
    if (file)
        return load_file(spec, file, body);
    return points ? list_points(spec, points, body->geometry) : name_airfoil(name, body->geometry);
}

/* Exact at right angles, so that a turned box still lies along the cells. */
static double sine_of_degrees(double degrees)
{
    const double sine = pf_sin(fmod(degrees, 360) * (M_PI / 180));
    return fmod(degrees, 90) == 0 ? round(sine) : sine;
}

static void turn(double matrix[3][3], int axis, double degrees)
{
    const double sine = sine_of_degrees(degrees);
    const double cosine = sine_of_degrees(90 - fabs(degrees));
    double *first = matrix[(axis + 1) % 3];
    double *second = matrix[(axis + 2) % 3];
    for (int k = 0; k < 3; k++) {
        const double kept = first[k];
        first[k] = cosine * kept - sine * second[k];
        second[k] = sine * kept + cosine * second[k];
    }
}

void pf_body_point(const pf_body_spec *body, size_t index, double point[3])
{
    const int dimensions = body->geometry->dimensions;
    const double *given = body->geometry->coordinates.items + index * (size_t)dimensions;
    for (int a = 0; a < 3; a++) {
        double sum = 0;
        for (int k = 0; k < dimensions; k++)
            sum += body->matrix[a][k] * given[k];
        point[a] = body->at[a] + sum;
    }
}

static pf_status find_bounds(const pf_node *item, pf_body_spec *body)
{
    pf_body_point(body, 0, body->from);
    pf_body_point(body, 0, body->to);
    for (size_t k = 0; k < pf_geometry_points(body->geometry); k++) {
        double point[3];
        pf_body_point(body, k, point);
        for (int a = 0; a < 3; a++) {
            if (!pf_is_finite(point[a]))
                return PF_REFUSE(item,
                                 "a point lands at infinity; check the coordinates and scale");
            body->from[a] = point[a] < body->from[a] ? point[a] : body->from[a];
            body->to[a] = point[a] > body->to[a] ? point[a] : body->to[a];
        }
    }
    return PF_OK;
}

pf_status pf_read_placement(const pf_spec *spec, const pf_node *item, pf_body_spec *body)
{
    const bool is_airfoil = body->shape == PF_BODY_AIRFOIL;
    double degrees[3] = {0, 0, 0 - pf_node_number(item, "angle", 0)};
    PF_TRY(pf_read_turn(spec, item, "rotate", degrees));
    PF_TRY(pf_read_vector(spec, item, "at", body->at));
    for (int a = 0; a < 3; a++)
        body->matrix[a][a] = pf_node_number(item, is_airfoil ? "chord" : "scale", 1);
    for (int a = 0; a < 3; a++)
        turn(body->matrix, a, degrees[a]);
    body->openings = (int)pf_node_number(item, "openings", 0);
    PF_TRY(find_geometry(spec, item, body));
    PF_TRY(find_bounds(item, body));
    if (pf_node_find(item, "center"))
        return pf_read_vector(spec, item, "center", body->center);
    for (int a = 0; a < 3; a++)
        body->center[a] =
            is_airfoil ? body->at[a] + body->matrix[a][0] / 4 : body->from[a] / 2 + body->to[a] / 2;
    return PF_OK;
}
