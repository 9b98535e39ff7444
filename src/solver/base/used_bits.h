/* The bits of each variable on which a cone's conditions can depend. Values that agree on these
 * give the same answers, so only one of them needs trying. */
#ifndef SOLVER_BASE_USED_BITS_H
#define SOLVER_BASE_USED_BITS_H

#include "solver/base/cone.h"

/* Fills an empty column, by variable. Every term of one bit counts as a condition. Returns false
 * when memory runs out. */
bool find_used_bits(const term_pool *pool, const cone *c, column *used);

#endif
