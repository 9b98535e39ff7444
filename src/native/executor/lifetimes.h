/* Whether a variable still exists, and what a path has learnt of the pointers to it. */
#ifndef NATIVE_EXECUTOR_LIFETIMES_H
#define NATIVE_EXECUTOR_LIFETIMES_H

#include "native/executor/executor.h"

typedef enum { VARIABLE_LIVE, FRAME_RETURNED, BLOCK_ENDED } lifetime;

lifetime variable_lifetime(executor *ex, const variable *v);

/* Whether the frame at `depth` is at an instruction of `scope`. */
bool frame_is_in_scope(const executor *ex, uint32_t depth, interval scope);

/* The instruction that the frame at `depth` is at, or an address inside it. */
uint64_t instruction_in_frame(const executor *ex, size_t depth);

/* Comes when `x` is stored at `address`, or anywhere above it. */
void note_escape(executor *ex, uint64_t address, value x);

static inline bool stays_in_its_frame(uint64_t address, value x)
{
    return is_constant(x) && (!in_stack(x.bits) || (address < x.bits && in_stack(address)));
}

static inline void note_stored_pointer(executor *ex, uint64_t address, value x)
{
    if (!stays_in_its_frame(address, x))
        note_escape(ex, address, x);
}

/* The same for whatever pointers a copy out of the stack may hold. */
void note_copy_from_stack(executor *ex, uint64_t to, uint64_t from, uint64_t size);

/* An exact tag with an alternative is for an address where two variables meet. An end is never
 * dereferenced, so once the pointer has been used inside its own variable, it is a start:
 *
 *     n = strlen(line); line[n - 1] = 0;      an overrun where n is 0
 *
 * This says whether the path has yet to find that out, and has room to remember it. */
bool may_be_an_end(const executor *ex, term tag, const variable *v);

/* The variable's alternative, unless the path has ruled that out. */
interval open_alternative(const executor *ex, term tag, const variable *v);

#endif
