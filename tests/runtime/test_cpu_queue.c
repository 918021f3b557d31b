#include "tests/runtime/queue_suite.h"

static int run_on(const char *name)
{
    pf_device *device = NULL;
    (void)pf_device_open(&device, name);
    return run_queue_suite(device);
}

int main(void)
{
    return run_on("cpu:1") + run_on("cpu:3");
}
