#include "native/machine/traced.h"

#include <string.h>

#include "native/bounds/occupant.h"
#include "native/executor/access.h"
#include "native/executor/shadow.h"
#include "native/executor/space.h"
#include "path/question.h"
#include "path/trace.h"

/* A register that is this near to an address is the pointer, and not an index. */
enum { POINTER_REACH = 4096 };

uint64_t traced_example(machine *m, value x)
{
    return is_constant(x) ? x.bits : path_evaluate(m->path, x.symbolic);
}

static value as_for_seed(machine *m, value x)
{
    value fixed = {traced_example(m, x), TERM_NONE, x.tag};
    if (x.tag && !term_is_const(m->pool, x.tag)) {
        uint64_t tag = path_evaluate(m->path, x.tag);
        fixed.tag = tag ? term_const(m->pool, TAG_BITS, tag) : TERM_NONE;
    }
    return fixed;
}

value traced_pin(machine *m, value x)
{
    if (x.symbolic)
        trace_value(m->path, x.symbolic, EVENT_PIN);
    stop_if_dead(executor_of(m));
    return as_for_seed(m, x);
}

bool traced_guard(machine *m, term guard)
{
    bool holds = path_evaluate(m->path, guard);
    trace_note(m->path, holds ? guard : term_not(m->pool, guard), EVENT_GIVEN);
    return holds;
}

/* The bytes of the block or variable that a constant address is in, as far as they are known. */
static interval extent_around(executor *ex, value address)
{
    if (address.tag && !among_objects(address.bits) &&
        fits_bounds(ex, bounds_of_tag(ex, address.tag), address.bits, 1))
        return bounds_of_tag(ex, address.tag)->bytes;
    stretch around = stretch_at(ex, address.bits);
    if (!around.object)
        return NO_OFFSET;
    if (among_objects(address.bits)) {
        const object_info *holder = memory_object(executor_memory(ex), around.object);
        return interval_of_bytes(holder->address, path_evaluate(executor_path(ex), holder->size));
    }
    occupant found = occupant_at(ex, address.bits);
    return found.variable.name ? found.variable.bytes : around.addresses;
}

uint64_t traced_room(machine *m, value address)
{
    interval bounds = extent_around(executor_of(m), address);
    return interval_has(bounds, address.bits) ? bounds.most - address.bits + 1 : 0;
}

void traced_note_size(machine *m, value start, value size)
{
    if (size.symbolic)
        map_set(&m->path->shared->heap, &m->path->trace->true_sizes, start.bits, size.symbolic);
}

/* An access to such an object is checked against its size in any case. */
static bool has_symbolic_size(executor *ex, uint64_t address)
{
    stretch around = stretch_at(ex, address);
    return around.object && !term_is_const(ex->machine.pool,
                                           memory_object(executor_memory(ex), around.object)->size);
}

static void note_bounds_check(executor *ex, value address, value size, interval bounds)
{
    machine *m = &ex->machine;
    term_pool *pool = m->pool;
    const uint64_t *true_size = map_find(&m->path->trace->true_sizes, bounds.least);
    bool is_fixed = !address.symbolic && !size.symbolic;
    if (interval_empty(bounds) || (is_fixed && (!true_size || has_symbolic_size(ex, address.bits))))
        return;
    term room = true_size ? (term)*true_size : word_term(ex, interval_size(bounds));
    term offset = term_sub(pool, value_term(pool, address, 64), word_term(ex, bounds.least));
    term fits = term_and(pool, term_ule(pool, offset, room),
                         term_ule(pool, value_term(pool, size, 64), term_sub(pool, room, offset)));
    if (path_evaluate(m->path, fits))
        trace_note(m->path, fits, EVENT_CHECK);
}

/* A cursor that stayed symbolic would be the sum of all the lengths before it, and every later
 * access through it would be pinned again.
 *
 *     p += p[1]; *p               add %rdx, %rdi
 *                                 movzbl (%rdi), %eax        %rdi is a constant from here on
 */
static void settle_cursor(executor *ex, uint64_t address)
{
    uint8_t base = ex->current->memory.base;
    if (ex->model || base >= REGISTER_COUNT)
        return;
    value *cursor = &ex->state.cpu.registers[base];
    if (cursor->symbolic &&
        address - traced_example(&ex->machine, *cursor) + POINTER_REACH < 2UL * POINTER_REACH)
        *cursor = traced_pin(&ex->machine, *cursor);
}

static value pin_address(executor *ex, value address)
{
    value fixed = traced_pin(&ex->machine, address);
    settle_cursor(ex, fixed.bits);
    return fixed;
}

