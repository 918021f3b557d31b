/* Any text either compiles to code that is safe to run, or is refused with a message. */
#include "engine/case/expression.h"

#include "tests/fuzz/checks.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    HOLD(text != NULL);
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        pf_expression expression = {0};
        if (!was_accepted(pf_expression_compile(&expression, text, dimensions)))
            continue;
        HOLD(expression.length <= PF_MAX_INSTRUCTIONS);
        check_expression(&expression, dimensions);
        pf_expression_release(&expression);
    }
    free(text);
    return 0;
}
