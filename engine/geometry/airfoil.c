/* Airfoils from Selig's and Lednicer's forms, and from NACA's four digits. */
#include "engine/geometry/geometry.h"
#include "engine/geometry/outline_file.h"

#include "kernels_src/shape.h"

#include <strings.h>

enum { NACA_EDGES = 1024 };

typedef struct {
    double (*at)[2];
    size_t count;
} points;

static pf_interval extent_along_x(points loop, size_t *nose)
{
    pf_interval extent = {HUGE_VAL, -HUGE_VAL};
    for (size_t k = 0; k < loop.count; k++) {
        *nose = loop.at[k][0] < extent.enter ? k : *nose;
        extent =
            (pf_interval){fmin(extent.enter, loop.at[k][0]), fmax(extent.leave, loop.at[k][0])};
    }
    return extent;
}

/* Lednicer's first line counts the points of each surface. */
static pf_status drop_counts(points *loop, const char *name)
{
    const double *counts = loop->at[0];
    const points rest = {loop->at + 1, loop->count - 1};
    size_t nose = 0;
    const pf_interval extent = extent_along_x(rest, &nose);
    const bool add_up = counts[0] + counts[1] == (double)rest.count;
    if (counts[0] < 2 || counts[1] < 2 || !pf_is_whole(counts[0]) || !pf_is_whole(counts[1]) ||
        (extent.leave > 1.5 && (!add_up || nose != 0)))
        return PF_OK;
    if (!add_up)
        return PF_FAIL(PF_ERROR_CASE,
                       "%s announces %g and %g points, but holds %zu; check that the file is "
                       "whole, or remove the line with the counts",
                       name, counts[0], counts[1], rest.count);
    memmove(loop->at, rest.at, rest.count * sizeof *rest.at);
    loop->count--;
    return PF_OK;
}

/* Where a second surface starts that runs the same way as the first, or 0 in a loop. */
static size_t second_surface(points loop)
{
    size_t start = 0;
    const double way = loop.at[loop.count - 1][0] - loop.at[0][0];
    for (size_t k = 1; k < loop.count && fabs(way) > 0.5; k++)
        if ((loop.at[k - 1][0] - loop.at[k][0]) * (way > 0 ? 1 : -1) > 0.5)
            start = k;
    return start;
}

static void reverse(points run)
{
    for (size_t k = 0; k < run.count / 2; k++) {
        for (int a = 0; a < 2; a++) {
            const double kept = run.at[k][a];
            run.at[k][a] = run.at[run.count - 1 - k][a];
            run.at[run.count - 1 - k][a] = kept;
        }
    }
}

/* A file whose x runs from about 0 to about 1 keeps its own axes. */
static pf_status normalize(points loop, const char *name)
{
    size_t nose = 0;
    const pf_interval extent = extent_along_x(loop, &nose);
    if (fabs(extent.enter) < 0.02 && fabs(extent.leave - 1) < 0.02)
        return PF_OK;
    const double origin[2] = {loop.at[nose][0], loop.at[nose][1]};
    for (size_t k = 0; k < 2 * loop.count; k++) {
        double *value = &loop.at[k / 2][k % 2];
        *value = (*value - origin[k % 2]) / (extent.leave - extent.enter);
        if (!(fabs(*value) <= 1))
            return PF_FAIL(PF_ERROR_CASE,
                           "%s is taller than it is long; put the chord along x, in the first "
                           "column, or use shape: polygon",
                           name);
    }
    return PF_OK;
}

/* Files for several elements part them with the point 999 999. */
static pf_status check_one_element(points loop, const char *name)
{
    for (size_t k = 1; k < loop.count; k++)
        if (loop.at[k][0] == 999 && loop.at[k][1] == 999)
            return PF_FAIL(PF_ERROR_CASE,
                           "%s holds several elements, parted by 999 999; give each a file and a "
                           "body of its own",
                           name);
    return PF_OK;
}

/* Only a flat plate may end a chord away from its start. */
static pf_status check_both_surfaces(points loop, const char *name)
{
    const bool is_open = fabs(loop.at[loop.count - 1][0] - loop.at[0][0]) > 0.9;
    for (size_t k = 1; is_open && loop.count > 2 && k < loop.count; k++)
        if (loop.at[k][1] != loop.at[0][1])
            return PF_FAIL(PF_ERROR_CASE,
                           "%s holds only one surface; add the other, or repeat the first point "
                           "at the end if the other is straight",
                           name);
    return PF_OK;
}

pf_status pf_read_airfoil(pf_coordinates *coordinates, const char *bytes, size_t size,
                          const char *name)
{
    PF_TRY(pf_read_points(coordinates, bytes, size, name));
    points loop = {(double(*)[2])coordinates->items, coordinates->count / 2};
    PF_TRY(check_one_element(loop, name));
    PF_TRY(drop_counts(&loop, name));
    coordinates->count = 2 * loop.count;
    PF_TRY(normalize(loop, name));
    const size_t second = second_surface(loop);
    if (second > 0)
        reverse((points){loop.at + second, loop.count - second});
    return check_both_surfaces(loop, name);
}

const char *pf_naca_digits(const char *name)
{
    if (strncasecmp(name, "naca", 4) == 0)
        name += 4 + strspn(name + 4, " -_");
    return strspn(name, "0123456789") == 4 && name[4] == '\0' ? name : NULL;
}

/* The equations of NACA Report 460, whose tail is slightly blunt. */
pf_status pf_naca_outline(pf_coordinates *coordinates, const char *digits)
{
    const double camber = (digits[0] - '0') / 100.0;
    const double crest = (digits[1] - '0') / 10.0;
    const double thickness = (10 * (digits[2] - '0') + digits[3] - '0') / 100.0;
    for (int k = -NACA_EDGES / 2; k <= NACA_EDGES / 2; k++) {
        const double root = pf_sin(M_PI * fabs((double)k) / NACA_EDGES);
        const double x = root * root;
        const double half =
            (k < 0 ? 5 : -5) * thickness *
            (0.2969 * root + x * (-0.1260 + x * (-0.3516 + x * (0.2843 - 0.1015 * x))));
        const double run = x < crest ? crest : 1 - crest;
        const double height = camber * (1 - (x - crest) * (x - crest) / (run * run));
        const double slope = 2 * camber * (crest - x) / (run * run);
        const double cosine = 1 / sqrt(1 + slope * slope);
        PF_TRY(PF_APPEND(coordinates, x - half * slope * cosine));
        PF_TRY(PF_APPEND(coordinates, height + half * cosine));
    }
    return PF_OK;
}
