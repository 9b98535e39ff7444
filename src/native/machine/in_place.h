/* Accesses at constant addresses that plainly fit, which use pages in place and ask the path
 * nothing. */
#ifndef NATIVE_MACHINE_IN_PLACE_H
#define NATIVE_MACHINE_IN_PLACE_H

#include <string.h>

#include "native/executor/space.h"

#define EVERY_BYTE UINT64_C(0x0101010101010101)

static ALWAYS_INLINE bool above_frame(const executor *ex, uint64_t address, uint64_t bytes)
{
    return address + bytes > return_slot(top_frame(&ex->state.calls)) && address < STACK_TOP;
}

static ALWAYS_INLINE bool allows(const executor *ex, const bounds_entry *b, uint64_t address,
                                 uint64_t bytes, bool writing)
{
    return (b->writable || !writing) && fits_bounds(ex, b, address, bytes);
}

static inline bool within_page(uint64_t address, uint64_t bytes)
{
    return address % PAGE_BYTES + bytes <= PAGE_BYTES;
}

static ALWAYS_INLINE uint64_t get_bytes(const uint8_t *from, unsigned count)
{
    uint64_t word = 0;
    if (count == 8)
        memcpy(&word, from, 8);
    else if (count == 4)
        memcpy(&word, from, 4);
    else if (count == 1)
        word = *from;
    else if (count == 2)
        memcpy(&word, from, 2);
    else
        for (unsigned i = 0; i < count; i++)
            word |= (uint64_t)from[i] << 8 * i;
    return word;
}

static ALWAYS_INLINE void put_bytes(uint8_t *to, unsigned count, uint64_t word)
{
    if (count == 8)
        memcpy(to, &word, 8);
    else if (count == 4)
        memcpy(to, &word, 4);
    else if (count == 1)
        *to = (uint8_t)word;
    else if (count == 2)
        memcpy(to, &word, 2);
    else
        for (unsigned i = 0; i < count; i++)
            to[i] = (uint8_t)(word >> 8 * i);
}

static ALWAYS_INLINE bool holds_pointer(const page *p, unsigned cell, uint64_t states)
{
    if (states != (CELL_CONSTANT | CELL_TAGGED) * EVERY_BYTE)
        return false;
    /* The compiler turns this into two comparisons of vectors. */
    typedef term tags __attribute__((vector_size(16)));
    typedef uint64_t words __attribute__((vector_size(16)));
    tags low, high;
    memcpy(&low, p->tags + cell, sizeof low);
    memcpy(&high, p->tags + cell + WORD_BYTES / 2, sizeof high);
    words differences = (words)((low ^ low[0]) | (high ^ low));
    return !(differences[0] | differences[1]);
}

static ALWAYS_INLINE bool store_constant(page *p, unsigned cell, unsigned bytes, value x)
{
    if (!is_constant(x) || (x.tag && (bytes != WORD_BYTES || !p->tags)))
        return false;
    put_bytes(p->bytes + cell, bytes, x.bits);
    put_bytes(p->states + cell, bytes,
              (x.tag ? CELL_CONSTANT | CELL_TAGGED : CELL_CONSTANT) * EVERY_BYTE);
    for (unsigned i = 0; x.tag && i < WORD_BYTES; i++)
        p->tags[cell + i] = x.tag;
    return true;
}

bool plainly_fits(executor *ex, value address, uint64_t bytes, bool writing);

/* For an access that plainly fits. Each returns false if it must be resolved all the same. */
bool load_in_place(executor *ex, uint64_t address, unsigned bytes, value *out);
bool store_in_place(executor *ex, uint64_t address, unsigned bytes, value x);

#endif
