/* The cache of the tags that instructions have given to addresses. `at` is an instruction's. */
#ifndef NATIVE_BOUNDS_ORIGINS_H
#define NATIVE_BOUNDS_ORIGINS_H

#include "native/executor/executor.h"

/* What an entry has if it is for an address that the instruction takes. */
static inline origin_entry origin_wanted(const executor *ex, uint64_t at, uint64_t address)
{
    return (origin_entry){.instruction = at,
                          .address = address,
                          .frame = in_stack(address) ? top_frame(&ex->state.calls)->identity : 0};
}

static inline origin_entry *origin_place(const executor *ex, uint64_t at, uint64_t address)
{
    return &ex->engine->origins[(at ^ address / 16) % ORIGIN_ENTRIES];
}

static inline bool is_same_origin(const origin_entry *entry, origin_entry wanted)
{
    return entry->instruction == wanted.instruction && entry->address == wanted.address &&
           entry->frame == wanted.frame;
}

/* Gives the tag of a pointer that it has read from a fixed slot, if that needs no look at the
 * host's variables. */
static inline bool recall_loaded_pointer(const executor *ex, uint64_t at, uint64_t slot,
                                         uint64_t pointer, term *tag)
{
    const origin_entry *entry = &ex->engine->origins[at % ORIGIN_ENTRIES];
    *tag = TERM_NONE;
    if (pointer < LOWEST_MODULE || pointer >= HOST_END || among_objects(pointer) ||
        in_stack(pointer))
        return true;
    *tag = entry->tag;
    return is_same_origin(entry,
                          (origin_entry){.instruction = at, .address = slot, .frame = pointer});
}

#endif
