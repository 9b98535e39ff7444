/* The parts of a stack frame: its variables, by the debug information, and the areas between. */
#ifndef NATIVE_BOUNDS_FRAMES_H
#define NATIVE_BOUNDS_FRAMES_H

#include "native/bounds/occupant.h"

occupant occupant_in_stack(executor *ex, uint64_t address);

/* The part of a frame around `address`, up to what no object can span: a seam or a return address.
 */
variable frame_area(const executor *ex, size_t depth, uint64_t address);

/* Whether nothing is known of the variables around an address of the stack, as in code with no
 * debug information. If so, gives its frame's area. */
bool find_undescribed_area(executor *ex, uint64_t address, variable *area);

variable variable_in_frame(const executor *ex, size_t depth, const char *name, interval bytes);

/* A note, before instruction_copies_return_address(). Its immediate is the operand's base. */
void note_realigned_frame(machine *m, const instruction *self);

#endif
