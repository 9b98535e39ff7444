/* Decides a circuit with ordered binary decision diagrams, if they stay small.
 *
 * A diagram is a normal form, so two ways to count the ones in a word become the same few hundred
 * nodes, where a search needs thousands of conflicts. That holds for most sums, comparisons, shifts
 * and tables of a few words, and not for products. */
#ifndef SOLVER_SAT_DIAGRAMS_H
#define SOLVER_SAT_DIAGRAMS_H

#include "solver/sat/circuit.h"

/* The recursion is as deep as there are inputs. */
enum { MOST_DIAGRAM_INPUTS = 256 };

/* Whether all the roots can be true. They are taken from the last to the first. If they cannot,
 * `*first_needed` is the first of those that it took. If they can, `inputs` gets wires of input
 * gates whose truth makes them so. It is undecided after `most_steps`, or if the budget ends. */
answer diagrams_decide(const circuit *c, const numbers *roots, uint64_t most_steps,
                       size_t *first_needed, numbers *inputs);

#endif
