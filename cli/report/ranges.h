/* The range and the map of a colour bar, chosen so that the flow's structure shows. */
#ifndef PF_CLI_REPORT_RANGES_H
#define PF_CLI_REPORT_RANGES_H

#include "cli/pictures/figure.h"

#include <patchflow/fields.h>

/* Of an image's cells that are not solid. */
typedef struct {
    double min, max; /* of the finite ones; min > max if there are none */
    bool has_gaps;   /* some are not finite */
} value_survey;

value_survey survey_image(const figure_image *image);

/* Sets the bar's range. One that is symmetric about zero gets the diverging map. */
void range_set(figure_image *image, double low, double high);

/* From the image's values, leaving a few extreme ones beyond the ends. */
pf_status range_from_values(figure_image *image, const pf_field_info *field);

/* From the scales of the case, and so the same at every step. False if it has none that fit. */
bool range_from_case(figure_image *image, const pf_plan *plan, const pf_field_info *field,
                     int component);

#endif
