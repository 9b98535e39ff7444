/* Numbers made of new variables, of which each start of a path in compiled code wants dozens. */
#ifndef EXPR_VARIABLE_RUN_H
#define EXPR_VARIABLE_RUN_H

#include "expr/term.h"

/* The little-endian concatenation of `count` successive variables. The memo keeps it whole. */
term term_variable_run(term_pool *pool, uint32_t first, unsigned count, bool uninitialized);

#endif