value traced_address(machine *m, value address, value size)
{
    executor *ex = executor_of(m);
    note_bounds_check(ex, address, size, extent_around(ex, as_for_seed(m, address)));
    return pin_address(ex, address);
}

/* Returns false for anything but a plain constant. */
static bool read_entry(executor *ex, uint64_t address, unsigned bytes, uint64_t *entry)
{
    const page *p = NULL;
    *entry = 0;
    for (unsigned i = 0; i < bytes; i++) {
        unsigned cell = (address + i) % PAGE_BYTES;
        if (i == 0 || cell == 0)
            p = readable_page(ex, address + i);
        if (!p || page_state(p, cell) != CELL_CONSTANT)
            return false;
        *entry |= (uint64_t)p->bytes[cell] << 8 * i;
    }
    return true;
}

/* The table of a CRC is linear: the entry for a ^ b is that for a ^ that for b. So a read of it is
 * an exclusive or of one constant for each bit of the index, and the CRC stays an exact term. */
static term read_linear_table(executor *ex, term address, unsigned bytes, interval bounds)
{
    term_pool *pool = ex->machine.pool;
    interval range = term_range(pool, address);
    uint64_t count = (range.most - range.least) / bytes + 1, entries[BYTE_VALUES];
    if ((count != 16 && count != BYTE_VALUES) || bytes & (bytes - 1) ||
        !interval_holds(bounds, range))
        return TERM_NONE;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t lowest = i & -i;
        if (!read_entry(ex, range.least + i * bytes, bytes, &entries[i]) ||
            (i != lowest && entries[i] != (entries[lowest] ^ entries[i ^ lowest] ^ entries[0])))
            return TERM_NONE;
    }
    term offset = term_sub(pool, address, word_term(ex, range.least));
    if (~term_at(pool, offset)->facts.zeros & (bytes - 1))
        return TERM_NONE;
    term entry = term_const(pool, 8 * bytes, entries[0]), zero = term_const(pool, 8 * bytes, 0);
    for (unsigned bit = 0; UINT64_C(1) << bit < count; bit++) {
        term is_set = term_extract(pool, offset, trailing_zeros(bytes) + bit, 1);
        term part = term_const(pool, 8 * bytes, entries[1 << bit] ^ entries[0]);
        entry = term_xor(pool, entry, term_ite(pool, is_set, part, zero));
    }
    return entry;
}

/* A table that one byte of input indexes, as for the class of a character, is a function of that
 * byte. Values that would leave the table get the seed's entry: the check stands for them. */
static term read_table_of_byte(executor *ex, term address, unsigned bytes, interval bounds,
                               uint64_t seeds_entry)
{
    term_pool *pool = ex->machine.pool;
    trace *t = executor_path(ex)->trace;
    uint32_t number = term_at(pool, address)->variable;
    if (number == VARIABLES_MANY || term_at(pool, address)->uninitialized)
        return TERM_NONE;
    const byte_function *addresses = term_tabulate(pool, &t->tabulator, address, number, NULL);
    if (!addresses)
        return TERM_NONE;
    uint64_t key = hash_join(number, bytes);
    byte_function entries;
    for (unsigned i = 0; i < BYTE_VALUES; i++) {
        entries.at[i] = seeds_entry;
        if (interval_holds(bounds, interval_of_bytes(addresses->at[i], bytes)) &&
            !read_entry(ex, addresses->at[i], bytes, &entries.at[i]))
            return TERM_NONE;
        key = hash_join(key, entries.at[i]);
    }
    uint64_t *known = map_insert(engine_heap(ex->engine), &t->lookups, key);
    if (known && !*known)
        *known =
            term_of_byte_function(pool, &entries, term_variable(pool, number, false), 8 * bytes);
    return known ? (term)*known : TERM_NONE;
}

value traced_load(machine *m, value address, unsigned bytes)
{
    executor *ex = executor_of(m);
    value fixed = as_for_seed(m, address);
    if (is_shadow(ex, fixed.bits))
        return machine_load(m, fixed, bytes); /* the access that it guards comes next */
    interval bounds = extent_around(ex, fixed);
    note_bounds_check(ex, address, constant(bytes), bounds);
    value loaded = machine_load(m, fixed, bytes);
    term entry = TERM_NONE;
    if (address.symbolic && is_constant(loaded) && !loaded.tag) {
        entry = read_linear_table(ex, address.symbolic, bytes, bounds);
        if (!entry)
            entry = read_table_of_byte(ex, address.symbolic, bytes, bounds, loaded.bits);
    }
    if (entry)
        return value_of(m->pool, entry);
    pin_address(ex, address);
    return loaded;
}
