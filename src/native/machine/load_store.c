/* Loads, stores and bulk accesses. Those at constant addresses that plainly fit use pages in place.
 */
#include <string.h>

#include "memory/access.h"
#include "memory/cells.h"
#include "native/bounds/bounds.h"
#include "native/executor/shadow.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/loops/loops.h"
#include "native/machine/in_place.h"
#include "native/machine/resolve.h"
#include "native/machine/runs.h"
#include "native/machine/traced.h"
#include "native/machine/widened.h"
#include "path/overread.h"

#define ALWAYS TERM_TRUE
#define UNMASKED TERM_NONE /* in place of a guard */

enum { MOST_MOVED_IN_PLACE = 4 * PAGE_BYTES };

/* Whether a write there may touch the return address of a call that is still going on. */
static NOT_INLINED bool hits_return_address(const executor *ex, uint64_t address, uint64_t bytes)
{
    size_t depth = frame_holding(&ex->state.calls, address);
    return depth > 0 && address + bytes > return_slot(&ex->state.calls.frames.items[depth]);
}

bool plainly_fits(executor *ex, value address, uint64_t bytes, bool writing)
{
    if (!is_constant(address))
        return false;
    if (address.tag)
        return allows(ex, bounds_of_tag(ex, address.tag), address.bits, bytes, writing);
    if (writing && above_frame(ex, address.bits, bytes))
        return !ex->state.watch.stack_from && !hits_return_address(ex, address.bits, bytes);
    return !among_objects(address.bits);
}

static bool load_cells(executor *ex, const page *p, unsigned cell, unsigned bytes, value *out)
{
    uint64_t states = get_bytes(p->states + cell, bytes);
    tagged loaded;
    if (states == (CELL_CONSTANT * EVERY_BYTE & low_mask(8 * bytes)))
        *out = constant(get_bytes(p->bytes + cell, bytes));
    else if (holds_pointer(p, cell, states))
        *out = (value){get_bytes(p->bytes + cell, WORD_BYTES), TERM_NONE, p->tags[cell]};
    else if (page_load(ex->machine.pool, p, cell, bytes, &loaded))
        *out = value_of_tagged(ex->machine.pool, loaded);
    else
        return false;
    return true;
}

static void store_cells(executor *ex, page *p, unsigned cell, unsigned bytes, value x)
{
    if (!store_constant(p, cell, bytes, x) &&
        !page_store(ex->machine.pool, p, cell, value_tagged(ex->machine.pool, x, 8 * bytes)))
        executor_stop(ex);
}

static void end_access(executor *ex, const targets *touched)
{
    for (size_t i = 0; i < touched->count; i++)
        if (touched->items[i].region)
            forget_pages_of(ex, touched->items[i].object);
    stop_if_dead(ex);
}

static const memory_host *host_of(const executor *ex) { return &executor_path(ex)->host; }

/* An instruction's access under a mask has no hook in a checked build, and so is not direct. */
static access_request request_of(executor *ex, term guard, value address, uint64_t bytes,
                                 pointer_use use)
{
    return (access_request){guard == UNMASKED ? ALWAYS : guard, address, constant(bytes), use,
                            .direct = !ex->model && guard == UNMASKED};
}

/* Moves checked targets on, for the next word of a vector. */
static void advance(executor *ex, targets *list, uint64_t bytes)
{
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].offset =
            term_add(ex->machine.pool, list->items[i].offset, word_term(ex, bytes));
        list->items[i].range = interval_shifted(list->items[i].range, bytes);
    }
}

/* Reads `count` values of `bytes` each, as one access. */
static NOT_INLINED void load_resolved(executor *ex, term guard, value address, unsigned bytes,
                                      unsigned count, value *out)
{
    machine *m = &ex->machine;
    if (is_traced(m) && guard != UNMASKED && !traced_guard(m, guard)) {
        memset(out, 0, count * sizeof *out);
        return;
    }
    guard = is_traced(m) ? UNMASKED : guard;
    if (needs_pinning(m, address) && count == 1) {
        *out = traced_load(m, address, bytes);
        return;
    }
    if (needs_pinning(m, address))
        address = traced_address(m, address, constant((uint64_t)bytes * count));
    widened_read widened = {.found = false};
    access_request request = request_of(ex, guard, address, (uint64_t)bytes * count, USE_READ);
    request.widened =
        request.direct && may_be_widened(ex, (uint64_t)bytes * count) ? &widened : NULL;
    resolve_access(ex, request, &ex->sources);
    if (widened.found) {
        load_widened(ex, &widened, bytes, count, out);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        if (i > 0)
            advance(ex, &ex->sources, bytes);
        out[i] = value_of_tagged(
            ex->machine.pool, memory_read(executor_memory(ex), host_of(ex), &ex->sources, bytes));
        if (bytes == WORD_BYTES && !is_constant(address) && out[i].symbolic && !out[i].tag)
            out[i].tag = bounds_of_chosen_pointer(ex, out[i].symbolic);
    }
    stop_if_dead(ex);
    if (!is_constant(address) || address.bits - NOTES_START >= STATICS_BYTES / 2)
        follow_runs(ex);
}

