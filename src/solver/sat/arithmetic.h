/* Circuits for operations on words: arrays of `width` wires, least significant first. Wires that
 * are constant fold away, so constants and known bits make these cheap with no special case. */
#ifndef SOLVER_SAT_ARITHMETIC_H
#define SOLVER_SAT_ARITHMETIC_H

#include "solver/sat/circuit.h"

/* These two may work in place. */
void word_add(circuit *c, wire *out, const wire *a, const wire *b, unsigned width);
void word_subtract(circuit *c, wire *out, const wire *a, const wire *b, unsigned width);

/* In the rest, `out` is apart from the operands. */
void word_bitwise(circuit *c, wire (*combine)(circuit *, wire, wire), wire *out, const wire *a,
                  const wire *b, unsigned width);
void word_multiply(circuit *c, wire *out, const wire *a, const wire *b, unsigned width);

/* For OP_UDIV, OP_UREM, OP_SDIV and OP_SREM. */
void word_divide(circuit *c, term_op op, wire *out, const wire *a, const wire *b, unsigned width);

/* For OP_SHL, OP_LSHR and OP_ASHR. */
void word_shift(circuit *c, term_op op, wire *out, const wire *a, const wire *b, unsigned width);

wire word_equal(circuit *c, const wire *a, const wire *b, unsigned width);
wire word_less(circuit *c, bool is_signed, const wire *a, const wire *b, unsigned width);

#endif
