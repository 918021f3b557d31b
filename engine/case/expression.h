/* Compiles expressions in x, y, z and t to the stack code of kernels_src/bytecode.h. */
#ifndef PF_ENGINE_CASE_EXPRESSION_H
#define PF_ENGINE_CASE_EXPRESSION_H

#include "engine/case/spec.h"

enum { PF_MAX_INSTRUCTIONS = 2048, PF_MAX_EXPRESSION_NESTING = 64 };

/* Fills `code` and `length`. A message of PF_ERROR_CASE has the cause and the fix, but no place.
 * Runs between pf_modes_enter and pf_modes_leave. */
pf_status pf_expression_compile(pf_expression *expression, const char *text, int dimensions);

pf_status pf_expression_subtract(pf_expression *expression, double number);

/* Frees what the expression holds. */
void pf_expression_release(pf_expression *expression);

#endif
