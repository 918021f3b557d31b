#include "cli/detectors.h"

#include "cli/console.h"
#include "cli/document.h"
#include "cli/files.h"
#include "cli/pictures/figure.h"
#include "cli/report/frames.h"
#include "cli/report/quantities.h"
#include "runtime/base/memory.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_STREAK_ROWS = 1024 };

/* One detector's picture: a panel for each output, and in 2D its history beside it. */
typedef struct {
    pf_simulation *simulation;
    const pf_plan *plan;
    const pf_detector_info *detector;
    char file[PATH_MAX];
    size_t pixels;
    float *values[PF_DETECTOR_OUTPUTS];
    float *streaks[PF_DETECTOR_OUTPUTS]; /* [row][pixel] */
    int rows;
    double times[2]; /* of the first row and the last */
    double *points;  /* the pixels' places, and then each output's values */
    figure_curve curves[PF_DETECTOR_OUTPUTS];
    figure_panel panels[2 * PF_DETECTOR_OUTPUTS];
    size_t panel_count;
} picture;

int64_t detectors_steps_ahead(const pf_plan *plan, int64_t step)
{
    int64_t steps = INT64_MAX;
    for (int k = 0; pf_plan_detector(plan, k) != NULL; k++) {
        const int64_t every = pf_plan_detector(plan, k)->every;
        steps = every > 0 ? MIN(steps, every - step % every) : steps;
    }
    return steps;
}

/* A side along an axis shows that coordinate, and any other the distance from the centre. */
static figure_axis side_of(const picture *drawn, int side)
{
    static const char *const labels[] = {"x", "y", "z"};
    const pf_detector_info *detector = drawn->detector;
    figure_axis axis = {.label = side == 0 ? "across" : "up",
                        .unit = quantity_unit(drawn->plan, "length")};
    double middle = 0;
    for (int a = 0; a < 3; a++)
        if (detector->axes[side][a] == 1) {
            axis.label = labels[a];
            middle = detector->center[a];
        }
    axis.min = middle - detector->size[side] / 2;
    axis.max = middle + detector->size[side] / 2;
    return axis;
}

static figure_axis axis_of(pf_detector_output output)
{
    static const char *const labels[] = {"transmission", "removed fraction", "counts",
                                         "log transmission"};
    return (figure_axis){.label = labels[output]};
}

static void add_image(picture *drawn, pf_detector_output output, const float *values, int rows,
                      figure_axis y)
{
    const figure_axis x = side_of(drawn, 0);
    drawn->panels[drawn->panel_count++] =
        (figure_panel){.x = x,
                       .y = y,
                       .equal_scales = values == drawn->values[output],
                       .image = {.values = values,
                                 .columns = drawn->detector->pixels[0],
                                 .rows = rows,
                                 .min = {x.min, y.min},
                                 .max = {x.max, y.max},
                                 .bar = axis_of(output)}};
}

static void add_line(picture *drawn, pf_detector_output output)
{
    const figure_axis x = side_of(drawn, 0);
    double *values = drawn->points + (1 + (size_t)output) * drawn->pixels;
    for (size_t k = 0; k < drawn->pixels; k++) {
        drawn->points[k] = x.min + (x.max - x.min) * ((double)k + 0.5) / (double)drawn->pixels;
        values[k] = (double)drawn->values[output][k];
    }
    drawn->curves[output] = (figure_curve){.x = drawn->points, .y = values, .count = drawn->pixels};
    drawn->panels[drawn->panel_count++] = (figure_panel){
        .x = x, .y = axis_of(output), .curves = &drawn->curves[output], .curve_count = 1};
    if (drawn->rows < 2)
        return;
    const double margin = (drawn->times[1] - drawn->times[0]) / (drawn->rows - 1) / 2;
    const figure_axis time = {"time", quantity_unit(drawn->plan, "time"), false,
                              drawn->times[0] - margin, drawn->times[1] + margin};
    add_image(drawn, output, drawn->streaks[output], drawn->rows, time);
}

/* Takes records that are evenly spaced, and no more than a picture can show. */
static pf_status read_streaks(picture *drawn)
{
    const pf_detector_info *detector = drawn->detector;
    const int64_t records = pf_simulation_steps(drawn->simulation) / detector->every + 1;
    const int64_t most = MIN(MOST_STREAK_ROWS, MAX((1 << 24) / (int64_t)drawn->pixels, 1));
    const int64_t stride = (records + most - 1) / most;
    for (int k = 0; k < PF_DETECTOR_OUTPUTS; k++)
        if (detector->records[k])
            PF_TRY(PF_NEW(drawn->streaks[k], (size_t)MIN(most, records) * drawn->pixels));
    for (int64_t index = 0; index < records; index += stride) {
        float *row[PF_DETECTOR_OUTPUTS] = {0};
        for (int k = 0; k < PF_DETECTOR_OUTPUTS; k++)
            row[k] = detector->records[k] ? drawn->streaks[k] + (size_t)drawn->rows * drawn->pixels
                                          : NULL;
        int64_t step = 0;
        PF_TRY(pf_plan_read_detector_record(drawn->plan, detector->name, drawn->file, index, &step,
                                            row, drawn->pixels));
        if (step < 0 || step % detector->every != 0)
            continue;
        drawn->times[1] = (double)step * pf_plan_describe(drawn->plan)->time_step;
        if (drawn->rows++ == 0)
            drawn->times[0] = drawn->times[1];
    }
    return PF_OK;
}

