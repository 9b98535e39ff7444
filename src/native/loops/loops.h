/* Proves code with loops by cutting each path at the loops' heads.
 *
 * At a head, a path's state is replaced by a more general one: the head's template, with the values
 * that steer the code. A path whose general state has been explored already ends there. Under
 * pruning those values are kept as they are, so the work is positions times states. Under induction
 * they become variables with invariants, so the work does not depend on the input's size.
 *
 *     for (at = 0; at < size; at++)        pruning:    one state for each `at`; `words` is ignored
 *         words += text[at] == ' ';        induction:  one state, with at < size
 *
 * Why it is sound: every real execution is covered by abstract paths, by induction on the heads
 * that it passes. The path that covers it arrives with a state which the general one includes
 * (template.h, constraints.h, invariants.h), and that general state has been or will be explored up
 * to its next head. What is learned and guessed decides only whether the proof succeeds.
 * termination.h then shows that no execution passes heads for ever. */
#ifndef NATIVE_LOOPS_LOOPS_H
#define NATIVE_LOOPS_LOOPS_H

#include "native/executor/executor.h"
#include "path/abstraction.h"

/* Returns NULL when memory runs out. */
abstraction *loops_new(workspace *w, abstraction_kind kind);

static inline bool cuts_loops(const path *p)
{
    return p->abstract.of && p->abstract.of->kind != ABSTRACT_NOTHING;
}

/* Whether the path is of an attempt that takes the input for arbitrary. */
static inline bool loops_forget_input(const path *p)
{
    return p->abstract.of && p->abstract.of->shortest_late_input;
}

/* For a path that starts to run, and for one that is about to be set aside between two blocks. */
void loops_resume(executor *ex);
void loops_note_pause(executor *ex);

/* For the outermost run of an abstract path. Whether to call loops_arrive() before `next`. */
bool loops_pause_before(executor *ex, const instruction *next);

/* At a loop's head: may fork the path, end it, or change its state. */
void loops_arrive(executor *ex);

/* For the model of sx_invariant(): whether the path can be cut where the model returns to, and the
 * request to do so. */
bool loops_may_cut_here(const executor *ex);
void loops_cut_after_model(executor *ex);

/* Says that the code reads or writes up to so many bytes there. */
void loops_note_access(executor *ex, const target *t, uint64_t size);

/* Says that the code loads these cells as one value. */
void loops_note_load(executor *ex, const page *cells, unsigned cell, unsigned bytes);

#endif
