/* Emits arithmetic on values of any width, as 32-bit limbs. Limbs that are known to be zero cost
 * nothing, so a 64-bit product of two extended words is two steps. */
#ifndef SOLVER_EXHAUST_LIMBS_H
#define SOLVER_EXHAUST_LIMBS_H

#include "expr/wide.h"
#include "solver/exhaust/program.h"

enum { MOST_LIMBS = TERM_MAX_BITS / 32 };

/* Least significant first. A zeroed one is zero. */
typedef struct {
    slot at[MOST_LIMBS];
} limbs;

static inline unsigned limb_count(unsigned width) { return (width + 31) / 32; }

/* Operands have no bit set from `width` up, and neither have results. */
limbs limbs_constant(program *p, const wide *value);
limbs limbs_truncate(program *p, limbs x, unsigned width);
limbs limbs_bitwise(program *p, step_kind kind, limbs a, limbs b);
limbs limbs_select(program *p, slot mask, limbs then, limbs otherwise);
limbs limbs_shift_left(program *p, limbs x, unsigned count, unsigned width);
limbs limbs_shift_right(program *p, limbs x, unsigned count);
limbs limbs_shift_by(program *p, bool leftward, limbs x, limbs count, unsigned width);
limbs limbs_add(program *p, limbs a, limbs b, bool subtracts, unsigned width);
limbs limbs_multiply(program *p, limbs a, limbs b, unsigned width);

/* By zero, the quotient is all ones. */
limbs limbs_divide(program *p, limbs a, limbs b, unsigned width);
limbs limbs_divide_by_constant(program *p, limbs a, const wide *divisor, unsigned width);

/* `width` copies of a mask. */
limbs limbs_fill(program *p, slot mask, unsigned width);

/* These give masks. */
slot limbs_bit(program *p, limbs x, unsigned bit);
slot limbs_equal(program *p, limbs a, limbs b);
slot limbs_below(program *p, limbs a, limbs b);

#endif
