/* Shields a thread from the host program's locale, rounding mode, flush modes and traps.
 * Every public call that computes, parses or formats runs between enter and leave. Pairs nest. */
#ifndef PF_BASE_MODES_H
#define PF_BASE_MODES_H

#include <fenv.h>
#include <locale.h>

typedef struct {
    fenv_t arithmetic;
    locale_t locale;
} pf_modes;

/* Switches to the C locale and IEEE defaults, and returns the caller's modes. */
pf_modes pf_modes_enter(void);
void pf_modes_leave(const pf_modes *caller);

#endif
