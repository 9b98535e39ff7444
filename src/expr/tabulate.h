/* The values of a term for all 256 values of one variable at once. */
#ifndef EXPR_TABULATE_H
#define EXPR_TABULATE_H

#include "expr/model.h"
#include "support/map.h"
#include "support/vector.h"

enum { BYTE_VALUES = 256 };

typedef struct {
    uint64_t at[BYTE_VALUES];
} byte_function;

/* Working space. A zeroed one is ready. */
typedef struct {
    VECTOR(byte_function) rows;
    VECTOR(term) pending;
    map row_of;
} tabulator;

/* Other variables have their values in `rest`. The result is valid until the next call; it is NULL
 * if `t` is large, or has a part of more than 64 bits. */
const byte_function *term_tabulate(term_pool *pool, tabulator *space, term t, uint32_t variable,
                                   const model *rest);

/* The way back: a term of `width` bits with these values for those of `byte`. */
term term_of_byte_function(term_pool *pool, const byte_function *values, term byte, unsigned width);

void tabulator_free(heap *h, tabulator *space);

#endif
