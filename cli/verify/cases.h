/* The gate's own cases. docs/gate.md says what each is for. */
#ifndef PF_CLI_VERIFY_CASES_H
#define PF_CLI_VERIFY_CASES_H

#include <stdbool.h>

typedef struct {
    const char *name;
    bool big; /* left out without --big */
    const char *text;
} verify_case;

/* Ends with {0}. */
extern const verify_case verify_cases[];

#endif
