/* Z3 and the dynamic loader have locks for the whole process, which fork() copies as they are. A
 * child would wait for ever on one that another thread held. So fork(), the host's as well as the
 * library's, first lets the library's threads leave them. This is the only state that contexts
 * share. */
#ifndef SUPPORT_FORK_GUARD_H
#define SUPPORT_FORK_GUARD_H

#include <stdbool.h>

/* Around a brief use of the loader. It does not nest. */
void fork_guard_lock(void);
void fork_guard_unlock(void);

/* Around a use of Z3, which may last too long for fork() to wait. Returns false, and needs no
 * leaving, in a process that was forked during such a use. */
bool fork_guard_enter_z3(void);
void fork_guard_leave_z3(void);

/* Around the last work of a thread that has been told to end. fork() waits for it. The second may
 * be called on another thread than the first. */
void fork_guard_add_straggler(void);
void fork_guard_remove_straggler(void);

#endif
