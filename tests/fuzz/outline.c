/* Any file either becomes a loop, as a polygon and as an airfoil, or is refused with a message. */
#include "tests/fuzz/geometry.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_reader(pf_read_outline, 2, bytes, size);
    try_reader(pf_read_airfoil, 2, bytes, size);
    return 0;
}
