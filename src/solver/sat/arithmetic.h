/* Circuits for operations on words: arrays of `width` wires, least significant first. Wires that
 * are constant fold away, so constants and known bits make these cheap with no special case. */
#ifndef SOLVER_SAT_ARITHMETIC_H
#define SOLVER_SAT_ARITHMETIC_H

#include "solver/sat/circuit.h"

/* These two may work in place. */
void word_add(circuit *c, wire *out, const wire *a, const wire *b, unsigned width);
void word_subtract(circuit *c, wire *out, const wire *a, const wire *b, unsigned width);

/* Any of OP_AND to OP_SLT. `out` is apart from the operands. */
void word_operate(circuit *c, term_op op, wire *out, const wire *a, const wire *b, unsigned width);

#endif
