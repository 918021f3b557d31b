/* What stands around a plot and explains it: axes, a colour bar and a legend. */
#ifndef PF_CLI_PICTURES_GUIDES_H
#define PF_CLI_PICTURES_GUIDES_H

#include "cli/pictures/plot.h"

/* The room that each takes beside the plot. It does not depend on the numbers, so that the panels
 * of a figure and the frames of a film line up. */
enum {
    GUIDE_LEFT = 66,
    GUIDE_BELOW = 42,
    GUIDE_BAR_BESIDE = 88,
    GUIDE_BAR_BELOW = 54,
    GUIDE_LEGEND_ROW = 17
};

/* The grid goes under the data, and the axes over it. */
void guide_grid(canvas *page, const plot *view, const figure_panel *panel);
void guide_axes(canvas *page, const plot *view, const figure_panel *panel);

void guide_colour_bar(canvas *page, area plot_place, const colour_bar *bar, const figure_axis *axis,
                      bool below);

/* Returns the number of rows. With `page` NULL it draws nothing. */
int guide_legend(canvas *page, const figure_panel *panel, point top_left, double width);

#endif
