#include "cli/clock.h"

#include "runtime/base/host.h"

double clock_seconds(void)
{
    return pf_host_seconds();
}
