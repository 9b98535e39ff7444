/* Loads, stores and bulk accesses. Those at constant addresses that plainly fit use pages in place.
 */
#include <string.h>

#include "memory/access.h"
#include "memory/cells.h"
#include "native/machine/binding.h"
#include "native/machine/frame_slot.h"
#include "native/machine/resolve.h"
#include "native/machine/shadow.h"
#include "native/machine/space.h"

#define EVERY_BYTE UINT64_C(0x0101010101010101)
#define ALWAYS TERM_TRUE

enum { VECTOR_BYTES = 16, MOST_MOVED_IN_PLACE = 4 * PAGE_BYTES };

/* Whether a write there may touch the return address of a call that is still going on. */
static NOT_INLINED bool hits_return_address(const thread *t, uint64_t address, uint64_t bytes)
{
    size_t depth = frame_holding(&t->calls, address);
    return depth > 0 && address + bytes > t->calls.frames.items[depth].cfa - WORD_BYTES;
}

static ALWAYS_INLINE bool above_frame(const thread *t, uint64_t address, uint64_t bytes)
{
    return address + bytes > top_frame(&t->calls)->cfa - WORD_BYTES && address < STACK_TOP;
}

static ALWAYS_INLINE bool fits_bounds(const thread *t, const bounds_entry *b, uint64_t address,
                                      uint64_t bytes, bool writing)
{
    uint64_t into = address - b->start;
    return into < b->size && bytes <= b->size - into && (b->writable || !writing) &&
           frame_is_live(t, b->depth, b->frame);
}

static bool plainly_fits(thread *t, value address, uint64_t bytes, bool writing)
{
    if (!is_constant(address))
        return false;
    if (address.tag)
        return fits_bounds(t, bounds_of_tag(t, address.tag), address.bits, bytes, writing);
    if (writing && above_frame(t, address.bits, bytes))
        return !hits_return_address(t, address.bits, bytes);
    return !among_objects(address.bits);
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
    else
        for (unsigned i = 0; i < count; i++)
            to[i] = (uint8_t)(word >> 8 * i);
}

static ALWAYS_INLINE bool holds_pointer(const page *p, unsigned cell, uint64_t states)
{
    if (states != (CELL_CONSTANT | CELL_TAGGED) * EVERY_BYTE)
        return false;
    const uint8_t *tags = (const uint8_t *)(p->tags + cell);
    uint64_t pair = p->tags[cell] * (UINT64_C(1) << 32 | 1);
    return !((get_bytes(tags, 8) ^ pair) | (get_bytes(tags + 8, 8) ^ pair) |
             (get_bytes(tags + 16, 8) ^ pair) | (get_bytes(tags + 24, 8) ^ pair));
}

static bool load_cells(thread *t, const page *p, unsigned cell, unsigned bytes, value *out)
{
    uint64_t states = get_bytes(p->states + cell, bytes);
    tagged loaded;
    if (states == (CELL_CONSTANT * EVERY_BYTE & low_mask(8 * bytes)))
        *out = constant(get_bytes(p->bytes + cell, bytes));
    else if (holds_pointer(p, cell, states))
        *out = (value){get_bytes(p->bytes + cell, WORD_BYTES), TERM_NONE, p->tags[cell]};
    else if (page_load(t->machine.pool, p, cell, bytes, &loaded))
        *out = value_of_tagged(t->machine.pool, loaded);
    else
        return false;
    return true;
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

static void store_cells(thread *t, page *p, unsigned cell, unsigned bytes, value x)
{
    if (!store_constant(p, cell, bytes, x) &&
        !page_store(t->machine.pool, p, cell, value_tagged(t->machine.pool, x, 8 * bytes)))
        thread_stop(t);
}

static void end_access(thread *t)
{
    forget_pages(t);
    stop_if_dead(t);
}

static const memory_host *host_of(const thread *t) { return &thread_path(t)->host; }

static access_request request_of(thread *t, term guard, value address, uint64_t bytes,
                                 pointer_use use)
{
    return (access_request){guard, address, constant(bytes), use, .direct = !t->model};
}

/* Moves checked targets on, for the upper half of a vector. */
static void advance(thread *t, targets *list, uint64_t bytes)
{
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].offset =
            term_add(t->machine.pool, list->items[i].offset, word_term(t, bytes));
        list->items[i].range = interval_shifted(list->items[i].range, bytes);
    }
}

