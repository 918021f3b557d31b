#include "cli/pictures/plot.h"

#include <math.h>

point plot_point(const plot *view, double x, double y)
{
    return (point){view->place.left + view->place.width * scale_share(&view->x, x),
                   view->place.top + view->place.height * (1 - scale_share(&view->y, y))};
}

/* Narrows the shares of a line, from `start` over `change`, to where it is between two bounds. */
static void narrow(double shares[2], double start, double change, double low, double length)
{
    const double slack = 0.01;
    const double before = low - slack - start;
    const double after = low + length + slack - start;
    if (change != 0) {
        shares[0] = fmax(shares[0], fmin(before / change, after / change));
        shares[1] = fmin(shares[1], fmax(before / change, after / change));
    } else if (before > 0 || after < 0) {
        shares[1] = -1;
    }
}

void plot_segment(canvas *page, const plot *view, point from, point to)
{
    const point change = {to.x - from.x, to.y - from.y};
    if (isnan(change.x + change.y))
        return;
    double shares[2] = {0, 1};
    narrow(shares, from.x, change.x, view->place.left, view->place.width);
    narrow(shares, from.y, change.y, view->place.top, view->place.height);
    if (shares[0] <= shares[1])
        canvas_segment(
            page, (point){from.x + shares[0] * change.x, from.y + shares[0] * change.y},
            (point){to.x - (1 - shares[1]) * change.x, to.y - (1 - shares[1]) * change.y});
}

/* Areas end on whole pixels, so that no seam shows where two of them meet. */
static double snap(double length)
{
    return round(length * FIGURE_PNG_DENSITY) / FIGURE_PNG_DENSITY;
}

static void add_area(canvas *page, area limit, point a, point b)
{
    const double left = snap(fmax(fmin(a.x, b.x), limit.left));
    const double top = snap(fmax(fmin(a.y, b.y), limit.top));
    const double right = snap(fmin(fmax(a.x, b.x), limit.left + limit.width));
    const double bottom = snap(fmin(fmax(a.y, b.y), limit.top + limit.height));
    if (left < right && top < bottom)
        canvas_rectangle(page, (area){left, top, right - left, bottom - top});
}

static void add_span(canvas *page, const plot *view, const figure_span *span,
                     figure_shape_kind kind)
{
    const point a = plot_point(view, span->from[0], span->from[1]);
    const point b = plot_point(view, span->to[0], span->to[1]);
    const point corners[] = {a, {b.x, a.y}, b, {a.x, b.y}};
    if (isnan(a.x + a.y + b.x + b.y))
        return;
    if (kind == SHAPE_LINES)
        plot_segment(page, view, a, b);
    else if (kind != SHAPE_RECTANGLES)
        add_area(page, view->place, a, b);
    else
        for (int side = 0; side < 4; side++)
            plot_segment(page, view, corners[side], corners[(side + 1) % 4]);
}

static void add_spans(canvas *page, const plot *view, const figure_shapes *shapes)
{
    for (size_t index = 0; index < shapes->count; index++)
        add_span(page, view, &shapes->spans[index], shapes->kind);
}

static void paint_shapes(canvas *page, const figure_shapes *shapes, size_t place)
{
    const colour paint = colour_of_ink(shapes->ink, place);
    if (shapes->kind == SHAPE_SHADED_RECTANGLES)
        canvas_fill(page, paint, 0.14);
    else if (shapes->kind == SHAPE_FILLED_RECTANGLES)
        canvas_fill(page, paint, 0.6);
    else
        canvas_stroke(page, (pen){paint, 0.8, shapes->is_faint ? 0.35 : 1, shapes->dashed});
}

void plot_shapes(canvas *page, const plot *view, const figure_shapes *shapes, size_t place)
{
    if (shapes->rimmed) {
        add_spans(page, view, shapes);
        canvas_stroke(page, (pen){COLOUR_PAPER, 2, 0.55, false});
    }
    add_spans(page, view, shapes);
    paint_shapes(page, shapes, place);
}

void plot_shapes_sample(canvas *page, point at, const figure_shapes *shapes, size_t place)
{
    const double left = at.x - SAMPLE_WIDTH / 2.0;
    if (shapes->kind == SHAPE_LINES)
        canvas_segment(page, (point){left, at.y}, (point){left + SAMPLE_WIDTH, at.y});
    else
        canvas_rectangle(page, (area){left, at.y - 5, SAMPLE_WIDTH, 10});
    paint_shapes(page, shapes, place);
}
