/* Order between floats that follows from their structure. Rounding never reverses an order, so
 * a <= b gives a * 0.1 <= b * 0.1, which no interval shows and a circuit takes minutes over. */
#ifndef SOLVER_FLOATS_MONOTONY_H
#define SOLVER_FLOATS_MONOTONY_H

#include "solver/base/column.h"
#include "solver/floats/value_set.h"

typedef struct {
    const term_pool *pool;
    const numbers *literals;                                 /* that every model meets */
    const value_set *(*values_of)(const void *user, term t); /* under every model */
    const void *user;
} order_facts;

/* What order leaves of the values of an OP_FLOAT: of a comparison, of a - b if b <= a, or of a / b
 * if 0 <= a <= b. Neither it nor its operands are wider than 64 bits. */
value_set set_by_order(const order_facts *facts, term t);

#endif
