/* A leg is split wherever it meets any surface, and each piece is solid if its middle is. */
#include "oracle/geometry.h"

#include "oracle/facets.h"

#include <math.h>
#include <stdlib.h>

static const double surface_thickness = 1e-9;
static const double graze = 1e-6;

enum { SHIFTS = 27, BREAKS_PER_IMAGE = 6 };

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void subtract(const double a[3], const double b[3], double difference[3])
{
    for (int k = 0; k < 3; k++)
        difference[k] = a[k] - b[k];
}

/* Takes from `vector` its part along a cylinder's axis, and returns that part's signed length. */
static double remove_axial(const oracle_body *cylinder, double vector[3])
{
    double axis[3];
    subtract(cylinder->to, cylinder->from, axis);
    const double share = dot(vector, axis) / dot(axis, axis);
    for (int k = 0; k < 3; k++)
        vector[k] -= share * axis[k];
    return share * sqrt(dot(axis, axis));
}

static double half_length(const oracle_body *cylinder)
{
    double axis[3];
    subtract(cylinder->to, cylinder->from, axis);
    return sqrt(dot(axis, axis)) / 2;
}

/* Negative inside. Its size never exceeds the distance to the surface, and equals it near a face.
 */
static double outside_by(const oracle_body *shape, int dimensions, const double at[3])
{
    if (shape->shape == ORACLE_BOX || shape->shape == ORACLE_FACETS) {
        double most = -HUGE_VAL;
        for (int a = 0; a < dimensions && a < 3; a++)
            most = fmax(most, fmax(shape->from[a] - at[a], at[a] - shape->to[a]));
        return shape->shape == ORACLE_BOX || most > 0.01
                   ? most
                   : oracle_outside_facets(shape, dimensions, at);
    }
    double offset[3];
    subtract(at, shape->center, offset);
    double past_cap = -HUGE_VAL;
    if (shape->shape == ORACLE_CYLINDER)
        past_cap = fabs(remove_axial(shape, offset)) - half_length(shape);
    return fmax(past_cap, sqrt(dot(offset, offset)) - shape->radius);
}

/* Moves a shape by whole periods, and tells whether it can then reach into the domain. */
static bool shift_shape(oracle_body *shape, const oracle_case *description, const int periods[3])
{
    for (int a = 0; a < 3; a++) {
        if (periods[a] == 0)
            continue;
        if (a >= description->dimensions || description->faces[2 * a].type != PF_FACE_PERIODIC)
            return false;
        const double length = (double)description->cells[a];
        shape->center[a] += periods[a] * length;
        shape->from[a] += periods[a] * length;
        shape->to[a] += periods[a] * length;
        const double reach = fabs(shape->to[a] - shape->from[a]) / 2 + shape->radius;
        if (shape->center[a] + reach < 0 || shape->center[a] - reach > length)
            return false;
    }
    return true;
}

bool oracle_geometry_build(oracle_geometry *geometry, const oracle_case *description)
{
    const size_t room = (size_t)description->body_count * SHIFTS + 1;
    size_t breaks = room * BREAKS_PER_IMAGE;
    for (int body = 0; body < description->body_count; body++)
        breaks += (size_t)description->bodies[body].facet_count * SHIFTS;
    *geometry = (oracle_geometry){.dimensions = description->dimensions,
                                  .images = calloc(room, sizeof(oracle_image)),
                                  .breaks = calloc(breaks, sizeof(double))};
    if (!geometry->images || !geometry->breaks)
        return false;
    for (int body = 0; body < description->body_count; body++) {
        for (int shift = 0; shift < SHIFTS; shift++) {
            static const int unshifted_last[3] = {-1, 1, 0};
            const int periods[3] = {unshifted_last[shift % 3], unshifted_last[shift / 3 % 3],
                                    unshifted_last[shift / 9]};
            oracle_image image = {description->bodies[body], body};
            if (shift_shape(&image.shape, description, periods))
                geometry->images[geometry->image_count++] = image;
        }
        if (description->bodies[body].invert)
            geometry->background = &geometry->images[geometry->image_count - 1];
    }
    return true;
}

void oracle_geometry_release(oracle_geometry *geometry)
{
    free(geometry->images);
    free(geometry->breaks);
}

/* How far the solid's skin moves the shape's surface outward. */
static double margin_of(const oracle_body *shape)
{
    return shape->invert ? -surface_thickness : surface_thickness;
}

/* The last image that has the point inside, or NULL. */
static const oracle_image *last_around(const oracle_geometry *geometry, const double at[3])
{
    for (int i = geometry->image_count - 1; i >= 0; i--) {
        const oracle_image *image = &geometry->images[i];
        if (outside_by(&image->shape, geometry->dimensions, at) <= margin_of(&image->shape))
            return image;
    }
    return NULL;
}