/* gcc's fence ors zero into the top of the stack, which writes the return address back as it was.
 */
static bool rewrites_return_address(executor *ex, value address, unsigned bytes, value x)
{
    const frame *f = top_frame(&ex->state.calls);
    return is_constant(address) && address.bits == return_slot(f) && is_constant(x) &&
           x.bits == (f->return_address & low_mask(8 * bytes));
}

static NOT_INLINED void store_resolved(executor *ex, term guard, value address, unsigned bytes,
                                       unsigned count, const value *parts)
{
    machine *m = &ex->machine;
    if (is_traced(m) && guard != UNMASKED && !traced_guard(m, guard))
        return;
    guard = is_traced(m) ? UNMASKED : guard;
    if (needs_pinning(m, address))
        address = traced_address(m, address, constant((uint64_t)bytes * count));
    if (count == 1 && rewrites_return_address(ex, address, bytes, parts[0]))
        return;
    if (ex->engine->has_shadow && !is_constant(address))
        address = bounds_settle_shadow_address(ex, address);
    bool in_shadow = false;
    for (unsigned i = 0; ex->engine->has_shadow && i < count; i++)
        in_shadow |= note_shadow_write(ex, address, i * bytes, bytes, parts[i]);
    if (in_shadow) {
        stop_if_dead(ex);
        return;
    }
    targets *list = &ex->destinations;
    resolve_access(ex, request_of(ex, guard, address, (uint64_t)bytes * count, USE_WRITE), list);
    for (unsigned i = 0; i < count; i++) {
        if (i > 0)
            advance(ex, list, bytes);
        if (parts[i].tag)
            note_stored_pointer(ex, is_constant(address) ? address.bits : 0, parts[i]);
        memory_write(executor_memory(ex), host_of(ex), list,
                     value_tagged(ex->machine.pool, parts[i], 8 * bytes));
    }
    end_access(ex, list);
}

bool load_in_place(executor *ex, uint64_t address, unsigned bytes, value *out)
{
    const page *p = within_page(address, bytes) ? readable_page(ex, address) : NULL;
    if (p && executor_path(ex)->abstract.of)
        loops_note_load(ex, p, address % PAGE_BYTES, bytes);
    return p && load_cells(ex, p, address % PAGE_BYTES, bytes, out);
}

bool store_in_place(executor *ex, uint64_t address, unsigned bytes, value x)
{
    page *p = within_page(address, bytes) ? writable_page(ex, address) : NULL;
    if (!p)
        return false;
    note_stack_write(ex, address);
    if (x.tag)
        note_stored_pointer(ex, address, x);
    store_cells(ex, p, address % PAGE_BYTES, bytes, x);
    return true;
}

/* For an access that plainly fits. A large input's bytes are in no page, nor are a block's
 * unwritten ones, and resolving the address of each would make more terms than the code does. */
static bool load_from_object(executor *ex, uint64_t address, unsigned bytes, value *out)
{
    interval room;
    object_id id = object_near(ex, address, &room);
    const object_info *info = id ? memory_object(executor_memory(ex), id) : NULL;
    if (!info || is_traced(&ex->machine) ||
        (info->storage != STORAGE_INPUT &&
         (info->storage != STORAGE_HEAP || executor_path(ex)->abstract.of)))
        return false;
    *out = value_of_tagged(ex->machine.pool, memory_read_at(executor_memory(ex), host_of(ex), id,
                                                            address - info->address, bytes));
    stop_if_dead(ex);
    follow_runs(ex);
    return true;
}

static bool load_fitting(executor *ex, uint64_t address, unsigned bytes, value *out)
{
    return load_in_place(ex, address, bytes, out) || load_from_object(ex, address, bytes, out);
}