/* Reads `count` values of `bytes` each, as one access. */
static NOT_INLINED void load_resolved(thread *t, term guard, value address, unsigned bytes,
                                      unsigned count, value *out)
{
    resolve_access(t, request_of(t, guard, address, (uint64_t)bytes * count, USE_READ),
                   &t->sources);
    for (unsigned i = 0; i < count; i++) {
        if (i > 0)
            advance(t, &t->sources, bytes);
        out[i] = value_of_tagged(t->machine.pool,
                                 memory_read(thread_memory(t), host_of(t), &t->sources, bytes));
    }
    stop_if_dead(t);
}

/* gcc's fence, `lock or $0, (%rsp)`, writes the return address back as it was. */
static bool rewrites_return_address(thread *t, value address, unsigned bytes, value x)
{
    const frame *f = top_frame(&t->calls);
    return is_constant(address) && address.bits == f->cfa - WORD_BYTES && is_constant(x) &&
           x.bits == (f->return_address & low_mask(8 * bytes));
}

static NOT_INLINED void store_resolved(thread *t, value address, unsigned bytes, unsigned count,
                                       const value *parts)
{
    if (count == 1 && rewrites_return_address(t, address, bytes, parts[0]))
        return;
    for (unsigned i = 0; t->engine->has_shadow && i < count; i++)
        note_shadow_write(t, address, i * bytes, bytes, parts[i]);
    targets *list = &t->destinations;
    resolve_access(t, request_of(t, ALWAYS, address, (uint64_t)bytes * count, USE_WRITE), list);
    for (unsigned i = 0; i < count; i++) {
        if (i > 0)
            advance(t, list, bytes);
        memory_write(thread_memory(t), host_of(t), list,
                     value_tagged(t->machine.pool, parts[i], 8 * bytes));
    }
    end_access(t);
}

static bool load_in_place(thread *t, uint64_t address, unsigned bytes, value *out)
{
    const page *p = within_page(address, bytes) ? readable_page(t, address) : NULL;
    return p && load_cells(t, p, address % PAGE_BYTES, bytes, out);
}

static bool store_in_place(thread *t, uint64_t address, unsigned bytes, value x)
{
    page *p = within_page(address, bytes) ? writable_page(t, address) : NULL;
    if (!p)
        return false;
    note_stack_write(t, address);
    store_cells(t, p, address % PAGE_BYTES, bytes, x);
    return true;
}

static NOT_INLINED value load_any(thread *t, value address, unsigned bytes)
{
    value x;
    if (!plainly_fits(t, address, bytes, false) || !load_in_place(t, address.bits, bytes, &x))
        load_resolved(t, ALWAYS, address, bytes, 1, &x);
    if (t->current->memory.rip_relative && bytes == WORD_BYTES && is_constant(x) && !x.tag &&
        address.bits == (uint64_t)t->current->memory.displacement)
        x.tag = tag_of_loaded_pointer(t, address.bits, x.bits);
    return x;
}

static NOT_INLINED void store_any(thread *t, value address, unsigned bytes, value x)
{
    if (!plainly_fits(t, address, bytes, true) || !store_in_place(t, address.bits, bytes, x))
        store_resolved(t, address, bytes, 1, &x);
}

/* The page for the commonest accesses, which need no call at all; else NULL. */
static ALWAYS_INLINE page *page_at_hand(thread *t, value address, unsigned bytes, bool writing)
{
    const tlb_entry *entry = &(writing ? t->writable : t->readable)[tlb_index(address.bits)];
    if (!is_constant(address) || entry->key != tlb_key(t, address.bits) ||
        !within_page(address.bits, bytes))
        return NULL;
    if (!address.tag)
        return among_objects(address.bits) || (writing && above_frame(t, address.bits, bytes))
                   ? NULL
                   : entry->page;
    const bounds_entry *b = &t->bounds[address.tag % BOUNDS_ENTRIES];
    return b->key == t->bounds_epoch + address.tag &&
                   fits_bounds(t, b, address.bits, bytes, writing)
               ? entry->page
               : NULL;
}

