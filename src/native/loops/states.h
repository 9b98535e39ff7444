/* The general states that have been explored, and a path's step from one to the next. */
#ifndef NATIVE_LOOPS_STATES_H
#define NATIVE_LOOPS_STATES_H

#include "native/loops/proof.h"

/* Forks until the steering values that have few values are constants. */
void split_steering(executor *ex, const loop_head *head);

/* Ends the path if an explored state includes it. Otherwise the path goes on as such a state, whose
 * index is returned. `previous` is its state in the round before, or 0. */
uint32_t state_enter(executor *ex, loop_head *head, uint32_t previous);

void states_mark(const loop_proof *proof);
void states_clear(loop_proof *proof);

#endif
