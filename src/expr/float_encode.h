/* Writes a floating-point operation as a term of integer operations, for back ends that know only
 * those. It agrees with float_compute() in every bit. */
#ifndef EXPR_FLOAT_ENCODE_H
#define EXPR_FLOAT_ENCODE_H

#include "expr/float_operation.h"

/* a * b and b * a differ only in which of two NaNs comes out. So that all that is computed from
 * them is still one term, the result that is no NaN is kept apart. */
typedef struct {
    term bits;
    term is_nan, number; /* `bits` is `number` unless `is_nan`; TERM_NONE where not known */
} encoded_float;

/* Of any operation but a function. */
encoded_float float_encode(term_pool *pool, float_operation op, const encoded_float operands[3]);

/* Fills in the two terms that are not known. */
encoded_float float_with_parts(term_pool *pool, encoded_float x);

#endif
