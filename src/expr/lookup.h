/* Reads from a long log of writes, as terms whose size does not depend on its length.
 *
 * After n rounds of `count[data[i]]++`, the next read is a choice among n writes, so all the reads
 * together take n * n terms. Mostly no condition ever depends on them. So such a read is one
 * OP_LOOKUP, and it and whatever is computed from it are "deferred". A deferred term has facts and
 * can be evaluated, but no rule rewrites it. It is expanded into its choices when a term of one bit
 * is made from it. Conditions are therefore never deferred, and no solver meets a lookup. */
#ifndef EXPR_LOOKUP_H
#define EXPR_LOOKUP_H

#include "expr/term.h"

/* The log with one more write. TERM_FALSE is the empty log. The positions of a log are equally
 * wide, and so are its values. Both have 8 to 64 bits. */
term term_log_write(term_pool *pool, term log, term position, term value);

/* The value of the newest write to `position`, or else `otherwise`. */
term term_lookup(term_pool *pool, term log, term position, term otherwise);

term term_expand_deferred(term_pool *pool, term t);

/* An equal term that is not deferred, for code that looks at its structure. */
static inline term term_expand(term_pool *pool, term t)
{
    return term_at(pool, t)->deferred ? term_expand_deferred(pool, t) : t;
}

#endif
