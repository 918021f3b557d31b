/* Lengths of wall-clock time, as users write them. */
#ifndef PF_BASE_DURATION_H
#define PF_BASE_DURATION_H

#include <stdbool.h>

/* For messages. */
#define PF_DURATION_FORMS "90s, 15m, 1.5h, 1h30m, 2d, 01:30:00 or 1-12:00:00"

/* Reads numbers with units in any letter case, a bare number of seconds, or Slurm's M:S, H:M:S,
 * D-H, D-H:M and D-H:M:S. False if the text is none of these. */
bool pf_parse_duration(const char *text, double *seconds);

#endif