static NOT_INLINED value load_any(executor *ex, value address, unsigned bytes)
{
    value x;
    if (!plainly_fits(ex, address, bytes, false) || !load_fitting(ex, address.bits, bytes, &x))
        load_resolved(ex, UNMASKED, address, bytes, 1, &x);
    if (ex->current->memory.pc_relative && bytes == WORD_BYTES && is_constant(x) && !x.tag &&
        address.bits == (uint64_t)ex->current->memory.displacement)
        x.tag = bounds_of_loaded_pointer(ex, address.bits, x.bits);
    return x;
}

/* The stack may hold a spilled register, or a structure that is passed by value. */
static void check_stored(executor *ex, value address, value x)
{
    path *p = executor_path(ex);
    if (p->now.overreads && !is_constant(x) && !in_stack(address.bits) &&
        !path_check_overread(prepare_question(ex), x.symbolic, "a store"))
        executor_stop(ex);
}

static NOT_INLINED void store_any(executor *ex, value address, unsigned bytes, value x)
{
    if (needs_pinning(&ex->machine, address))
        address = traced_address(&ex->machine, address, constant(bytes));
    check_stored(ex, address, x);
    if (!plainly_fits(ex, address, bytes, true) || !store_in_place(ex, address.bits, bytes, x))
        store_resolved(ex, UNMASKED, address, bytes, 1, &x);
}

/* The page for the commonest accesses, which need no call at all; else NULL. */
static ALWAYS_INLINE page *page_at_hand(executor *ex, value address, unsigned bytes, bool writing)
{
    const tlb_entry *entry =
        &(writing ? ex->caches.writable : ex->caches.readable)[tlb_index(address.bits)];
    if (!is_constant(address) || entry->key != tlb_key(ex, address.bits) ||
        !within_page(address.bits, bytes))
        return NULL;
    if (!address.tag)
        return among_objects(address.bits) || (writing && above_frame(ex, address.bits, bytes))
                   ? NULL
                   : entry->page;
    const bounds_entry *b = &ex->caches.bounds[address.tag % BOUNDS_ENTRIES];
    return b->key == ex->caches.bounds_epoch + address.tag &&
                   allows(ex, b, address.bits, bytes, writing)
               ? entry->page
               : NULL;
}

static ALWAYS_INLINE value load_sized(executor *ex, value address, unsigned bytes)
{
    const page *p = page_at_hand(ex, address, bytes, false);
    if (!p || (bytes == WORD_BYTES && ex->current->memory.pc_relative))
        return load_any(ex, address, bytes);
    unsigned cell = address.bits % PAGE_BYTES;
    uint64_t mask = UINT64_MAX >> (64 - 8 * bytes);
    uint64_t states = get_bytes(p->states + cell, bytes);
    if (states == (CELL_CONSTANT * EVERY_BYTE & mask))
        return constant(get_bytes(p->bytes + cell, bytes));
    if (holds_pointer(p, cell, states))
        return (value){get_bytes(p->bytes + cell, WORD_BYTES), TERM_NONE, p->tags[cell]};
    if (bytes == 1 && states == CELL_SYMBOLIC)
        return (value){0, p->values[cell], TERM_NONE};
    return load_any(ex, address, bytes);
}

static ALWAYS_INLINE void store_sized(executor *ex, value address, unsigned bytes, value x)
{
    page *p = page_at_hand(ex, address, bytes, true);
    if (!p || !store_constant(p, address.bits % PAGE_BYTES, bytes, x)) {
        store_any(ex, address, bytes, x);
        return;
    }
    note_stack_write(ex, address.bits);
    if (x.tag)
        note_stored_pointer(ex, address.bits, x);
}

/* Each common size gets its own copy, as does a slot of the frame, which has no tag to look at. */
value machine_load(machine *m, value address, unsigned bytes)
{
    executor *ex = executor_of(m);
    return bytes == 8   ? load_sized(ex, address, 8)
           : bytes == 4 ? load_sized(ex, address, 4)
           : bytes == 1 ? load_sized(ex, address, 1)
           : bytes == 2 ? load_sized(ex, address, 2)
                        : load_any(ex, address, bytes);
}

void machine_store(machine *m, value address, unsigned bytes, value x)
{
    executor *ex = executor_of(m);
    if (bytes == 8)
        store_sized(ex, address, 8, x);
    else if (bytes == 4)
        store_sized(ex, address, 4, x);
    else if (bytes == 1)
        store_sized(ex, address, 1, x);
    else if (bytes == 2)
        store_sized(ex, address, 2, x);
    else
        store_any(ex, address, bytes, x);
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
    executor *ex = executor_of(m);
    uint64_t slot;
    if ((bytes != 8 && bytes != 4) || !names_frame_slot(ex, operand, &slot) || !in_stack(slot))
        return load_addressed(m, operand, bytes);
    return bytes == 8 ? load_sized(ex, constant(slot), 8) : load_sized(ex, constant(slot), 4);
}

