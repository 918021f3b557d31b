/* The CPU back end: a pool of threads per queue, and every call done before it returns. */
#ifndef PF_RUNTIME_CPU_BACKEND_H
#define PF_RUNTIME_CPU_BACKEND_H

#include "runtime/base/error.h"

/* Zero threads ask for the default count. */
pf_status pf_cpu_open(pf_device **opened, int threads);

#endif
