#include "oracle/facets.h"

#include <math.h>

typedef struct {
    double corners[3][3]; /* from the point that asks */
    double normal[3];     /* outward, of length 1; NaN without an area */
    double height;        /* of that point above the plane */
} view;

static double triple(const double a[3], const double b[3], const double c[3])
{
    double sum = 0;
    for (int k = 0; k < 3; k++)
        sum += a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]);
    return sum;
}

static double norm(const double v[3])
{
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

static void edge_of(const view *facet, int corner, double edge[3])
{
    for (int a = 0; a < 3; a++)
        edge[a] = facet->corners[(corner + 1) % 3][a] - facet->corners[corner][a];
}

static view view_from(const oracle_body *shape, int64_t index, const double at[3])
{
    view facet = {.height = 0};
    shape->facet(shape->facet_context, index, facet.corners);
    for (int k = 0; k < 9; k++)
        facet.corners[k / 3][k % 3] += shape->center[k % 3] - at[k % 3];
    double edges[2][3];
    edge_of(&facet, 0, edges[0]);
    edge_of(&facet, 1, edges[1]);
    for (int a = 0; a < 3; a++)
        facet.normal[a] = triple((double[]){a == 0, a == 1, a == 2}, edges[0], edges[1]);
    const double length = norm(facet.normal);
    for (int a = 0; a < 3; a++) {
        facet.normal[a] /= length;
        facet.height -= facet.normal[a] * facet.corners[0][a];
    }
    return facet;
}

/* How far the foot of `point` lies beyond the lines of the edges. */
static double beyond_rim(const view *facet, const double point[3])
{
    double most = -HUGE_VAL;
    for (int k = 0; k < 3; k++) {
        double edge[3];
        double offset[3];
        edge_of(facet, k, edge);
        for (int a = 0; a < 3; a++)
            offset[a] = point[a] - facet->corners[k][a];
        most = fmax(most, triple(facet->normal, offset, edge) / norm(edge));
    }
    return most;
}

static double climb(const view *facet, const double step[3])
{
    return facet->normal[0] * step[0] + facet->normal[1] * step[1] + facet->normal[2] * step[2];
}

static double meet(const view *facet, const double step[3], double slack)
{
    const double t = -facet->height / climb(facet, step);
    const double point[3] = {t * step[0], t * step[1], t * step[2]};
    return isfinite(t) && beyond_rim(facet, point) <= slack ? t : (double)NAN;
}

/* Counts exits less entries along a direction that no real edge lines up with. */
double oracle_outside_facets(const oracle_body *shape, int dimensions, const double at[3])
{
    const double direction[3] = {0.7548776662, 0.5698402910, dimensions == 3 ? 0.3247179572 : 0};
    double nearest = HUGE_VAL;
    int winding = 0;
    for (int64_t k = 0; k < shape->facet_count; k++) {
        const view facet = view_from(shape, k, at);
        if (fabs(facet.height) < nearest)
            nearest = fmin(nearest, fmax(fabs(facet.height), beyond_rim(&facet, (double[3]){0})));
        if (facet.height * climb(&facet, direction) < 0 && meet(&facet, direction, 0) > 0)
            winding += facet.height < 0 ? 1 : -1;
    }
    return winding != 0 ? -nearest : nearest;
}

double oracle_meet_facet(const oracle_body *shape, int64_t index, const double start[3],
                         const double step[3])
{
    const view facet = view_from(shape, index, start);
    return meet(&facet, step, 1e-9);
}
