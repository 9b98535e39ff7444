/* Turns terms into gates, each term once. */
#ifndef SOLVER_SAT_BLAST_H
#define SOLVER_SAT_BLAST_H

#include "solver/base/literal.h"
#include "solver/sat/circuit.h"
#include "solver/sat/sum.h"

typedef struct {
    const term_pool *pool;
    circuit circuit;
    column built; /* where a term's wires start, plus one */
    VECTOR(wire) wires;
    numbers stack;
    sum sum;
} blaster;

/* The result means nothing if `circuit.stopped` is set after the call. */
wire blast_literal(blaster *b, literal l);
void blaster_free(blaster *b); /* leaves an empty blaster */

#endif
