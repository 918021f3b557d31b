/* The PNG frames that a case asks for (docs/report.md). */
#ifndef PF_CLI_REPORT_FRAMES_H
#define PF_CLI_REPORT_FRAMES_H

#include <patchflow/patchflow.h>

#define FRAMES_FOLDER "frames"

/* Writes each of the plan's frames for the current step into FOLDER/frames, and replaces any that
 * are there. All that must outlast a resume is kept in that folder. Prints its error and returns an
 * exit code. */
int frames_write(const char *folder, pf_simulation *simulation);

#endif