static ALWAYS_INLINE value load_sized(thread *t, value address, unsigned bytes)
{
    const page *p = page_at_hand(t, address, bytes, false);
    if (!p || (bytes == WORD_BYTES && t->current->memory.rip_relative))
        return load_any(t, address, bytes);
    unsigned cell = address.bits % PAGE_BYTES;
    uint64_t mask = UINT64_MAX >> (64 - 8 * bytes);
    uint64_t states = get_bytes(p->states + cell, bytes);
    if (states == (CELL_CONSTANT * EVERY_BYTE & mask))
        return constant(get_bytes(p->bytes + cell, bytes));
    if (holds_pointer(p, cell, states))
        return (value){get_bytes(p->bytes + cell, WORD_BYTES), TERM_NONE, p->tags[cell]};
    if (bytes == 1 && states == CELL_SYMBOLIC)
        return (value){0, p->values[cell], TERM_NONE};
    return load_any(t, address, bytes);
}

static ALWAYS_INLINE void store_sized(thread *t, value address, unsigned bytes, value x)
{
    page *p = page_at_hand(t, address, bytes, true);
    if (p && store_constant(p, address.bits % PAGE_BYTES, bytes, x))
        note_stack_write(t, address.bits);
    else
        store_any(t, address, bytes, x);
}

/* Each common size gets its own copy, as does a slot of the frame, which has no tag to look at. */
value machine_load(machine *m, value address, unsigned bytes)
{
    thread *t = thread_of(m);
    return bytes == 8   ? load_sized(t, address, 8)
           : bytes == 4 ? load_sized(t, address, 4)
           : bytes == 1 ? load_sized(t, address, 1)
           : bytes == 2 ? load_sized(t, address, 2)
                        : load_any(t, address, bytes);
}

void machine_store(machine *m, value address, unsigned bytes, value x)
{
    thread *t = thread_of(m);
    if (bytes == 8)
        store_sized(t, address, 8, x);
    else if (bytes == 4)
        store_sized(t, address, 4, x);
    else if (bytes == 1)
        store_sized(t, address, 1, x);
    else if (bytes == 2)
        store_sized(t, address, 2, x);
    else
        store_any(t, address, bytes, x);
}

static NOT_INLINED value load_addressed(machine *m, const memory_operand *operand, unsigned bytes)
{
    return machine_load(m, machine_address(m, operand, true), bytes);
}

static NOT_INLINED void store_addressed(machine *m, const memory_operand *operand, unsigned bytes,
                                        value x)
{
    machine_store(m, machine_address(m, operand, true), bytes, x);
}

value machine_load_operand(machine *m, const memory_operand *operand, unsigned bytes)
{
    thread *t = thread_of(m);
    uint64_t slot;
    if ((bytes != 8 && bytes != 4) || !names_frame_slot(t, operand, &slot) || !in_stack(slot))
        return load_addressed(m, operand, bytes);
    return bytes == 8 ? load_sized(t, constant(slot), 8) : load_sized(t, constant(slot), 4);
}

void machine_store_operand(machine *m, const memory_operand *operand, unsigned bytes, value x)
{
    thread *t = thread_of(m);
    uint64_t slot;
    if ((bytes != 8 && bytes != 4) || !names_frame_slot(t, operand, &slot) || !in_stack(slot))
        store_addressed(m, operand, bytes, x);
    else if (bytes == 8)
        store_sized(t, constant(slot), 8, x);
    else
        store_sized(t, constant(slot), 4, x);
}

value machine_load_if(machine *m, value guard, value address, unsigned bytes)
{
    thread *t = thread_of(m);
    value x = constant(0);
    if (is_constant(guard) && !guard.bits)
        return x;
    if (!plainly_fits(t, address, bytes, false) || !load_in_place(t, address.bits, bytes, &x))
        load_resolved(t, value_term(m->pool, guard, 1), address, bytes, 1, &x);
    return x;
}

void machine_load_vector(machine *m, value address, value halves[2])
{
    thread *t = thread_of(m);
    value loaded[2];
    if (!plainly_fits(t, address, VECTOR_BYTES, false) ||
        !load_in_place(t, address.bits, WORD_BYTES, &loaded[0]) ||
        !load_in_place(t, address.bits + WORD_BYTES, WORD_BYTES, &loaded[1]))
        load_resolved(t, ALWAYS, address, WORD_BYTES, 2, loaded);
    halves[0] = loaded[0];
    halves[1] = loaded[1];
}

