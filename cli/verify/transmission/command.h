#ifndef PF_CLI_VERIFY_TRANSMISSION_COMMAND_H
#define PF_CLI_VERIFY_TRANSMISSION_COMMAND_H

/* patchflow verify transmission, as a command of cli/commands.h. */
int command_verify_transmission(int argc, char **argv);

#endif
