/* Finds long stretches of memory that hold input: at first any, and for more precision only
 * what nothing is yet known about.
 *
 * Induction reads its input at a symbolic position, which is a choice among all the bytes. If any
 * of them may be anything, the template may as well forget them, and a read is then one new byte.
 */
#ifndef NATIVE_LOOPS_FREE_INPUT_H
#define NATIVE_LOOPS_FREE_INPUT_H

#include "native/loops/proof.h"

enum { SHORTEST_STRETCH = 24 };

/* Adds them to the head's forgotten spans, as far as `most` in all. */
void find_free_input(executor *ex, loop_head *head, size_t most);

#endif
