#ifndef PF_CLI_BENCH_TRANSMISSION_COMMAND_H
#define PF_CLI_BENCH_TRANSMISSION_COMMAND_H

/* patchflow bench transmission, as a command of cli/commands.h. */
int command_bench_transmission(int argc, char **argv);

#endif
