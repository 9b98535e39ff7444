/* Gives pointers into the stack and into modules the tags of their variables.
 *
 * Unoptimised code, and a load from the global offset table, take the address of exactly one
 * variable. Other code gets only an origin, and a pointer is bound to the variable that it is first
 * used to access, by tagging its register. Every rule here prefers a miss to a false alarm. */
#ifndef NATIVE_MACHINE_BINDING_H
#define NATIVE_MACHINE_BINDING_H

#include "native/machine/state.h"

/* An access this close to a variable, in padding, is taken for that variable's. */
enum { PADDING_REACH = 32 };

/* How far below an array compilers are seen to fold its address. */
enum { FOLDING_REACH = 256 };

origin_entry *find_origin(thread *t, origin_entry *entry, uint64_t address);

/* The tag for an address that the current instruction takes. */
static inline const origin_entry *origin_of(thread *t, uint64_t address)
{
    uint64_t at = t->current->address,
             identity = in_stack(address) ? top_frame(&t->calls)->identity : 0;
    origin_entry *entry = &t->engine->origins[(at ^ address / 16) % ORIGIN_ENTRIES];
    if (entry->instruction == at && entry->address == address && entry->frame == identity)
        return entry;
    *entry = (origin_entry){.instruction = at, .address = address, .frame = identity};
    return find_origin(t, entry, address);
}

/* Runs after a move of an address to a register, in code that is not position-independent. */
void tag_immediate_address(machine *m, const instruction *self);

/* Runs after the comparison that alone ends a loop. The compiler knows that the two pointers are
 * then equal, so it may use the one that walked an array for the variable that comes next. */
void tag_loop_end(machine *m, const instruction *self);

/* The tag for `pointer`, which the current instruction has read from a fixed place. */
term tag_of_loaded_pointer(thread *t, uint64_t slot, uint64_t pointer);

/* Whether the tag alone decides what an access at `address` may touch. */
bool tag_decides(thread *t, term tag, uint64_t address);

/* The tag for an access at a constant address whose own tag does not decide. `pointer` is the value
 * that it was reached from, or 0 if the instruction itself names the place. */
term bind_access(thread *t, value address, uint64_t pointer);

/* The same for a model's argument, which may be no pointer at all. */
value bind_argument(thread *t, value argument);

/* Lists what a verdict takes for granted once an access has had bounds that are not exact. */
void note_partial_bounds(thread *t, uint64_t address);

#endif
