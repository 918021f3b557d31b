#include "cli/pictures/plot.h"

#include <math.h>

/* A curve that turns back along x is thinned to about this many bundles. */
enum { MOST_BUNDLES = 4000 };

typedef struct {
    size_t index;
    point at;
} vertex;

enum { FIRST, LEFTMOST, RIGHTMOST, HIGHEST, LOWEST, LAST, ROLES };

/* Consecutive points, of which only the ends and the extremes are drawn. */
typedef struct {
    vertex kept[ROLES];
    size_t count;
} bundle;

static void bundle_add(bundle *group, vertex next)
{
    vertex *kept = group->kept;
    const bool takes[ROLES] = {
        [LEFTMOST] = next.at.x<kept[LEFTMOST].at.x, [RIGHTMOST] = next.at.x> kept[RIGHTMOST].at.x,
        [HIGHEST] = next.at.y<kept[HIGHEST].at.y, [LOWEST] = next.at.y> kept[LOWEST].at.y,
        [LAST] = true};
    for (int role = 0; role < ROLES; role++)
        if (group->count == 0 || takes[role])
            kept[role] = next;
    group->count++;
}

/* Draws on from `from`, through the kept points in their order, and empties the bundle. */
static void bundle_draw(canvas *page, const plot *view, bundle *group, point from)
{
    vertex current = group->kept[FIRST];
    plot_segment(page, view, from, current.at);
    while (current.index < group->kept[LAST].index) {
        vertex next = group->kept[LAST];
        for (int role = 0; role < ROLES; role++)
            if (group->kept[role].index > current.index && group->kept[role].index < next.index)
                next = group->kept[role];
        plot_segment(page, view, current.at, next.at);
        current = next;
    }
    group->count = 0;
}

static bool runs_one_way(const figure_curve *curve)
{
    bool rises = false;
    bool falls = false;
    double previous = (double)NAN;
    for (size_t index = 0; index < curve->count; index++) {
        rises |= curve->x[index] > previous;
        falls |= curve->x[index] < previous;
        previous = isnan(curve->x[index]) ? previous : curve->x[index];
    }
    return !(rises && falls);
}

/* A bundle is what falls into one column of pixels. A gap narrower than that is not shown. */
static void add_line(canvas *page, const plot *view, const figure_curve *curve)
{
    const size_t least = runs_one_way(curve) ? 1 : curve->count / MOST_BUNDLES;
    bundle group = {0};
    point from = {0};
    bool broken = true;
    for (size_t index = 0; index < curve->count; index++) {
        const point at = plot_point(view, curve->x[index], curve->y[index]);
        if (isnan(at.x + at.y)) {
            broken = true;
            continue;
        }
        if (group.count > 0 && group.count >= least &&
            (least == 0 || fabs(at.x - group.kept[FIRST].at.x) > 1.0 / FIGURE_PNG_DENSITY))
            bundle_draw(page, view, &group, from);
        if (group.count == 0)
            from = broken ? at : group.kept[LAST].at;
        bundle_add(&group, (vertex){index, at});
        broken = false;
    }
    if (group.count > 0)
        bundle_draw(page, view, &group, from);
}

static void add_mark(canvas *page, point at, figure_mark mark, double size)
{
    static const struct {
        int corners;
        double radius, turn;
    } polygons[] = {[MARK_CIRCLE] = {12, 3.3, 0},
                    [MARK_SQUARE] = {4, 4.1, 0.5},
                    [MARK_TRIANGLE] = {3, 4.6, 0},
                    [MARK_DIAMOND] = {4, 4.2, 0},
                    [MARK_DOT] = {6, 1.5, 0}};
    for (int corner = 0; corner <= polygons[mark].corners; corner++) {
        const double angle = 2 * M_PI * (corner + polygons[mark].turn) / polygons[mark].corners;
        const point to = {at.x + size * polygons[mark].radius * sin(angle),
                          at.y - size * polygons[mark].radius * cos(angle)};
        (corner == 0 ? canvas_move : canvas_line)(page, to);
    }
}

/* A mark that would all but hide behind an earlier one is left out. */
static void add_marks(canvas *page, const plot *view, const figure_curve *curve, double size)
{
    const double pitch = curve->count > MOST_BUNDLES ? 3 : 1;
    const size_t columns = (size_t)(view->place.width / pitch) + 2;
    bool *taken = NULL;
    if (PF_NEW(taken, columns * ((size_t)(view->place.height / pitch) + 2)) != PF_OK) {
        page->out_of_memory = true;
        return;
    }
    for (size_t index = 0; index < curve->count; index++) {
        const point at = plot_point(view, curve->x[index], curve->y[index]);
        const point inside = {at.x - view->place.left + 0.5, at.y - view->place.top + 0.5};
        if (!(inside.x >= 0 && inside.x < view->place.width + 1 && inside.y >= 0 &&
              inside.y < view->place.height + 1))
            continue;
        bool *spot = &taken[(size_t)(inside.y / pitch) * columns + (size_t)(inside.x / pitch)];
        if (!*spot)
            add_mark(page, at, curve->mark, size);
        *spot = true;
    }
    pf_free(taken);
}

static pen pen_of(const figure_curve *curve, size_t place)
{
    return (pen){colour_of_ink(curve->ink, place), 1.4, 1, curve->line == LINE_DASHED};
}

void plot_curve(canvas *page, const plot *view, const figure_curve *curve, size_t place,
                bool over_image)
{
    /* Over an image, marks are small so as to hide little, and rimmed so as to show. */
    const double size = over_image ? 0.6 : 1;
    if (over_image && curve->mark != MARK_NONE) {
        add_marks(page, view, curve, size);
        canvas_stroke(page, (pen){COLOUR_PAPER, 1.5, 1, false});
    }
    if (curve->line != LINE_NONE)
        add_line(page, view, curve);
    canvas_stroke(page, pen_of(curve, place));
    if (curve->mark != MARK_NONE)
        add_marks(page, view, curve, size);
    canvas_fill(page, pen_of(curve, place).colour, 1);
}

void plot_curve_sample(canvas *page, point at, const figure_curve *curve, size_t place)
{
    if (curve->line != LINE_NONE)
        canvas_segment(page, (point){at.x - SAMPLE_WIDTH / 2.0, at.y},
                       (point){at.x + SAMPLE_WIDTH / 2.0, at.y});
    canvas_stroke(page, pen_of(curve, place));
    if (curve->mark != MARK_NONE)
        add_mark(page, at, curve->mark, 1);
    canvas_fill(page, pen_of(curve, place).colour, 1);
}
