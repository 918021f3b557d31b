/* The three figures of the sweeps. */
#include "cli/console.h"
#include "cli/pictures/figure.h"
#include "cli/verify/transmission/report.h"
#include "runtime/base/memory.h"

#include <math.h>
#include <stdio.h>

enum { MOST_CURVES = 8, PANEL_WIDTH = 480, PLOT_HEIGHT = 240 };

/* Holds the numbers of one figure's curves. */
typedef struct {
    const audit *found;
    const char *folder;
    int used;
    double x[MOST_CURVES][MOST_POINTS], y[MOST_CURVES][MOST_POINTS];
} easel;

typedef double reading(const specimen *point);

static double result_of(const specimen *point)
{
    return (double)point->result;
}

static double reference_of(const specimen *point)
{
    return point->verdict.reference;
}

static double error_of(const specimen *point)
{
    return point->verdict.error;
}

/* From a point of the transmission, as a program would get it in FP32. */
static double naive_removed(const specimen *point)
{
    return (double)(1 - point->result);
}

static double naive_error(const specimen *point)
{
    return oracle_judge(ORACLE_REMOVED, &point->pixel, 1 - point->result).error;
}

static double naive_inverse_error(const specimen *point)
{
    const float naive = -logf(1 - point->pixel.given[GIVEN_REMOVED]);
    return oracle_judge(ORACLE_INVERSE, &point->pixel, naive).error;
}

static figure_curve trace(easel *on, const char *label, suite_id sweep, oracle_quantity quantity,
                          reading *read)
{
    const size_t count = (size_t)on->found->settings.points;
    const specimen *points = on->found->points[sweep][quantity];
    double *x = on->x[on->used];
    double *y = on->y[on->used++];
    for (size_t index = 0; index < count; index++) {
        x[index] =
            (double)points[index].pixel.given[sweep == SUITE_INVERSE ? GIVEN_REMOVED : GIVEN_DEPTH];
        y[index] = read(&points[index]);
    }
    figure_curve curve = {.label = label, .x = x, .y = y, .count = count};
    if (read == reference_of) {
        curve.ink = INK_BLACK;
        curve.line = LINE_DASHED;
    }
    return curve;
}

static figure_panel panel_of(figure_axis x, figure_axis y, const figure_curve *curves, size_t count)
{
    return (figure_panel){.x = x, .y = y, .curves = curves, .curve_count = count};
}

static int write_both(easel *on, const char *stem, const char *title, const figure_panel *panels,
                      size_t count)
{
    const figure drawing = {.title = title,
                            .description = title,
                            .panels = panels,
                            .panel_count = count,
                            .columns = count == 3 ? 3 : 2,
                            .panel_width = PANEL_WIDTH,
                            .plot_height = PLOT_HEIGHT};
    static const char *const endings[] = {"svg", "png"};
    on->used = 0;
    for (size_t index = 0; index < PF_COUNT_OF(endings); index++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%s.%s", stem, endings[index]);
        EXIT_TRY(figure_write(&drawing, on->folder, name));
    }
    return EXIT_DONE;
}

static const figure_axis depth_axis = {.label = "optical depth L"};
static const figure_axis weak_axis = {.label = "optical depth L", .log = true};

static int draw_outputs(easel *on)
{
    const figure_curve curves[] = {
        trace(on, "transmission", SUITE_RANGE, ORACLE_TRANSMISSION, result_of),
        trace(on, "removed", SUITE_RANGE, ORACLE_REMOVED, result_of),
        trace(on, NULL, SUITE_RANGE, ORACLE_COUNTS, result_of),
        trace(on, NULL, SUITE_RANGE, ORACLE_LOG_TRANSMISSION, result_of)};
    const figure_panel panels[] = {
        panel_of(depth_axis, (figure_axis){.label = "fraction of the beam"}, curves, 2),
        panel_of(depth_axis, (figure_axis){.label = "counts", .log = true}, curves + 2, 1),
        panel_of(depth_axis, (figure_axis){.label = "log transmission"}, curves + 3, 1)};
    return write_both(on, "outputs", "The four outputs over depth, with a beam of 1e6", panels,
                      PF_COUNT_OF(panels));
}

static int draw_weak(easel *on)
{
    const figure_curve curves[] = {
        trace(on, "removed", SUITE_WEAK, ORACLE_REMOVED, result_of),
        trace(on, "1 − T in FP32", SUITE_WEAK, ORACLE_TRANSMISSION, naive_removed),
        trace(on, "removed", SUITE_WEAK, ORACLE_REMOVED, error_of),
        trace(on, "1 − T in FP32", SUITE_WEAK, ORACLE_TRANSMISSION, naive_error),
        trace(on, "inverse", SUITE_INVERSE, ORACLE_INVERSE, error_of),
        trace(on, "−log(1 − d) in FP32", SUITE_INVERSE, ORACLE_INVERSE, naive_inverse_error)};
    const figure_axis errors = {.label = "error", .unit = "ULP", .log = true};
    const figure_panel panels[] = {
        panel_of(weak_axis, (figure_axis){.label = "removed fraction", .log = true}, curves, 2),
        panel_of(weak_axis, errors, curves + 2, 2),
        panel_of((figure_axis){.label = "removed fraction d", .log = true}, errors, curves + 4, 2)};
    return write_both(on, "weak", "Weak attenuation, beside the naive formulas", panels,
                      PF_COUNT_OF(panels));
}

static int draw_tail(easel *on)
{
    const figure_curve curves[] = {
        trace(on, "counts", SUITE_TAIL, ORACLE_COUNTS, result_of),
        trace(on, "transmission", SUITE_TAIL, ORACLE_TRANSMISSION, result_of),
        trace(on, "true values", SUITE_TAIL, ORACLE_COUNTS, reference_of),
        trace(on, NULL, SUITE_TAIL, ORACLE_TRANSMISSION, reference_of),
        trace(on, "counts", SUITE_TAIL, ORACLE_COUNTS, error_of),
        trace(on, "transmission", SUITE_TAIL, ORACLE_TRANSMISSION, error_of)};
    const figure_panel panels[] = {
        panel_of(depth_axis, (figure_axis){.label = "value", .log = true}, curves, 4),
        panel_of(depth_axis, (figure_axis){.label = "error", .unit = "ULP"}, curves + 4, 2)};
    return write_both(on, "tail", "The tail: with a beam of 1e30, counts outlive the transmission",
                      panels, PF_COUNT_OF(panels));
}

static int draw_all(easel *on)
{
    EXIT_TRY(draw_outputs(on));
    EXIT_TRY(draw_weak(on));
    return draw_tail(on);
}

int audit_draw(const audit *found, const char *folder)
{
    easel *on = NULL;
    EXIT_TRY(exit_code_of(PF_NEW(on, 1)));
    on->found = found;
    on->folder = folder;
    const int code = draw_all(on);
    oracle_release_caches();
    pf_free(on);
    return code;
}
