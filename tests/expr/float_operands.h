/* Floats that are likely to show a slip, and every floating-point operation in turn. */
#ifndef TESTS_EXPR_FLOAT_OPERANDS_H
#define TESTS_EXPR_FLOAT_OPERANDS_H

#include "expr/float_operation.h"

/* Often at an edge of its format, or close to `near` so that a sum cancels or a result is a tie. */
word_pair random_float(uint64_t *random, unsigned width, word_pair near);

/* For any operation; an integer where it takes one. */
void random_operands(uint64_t *random, float_operation op, unsigned width, word_pair operands[3]);

/* Calls `visit` with each valid kind, operand width and target, apart from the functions. */
void for_each_float_shape(void (*visit)(float_operation op, unsigned width, void *user),
                          void *user);

#endif
