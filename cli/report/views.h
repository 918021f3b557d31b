/* The rectangles of the domain that a report shows. */
#ifndef PF_CLI_REPORT_VIEWS_H
#define PF_CLI_REPORT_VIEWS_H

#include <patchflow/fields.h>

enum { MOST_VIEWS = 6 };

typedef struct {
    pf_plane plane; /* without pixels */
    bool is_close_up;
} flow_view;

typedef struct {
    double min[3], max[3];
} region;

/* The box around a level's patches, and the part within the domain of that around a body. */
region region_of_level(const pf_plan *plan, int level);
region region_of_body(const pf_plan *plan, int body, bool *inverted);

/* The whole domain, then up to two close-ups if the finer levels are small. In 3D these are cuts
 * through the first body, and more follow: one at right angles, and some through bodies that both
 * miss. Returns their number. */
int views_choose(const pf_plan *plan, flow_view views[MOST_VIEWS]);

#endif
