/* The accesses that generated code calls. Each does what the interpreter would if that needs no
 * more than the pages in place, and else says so. */
#ifndef NATIVE_MACHINE_QUICK_ACCESS_H
#define NATIVE_MACHINE_QUICK_ACCESS_H

#include "native/machine/in_place.h"
#include "native/translation.h"

extern const quick_accesses the_quick_accesses;

/* The page of an access that is within its bounds, if the cache has it. */
static ALWAYS_INLINE page *cached_page(const executor *ex, uint64_t address, unsigned bytes,
                                       bool writing)
{
    const tlb_entry *entry =
        &(writing ? ex->caches.writable : ex->caches.readable)[tlb_index(address)];
    return entry->key == tlb_key(ex, address + bytes - 1) ? entry->page : NULL;
}

/* machine_call() and machine_return(), for a frame whose slots are at hand and from which no
 * pointer escapes. They return false, having changed nothing, for any other. A call leaves `pc`
 * alone. */
static ALWAYS_INLINE bool call_plainly(executor *ex, uint64_t return_address)
{
    call_stack *s = &ex->state.calls;
    uint64_t cfa = stack_pointer(ex), slot = cfa - RETURN_ADDRESS_BYTES;
    page *p = cached_page(ex, slot, RETURN_ADDRESS_BYTES, true);
    if (!p || cfa > return_slot(top_frame(s)) || s->frames.count == s->frames.capacity)
        return false;
    store_constant(p, slot % PAGE_BYTES, RETURN_ADDRESS_BYTES, constant(return_address));
    note_stack_write(ex, slot);
    ex->state.cpu.registers[STACK_POINTER].bits = slot;
    return push_frame(engine_heap(ex->engine), s, cfa, return_address);
}

static ALWAYS_INLINE bool return_plainly(executor *ex)
{
    engine_state *s = &ex->state;
    const frame *f = top_frame(&s->calls);
    uint64_t slot = stack_pointer(ex), cfa = f->cfa;
    const page *p = cached_page(ex, slot, RETURN_ADDRESS_BYTES, false);
    value result = s->cpu.registers[RESULT_REGISTER];
    if (!p || slot != return_slot(f) || f->escaped || !in_stack(cfa) ||
        get_bytes(p->states + slot % PAGE_BYTES, WORD_BYTES) != CELL_CONSTANT * EVERY_BYTE ||
        get_bytes(p->bytes + slot % PAGE_BYTES, WORD_BYTES) != f->return_address ||
        (result.tag && !stays_in_its_frame(cfa, result)))
        return false;
    s->cpu.pc = f->return_address;
    s->cpu.registers[STACK_POINTER].bits = cfa;
    end_stack_below(ex, cfa);
    pop_frame(&s->calls);
    return true;
}

#endif
