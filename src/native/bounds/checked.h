/* Code of a checked build. It calls a hook before each access that the source makes through a
 * pointer or an index, so the hook has the check, and the access that follows is taken on trust.
 *
 * Its variables are guarded (see guarded.h), so an origin names its variable. What is left to do is
 * to see that each pointer has the right origin. */
#ifndef NATIVE_BOUNDS_CHECKED_H
#define NATIVE_BOUNDS_CHECKED_H

#include "native/executor/executor.h"

/* Makes a call of a hook into the check itself. */
void inline_hook(engine *e, instruction *call);

/* Notes: after instruction_moves_pointer(), instruction_may_make_base(), an addition of the
 * stack pointer and instruction_loads_word(), and before a call. */
void note_moved_pointer(machine *m, const instruction *self);
void note_frame_base(machine *m, const instruction *self);
void note_added_frame_base(machine *m, const instruction *self);
void note_loaded_pointer(machine *m, const instruction *self);
void note_passed_pointers(machine *m, const instruction *self);

/* The tag for a pointer once a constant has been added to it. */
term tag_of_moved_pointer(executor *ex, value pointer, uint64_t distance);

/* Whether an operand's constant is part of its index, and so no way to another variable. */
bool index_undoes_offset(executor *ex, const memory_operand *operand, value address);

/* Tags the sum of an index and a constant, for which the operand has no base. */
value offset_for_next_addition(executor *ex, const memory_operand *operand, value offset);

/* The address for an access that a hook has vouched for. */
value trusted_address(executor *ex, value address);

#endif