void machine_store_operand(machine *m, const memory_operand *operand, unsigned bytes, value x)
{
    executor *ex = executor_of(m);
    uint64_t slot;
    if ((bytes != 8 && bytes != 4) || !names_frame_slot(ex, operand, &slot) || !in_stack(slot))
        store_addressed(m, operand, bytes, x);
    else if (bytes == 8)
        store_sized(ex, constant(slot), 8, x);
    else
        store_sized(ex, constant(slot), 4, x);
}

value machine_load_if(machine *m, value guard, value address, unsigned bytes)
{
    executor *ex = executor_of(m);
    value x = constant(0);
    if (is_constant(guard) && !guard.bits)
        return x;
    if (!plainly_fits(ex, address, bytes, false) || !load_in_place(ex, address.bits, bytes, &x))
        load_resolved(ex, value_term(m->pool, guard, 1), address, bytes, 1, &x);
    return x;
}

void machine_store_if(machine *m, value guard, value address, unsigned bytes, value x)
{
    executor *ex = executor_of(m);
    value old;
    if (is_constant(guard) && !guard.bits)
        return;
    if (plainly_fits(ex, address, bytes, true) && load_in_place(ex, address.bits, bytes, &old)) {
        machine_store(m, address, bytes, value_ite(m->pool, 8 * bytes, guard, x, old));
        return;
    }
    check_stored(ex, address, value_ite(m->pool, 8 * bytes, guard, x, constant(0)));
    store_resolved(ex, value_term(m->pool, guard, 1), address, bytes, 1, &x);
}

size_t machine_known_bytes(machine *m, value address, size_t most, uint8_t *bytes)
{
    executor *ex = executor_of(m);
    const page *p =
        most && plainly_fits(ex, address, 1, false) ? readable_page(ex, address.bits) : NULL;
    if (!p)
        return 0;
    size_t cell = address.bits % PAGE_BYTES, count = 0;
    most = lesser(most, PAGE_BYTES - cell);
    if (address.tag)
        most = lesser(most, bounds_of_tag(ex, address.tag)->bytes.most - address.bits + 1);
    for (; count < most && p->states[cell + count] == CELL_CONSTANT; count++)
        bytes[count] = p->bytes[cell + count];
    return count;
}

value machine_bind_pointer(machine *m, value pointer)
{
    return bounds_of_argument(executor_of(m), pointer);
}

void machine_load_vector(machine *m, value address, value *words, unsigned count)
{
    executor *ex = executor_of(m);
    value loaded[MOST_VECTOR_WORDS];
    bool done = plainly_fits(ex, address, (uint64_t)count * WORD_BYTES, false);
    for (uint64_t i = 0; done && i < count; i++)
        done = load_fitting(ex, address.bits + i * WORD_BYTES, WORD_BYTES, &loaded[i]);
    if (!done)
        load_resolved(ex, UNMASKED, address, WORD_BYTES, count, loaded);
    for (unsigned i = 0; i < count; i++)
        words[i] = loaded[i];
}

void machine_store_vector(machine *m, value address, const value *words, unsigned count)
{
    executor *ex = executor_of(m);
    for (unsigned i = 0; i < count; i++)
        check_stored(ex, address, words[i]);
    bool done = plainly_fits(ex, address, (uint64_t)count * WORD_BYTES, true);
    for (uint64_t i = 0; done && i < count; i++)
        done = store_in_place(ex, address.bits + i * WORD_BYTES, WORD_BYTES, words[i]);
    if (!done)
        store_resolved(ex, UNMASKED, address, WORD_BYTES, count, words);
}

static uint64_t resolve_bulk(executor *ex, value address, value size, pointer_use use, targets *out)
{
    return resolve_access(ex, (access_request){ALWAYS, address, size, use, .direct = false}, out);
}

static bool is_short(executor *ex, value address, value size, bool writing)
{
    return is_constant(size) && size.bits - 1 < MOST_MOVED_IN_PLACE && address.tag &&
           plainly_fits(ex, address, size.bits, writing);
}

/* The same for an instruction's pointer, which unlike a model's may yet have to be bound. */
static bool is_short_once_bound(executor *ex, value address, value size, bool writing)
{
    if (!ex->model && is_constant(size) && size.bits - 1 < MOST_MOVED_IN_PLACE)
        address = bounds_of_argument(ex, address);
    return is_short(ex, address, size, writing);
}

