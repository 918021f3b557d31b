#include "tests/fuzz/checks.h"

#include "engine/case/expression.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void report_breach(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s does not hold; the last message was: %s\n", file, line, condition,
            pf_last_error());
    abort();
}

bool was_accepted(pf_status status)
{
    if (status == PF_OK)
        return true;
    HOLD(status == PF_ERROR_CASE);
    const unsigned char *message = (const unsigned char *)pf_last_error();
    HOLD(*message != '\0');
    /* A control character from the input would act on the user's terminal. */
    for (; *message; message++)
        HOLD(*message >= ' ' && *message != 0x7f);
    pf_set_error("%s", "");
    return false;
}

static void check_code(const pf_expression *expression, int dimensions)
{
    int depth = 0;
    for (int i = 0; i < expression->length; i++) {
        const int64_t operation = expression->code[i].operation;
        HOLD(operation >= PF_OP_NUMBER && operation <= PF_OP_NOT_EQUAL);
        HOLD(operation != PF_OP_Z || dimensions == 3);
        HOLD(isfinite(expression->code[i].number));
        if (operation <= PF_OP_T)
            depth++;
        else if (operation >= PF_OP_ADD)
            depth--;
        HOLD(depth >= 1 && depth <= PF_STACK_DEPTH);
    }
    HOLD(depth == 1);
}

void check_expression(const pf_expression *expression, int dimensions)
{
    static const double values[] = {0, 0.75, -3, 1e300, -5e-324, 0x1p47, 0, 2};
    check_code(expression, dimensions);
    for (size_t i = 0; i + 3 < sizeof values / sizeof *values; i++) {
        const double value = pf_expression_value(expression, &values[i], values[i + 3]);
        HOLD(isfinite(value) || !pf_expression_is_constant(expression));
    }
}
