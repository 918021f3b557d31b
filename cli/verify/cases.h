/* The gate's own cases. docs/gate.md says what each is for. */
#ifndef PF_CLI_VERIFY_CASES_H
#define PF_CLI_VERIFY_CASES_H

#include <patchflow/patchflow.h>

typedef struct {
    const char *name;
    bool big; /* left out without --big */
    const char *text;
} verify_case;

/* Ends with {0}. */
extern const verify_case verify_cases[];

/* Parses the text, and adds the mesh that a text cannot hold. The caller destroys the case in any
 * event. */
pf_status verify_case_create(pf_case **created, const verify_case *own);

#endif
