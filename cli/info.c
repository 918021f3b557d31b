/* patchflow info: the build and the devices. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"

int command_info(int argc, char **argv)
{
    const option options[] = {{0}};
    int code = EXIT_DONE;
    if (options_parse("Shows the build.", options, argc, argv, &code))
        console_print("patchflow %s\n", pf_version());
    return code;
}
