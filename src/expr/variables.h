/* The variables that occur in a term. */
#ifndef EXPR_VARIABLES_H
#define EXPR_VARIABLES_H

#include "expr/term.h"
#include "support/vector.h"

typedef VECTOR(uint32_t) variable_list;

/* Replaces `out` with their numbers, each once. Returns false, with only some of them, if the term
 * has more than `most_nodes` operations on several variables, or when memory runs out. */
bool term_variables(const term_pool *pool, term t, size_t most_nodes, variable_list *out);

/* The same for those that stand for unwritten memory, whatever the term's size. */
void term_unwritten_variables(const term_pool *pool, term t, variable_list *out);

#endif
