#ifndef PF_CLI_CLOCK_H
#define PF_CLI_CLOCK_H

/* Seconds since some fixed moment, on a clock that never steps back. */
double clock_seconds(void);

#endif
