/* The numbers that operations have in shards and in the shared cache. They are written out, so
 * that term_op may change. */
#ifndef EXPR_STORED_CODE_H
#define EXPR_STORED_CODE_H

#include "expr/term.h"

/* 0 for an operation that cannot be stored. */
static inline unsigned stored_code_of(term_op op)
{
    static const uint8_t codes[OP_COUNT] = {
        [OP_CONST] = 1,   [OP_VARIABLE] = 2, [OP_NOT] = 3,   [OP_AND] = 4,  [OP_OR] = 5,
        [OP_XOR] = 6,     [OP_ADD] = 7,      [OP_SUB] = 8,   [OP_MUL] = 9,  [OP_UDIV] = 10,
        [OP_UREM] = 11,   [OP_SDIV] = 12,    [OP_SREM] = 13, [OP_SHL] = 14, [OP_LSHR] = 15,
        [OP_ASHR] = 16,   [OP_EQ] = 17,      [OP_ULT] = 18,  [OP_SLT] = 19, [OP_ITE] = 20,
        [OP_CONCAT] = 21, [OP_EXTRACT] = 22, [OP_SEXT] = 23,
    };
    return codes[op];
}

/* OP_NONE if there is no such code. */
static inline term_op op_of_stored_code(uint64_t code)
{
    for (term_op op = OP_NONE; code && op < OP_COUNT; op++)
        if (stored_code_of(op) == code)
            return op;
    return OP_NONE;
}

#endif
