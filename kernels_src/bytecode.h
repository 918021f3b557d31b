/* The stack code that expressions compile to. kernels_src/evaluate.h runs it. */
#ifndef PF_KERNELS_BYTECODE_H
#define PF_KERNELS_BYTECODE_H

#include "kernels_src/dialect.h"

enum { PF_STACK_DEPTH = 16 };

typedef enum {
    /* push a value */
    PF_OP_NUMBER,
    PF_OP_X,
    PF_OP_Y,
    PF_OP_Z,
    PF_OP_T,
    /* replace the top value */
    PF_OP_NEGATE,
    PF_OP_SIN,
    PF_OP_COS,
    PF_OP_EXP,
    PF_OP_LOG,
    PF_OP_SQRT,
    PF_OP_ABS,
    PF_OP_TANH,
    /* replace the top two */
    PF_OP_ADD,
    PF_OP_SUBTRACT,
    PF_OP_MULTIPLY,
    PF_OP_DIVIDE,
    PF_OP_POWER,
    PF_OP_MIN,
    PF_OP_MAX,
    PF_OP_LESS,
    PF_OP_LESS_EQUAL,
    PF_OP_GREATER,
    PF_OP_GREATER_EQUAL,
    PF_OP_EQUAL,
    PF_OP_NOT_EQUAL
} pf_operation;

typedef struct {
    double number; /* for PF_OP_NUMBER */
    int64_t operation;
} pf_instruction;

#endif
