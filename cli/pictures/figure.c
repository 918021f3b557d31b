/* Lays out a figure's panels and draws them. */
#include "cli/pictures/figure.h"

#include "cli/pictures/guides.h"
#include "cli/pictures/memory_file.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    FIGURE_TITLE_HEIGHT = 30,
    PANEL_TITLE_HEIGHT = 19,
    MARGIN_ABOVE = 8,
    MARGIN_RIGHT = 18,
    LEAST_TITLE_ROOM = 230,
    SHORTEST_SIDE = 44 /* of a plot; one with equal scales is stretched rather than made thinner */
};

/* A panel, measured from its own top left corner. */
typedef struct {
    plot view;
    bool has_image, bar_is_below, is_empty;
    double indent;  /* centres a plot that is narrower than its panel */
    double heading; /* the height of the title and the legend */
    double height;
} layout;

typedef struct {
    size_t columns;
    int panel_width, plot_height;
} grid;

static int bounded(int value, int fallback, int least)
{
    return value == 0 ? fallback : (int)fmin(fmax(value, least), 2000);
}

static void add_pair(extent seen[2], double x, double y)
{
    if (!isfinite(x) || !isfinite(y) || (seen[0].log && x <= 0) || (seen[1].log && y <= 0))
        return;
    extent_add(&seen[0], x);
    extent_add(&seen[1], y);
}

static void add_shapes(extent seen[2], const figure_shapes *shapes)
{
    for (size_t index = 0; index < shapes->count; index++) {
        add_pair(seen, shapes->spans[index].from[0], shapes->spans[index].from[1]);
        add_pair(seen, shapes->spans[index].to[0], shapes->spans[index].to[1]);
    }
}

static void fit_scales(layout *plan, const figure_panel *panel)
{
    extent seen[2] = {extent_empty(&panel->x), extent_empty(&panel->y)};
    bool has_marks = false;
    if (plan->has_image) {
        add_pair(seen, panel->image.min[0], panel->image.min[1]);
        add_pair(seen, panel->image.max[0], panel->image.max[1]);
    }
    for (size_t item = 0; item < panel->curve_count && !plan->has_image; item++) {
        const figure_curve *curve = &panel->curves[item];
        has_marks |= curve->mark != MARK_NONE;
        for (size_t index = 0; index < curve->count; index++)
            add_pair(seen, curve->x[index], curve->y[index]);
    }
    const bool fits_shapes = panel->curve_count == 0 && !plan->has_image;
    for (size_t item = 0; item < panel->shape_count && fits_shapes; item++)
        add_shapes(seen, &panel->shapes[item]);
    const double margin = plan->has_image ? 0 : 0.05;
    plan->is_empty = seen[0].min > seen[0].max;
    plan->view.x = scale_fit(&panel->x, seen[0], has_marks || fits_shapes ? margin : 0);
    plan->view.y = scale_fit(&panel->y, seen[1], margin);
}

static layout measure_panel(const figure_panel *panel, const grid *sizes)
{
    layout plan = {.has_image = image_is_drawable(&panel->image)};
    fit_scales(&plan, panel);
    const double slope =
        (plan.view.y.high - plan.view.y.low) / (plan.view.x.high - plan.view.x.low);
    const double full_width = sizes->panel_width - GUIDE_LEFT - MARGIN_RIGHT;
    double width = full_width;
    double height = sizes->plot_height;
    plan.bar_is_below = sizes->panel_width < 480 || height < 140 ||
                        (panel->equal_scales && slope * full_width < fmax(0.8 * height, 140));
    if (plan.has_image && !plan.bar_is_below)
        width -= GUIDE_BAR_BESIDE - MARGIN_RIGHT;
    if (panel->equal_scales) {
        height = round(fmax(fmin(height, slope * width), SHORTEST_SIDE));
        width = round(fmax(fmin(width, height / slope + 0.5 / slope), SHORTEST_SIDE));
    }
    plan.bar_is_below &= width > 150;
    const double beside =
        plan.has_image && !plan.bar_is_below ? GUIDE_BAR_BESIDE - MARGIN_RIGHT : 0;
    plan.indent =
        floor(fmax(fmin((full_width - width - beside) / 2, full_width - LEAST_TITLE_ROOM), 0));
    plan.heading =
        MARGIN_ABOVE + (panel->title != NULL ? PANEL_TITLE_HEIGHT : 0) +
        GUIDE_LEGEND_ROW * guide_legend(NULL, panel, (point){0, 0}, full_width - plan.indent);
    plan.view.place = (area){GUIDE_LEFT + plan.indent, 0, width, height};
    plan.height = height + GUIDE_BELOW + (plan.has_image && plan.bar_is_below) * GUIDE_BAR_BELOW;
    return plan;
}

