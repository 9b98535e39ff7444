/* Turns a trace into a queue of goals, the most promising first: sides that no input has reached,
 * then constants that none has matched, then checks, and then the rarest of the other sides. */
#ifndef HARNESS_FLIP_GOALS_H
#define HARNESS_FLIP_GOALS_H

#include "harness/flip/flipper.h"

/* Also notes the edges that the seed covers. */
void goals_gather(flipper *f);

/* Whether the event is a branch to a side that no earlier seed has taken. */
bool goals_is_new_branch(const flipper *f, const trace_event *event);

/* Remembers how an attempt went, for later seeds. */
void goals_record(flipper *f, const goal *g, answer outcome);

/* The same for attempts with the full time of a query. The first says whether one is due, and how
 * many in a row have run out of time. */
bool goals_may_try_hard(flipper *f, const goal *g, unsigned *timeouts);
void goals_record_hard(flipper *f, const goal *g, answer outcome);

/* Remembers that this seed has had its attempt at the goal, so that a later call goes on after it.
 */
void goals_note_done(flipper *f, const goal *g);

/* Remembers that this seed has goals left, and says whether an earlier call did so. */
void goals_note_left(flipper *f);
bool goals_were_left(const flipper *f);

#endif
