#ifndef EXPR_RULES_H
#define EXPR_RULES_H

#include "expr/operation.h"
#include "expr/store.h"

term rules_apply(term_pool *pool, const shape *s);

#endif
