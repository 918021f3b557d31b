/* A path is cut wherever it meets a surface or a plane between the finest cells, and each piece is
 * what its middle is. */
#include "oracle/light.h"

#include <math.h>

static const double graze = 1e-6;

/* The points start + t·direction for 0 <= t <= length. */
typedef struct {
    double start[3];
    double direction[3];
    double length;
} path;

static void point_on(const path *line, double t, double at[3])
{
    for (int a = 0; a < 3; a++)
        at[a] = line->start[a] + t * line->direction[a];
}

static double distance_between(const double a[3], const double b[3])
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static path path_between(const double from[3], const double to[3])
{
    path line = {{from[0], from[1], from[2]}, {1, 0, 0}, distance_between(from, to)};
    for (int a = 0; a < 3 && line.length > 0; a++)
        line.direction[a] = (to[a] - from[a]) / line.length;
    return line;
}

/* The part from t = skip on that lies in the domain. */
static path inside_domain(const oracle_light *light, const path *line, double skip)
{
    double first = skip;
    double last = line->length;
    for (int a = 0; a < light->dimensions; a++) {
        const double low = -line->start[a] / line->direction[a];
        const double high = (light->size[a] - line->start[a]) / line->direction[a];
        if (line->direction[a] != 0) {
            first = fmax(first, fmin(low, high));
            last = fmin(last, fmax(low, high));
        } else if (line->start[a] < 0 || line->start[a] >= light->size[a]) {
            last = 0;
        }
    }
    path part = *line;
    point_on(line, first, part.start);
    part.length = fmax(last - first, 0);
    return part;
}

static double fixed_depth(const oracle_light *light, const path *whole)
{
    const path line = inside_domain(light, whole, 0);
    oracle_leg leg;
    for (int a = 0; a < 3; a++) {
        leg.start[a] = line.start[a];
        leg.step[a] = 2 * line.length * line.direction[a];
    }
    const int pieces = oracle_split_leg(light->geometry, &leg);
    double depth = 0;
    int body_before = -1;
    for (int piece = 0; piece < pieces; piece++) {
        const double begin = piece > 0 ? 2 * line.length * light->geometry->breaks[piece - 1] : 0;
        const double length = 2 * line.length * light->geometry->breaks[piece] - begin;
        double middle[3];
        point_on(&line, begin + length / 2, middle);
        const oracle_image *image = oracle_solid_at(light->geometry, middle);
        const oracle_material *material = image ? &light->materials[image->body] : NULL;
        depth += material ? 0 : length * light->absorption;
        if (length < graze)
            continue;
        if (material && !material->transparent)
            return HUGE_VAL;
        if (material)
            depth += length * material->absorption -
                     (image->body == body_before ? 0 : log(material->transmittance));
        body_before = image ? image->body : -1;
    }
    return depth;
}

static double species_depth(const oracle_light *light, const path *whole, double skip)
{
    const path line = inside_domain(light, whole, skip);
    const double cell = ldexp(1, 1 - light->levels);
    double planes[3]; /* the next along each axis, in cells */
    for (int a = 0; a < 3; a++)
        planes[a] = floor(line.start[a] / cell) + (line.direction[a] > 0);
    double depth = 0;
    double t = 0;
    while (t < line.length) {
        double end = line.length;
        int crossed = -1;
        for (int a = 0; a < 3; a++) {
            const double crossing = (planes[a] * cell - line.start[a]) / line.direction[a];
            if (line.direction[a] != 0 && crossing < end) {
                end = crossing;
                crossed = a;
            }
        }
        if (crossed >= 0)
            planes[crossed] += copysign(1, line.direction[crossed]);
        double middle[3];
        point_on(&line, (t + end) / 2, middle);
        depth += end > t ? (end - t) * light->attenuation(light->context, middle) : 0;
        t = fmax(t, end);
    }
    return depth;
}

/* A cell that a path starts in the centre of. Its size is 0 for a point. */
typedef struct {
    const oracle_light *light;
    const double *center;
    double size;
} target;

/* Behind finer cells, a beam along an axis has the mean depth of their columns. */
static double species_depth_across(const target *cell, const path *line, double skip)
{
    const oracle_light *light = cell->light;
    const double finest = ldexp(1, 1 - light->levels);
    const int side = (int)(cell->size / finest);
    const int columns = light->dimensions == 3 ? side * side : side;
    double sum = 0;
    for (int column = 0; column < columns; column++) {
        path shifted = *line;
        for (int a = 0, rest = column; a < light->dimensions; a++)
            if (line->direction[a] == 0) {
                shifted.start[a] += (rest % side + 0.5) * finest - cell->size / 2;
                rest /= side;
            }
        sum += species_depth(light, &shifted, skip);
    }
    return sum / columns;
}

