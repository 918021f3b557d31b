#ifndef PF_CLI_BENCH_CHECKPOINT_H
#define PF_CLI_BENCH_CHECKPOINT_H

/* patchflow bench checkpoint. argv[0] is "bench". */
int command_bench_checkpoint(int argc, char **argv);

#endif
