#ifndef PF_CLI_BENCH_MESH_H
#define PF_CLI_BENCH_MESH_H

/* patchflow bench mesh. argv[0] is "bench". */
int command_bench_mesh(int argc, char **argv);

#endif
