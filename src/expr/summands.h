/* Views of a term as a sum, for the rules on sums and on their equality. */
#ifndef EXPR_SUMMANDS_H
#define EXPR_SUMMANDS_H

#include "expr/term.h"

/* Removes a summand that `*a` and `*b` share near their tops, with the same sign in both or with
 * opposite signs. Returns false, changing nothing, if there is none. */
bool drop_shared_summand(term_pool *pool, term *a, term *b, bool opposite);

/* constant + rest, or constant - rest. Either is TERM_NONE where there is none. */
typedef struct {
    term constant, rest;
    bool negated;
} offset_form;

offset_form split_offset(term_pool *pool, term t);

#endif
