/* Exclusive ors of *base bits*, in normal form, and systems of equations between them. */
#ifndef SOLVER_GF2_XOR_SUM_H
#define SOLVER_GF2_XOR_SUM_H

#include "solver/base/budget.h"
#include "solver/base/interner.h"

/* Twice the number of a set of base bits, plus one if the constant 1 is added. */
typedef uint32_t xor_sum;

enum { SUM_ZERO, SUM_ONE };

static inline bool sum_is_constant(xor_sum x) { return x <= SUM_ONE; }

typedef struct {
    heap *heap;
    budget *budget;
    bool failed;              /* after which the results mean nothing */
    uint64_t work, most_work; /* in nominal nanoseconds */
    interner sets;            /* each is the index of its first word, and then a bit map */
    map added;                /* results, by both operands */
    numbers scratch;
    uint32_t base_bits;
    column pivots; /* by base bit: a sum that is zero, and has that as its highest bit */
} xor_sums;

void xor_sums_start(xor_sums *s, budget *b, uint64_t most_work);
void xor_sums_free(xor_sums *s);

/* Counts work, and tells whether to go on. */
bool xor_sums_spend(xor_sums *s, uint64_t work);

/* Base bits are numbered from 0 up. */
xor_sum new_base_bit(xor_sums *s);
xor_sum sum_xor(xor_sums *s, xor_sum a, xor_sum b);

/* An equal sum, given the equations. It is constant if they fix its value. */
xor_sum sum_reduce(xor_sums *s, xor_sum x);

/* Adds the equation x = 0. Returns false if the others contradict it. */
bool require_zero(xor_sums *s, xor_sum x);

static inline void forget_equations(xor_sums *s) { column_free(s->heap, &s->pivots); }

/* Changes as many of `values`, one for each base bit, as the equations need. */
void solve_equations(xor_sums *s, uint8_t *values);

#endif