static double transmission(const target *cell, const path *line)
{
    const oracle_light *light = cell->light;
    const double *along = line->direction;
    const double half = cell->size / 2 / fmax(fmax(fabs(along[0]), fabs(along[1])), fabs(along[2]));
    const double lead = fmin(half, line->length);
    const double fixed = fmax(fixed_depth(light, line) - lead * light->absorption, 0);
    const bool swept = cell->size > 0 && isinf(line->length) &&
                       (along[0] != 0) + (along[1] != 0) + (along[2] != 0) == 1;
    const double species =
        swept ? species_depth_across(cell, line, lead) : species_depth(light, line, lead);
    const double own =
        half > 0
            ? (light->absorption + light->attenuation(light->context, cell->center)) * (lead + half)
            : 0;
    return exp(-fixed - species) * (own > 0 ? -expm1(-own) / own : 1);
}

static path path_to(const oracle_source *source, const double at[3])
{
    const double *along = source->direction;
    const path beam = {{at[0], at[1], at[2]}, {-along[0], -along[1], -along[2]}, HUGE_VAL};
    return source->type == PF_SOURCE_BEAM ? beam : path_between(at, source->from);
}

double oracle_depth_at(const oracle_light *light, const oracle_source *source, const double at[3])
{
    const path line = path_to(source, at);
    return fixed_depth(light, &line) + species_depth(light, &line, 0);
}

/* P_degree(cos θ), from its Fourier series. */
static double legendre(int degree, double angle, double *slope)
{
    double factor = 1;
    for (int k = 1; k <= degree; k++)
        factor *= (k - 0.5) / k;
    double value = 0;
    *slope = 0;
    for (int k = 0; k <= degree; k++) {
        value += factor * cos((degree - 2 * k) * angle);
        *slope -= factor * (degree - 2 * k) * sin((degree - 2 * k) * angle);
        factor *= (k + 0.5) / (k + 1) * (degree - k) / (degree - k - 0.5);
    }
    return value;
}

static double gauss_node(int index, int count, double *weight)
{
    double angle = M_PI * (index + 0.75) / (count + 0.5);
    double slope = 1;
    for (int round = 0; round < 5; round++) {
        const double value = legendre(count, angle, &slope);
        angle -= value / slope;
    }
    *weight = 2 / (slope * slope);
    return cos(angle);
}

static double least_distance(const target *cell, const oracle_source *source)
{
    const oracle_light *light = cell->light;
    const double size = cell->size > 0 ? cell->size : 1e-6;
    if (source->type == PF_SOURCE_LINE)
        return size * (light->dimensions == 3 ? 0.2836 : 0.1839);
    return size * (light->dimensions == 3 ? 0.3610 : 0.2836);
}

/* With s along the lamp from the target's foot, ds/r² = dθ/ρ, and ds/r = d asinh(s/ρ). */
static double from_line(const target *cell, const oracle_source *source)
{
    const bool flat = cell->light->dimensions == 2;
    const path lamp = path_between(source->from, source->to);
    double foot = 0;
    for (int a = 0; a < 3; a++)
        foot += (cell->center[a] - lamp.start[a]) * lamp.direction[a];
    double nearest[3];
    point_on(&lamp, foot, nearest);
    const double beyond = fmax(fmax(-foot, foot - lamp.length), 0);
    const double least = sqrt(fmax(pow(least_distance(cell, source), 2) - beyond * beyond, 0));
    const double rho = fmax(distance_between(nearest, cell->center), fmax(least, 1e-4 * beyond));
    double (*const variable)(double) = flat ? asinh : atan;
    const double first = variable(-foot / rho);
    const double half = (variable((lamp.length - foot) / rho) - first) / 2;
    double sum = 0;
    for (int k = 0; k < source->points; k++) {
        double weight = 0;
        const double x = gauss_node(k, source->points, &weight);
        const double w = tan(half / 2) * x;
        const double s = flat ? sinh(first + half + half * x) : tan(first + half + 2 * atan(w));
        weight *= flat ? half / (2 * M_PI) : 2 * tan(half / 2) / (1 + w * w) / (4 * M_PI * rho);
        double point[3];
        point_on(&lamp, foot + rho * s, point);
        const path line = path_between(cell->center, point);
        sum += weight * transmission(cell, &line);
    }
    return sum / lamp.length;
}

static double from_source(const target *cell, const oracle_source *source)
{
    if (source->type == PF_SOURCE_LINE)
        return from_line(cell, source);
    const path line = path_to(source, cell->center);
    const double r = fmax(line.length, least_distance(cell, source));
    const double area = cell->light->dimensions == 3 ? 4 * M_PI * r * r : 2 * M_PI * r;
    return transmission(cell, &line) / (source->type == PF_SOURCE_BEAM ? 1 : area);
}

static double from_all(const target *cell)
{
    double sum = 0;
    for (int k = 0; k < cell->light->source_count; k++)
        sum += cell->light->sources[k].power * from_source(cell, &cell->light->sources[k]);
    return sum;
}

double oracle_fluence_at(const oracle_light *light, const double at[3])
{
    return from_all(&(target){light, at, 0});
}

double oracle_fluence_in(const oracle_light *light, int level, const double center[3])
{
    return from_all(&(target){light, center, ldexp(1, -level)});
}
