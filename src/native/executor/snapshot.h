/* Saves an executor before it may fork, so that a child goes on from there. */
#ifndef NATIVE_EXECUTOR_SNAPSHOT_H
#define NATIVE_EXECUTOR_SNAPSHOT_H

#include "native/executor/executor.h"

/* Of the workspace's work: queries that have taken this much call for a look at the clock. */
enum { WORK_BEFORE_A_PAUSE = 1 << 14 };

/* Comes before every question to the path. A child starts again at `pc`. */
void prepare_question_at(executor *ex, uint64_t pc);

static inline path *prepare_question(executor *ex)
{
    if (!ex->asked)
        prepare_question_at(ex, ex->current->address);
    return executor_path(ex);
}

/* Comes after the outermost instruction, if it asked any. */
void end_questions(executor *ex);

void snapshot_restore(executor *ex, const guest *saved);

/* Tells the path of the steps taken. */
void count_steps(executor *ex);

#endif
