/* Known bits and unsigned ranges, carried through one operation at a time. */
#ifndef EXPR_FACTS_H
#define EXPR_FACTS_H

#include "expr/term.h"

static inline term_facts facts_unknown(unsigned width)
{
    return (term_facts){.range = {0, width ? low_mask(width) : UINT64_MAX}};
}

static inline term_facts facts_of_constant(unsigned width, uint64_t value)
{
    if (width > 64)
        return facts_unknown(width);
    return (term_facts){~value & low_mask(width), value, {value, value}};
}

/* What holds of a value that has one or the other. */
term_facts facts_of_either(const term_facts *a, const term_facts *b);

/* Lets the known bits and the range improve each other. */
term_facts facts_tighten(term_facts facts, unsigned width);

/* The facts of a node with operands, given facts of those, which may be better than their own.
 * For an operand that the node lacks, pass any. */
term_facts facts_derive(const term_pool *pool, const term_node *node, const term_facts *a,
                        const term_facts *b, const term_facts *c);

/* The facts of up to 64 bits of a term of any width. */
term_facts facts_of_part(const term_pool *pool, term t, unsigned lowest_bit, unsigned width);

#endif