static pf_status compose(picture *drawn)
{
    const pf_detector_info *detector = drawn->detector;
    const bool is_line = pf_plan_describe(drawn->plan)->dimensions == 2;
    for (int k = 0; k < PF_DETECTOR_OUTPUTS; k++)
        if (detector->records[k])
            PF_TRY(PF_NEW(drawn->values[k], drawn->pixels));
    PF_TRY(pf_simulation_read_detector(drawn->simulation, detector->name, drawn->values,
                                       drawn->pixels));
    if (is_line)
        PF_TRY(PF_NEW(drawn->points, (1 + PF_DETECTOR_OUTPUTS) * drawn->pixels));
    if (is_line && detector->every > 0)
        PF_TRY(read_streaks(drawn));
    for (pf_detector_output k = 0; k < PF_DETECTOR_OUTPUTS; k++) {
        if (detector->records[k] && is_line)
            add_line(drawn, k);
        else if (detector->records[k])
            add_image(drawn, k, drawn->values[k], detector->pixels[1], side_of(drawn, 1));
    }
    return PF_OK;
}

static int write_picture(const picture *drawn, const char *results, const char *part,
                         const char *name)
{
    const wording time =
        quantity_amount(drawn->plan, "time", pf_simulation_time(drawn->simulation));
    const wording title = wording_of("%.128s at t = %.64s", drawn->detector->name, time.text);
    const figure drawing = {.title = title.text,
                            .panels = drawn->panels,
                            .panel_count = drawn->panel_count,
                            .columns = drawn->rows > 1 ? 2 : 1};
    char folder[PATH_MAX];
    EXIT_TRY(path_join(folder, results, part));
    EXIT_TRY(folder_create(folder));
    return figure_write(&drawing, folder, name);
}

/* A plane has a frame for each record at its interval. A line's whole history is one picture. */
static int record(picture *drawn, const char *results, bool on_interval, bool is_last)
{
    const char *name = drawn->detector->name;
    char folder[PATH_MAX];
    EXIT_TRY(path_join(folder, results, DETECTORS_FOLDER));
    EXIT_TRY(path_join(drawn->file, folder, wording_of("%s.h5", name).text));
    EXIT_TRY(folder_create(folder));
    EXIT_TRY(exit_code_of(pf_simulation_record_detector(drawn->simulation, name, drawn->file)));
    const bool has_frame = on_interval && pf_plan_describe(drawn->plan)->dimensions == 3;
    if (has_frame || is_last)
        EXIT_TRY(exit_code_of(compose(drawn)));
    const long long step = pf_simulation_steps(drawn->simulation);
    if (has_frame)
        EXIT_TRY(write_picture(drawn, results, FRAMES_FOLDER,
                               wording_of("detector.%s-%012lld.png", name, step).text));
    return is_last
               ? write_picture(drawn, results, DETECTORS_FOLDER, wording_of("%s.png", name).text)
               : EXIT_DONE;
}

static void release(picture *drawn)
{
    for (int k = 0; k < PF_DETECTOR_OUTPUTS; k++) {
        pf_free(drawn->values[k]);
        pf_free(drawn->streaks[k]);
    }
    pf_free(drawn->points);
}

int detectors_write(const char *folder, pf_simulation *simulation, bool is_first)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    const int64_t step = pf_simulation_steps(simulation);
    const bool is_last = step == pf_plan_describe(plan)->steps;
    int code = EXIT_DONE;
    for (int k = 0; pf_plan_detector(plan, k) != NULL && code == EXIT_DONE; k++) {
        const pf_detector_info *detector = pf_plan_detector(plan, k);
        const bool on_interval = detector->every > 0 && step % detector->every == 0;
        if (!is_first && !is_last && !on_interval)
            continue;
        picture drawn = {simulation, plan, detector,
                         .pixels = (size_t)detector->pixels[0] * (size_t)detector->pixels[1]};
        code = record(&drawn, folder, on_interval, is_last);
        release(&drawn);
    }
    return code;
}

static json_t *describe_budget(const pf_light_budget *budget)
{
    return json_pack("{so so so so}", "emitted", document_number(budget->emitted), "absorbed",
                     document_number(budget->absorbed), "escaped", document_number(budget->escaped),
                     "blocked", document_number(budget->blocked));
}

int light_describe(pf_simulation *simulation, json_t **light)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    if (pf_plan_source(plan, 0) == NULL)
        return EXIT_DONE;
    pf_light_budget all = {0, 0, 0, 0};
    json_t *sources = json_object();
    for (int k = 0; pf_plan_source(plan, k) != NULL; k++) {
        const char *name = pf_plan_source(plan, k)->name;
        pf_light_budget own;
        const int code = exit_code_of(pf_simulation_light_budget(simulation, name, &own));
        if (code != EXIT_DONE) {
            json_decref(sources);
            return code;
        }
        all = (pf_light_budget){all.emitted + own.emitted, all.absorbed + own.absorbed,
                                all.escaped + own.escaped, all.blocked + own.blocked};
        sources = document_put(sources, name, describe_budget(&own));
    }
    *light = document_put(describe_budget(&all), "sources", sources);
    return *light != NULL ? EXIT_DONE : EXIT_OUT_OF_MEMORY();
}
