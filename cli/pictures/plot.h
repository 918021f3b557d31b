/* The inside of a panel: data, drawn in the area between the axes and cut off at its edges. */
#ifndef PF_CLI_PICTURES_PLOT_H
#define PF_CLI_PICTURES_PLOT_H

#include "cli/pictures/canvas.h"
#include "cli/pictures/scale.h"

typedef struct {
    area place;
    scale x, y;
} plot;

/* Has a NaN where an axis cannot show the value. */
point plot_point(const plot *view, double x, double y);

/* Adds to the path what lies within the plot of a line between two such points. */
void plot_segment(canvas *page, const plot *view, point from, point to);

/* `place` is the item's index in its list. A sample, for the legend, is centred on `at`. */
void plot_curve(canvas *page, const plot *view, const figure_curve *curve, size_t place,
                bool over_image);
void plot_curve_sample(canvas *page, point at, const figure_curve *curve, size_t place);
void plot_shapes(canvas *page, const plot *view, const figure_shapes *shapes, size_t place);
void plot_shapes_sample(canvas *page, point at, const figure_shapes *shapes, size_t place);

enum { SAMPLE_WIDTH = 22 };

/* An image's colour bar. */
typedef struct {
    scale range;
    colour table[MAP_SIZE];
    bool exceeded[2]; /* by values below and above */
} colour_bar;

bool image_is_drawable(const figure_image *image);
void colour_bar_fit(colour_bar *bar, const figure_image *image);
void plot_image(canvas *page, const plot *view, const figure_image *image, const colour_bar *bar);

#endif
