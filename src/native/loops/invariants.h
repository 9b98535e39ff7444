/* The invariants of induction: ranges of terms over a head's variables.
 *
 * The terms are guesses. They are the variables themselves, the differences of whatever the code
 * compares, and the combinations that a round leaves as they are. A range starts as one value. When
 * an arrival may lie outside it, it grows to the next value that the code compares with, or goes.
 *
 *     for (p = a, left = n; left != 0; left--)       left <= n,  left >= 1,
 *         *p++ = 0;                                  p + 4 * left stays as it was
 *
 * The solver checks every arrival against every range, so no guess is ever taken on trust. */
#ifndef NATIVE_LOOPS_INVARIANTS_H
#define NATIVE_LOOPS_INVARIANTS_H

#include "native/loops/proof.h"

/* Takes guesses from the comparisons in a condition. Most checks hold with no invariant of their
 * own, so one that does not divide the inputs gives guesses only about single variables. */
void guess_from_condition(loop_proof *proof, const path *p, term condition, bool divides);

/* `values` are the head's steering values, as a path has them when it arrives. */
void guess_from_arrival(loop_proof *proof, const path *p, loop_head *head, const value *values);
void invariants_start(loop_proof *proof, path *p, general_state *s, const value *values);

/* Widens the state's ranges until they hold of the arrival. Returns whether any has grown. */
bool invariants_widen(loop_proof *proof, path *p, general_state *s, const value *values,
                      bool is_entry);

/* Adds them to the path's constraints, with the arrival's values for the variables in its model. */
void invariants_assume(loop_proof *proof, path *p, const general_state *s, const value *values);

/* The variable of a general steering value, or else that of an earlier one which it equals. */
term invariants_variable(const loop_proof *proof, const general_state *s, size_t index);

/* `t`, with the values in place of the head's variables. */
term with_values(loop_proof *proof, const loop_head *head, const value *values, term t);

#endif
