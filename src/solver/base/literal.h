/* A condition with a sign. The solver builds no terms, so it negates conditions this way, and
 * pointers to nodes stay valid throughout a query. */
#ifndef SOLVER_BASE_LITERAL_H
#define SOLVER_BASE_LITERAL_H

#include "expr/model.h"

/* Twice a one-bit term that is not an OP_NOT, plus one if that term is to be false. */
typedef uint32_t literal;

static inline term literal_atom(literal l) { return l >> 1; }
static inline bool literal_wants(literal l) { return !(l & 1); }

static inline literal literal_of(const term_pool *pool, term t, bool wanted)
{
    for (; term_at(pool, t)->op == OP_NOT; t = term_at(pool, t)->operands[0])
        wanted = !wanted;
    return t << 1 | !wanted;
}

static inline bool literal_holds(term_pool *pool, literal l, const model *m)
{
    return (term_evaluate(pool, literal_atom(l), m) != 0) == literal_wants(l);
}

static inline bool has_one_variable(const term_node *node)
{
    return node->variable < VARIABLES_MANY;
}

#endif
