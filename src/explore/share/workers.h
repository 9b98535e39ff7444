/* The option "jobs": worker processes explore the subspaces, and give one up when another falls
 * idle. The process that started them keeps the report, the folder and the host's callbacks. */
#ifndef EXPLORE_SHARE_WORKERS_H
#define EXPLORE_SHARE_WORKERS_H

#include <signal.h>

#include "explore/share/search.h"

/* Reaches a worker that is too deep in a query to read its messages. */
#define STOP_SIGNAL SIGURG

/* Explores `s->subspaces`, and leaves in it those that stay unexplored. No worker outlives the
 * call.
 */
void workers_run(sx_context *cx, search *s);

/* Ends any workers that are left, as after a callback's longjmp. */
void workers_dismiss(search *s);

/* The life of a worker's process. */
_Noreturn void worker_serve(sx_context *cx, search *s, int socket, const sigset_t *host_mask);

#endif
