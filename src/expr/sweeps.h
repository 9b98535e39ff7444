/* For a cache of terms that marks none of them, and so must be emptied when any may have gone. */
#ifndef EXPR_SWEEPS_H
#define EXPR_SWEEPS_H

#include "expr/term.h"

uint64_t term_pool_sweeps(const term_pool *pool); /* how many have begun */

#endif