const oracle_image *oracle_solid_at(const oracle_geometry *geometry, const double at[3])
{
    const oracle_image *last = last_around(geometry, at);
    if (last)
        return last->shape.invert ? NULL : last;
    return geometry->background;
}

/* Appends t if it lies on the leg. That leaves out the NaN and infinities of a leg that misses. */
static void add_break(double *breaks, int *count, double t)
{
    if (t > 0 && t < 0.5)
        breaks[(*count)++] = t;
}

static void add_breaks(const oracle_body *shape, const oracle_leg *leg, double *breaks, int *count)
{
    const double margin = margin_of(shape);
    if (shape->shape == ORACLE_FACETS) {
        for (int64_t k = 0; k < shape->facet_count; k++)
            add_break(breaks, count, oracle_meet_facet(shape, k, leg->start, leg->step));
        return;
    }
    if (shape->shape == ORACLE_BOX) {
        for (int a = 0; a < 3; a++) {
            add_break(breaks, count, (shape->from[a] - margin - leg->start[a]) / leg->step[a]);
            add_break(breaks, count, (shape->to[a] + margin - leg->start[a]) / leg->step[a]);
        }
        return;
    }
    double offset[3];
    double step[3] = {leg->step[0], leg->step[1], leg->step[2]};
    subtract(leg->start, shape->center, offset);
    if (shape->shape == ORACLE_CYLINDER) {
        const double height = remove_axial(shape, offset);
        const double climb = remove_axial(shape, step);
        add_break(breaks, count, (half_length(shape) + margin - height) / climb);
        add_break(breaks, count, (-half_length(shape) - margin - height) / climb);
    }
    const double closest = -dot(offset, step) / dot(step, step);
    for (int k = 0; k < 3; k++)
        offset[k] += closest * step[k];
    const double half_chord =
        sqrt((pow(shape->radius + margin, 2) - dot(offset, offset)) / dot(step, step));
    add_break(breaks, count, closest - half_chord);
    add_break(breaks, count, closest + half_chord);
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

int oracle_split_leg(const oracle_geometry *geometry, const oracle_leg *leg)
{
    const double length = sqrt(dot(leg->step, leg->step));
    int count = 0;
    for (int i = 0; i < geometry->image_count; i++) {
        const oracle_body *shape = &geometry->images[i].shape;
        if (fabs(outside_by(shape, geometry->dimensions, leg->start)) < length)
            add_breaks(shape, leg, geometry->breaks, &count);
    }
    if (count > 1)
        qsort(geometry->breaks, (size_t)count, sizeof(double), compare_doubles);
    geometry->breaks[count] = 0.5;
    return count + 1;
}

static void point_on(const oracle_leg *leg, double t, double at[3])
{
    for (int k = 0; k < 3; k++)
        at[k] = leg->start[k] + t * leg->step[k];
}

/* The surface at t belongs to the later of the bodies on its two sides. Looking a little to each
 * side keeps rounding from choosing between two bodies that meet there. */
static const oracle_image *surface_at(const oracle_geometry *geometry, const oracle_leg *leg,
                                      double t)
{
    double before[3];
    double after[3];
    point_on(leg, t - graze, before);
    point_on(leg, t + graze, after);
    const oracle_image *left = last_around(geometry, before);
    const oracle_image *entered = last_around(geometry, after);
    if (left && left->shape.invert && (!entered || left->body > entered->body))
        return left;
    return oracle_solid_at(geometry, after);
}

/* Where the leg's first solid stretch starts, or −1. */
static double first_stretch(const oracle_geometry *geometry, const oracle_leg *leg)
{
    const int pieces = oracle_split_leg(geometry, leg);
    double start = -1;
    for (int piece = 0; piece < pieces; piece++) {
        const double begin = piece > 0 ? geometry->breaks[piece - 1] : 0;
        const double end = geometry->breaks[piece];
        double middle[3];
        point_on(leg, (begin + end) / 2, middle);
        if (!oracle_solid_at(geometry, middle))
            start = -1;
        else if (start < 0)
            start = begin;
        if (start >= 0 && end - start > graze)
            return start;
    }
    return -1;
}

oracle_hit oracle_first_hit(const oracle_geometry *geometry, const oracle_leg *legs, int leg_count)
{
    for (int leg = 0; leg < leg_count; leg++) {
        const double start = first_stretch(geometry, &legs[leg]);
        if (start >= 0)
            return (oracle_hit){surface_at(geometry, &legs[leg], start), 0.5 * leg + start, leg};
    }
    if (leg_count == 1)
        return (oracle_hit){0};
    double end[3];
    point_on(&legs[1], 0.5, end);
    return (oracle_hit){oracle_solid_at(geometry, end), 1, 1};
}
