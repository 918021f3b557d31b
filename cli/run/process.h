/* Names that tell a process from every other, on any machine and at any time:
 * "PID.START.MACHINE.HOST". MACHINE stands for one boot and one namespace of process ids. */
#ifndef PF_CLI_RUN_PROCESS_H
#define PF_CLI_RUN_PROCESS_H

#include "cli/phrase.h"

typedef enum { PROCESS_ALIVE, PROCESS_GONE, PROCESS_ELSEWHERE } process_state;

phrase process_name_own(void);

/* A name that makes no sense counts as elsewhere. */
process_state process_find(const char *name);

/* "process 4711 on node3". */
phrase process_describe(const char *name);

#endif
