/* The folder of a run's results. */
#ifndef PF_CLI_RESULTS_FOLDER_H
#define PF_CLI_RESULTS_FOLDER_H

#include <limits.h>

/* The case file's name with ".out" for its extension, in the working folder. */
void results_default_folder(char folder[PATH_MAX], const char *case_path);

/* Makes the folder, moves an earlier run's results to a new previous-N inside it, and says so.
 * Prints its error and returns an exit code. */
int results_prepare_folder(const char *folder);

#endif
