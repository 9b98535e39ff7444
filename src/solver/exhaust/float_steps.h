/* Steps for the floating-point operations that processors have vector instructions for.
 *
 * A step on doubles takes each two neighbouring lanes as one value, so it serves half of the
 * inputs. STEP_PAIR_FIRST pairs up the limbs a and b of the first two in each four inputs, and
 * STEP_PAIR_SECOND those of the others. STEP_LOW_HALVES and STEP_HIGH_HALVES get the limbs back
 * from those two. */
#ifndef SOLVER_EXHAUST_FLOAT_STEPS_H
#define SOLVER_EXHAUST_FLOAT_STEPS_H

#include "expr/float_operation.h"
#include "solver/exhaust/limbs.h"

#define FLOAT_STEPS                                                                                \
    STEP_PAIR_FIRST:                                                                               \
    case STEP_PAIR_SECOND:                                                                         \
    case STEP_LOW_HALVES:                                                                          \
    case STEP_HIGH_HALVES:                                                                         \
    case STEP_FLOAT

/* The `c` of a STEP_FLOAT holds these. With one operand, `b` is `a`. A comparison gives a mask. */
static inline float_operation float_step_operation(step s) { return float_unpack(s.c); }
static inline unsigned float_step_width(step s) { return s.c >> 16; }

bool has_float_step(const term_pool *pool, const term_node *node);

/* For an operation that has one. A signed integer comes extended to a whole limb. */
limbs limbs_float(program *p, float_operation op, unsigned width, limbs a, limbs b);

lane_vector float_step_apply(step s, const lane_vector *a, const lane_vector *b);

#endif
