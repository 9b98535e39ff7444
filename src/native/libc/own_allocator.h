/* A program may define malloc() or operator new itself, and the run-time libraries then call that.
 * So must their models: strdup() takes its block from the program's malloc(), and the sized
 * operator delete gives it to the program's plain one. */
#ifndef NATIVE_LIBC_OWN_ALLOCATOR_H
#define NATIVE_LIBC_OWN_ALLOCATOR_H

#include "native/libc/call.h"

/* Runs the program's function of that name, or else the first that it has of those which the
 * libraries' own would call in turn. Returns false if it has none. */
bool run_own_allocator(machine *m, const char *name, const value arguments[3], value *result);

/* Whether some module defines an operator new or delete. Those may pair with malloc() and free().
 */
bool has_own_operators(machine *m);

/* Lists what a verdict takes for granted, if the code has a malloc() of its own. */
void note_own_malloc(machine *m);

#endif
