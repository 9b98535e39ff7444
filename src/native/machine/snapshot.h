/* Saves a thread before it may fork, so that a child goes on from there. */
#ifndef NATIVE_MACHINE_SNAPSHOT_H
#define NATIVE_MACHINE_SNAPSHOT_H

#include "native/machine/state.h"

/* Comes before every question to the path. A child starts again at `rip`. */
void prepare_question_at(thread *t, uint64_t rip);

static inline path *prepare_question(thread *t)
{
    if (!t->asked)
        prepare_question_at(t, t->current->address);
    return thread_path(t);
}

/* Comes after the outermost instruction, if it asked any. */
void end_questions(thread *t);

void snapshot_restore(thread *t, const guest *saved);

/* Tells the path of the steps taken. */
void count_steps(thread *t);

#endif
