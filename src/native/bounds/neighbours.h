/* An optimiser knows how far apart the variables of a frame are, and may reach one from a pointer
 * into another. Machine code shows the same for an overrun by that very distance, so in a plain
 * build that is missed, under the assumption that stack bounds are partial. */
#ifndef NATIVE_BOUNDS_NEIGHBOURS_H
#define NATIVE_BOUNDS_NEIGHBOURS_H

#include "native/executor/access.h"

/* Where the operand's constant leads from `base`, if that is to a neighbour; else 0. */
uint64_t leap_to_neighbour(executor *ex, const memory_operand *operand, value base, bool accessed);

/* The condition on which a symbolic address has such a distance added to it; else TERM_NONE. */
term choice_of_neighbour(executor *ex, pointer_case c);

#endif