static void draw_heading(canvas *page, const figure_panel *panel, point corner, double width)
{
    const double top = corner.y + MARGIN_ABOVE / 2.0;
    canvas_text(page, (point){corner.x + GUIDE_LEFT, top + 13}, panel->title,
                (lettering){.size = 13, .bold = true}, width);
    (void)guide_legend(
        page, panel,
        (point){corner.x + GUIDE_LEFT, top + (panel->title != NULL ? PANEL_TITLE_HEIGHT : 0)},
        width);
}

static void draw_plot(canvas *page, const figure_panel *panel, const layout *plan)
{
    const area place = plan->view.place;
    if (plan->has_image) {
        colour_bar bar;
        colour_bar_fit(&bar, &panel->image);
        plot_image(page, &plan->view, &panel->image, &bar);
        guide_colour_bar(page, place, &bar, &panel->image.bar, plan->bar_is_below);
    } else if (plan->is_empty) {
        canvas_text(page, (point){place.left + place.width / 2, place.top + place.height / 2 + 4},
                    "no data", (lettering){.size = 12, .align = ALIGN_MIDDLE}, place.width);
    } else {
        guide_grid(page, &plan->view, panel);
    }
    for (size_t item = 0; item < panel->shape_count; item++)
        plot_shapes(page, &plan->view, &panel->shapes[item], item);
    for (size_t item = 0; item < panel->curve_count; item++)
        plot_curve(page, &plan->view, &panel->curves[item], item, plan->has_image);
    guide_axes(page, &plan->view, panel);
}

/* Moves each plot to its place, with those of a row level, and returns the figure's height. */
static int arrange(const figure *drawing, const grid *sizes, layout *plans)
{
    double top = drawing->title != NULL ? FIGURE_TITLE_HEIGHT : 0;
    for (size_t first = 0; first < drawing->panel_count; first += sizes->columns) {
        const size_t left = drawing->panel_count - first;
        const size_t count = left < sizes->columns ? left : sizes->columns;
        double heading = 0;
        double height = 0;
        for (size_t index = first; index < first + count; index++) {
            plans[index] = measure_panel(&drawing->panels[index], sizes);
            heading = fmax(heading, plans[index].heading);
            height = fmax(height, plans[index].height);
        }
        for (size_t column = 0; column < count; column++) {
            plans[first + column].view.place.left += (double)column * sizes->panel_width;
            plans[first + column].view.place.top = top + heading;
        }
        top += heading + height;
    }
    return (int)fmax(top, 1);
}

bool figure_draw(const figure *drawing, figure_format format, FILE *stream)
{
    const grid sizes = {(size_t)bounded(drawing->columns, 1, 1),
                        bounded(drawing->panel_width, 640, 240),
                        bounded(drawing->plot_height, 300, 60)};
    layout *plans = NULL;
    if (PF_NEW(plans, drawing->panel_count) != PF_OK)
        return false;
    const int width = (int)sizes.columns * sizes.panel_width;
    const int height = arrange(drawing, &sizes, plans);
    canvas page;
    if (format == FIGURE_PNG)
        canvas_open_png(&page, stream, width, height);
    else
        canvas_open_svg(&page, stream, width, height,
                        drawing->description != NULL ? drawing->description : drawing->title);
    canvas_text(&page, (point){width / 2.0, 21}, drawing->title,
                (lettering){.size = 15, .align = ALIGN_MIDDLE, .bold = true}, width - 16);
    for (size_t index = 0; index < drawing->panel_count; index++) {
        const layout *plan = &plans[index];
        const point corner = {plan->view.place.left - GUIDE_LEFT,
                              plan->view.place.top - plan->heading};
        draw_heading(&page, &drawing->panels[index], corner,
                     sizes.panel_width - GUIDE_LEFT - MARGIN_RIGHT - plan->indent);
        draw_plot(&page, &drawing->panels[index], plan);
    }
    pf_free(plans);
    return canvas_close(&page);
}

int figure_write(const figure *drawing, const char *folder, const char *name)
{
    const char *ending = strrchr(name, '.');
    const bool is_png = ending != NULL && strcasecmp(ending, ".png") == 0;
    memory_file file;
    const bool whole = memory_file_open(&file) &&
                       figure_draw(drawing, is_png ? FIGURE_PNG : FIGURE_SVG, file.stream);
    return memory_file_save(&file, whole, folder, name);
}
