/* Shares a run's time between the search of all paths and the other ways to a verdict: induction,
 * pruning, exhaustion and guesses. The search has the first turn, so a small one runs as if alone.
 */
#ifndef EXPLORE_STRATEGIES_H
#define EXPLORE_STRATEGIES_H

#include "explore/run.h"

/* For a search that has just begun. `wants_verdict` is what "auto" means. */
void strategies_start(sx_context *cx, bool wants_verdict);

/* For all workers but one, since they would each do the same. They keep the fair search. */
void strategies_leave_to_others(sx_context *cx);

/* Called now and then. Sets `turn_is_over`. */
void strategies_poll(sx_context *cx, uint64_t now);

/* Between two paths of the search: lets the others have their turns, if those are due. A proof
 * empties the queue. Returns false if the host reset the context. */
bool strategies_take_turns(sx_context *cx);

/* After a path of the search has run: it may have put a hard query off. */
void strategies_note_path(sx_context *cx, const open_path *p);

/* Whether every input has been covered by other means than the search. */
bool strategies_have_proof(const sx_context *cx);

void strategies_visit_statistics(const sx_context *cx, statistic_visitor *visit, void *user);
void strategies_mark(const sx_context *cx, uint32_t round);

/* The first releases their paths too. Either may be called when there are none. */
void strategies_end(sx_context *cx);
void strategies_free(sx_context *cx);

#endif
