/* Tells the operands by which compiled code names a slot of its own frame. */
#ifndef NATIVE_MACHINE_FRAME_SLOT_H
#define NATIVE_MACHINE_FRAME_SLOT_H

#include "native/machine/state.h"

enum { FRAME_POINTER_DEPTH = 2 * WORD_BYTES };

static inline bool is_frame_base(const thread *t, uint8_t number, value contents)
{
    return number == RSP || (number == RBP && is_constant(contents) &&
                             contents.bits == top_frame(&t->calls)->cfa - FRAME_POINTER_DEPTH);
}

/* Whether machine_address() would give an access the untagged constant `*address`. */
static inline bool names_frame_slot(const thread *t, const memory_operand *operand,
                                    uint64_t *address)
{
    if (operand->base == NO_REGISTER || operand->index != NO_REGISTER || operand->thread_local ||
        operand->narrow)
        return false;
    const value *base = &t->machine.cpu.registers[operand->base];
    *address = base->bits + (uint64_t)operand->displacement;
    return is_frame_base(t, operand->base, *base);
}

#endif
