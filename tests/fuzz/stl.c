/* Any file either becomes closed surfaces and sheets, or is refused with a message. */
#include "tests/fuzz/geometry.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_reader(pf_read_stl, 3, bytes, size);
    return 0;
}