/* Stops at bytes that are not in cells, and returns how many it has copied. */
static uint64_t copy_in_place(executor *ex, uint64_t to, uint64_t from, uint64_t size)
{
    uint64_t done = 0;
    for (uint64_t count; done < size; done += count) {
        unsigned source = (from + done) % PAGE_BYTES, destination = (to + done) % PAGE_BYTES;
        count = lesser(size - done, PAGE_BYTES - greater(source, destination));
        page *written = writable_page(ex, to + done);
        const page *read = readable_page(ex, from + done);
        if (!written || !read || memchr(read->states + source, 0, count))
            break;
        note_stack_write(ex, to + done);
        if (!page_copy(engine_heap(ex->engine), written, destination, read, source,
                       (unsigned)count))
            executor_stop(ex);
    }
    return done;
}

void machine_copy(machine *m, value to, value from, value size)
{
    executor *ex = executor_of(m);
    if (is_traced(m)) {
        from = traced_address(m, from, size);
        to = traced_address(m, to, size);
        size = traced_pin(m, size);
    }
    if (in_stack(from.bits))
        note_copy_from_stack(ex, to.bits, from.bits,
                             is_constant(size) ? size.bits
                                               : term_range(m->pool, size.symbolic).most);
    if (is_short_once_bound(ex, to, size, true) && is_short_once_bound(ex, from, size, false) &&
        lesser(to.bits - from.bits, from.bits - to.bits) >= size.bits &&
        copy_in_place(ex, to.bits, from.bits, size.bits) == size.bits)
        return;
    uint64_t most = resolve_bulk(ex, from, size, USE_READ, &ex->sources);
    most = lesser(most, resolve_bulk(ex, to, size, USE_WRITE, &ex->destinations));
    if (most)
        memory_copy(executor_memory(ex), host_of(ex), &ex->destinations, &ex->sources,
                    (length){value_term(m->pool, size, 64), most});
    end_access(ex, &ex->destinations);
    end_access(ex, &ex->sources);
    follow_runs(ex);
}

static bool fill_in_place(executor *ex, uint64_t to, uint8_t byte, uint64_t size)
{
    for (uint64_t count; size > 0; size -= count, to += count) {
        count = lesser(size, PAGE_BYTES - to % PAGE_BYTES);
        page *written = writable_page(ex, to);
        if (!written)
            return false;
        note_stack_write(ex, to);
        memset(written->bytes + to % PAGE_BYTES, byte, count);
        memset(written->states + to % PAGE_BYTES, CELL_CONSTANT, count);
    }
    return true;
}

void machine_fill(machine *m, value to, value byte, value size)
{
    executor *ex = executor_of(m);
    if (is_traced(m)) {
        to = traced_address(m, to, size);
        size = traced_pin(m, size);
    }
    if (is_constant(to) && is_shadow(ex, to.bits) && is_constant(byte) && is_constant(size))
        fill_shadow(ex, to.bits, (uint8_t)byte.bits, size.bits);
    if (is_constant(byte) && is_short_once_bound(ex, to, size, true) &&
        fill_in_place(ex, to.bits, (uint8_t)byte.bits, size.bits))
        return;
    uint64_t most = resolve_bulk(ex, to, size, USE_WRITE, &ex->destinations);
    term low = is_constant(byte) ? term_const(m->pool, 8, byte.bits)
                                 : term_extract(m->pool, byte.symbolic, 0, 8);
    if (most)
        memory_fill(executor_memory(ex), host_of(ex), &ex->destinations, low,
                    (length){value_term(m->pool, size, 64), most});
    end_access(ex, &ex->destinations);
}

/* Bounds alone do not show that a frame still reaches so low, or that the host allows an access. */
static bool needs_no_check(executor *ex, value address, value size, pointer_use use)
{
    if (!is_short(ex, address, size, use == USE_WRITE))
        return false;
    if (among_objects(address.bits) || in_stack(address.bits))
        return among_objects(address.bits) || address.bits >= live_stack_start(ex);
    return use == USE_READ && within_page(address.bits, size.bits) &&
           readable_page(ex, address.bits);
}

void machine_check_access(machine *m, value address, value size, pointer_use use)
{
    executor *ex = executor_of(m);
    if (is_traced(m)) {
        address = traced_address(m, address, size);
        size = traced_pin(m, size);
    }
    if (use == USE_FREE)
        machine_block_size(m, address);
    else if (!needs_no_check(ex, address, size, use))
        resolve_access(ex, (access_request){ALWAYS, address, size, use, .only_checked = true},
                       &ex->sources);
    stop_if_dead(ex);
}
