/* Runs the stack code of an expression. */
#ifndef PF_KERNELS_EVALUATE_H
#define PF_KERNELS_EVALUATE_H

#include "kernels_src/bytecode.h"
#include "kernels_src/elementary.h"

PF_INLINE double pf_apply_unary(int operation, double a)
{
    switch (operation) {
    case PF_OP_NEGATE: return -a;
    case PF_OP_SIN:
    case PF_OP_COS: return pf_sin_turned(a, operation == PF_OP_COS ? 1 : 0);
    case PF_OP_EXP: return pf_exp(a);
    case PF_OP_LOG: return pf_log(a);
    case PF_OP_SQRT: return sqrt(a);
    case PF_OP_ABS: return pf_abs(a);
    case PF_OP_TANH: return pf_tanh(a);
    default: return PF_NAN;
    }
}

PF_INLINE double pf_apply_binary(int operation, double a, double b)
{
    /* Otherwise min, max and the comparisons would hide a NaN. */
    if (pf_is_nan(a) || pf_is_nan(b))
        return PF_NAN;
    switch (operation) {
    case PF_OP_ADD: return a + b;
    case PF_OP_SUBTRACT: return a - b;
    case PF_OP_MULTIPLY: return a * b;
    case PF_OP_DIVIDE: return a / b;
    case PF_OP_POWER: return pf_pow(a, b);
    /* Adding zero turns −0 into 0, since devices may pick either of two zeros. */
    case PF_OP_MIN: return (b < a ? b : a) + 0.0;
    case PF_OP_MAX: return (b > a ? b : a) + 0.0;
    case PF_OP_LESS: return a < b ? 1.0 : 0.0;
    case PF_OP_LESS_EQUAL: return a <= b ? 1.0 : 0.0;
    case PF_OP_GREATER: return a > b ? 1.0 : 0.0;
    case PF_OP_GREATER_EQUAL: return a >= b ? 1.0 : 0.0;
    case PF_OP_EQUAL: return a == b ? 1.0 : 0.0;
    case PF_OP_NOT_EQUAL: return a != b ? 1.0 : 0.0;
    default: return PF_NAN;
    }
}

PF_INLINE double pf_operand(const pf_instruction *instruction, double x, double y, double z,
                            double t)
{
    switch ((int)instruction->operation) {
    case PF_OP_X: return x;
    case PF_OP_Y: return y;
    case PF_OP_Z: return z;
    case PF_OP_T: return t;
    default: return instruction->number;
    }
}

/* `code` comes from the expression compiler, which keeps it within PF_STACK_DEPTH values. Every NaN
 * comes out as PF_NAN, because devices differ in the NaNs that they make. */
PF_INLINE double pf_evaluate(const pf_instruction *code, int length, double x, double y, double z,
                             double t)
{
    double below[PF_STACK_DEPTH]; /* the values under `top`, so a constant never touches it */
    int depth = 0;
    double top = pf_operand(code, x, y, z, t);
    for (int i = 1; i < length; i++) {
        const int operation = (int)code[i].operation;
        if (operation < PF_OP_NEGATE) {
            below[depth++] = top;
            top = pf_operand(code + i, x, y, z, t);
        } else if (operation < PF_OP_ADD) {
            top = pf_apply_unary(operation, top);
        } else {
            top = depth > 0 ? pf_apply_binary(operation, below[--depth], top) : PF_NAN;
        }
    }
    return pf_is_nan(top) ? PF_NAN : top;
}

#endif
