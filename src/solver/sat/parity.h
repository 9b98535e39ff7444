/* Linear reasoning on XOR gates, at which a SAT solver is hopeless: a parity of 32 bits in two
 * orders, or a CRC by table and by bits, is beyond it. */
#ifndef SOLVER_SAT_PARITY_H
#define SOLVER_SAT_PARITY_H

#include "solver/sat/circuit.h"

/* Whether `sum` is `a` XOR `b` because the other gates below their XOR gates cancel in pairs.
 * False also where that takes long to see. No wire may be negated. */
bool parity_is_sum(circuit *c, wire sum, wire a, wire b);

#endif
