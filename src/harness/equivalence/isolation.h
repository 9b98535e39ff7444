/* Calls, one after another on a path, that each find the machine as the first did. */
#ifndef HARNESS_EQUIVALENCE_ISOLATION_H
#define HARNESS_EQUIVALENCE_ISOLATION_H

#include <symexe/native.h>

#include "native/machine.h"

/* From the outermost model: calls `function` with new unwritten registers and stack, once the model
 * has returned. The function then returns to `next`. */
void isolation_call(machine *m, sx_function function, const value *arguments, size_t count,
                    uint64_t next);

/* Lists as assumptions what the last call changed outside its buffers. Returns the condition that
 * `address` points into a variable that it changed. */
term isolation_note_effects(machine *m, term address);

/* Undoes the last call's writes to the host's memory and to the models', after looking for leaks.
 * A block that `result` points at is no leak. */
void isolation_undo(machine *m, value result);

/* Whether an address belongs to an object from `first` on, or may be a local variable's. */
term isolation_in_new_object(machine *m, term address, object_id first);
term isolation_in_stack(machine *m, value address);

/* Makes `function` the place of the reports that follow, and describes a function. */
void isolation_blame(machine *m, sx_function function);
sx_frame isolation_frame_of(machine *m, sx_function function);

/* An assumption that something, such as "what they print", is not compared; with "strict", a gap.
 */
void note_not_compared(path *p, const char *what);

#endif
