/* Boolean gates with structural hashing: equal gates are one gate, and trivial ones fold away.
 * XOR gates that sum the same wires in any order are equal too. */
#ifndef SOLVER_SAT_CIRCUIT_H
#define SOLVER_SAT_CIRCUIT_H

#include "solver/base/budget.h"
#include "solver/base/column.h"

/* Twice a gate's number, plus one for its negation. */
typedef uint32_t wire;

enum { WIRE_FALSE, WIRE_TRUE };

/* What a gate takes here and, as a variable with its clauses, in the SAT solver. */
enum { CIRCUIT_BYTES_PER_GATE = 44, SAT_BYTES_PER_GATE = 600 };

typedef enum { GATE_FALSE, GATE_INPUT, GATE_AND, GATE_XOR, GATE_MUX, GATE_MAJORITY } gate_kind;

typedef struct {
    wire in[3]; /* WIRE_FALSE where unused; an input has its variable and its bit */
    gate_kind kind;
    uint32_t rank; /* the position of the lowest input bit below it */
    /* An XOR gate's is the XOR of its inputs', so equal sums have equal ones. Any other gate has
     * its number below, and a hash of that above. */
    uint64_t signature;
} gate;

/* Once `stopped` is set, by the budget, the wires returned mean nothing; the gates stay valid. */
typedef struct {
    heap *heap;
    budget *budget;
    VECTOR(gate) gates;
    uint32_t *slots;
    size_t slot_count;
    size_t most_gates;
    bool stopped;
    numbers odd_wires; /* for parity.c */
} circuit;

static inline wire wire_not(wire w) { return w ^ 1; }
static inline uint32_t wire_gate(wire w) { return w >> 1; }
static inline bool wire_is_constant(wire w) { return w <= WIRE_TRUE; }

/* Before each query's gates, of which there may be `most_new`. */
void circuit_begin(circuit *c, size_t most_new);
void circuit_free(circuit *c); /* leaves an empty circuit */

wire circuit_input(circuit *c, uint32_t variable, unsigned bit);
wire circuit_and(circuit *c, wire a, wire b);
wire circuit_xor(circuit *c, wire a, wire b);
wire circuit_mux(circuit *c, wire condition, wire then, wire otherwise);
wire circuit_majority(circuit *c, wire a, wire b, wire third);

static inline wire circuit_or(circuit *c, wire a, wire b)
{
    return wire_not(circuit_and(c, wire_not(a), wire_not(b)));
}

#endif
