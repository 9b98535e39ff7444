/* Lets a model hear how code uses the memory that was there before it was called.
 *
 * Nothing is added to an ordinary access. While a watch is set, watched memory is kept out of the
 * caches of pages and bounds, so that each access to it takes the long way through resolve.c. */
#ifndef NATIVE_MACHINE_WATCH_H
#define NATIVE_MACHINE_WATCH_H

#include "native/executor/access.h"

/* It has passed its checks of bounds. */
typedef struct watched_access {
    value guard, address, size;
    pointer_use use;
    object_id object; /* NO_OBJECT for the stack, and for a block of the host's that is freed */
    enum { IN_BLOCK, IN_STACK, IN_VARIABLE, IN_LIBRARY } place;
    const char *name; /* of the block or the variable, or NULL */
} watched_access;

typedef void access_watcher(machine *m, const watched_access *access);

/* A watch on the writes to all that exists now, for a function that has just been entered. */
memory_watch machine_watch_for_call(machine *m);

/* An engine has one watcher. */
void machine_set_watch(machine *m, memory_watch watch, access_watcher *watcher);

/* Tells the watcher of an access that is not made. */
void machine_show_access(machine *m, value address, value size, pointer_use use);

/* Puts `to` in place of `from` in the registers, and in the stack's words below `stack_end`. */
void machine_replace_word(machine *m, value from, value to, uint64_t stack_end);

/* For the files of this folder. */
void watch_access(executor *ex, const access_request *request, const targets *checked);

#endif
