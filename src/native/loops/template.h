/* The state that all paths have at a loop's head, but for its steering values.
 *
 * It starts as the state of the first path to arrive, and becomes more general until it includes
 * each later one. A byte that differs is ignored (steering.h). A span that was written at symbolic
 * offsets is forgotten. Paths that differ in any other way, such as in their frames, their objects
 * or the pointers in such a span, have different heads.
 *
 * So any arrival is an instance of the template: give each ignored or forgotten byte the value that
 * the arrival has there. Each of those is a variable of its own, which occurs nowhere else in the
 * template, so this can always be done. */
#ifndef NATIVE_LOOPS_TEMPLATE_H
#define NATIVE_LOOPS_TEMPLATE_H

#include "native/loops/proof.h"

/* Makes the head's template include the running path's state. Returns false if it cannot, and may
 * then have made it more general all the same. */
bool template_include(executor *ex, loop_head *head);

/* Gives the running path the template's state, which it must then give its steering values. */
void template_enter(executor *ex, const loop_head *head);

void template_mark(const loop_proof *proof, const loop_head *head, uint32_t round);
void template_clear(loop_proof *proof, loop_head *head);

#endif
