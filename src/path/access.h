/* Checked memory: each use of a pointer records a fault if any input can make it invalid, and goes
 * on with the rest. Sizes are 64 bits wide. None of these forks, unless it reaches the native
 * engine's stack or the host's memory. */
#ifndef PATH_ACCESS_H
#define PATH_ACCESS_H

#include "path/path.h"

tagged path_null_pointer(path *p);

/* Makes an object, and returns a pointer to it. This interns the name, and works out the capacity
 * if that is 0. */
tagged path_allocate(path *p, object_info info);
object_id path_add_object(path *p, object_info info); /* the same, with no pointer made */

/* Gives the newest object, which is BACKING_ZEROS, its first bytes. Pages of zeros take no room. */
void path_initialize_newest(path *p, const uint8_t *bytes, size_t size);

/* Makes a pointer to the same address with the bounds [pointer, pointer + size). */
tagged path_narrow(path *p, tagged pointer, term size);

tagged path_load(path *p, tagged from, unsigned bytes);
void path_store(path *p, tagged to, tagged value);
void path_copy(path *p, tagged to, tagged from, term size);
void path_fill(path *p, tagged to, term byte, term size);
void path_free(path *p, tagged pointer);
void path_protect(path *p, tagged pointer);

/* The condition that a use is valid. It records no fault. */
term path_may_use(path *p, tagged pointer, term size, pointer_use use);

pointer_reach path_reach(path *p, tagged pointer);

/* The parts of the above, for hosts that add checks of their own. Both return whether the path
 * lives on. The first replaces `out`; the second also tightens the ranges of the targets. */
bool path_resolve(path *p, tagged pointer, targets *out);
bool path_check_targets(path *p, targets *list, term size, pointer_use use);

/* The bounds of a pointer that has been resolved. Any tag of the native engine's stays in them. */
extent path_extent(path *p, tagged pointer, const targets *list);

#endif
