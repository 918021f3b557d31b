#include "runtime/base/modes.h"

#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

pf_modes pf_modes_enter(void)
{
    pf_modes caller;
    (void)pthread_once(&once, make_c_locale);
    (void)fegetenv(&caller.arithmetic);
    (void)fesetenv(FE_DFL_ENV);
    caller.locale = uselocale(c_locale);
    return caller;
}

void pf_modes_leave(const pf_modes *caller)
{
    (void)uselocale(caller->locale);
    (void)fesetenv(&caller->arithmetic);
}
