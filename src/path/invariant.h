/* A condition that the user gives as a loop's invariant. Whatever goes wrong with it, or while it
 * is being worked out, is a mistake in the invariant and no fault of the code. */
#ifndef PATH_INVARIANT_H
#define PATH_INVARIANT_H

#include "path/path.h"

/* In place of a check that is met while the condition is worked out. Returns whether the path
 * lives.
 */
bool path_check_in_invariant(path *p, term fails, const char *kind);

void path_end_invariant(path *p, term holds);

#endif
