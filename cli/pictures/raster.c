/* The canvas that paints pixels and writes PNG. A pixel's coverage comes from its centre's distance
 * to the shape. A whole path is gathered before it is blended, so joints are no darker. */
#include "cli/pictures/canvas.h"
#include "cli/pictures/font.h"

#include <math.h>
#include <string.h>

/* Pixels first <= i < end along one axis. */
typedef struct {
    int first, end;
} stretch;

static stretch stretch_over(double a, double b, double margin, int limit)
{
    return (stretch){(int)fmin(fmax(fmin(a, b) - margin, 0), limit),
                     (int)fmin(fmax(fmax(a, b) + margin + 1, 0), limit)};
}

static point in_pixels(point at)
{
    return (point){at.x * FIGURE_PNG_DENSITY, at.y * FIGURE_PNG_DENSITY};
}

static point between(point from, point to, double share)
{
    return (point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static double within_unit(double value)
{
    if (value < 0)
        return 0;
    return value < 1 ? value : 1;
}

/* `depth` is how far the pixel's centre lies inside the shape. */
static void cover(canvas *page, int column, int row, double depth)
{
    uint8_t *coverage = &page->coverage[(size_t)row * (size_t)page->sheet.columns + (size_t)column];
    const uint8_t share = (uint8_t)(255 * within_unit(depth + 0.5));
    if (share > *coverage)
        *coverage = share;
}

static void cover_segment(canvas *page, point from, point to, double radius)
{
    const point along = {to.x - from.x, to.y - from.y};
    const double square = fmax(along.x * along.x + along.y * along.y, 1e-12);
    const double reach = radius + 1;
    const stretch rows = stretch_over(from.y, to.y, reach, page->sheet.rows);
    for (int row = rows.first; row < rows.end; row++) {
        const double y = row + 0.5 - from.y;
        const bool level = fabs(along.y) < 1;
        const double enters = level ? 0 : within_unit((y - reach) / along.y);
        const double leaves = level ? 1 : within_unit((y + reach) / along.y);
        const stretch columns = stretch_over(from.x + enters * along.x, from.x + leaves * along.x,
                                             reach, page->sheet.columns);
        for (int column = columns.first; column < columns.end; column++) {
            const double x = column + 0.5 - from.x;
            const double share = within_unit((x * along.x + y * along.y) / square);
            const point away = {x - share * along.x, y - share * along.y};
            cover(page, column, row, radius - sqrt(away.x * away.x + away.y * away.y));
        }
    }
}

/* `phase` is the length drawn since the latest dash began. */
static void cover_dashes(canvas *page, point from, point to, double radius, double *phase)
{
    const double dash = DASH_LENGTH * FIGURE_PNG_DENSITY;
    const double period = (DASH_LENGTH + DASH_GAP) * FIGURE_PNG_DENSITY;
    const double length = hypot(to.x - from.x, to.y - from.y);
    for (int index = 0; length > 0 && index * period - *phase < length; index++) {
        const double start = index * period - *phase;
        if (start + dash > 0)
            cover_segment(page, between(from, to, within_unit(start / length)),
                          between(from, to, within_unit((start + dash) / length)), radius);
    }
    *phase = fmod(*phase + length, period);
}

static void path_bounds(const canvas *page, const path_point *points, size_t count, double margin,
                        stretch *columns, stretch *rows)
{
    point low = in_pixels(points[0].at);
    point high = low;
    for (size_t index = 1; index < count; index++) {
        const point at = in_pixels(points[index].at);
        low = (point){fmin(low.x, at.x), fmin(low.y, at.y)};
        high = (point){fmax(high.x, at.x), fmax(high.y, at.y)};
    }
    *columns = stretch_over(low.x, high.x, margin, page->sheet.columns);
    *rows = stretch_over(low.y, high.y, margin, page->sheet.rows);
}

static uint8_t mix(uint8_t under, uint8_t over, double share)
{
    return (uint8_t)lrint(under + share * (over - under));
}

static void blend_coverage(canvas *page, colour paint, double opacity, double margin)
{
    stretch columns;
    stretch rows;
    path_bounds(page, page->path.items, page->path.count, margin, &columns, &rows);
    for (int row = rows.first; row < rows.end; row++)
        for (int column = columns.first; column < columns.end; column++) {
            const size_t at = (size_t)row * (size_t)page->sheet.columns + (size_t)column;
            if (page->coverage[at] == 0)
                continue;
            const double share = opacity * page->coverage[at] / 255;
            colour *pixel = &page->sheet.pixels[at];
            *pixel =
                (colour){mix(pixel->red, paint.red, share), mix(pixel->green, paint.green, share),
                         mix(pixel->blue, paint.blue, share)};
            page->coverage[at] = 0;
        }
}

static void stroke(canvas *page, pen line)
{
    const double radius = line.width * FIGURE_PNG_DENSITY / 2;
    const path_point *points = page->path.items;
    double phase = 0;
    for (size_t index = 1; index < page->path.count; index++) {
        const point from = in_pixels(points[index - 1].at);
        const point to = in_pixels(points[index].at);
        if (points[index].starts)
            phase = 0;
        else if (line.dashed)
            cover_dashes(page, from, to, radius, &phase);
        else
            cover_segment(page, from, to, radius);
    }
    blend_coverage(page, line.colour, line.opacity, radius + 1);
}

static double depth_in_polygon(const path_point *corners, size_t count, point at)
{
    double depth = HUGE_VAL;
    for (size_t index = 0; index < count; index++) {
        const point from = in_pixels(corners[index].at);
        const point to = in_pixels(corners[(index + 1) % count].at);
        const point side = {to.x - from.x, to.y - from.y};
        const double length = sqrt(side.x * side.x + side.y * side.y);
        if (length > 1e-9)
            depth = fmin(depth, (side.x * (at.y - from.y) - side.y * (at.x - from.x)) / length);
    }
    return isfinite(depth) ? depth : -1;
}

static void fill(canvas *page, colour paint, double opacity)
{
    for (size_t first = 0, end = 1; first < page->path.count; first = end++) {
        while (end < page->path.count && !page->path.items[end].starts)
            end++;
        const path_point *corners = &page->path.items[first];
        stretch columns;
        stretch rows;
        path_bounds(page, corners, end - first, 1, &columns, &rows);
        for (int row = rows.first; row < rows.end; row++)
            for (int column = columns.first; column < columns.end; column++)
                cover(page, column, row,
                      depth_in_polygon(corners, end - first, (point){column + 0.5, row + 0.5}));
    }
    blend_coverage(page, paint, opacity, 1);
}

static void write_text(canvas *page, point baseline, const char *text, lettering style)
{
    font_trace(page, baseline, text, style);
    canvas_stroke(page, (pen){COLOUR_TEXT, style.size * (style.bold ? 0.125 : 0.088), 1, false});
}

static size_t cell_under(int pixel, stretch pixels, int cells)
{
    return (size_t)((pixel - pixels.first + 0.5) * cells / (pixels.end - pixels.first));
}

static void paint_image(canvas *page, area place, const bitmap *image)
{
    const point low = in_pixels((point){place.left, place.top});
    const point high = in_pixels((point){place.left + place.width, place.top + place.height});
    const stretch columns = stretch_over(low.x + 0.5, high.x - 0.5, 0, page->sheet.columns);
    const stretch rows = stretch_over(low.y + 0.5, high.y - 0.5, 0, page->sheet.rows);
    for (int row = rows.first; row < rows.end; row++) {
        const colour *from =
            &image->pixels[cell_under(row, rows, image->rows) * (size_t)image->columns];
        colour *to = &page->sheet.pixels[(size_t)row * (size_t)page->sheet.columns];
        for (int column = columns.first; column < columns.end; column++)
            to[column] = from[cell_under(column, columns, image->columns)];
    }
}

static void finish(canvas *page)
{
    page->out_of_memory = !bitmap_encode(&page->sheet, page->stream);
}

void canvas_open_png(canvas *page, FILE *stream, int width, int height)
{
    static const canvas_calls calls = {stroke, fill, write_text, paint_image, finish};
    *page = (canvas){.calls = &calls,
                     .stream = stream,
                     .sheet = {NULL, width * FIGURE_PNG_DENSITY, height * FIGURE_PNG_DENSITY}};
    const size_t pixels = (size_t)page->sheet.columns * (size_t)page->sheet.rows;
    if (PF_NEW(page->sheet.pixels, pixels) == PF_OK && PF_NEW(page->coverage, pixels) == PF_OK)
        memset(page->sheet.pixels, COLOUR_PAPER.red, pixels * sizeof(colour));
    else
        page->out_of_memory = true;
}