void machine_store_vector(machine *m, value address, const value halves[2])
{
    thread *t = thread_of(m);
    if (!plainly_fits(t, address, VECTOR_BYTES, true) ||
        !store_in_place(t, address.bits, WORD_BYTES, halves[0]) ||
        !store_in_place(t, address.bits + WORD_BYTES, WORD_BYTES, halves[1]))
        store_resolved(t, address, WORD_BYTES, 2, halves);
}

static uint64_t resolve_bulk(thread *t, value address, value size, pointer_use use, targets *out)
{
    return resolve_access(t, (access_request){ALWAYS, address, size, use, .direct = false}, out);
}

static bool is_short(thread *t, value address, value size, bool writing)
{
    return is_constant(size) && size.bits - 1 < MOST_MOVED_IN_PLACE && address.tag &&
           plainly_fits(t, address, size.bits, writing);
}

/* Stops at bytes that are not in cells, and returns how many it has copied. */
static uint64_t copy_in_place(thread *t, uint64_t to, uint64_t from, uint64_t size)
{
    uint64_t done = 0;
    for (uint64_t count; done < size; done += count) {
        unsigned source = (from + done) % PAGE_BYTES, destination = (to + done) % PAGE_BYTES;
        count = lesser(size - done, PAGE_BYTES - greater(source, destination));
        page *written = writable_page(t, to + done);
        const page *read = readable_page(t, from + done);
        if (!written || !read || memchr(read->states + source, 0, count))
            break;
        note_stack_write(t, to + done);
        if (!page_copy(engine_heap(t->engine), written, destination, read, source, (unsigned)count))
            thread_stop(t);
    }
    return done;
}

void machine_copy(machine *m, value to, value from, value size)
{
    thread *t = thread_of(m);
    if (is_short(t, to, size, true) && is_short(t, from, size, false) &&
        lesser(to.bits - from.bits, from.bits - to.bits) >= size.bits &&
        copy_in_place(t, to.bits, from.bits, size.bits) == size.bits)
        return;
    uint64_t most = resolve_bulk(t, from, size, USE_READ, &t->sources);
    most = lesser(most, resolve_bulk(t, to, size, USE_WRITE, &t->destinations));
    if (most)
        memory_copy(thread_memory(t), host_of(t), &t->destinations, &t->sources,
                    (length){value_term(m->pool, size, 64), most});
    end_access(t);
}

static bool fill_in_place(thread *t, uint64_t to, uint8_t byte, uint64_t size)
{
    for (uint64_t count; size > 0; size -= count, to += count) {
        count = lesser(size, PAGE_BYTES - to % PAGE_BYTES);
        page *written = writable_page(t, to);
        if (!written)
            return false;
        note_stack_write(t, to);
        memset(written->bytes + to % PAGE_BYTES, byte, count);
        memset(written->states + to % PAGE_BYTES, CELL_CONSTANT, count);
    }
    return true;
}

void machine_fill(machine *m, value to, value byte, value size)
{
    thread *t = thread_of(m);
    if (is_constant(byte) && is_short(t, to, size, true) &&
        fill_in_place(t, to.bits, (uint8_t)byte.bits, size.bits))
        return;
    uint64_t most = resolve_bulk(t, to, size, USE_WRITE, &t->destinations);
    term low = is_constant(byte) ? term_const(m->pool, 8, byte.bits)
                                 : term_extract(m->pool, byte.symbolic, 0, 8);
    if (most)
        memory_fill(thread_memory(t), host_of(t), &t->destinations, low,
                    (length){value_term(m->pool, size, 64), most});
    end_access(t);
}

void machine_check_access(machine *m, value address, value size, pointer_use use)
{
    thread *t = thread_of(m);
    if (use == USE_FREE)
        machine_block_size(m, address);
    else if (!is_short(t, address, size, use == USE_WRITE) || !among_objects(address.bits))
        resolve_access(t, (access_request){ALWAYS, address, size, use, .only_checked = true},
                       &t->sources);
    end_access(t);
}
