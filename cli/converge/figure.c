/* A panel for each result: its values against the cell, with the fitted curve and the band. */
#include "cli/converge/study.h"

#include "cli/pictures/figure.h"

#include <math.h>
#include <string.h>

enum { MOST_PANELS = 12, CURVE_POINTS = 33, CURVES = 4 };

typedef struct {
    phrase title;
    phrase fit_label;
    double fit[2][CURVE_POINTS];
    double band[2][2];
    double noise[2][3 * GRIDS]; /* for each grid, two ends and a gap */
    figure_curve curves[CURVES];
} sketch;

static void trace(sketch *drawn, const study_result *result, const double cells[GRIDS])
{
    const grid_estimate *estimate = &result->estimate;
    for (int point = 0; point < CURVE_POINTS; point++) {
        const double share = point / (CURVE_POINTS - 1.0);
        drawn->fit[0][point] = share * cells[COARSE];
        drawn->fit[1][point] =
            estimate->extrapolated +
            (result->values[COARSE] - estimate->extrapolated) * pow(share, estimate->order);
    }
    for (int end = 0; end < 2; end++) {
        drawn->band[0][end] = 0;
        drawn->band[1][end] = result->values[FINE] + (2 * end - 1) * estimate->band;
    }
    for (int point = 0; point < 3 * GRIDS; point++) {
        const double sides[] = {-1, 1, (double)NAN};
        drawn->noise[0][point] = cells[point / 3];
        drawn->noise[1][point] =
            result->values[point / 3] + sides[point % 3] * result->noise[point / 3];
    }
}

static figure_panel panel_of(sketch *drawn, const study_result *result, const double cells[GRIDS])
{
    trace(drawn, result, cells);
    size_t count = 0;
    drawn->title =
        phrase_of("%.100s: %s", result->name, grid_verdict_name(result->estimate.verdict));
    drawn->fit_label = phrase_of("order %.2f", result->estimate.order);
    drawn->curves[count++] = (figure_curve){NULL, drawn->noise[0], drawn->noise[1],
                                            PF_COUNT_OF(drawn->noise[0]), .ink = INK_BLUE};
    drawn->curves[count++] =
        (figure_curve){"runs", cells, result->values, GRIDS, INK_BLUE, LINE_NONE, MARK_CIRCLE};
    if (!isnan(result->estimate.order))
        drawn->curves[count++] =
            (figure_curve){drawn->fit_label.text, drawn->fit[0], drawn->fit[1],
                           CURVE_POINTS,          INK_GREY,      .line = LINE_DASHED};
    if (!isnan(result->estimate.band))
        drawn->curves[count++] = (figure_curve){"error band",  drawn->band[0], drawn->band[1], 2,
                                                INK_VERMILION, LINE_SOLID,     MARK_DIAMOND};
    return (figure_panel){.title = drawn->title.text,
                          .x = {"cell", .min = -0.06 * cells[COARSE], .max = 1.06 * cells[COARSE]},
                          .y = {.label = result->statistic},
                          .curves = drawn->curves,
                          .curve_count = count};
}

int study_draw(const study *work)
{
    double cells[GRIDS];
    for (int grid = 0; grid < GRIDS; grid++)
        cells[grid] = work->grids[grid].cell;
    sketch sketches[MOST_PANELS];
    figure_panel panels[MOST_PANELS];
    size_t count = 0;
    for (; count < MOST_PANELS && count < work->results.count; count++)
        panels[count] = panel_of(&sketches[count], &work->results.items[count], cells);
    const phrase title = count < work->results.count
                             ? phrase_of("The first %zu of %zu results", count, work->results.count)
                             : (phrase){"Results on three grids"};
    const figure drawing = {title.text,
                            "Each result against the cell of level 0",
                            panels,
                            count,
                            .columns = count < 3 ? (int)count : 3,
                            .panel_width = 400,
                            .plot_height = 200};
    return figure_write(&drawing, work->asked.folder, STUDY_FIGURE);
}
