/* Builds and reads terms of floating-point operations. */
#ifndef EXPR_FLOAT_TERM_H
#define EXPR_FLOAT_TERM_H

#include "expr/float_operation.h"

/* Operands that the operation lacks are ignored. A comparison may have any relations. */
term term_float(term_pool *pool, float_operation op, term a, term b, term c);

/* With no flushing. */
term term_float_compare(term_pool *pool, unsigned relations, term a, term b);

static inline term term_is_nan(term_pool *pool, term x)
{
    return term_float_compare(pool, IS_UNORDERED, x, x);
}

/* As term_or(), but two comparisons of the same floats become one. */
term term_either_relation(term_pool *pool, term a, term b);

/* Whether two floats of up to 64 bits are both NaNs, or are numbers with at most `ulps` steps from
 * one to the other. The two zeros are one number. */
term term_floats_within(term_pool *pool, term a, term b, uint64_t ulps);

static inline float_operation float_operation_of(const term_node *node)
{
    return float_unpack(node->value);
}

static inline bool is_float_comparison(const term_node *node)
{
    return node->op == OP_FLOAT && node->width == 1;
}

#endif
