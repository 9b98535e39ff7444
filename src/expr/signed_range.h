/* Signed bounds, found by looking a few levels into a term. Unsigned ranges say nothing of a small
 * value of either sign, yet `c + 128` is a common index. */
#ifndef EXPR_SIGNED_RANGE_H
#define EXPR_SIGNED_RANGE_H

#include "expr/term.h"

typedef struct {
    int64_t least, most;
} signed_interval;

/* Of an operand, given facts that may be better than its own. */
signed_interval signed_range(const term_pool *pool, term t, const term_facts *facts);

/* Of the result of OP_ADD, OP_SUB or OP_MUL. Both are for up to 64 bits. */
signed_interval signed_range_after(term_op op, signed_interval a, signed_interval b,
                                   unsigned width);

#endif
