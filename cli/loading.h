/* A case from the command line: a file and its --set options. The calls print their errors and
 * return an exit code. */
#ifndef PF_CLI_LOADING_H
#define PF_CLI_LOADING_H

#include "cli/options.h"

#include <patchflow/patchflow.h>

/* The table entry for --set, which fills a word_list. */
#define OPTION_SET(settings)                                                                       \
    {                                                                                              \
        .name = "--set", .value = "KEY=VALUE",                                                     \
        .help = "change a key of the case, such as bodies.0.radius=0.06", .list = (settings)       \
    }

/* Applies each KEY=VALUE in order. */
int apply_settings(pf_case *description, const word_list *settings);

/* Loads the file, then applies the settings. */
int load_case(pf_case **loaded, const char *path, const word_list *settings);

/* As load_case, then plans. */
int load_plan(pf_plan **created, const char *path, const word_list *settings);

#endif
