/* The constraints that a general state keeps.
 *
 * Dropping a constraint only adds inputs, so any choice is sound. A state starts with some of those
 * of the first path to arrive, and loses each one that a later arrival does not imply. It may then
 * gain those of that arrival which it implied itself, and so still holds of every arrival. */
#ifndef NATIVE_LOOPS_CONSTRAINTS_H
#define NATIVE_LOOPS_CONSTRAINTS_H

#include "native/loops/proof.h"

/* For a new state. `previous` is the path's state in the round before, or NULL; `key` has the
 * head's steering values. */
void constraints_choose(loop_proof *proof, path *p, general_state *s, const general_state *previous,
                        const value *key);

/* Returns whether the state has lost any. */
bool constraints_weaken(loop_proof *proof, path *p, general_state *s, const value *key);

#endif
