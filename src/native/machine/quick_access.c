/* Each route and size gets its own copy of the few tests that nearly all accesses pass. The rest is
 * reached by tail calls, so that those copies need no frame.
 *
 * Working out an address may bind a pointer to a variable. If the access is then not done, the
 * interpreter works it out again, as the child of a fork does. */
#include "native/machine/quick_access.h"

#include "native/bounds/bounds.h"
#include "native/bounds/origins.h"

static const value_words not_done = (value_words)NOT_DONE << 64;

_Static_assert(offsetof(value, tag) == offsetof(value, symbolic) + sizeof(term), "as below");

static ALWAYS_INLINE uint64_t bits_in(value_words x) { return (uint64_t)x; }
static ALWAYS_INLINE uint64_t terms_in(value_words x) { return (uint64_t)(x >> 64); }

static ALWAYS_INLINE value_words as_words(value x)
{
    return (value_words)((uint64_t)x.tag << 32 | x.symbolic) << 64 | x.bits;
}

static ALWAYS_INLINE value as_value(value_words x)
{
    return (value){bits_in(x), (term)terms_in(x), (term)(terms_in(x) >> 32)};
}

static ALWAYS_INLINE bool is_done(value_words x) { return (term)terms_in(x) != NOT_DONE; }

/* ---- Addresses ---- */

static ALWAYS_INLINE bool names_own_frame(const executor *ex)
{
    return is_frame_base(ex, FRAME_POINTER, ex->state.cpu.registers[FRAME_POINTER]);
}

/* What is known of the operand now that its registers have values. */
static ALWAYS_INLINE operand_route actual_route(const executor *ex, operand_route route)
{
    if (route != ROUTE_FRAME && route != ROUTE_INDEXED_FRAME)
        return route;
    return !names_own_frame(ex) ? ROUTE_POINTER : route == ROUTE_FRAME ? ROUTE_SLOT : ROUTE_GENERAL;
}

/* An access that wraps around may pass, but it starts where there is no page. */
static ALWAYS_INLINE bool is_within_tag(const executor *ex, value address, unsigned bytes,
                                        bool writing)
{
    const bounds_entry *b = &ex->caches.bounds[address.tag % BOUNDS_ENTRIES];
    return is_constant(address) && b->key == ex->caches.bounds_epoch + address.tag && !b->scoped &&
           (b->writable || !writing) && address.bits >= b->bytes.least &&
           address.bits + bytes - 1 <= b->bytes.most && frame_is_live(ex, b->depth, b->frame);
}

static bool is_symbolic_register(const executor *ex, uint8_t number)
{
    return number != NO_REGISTER && ex->state.cpu.registers[number].symbolic;
}

static NOT_INLINED value_words work_out(executor *ex, const instruction *i, bool accessed)
{
    if (is_symbolic_register(ex, i->memory.base) || is_symbolic_register(ex, i->memory.index))
        return not_done;
    ex->current = i;
    ex->state.cpu.pc = i->address + i->length;
    return as_words(machine_address(&ex->machine, &i->memory, accessed));
}

static ALWAYS_INLINE value_words take_address(executor *ex, const instruction *i,
                                              value_words passed, operand_route route)
{
    value address = as_value(passed);
    if (route == ROUTE_SLOT || route == ROUTE_FIXED) {
        const origin_entry *known = origin_place(ex, terms_in(passed), address.bits);
        return is_same_origin(known, origin_wanted(ex, terms_in(passed), address.bits)) &&
                       !known->nested
                   ? as_words((value){address.bits, TERM_NONE, known->tag})
                   : work_out(ex, i, false);
    }
    bool is_settled =
        actual_route(ex, route) == ROUTE_POINTER && is_constant(address) &&
        (!address.tag || !in_stack(address.bits) || is_within_tag(ex, address, 1, false));
    return is_settled ? passed : work_out(ex, i, false);
}

/* Whether the access needs only its page. An address with no register is near none of the
 * objects. */
static ALWAYS_INLINE bool needs_no_check(const executor *ex, operand_route route, value address,
                                         unsigned bytes, bool writing)
{
    if (route == ROUTE_POINTER)
        return is_within_tag(ex, address, bytes, writing);
    return route != ROUTE_GENERAL && !(writing && above_frame(ex, address.bits, bytes));
}

/* ---- Loads ---- */

static NOT_INLINED value_words load_fitting(executor *ex, uint64_t address, unsigned bytes)
{
    value x;
    if (!load_in_place(ex, address, bytes, &x))
        return not_done;
    return as_words(bytes == WORD_BYTES ? x : untagged(x));
}

static ALWAYS_INLINE value_words load_cached(executor *ex, uint64_t address, unsigned bytes)
{
    const page *p = cached_page(ex, address, bytes, false);
    if (!p)
        return load_fitting(ex, address, bytes);
    unsigned cell = address % PAGE_BYTES;
    uint64_t states = get_bytes(p->states + cell, bytes);
    if (states == (CELL_CONSTANT * EVERY_BYTE & low_mask(8 * bytes)))
        return get_bytes(p->bytes + cell, bytes);
    if (bytes == WORD_BYTES && holds_pointer(p, cell, states))
        return as_words((value){get_bytes(p->bytes + cell, WORD_BYTES), TERM_NONE, p->tags[cell]});
    if (bytes < WORD_BYTES && states & CELL_SYMBOLIC * EVERY_BYTE)
        return not_done;
    return load_fitting(ex, address, bytes);
}

static NOT_INLINED value_words load_generally(executor *ex, const instruction *i, unsigned bytes)
{
    value address = as_value(work_out(ex, i, true));
    if (!plainly_fits(ex, address, bytes, false) || i->memory.pc_relative)
        return not_done;
    return bytes == 1   ? load_cached(ex, address.bits, 1)
           : bytes == 2 ? load_cached(ex, address.bits, 2)
           : bytes == 4 ? load_cached(ex, address.bits, 4)
                        : load_cached(ex, address.bits, WORD_BYTES);
}

/* It may be a pointer that gets a tag for coming from there. */
static value_words load_fixed_word(executor *ex, const instruction *i, uint64_t address,
                                   uint64_t at)
{
    value_words x = load_cached(ex, address, WORD_BYTES);
    term tag;
    if (terms_in(x))
        return x;
    if (!recall_loaded_pointer(ex, at, address, bits_in(x), &tag)) {
        ex->current = i;
        tag = bounds_of_loaded_pointer(ex, address, bits_in(x));
    }
    return as_words((value){bits_in(x), TERM_NONE, tag});
}

static ALWAYS_INLINE value_words load(executor *ex, const instruction *i, value_words address,
                                      operand_route route, unsigned bytes)
{
    route = actual_route(ex, route);
    if (!needs_no_check(ex, route, as_value(address), bytes, false))
        return load_generally(ex, i, bytes);
    return route == ROUTE_FIXED && bytes == WORD_BYTES
               ? load_fixed_word(ex, i, bits_in(address), terms_in(address))
               : load_cached(ex, bits_in(address), bytes);
}

/* ---- Stores ---- */

/* Whether storing it needs a question about a read past an object's end. */
static bool needs_checking(const executor *ex, uint64_t address, value x)
{
    return !is_constant(x) && executor_path(ex)->now.overreads && !in_stack(address);
}

static NOT_INLINED bool store_fitting(executor *ex, uint64_t address, unsigned bytes, value x)
{
    return !needs_checking(ex, address, x) && store_in_place(ex, address, bytes, x);
}

static NOT_INLINED bool store_escaping(executor *ex, uint64_t address, value x)
{
    note_escape(ex, address, x);
    return true;
}

static ALWAYS_INLINE bool store_cached(executor *ex, uint64_t address, unsigned bytes, value x)
{
    page *p = cached_page(ex, address, bytes, true);
    if (!p || !store_constant(p, address % PAGE_BYTES, bytes, x))
        return store_fitting(ex, address, bytes, x);
    note_stack_write(ex, address);
    return !x.tag || stays_in_its_frame(address, x) || store_escaping(ex, address, x);
}

static NOT_INLINED bool store_checking(executor *ex, value address, unsigned bytes, value x)
{
    return plainly_fits(ex, address, bytes, true) && store_cached(ex, address.bits, bytes, x);
}

static NOT_INLINED bool store_generally(executor *ex, const instruction *i, unsigned bytes, value x)
{
    return store_checking(ex, as_value(work_out(ex, i, true)), bytes, x);
}

static ALWAYS_INLINE bool store(executor *ex, const instruction *i, value address, value x,
                                operand_route route, unsigned bytes)
{
    route = actual_route(ex, route);
    x = bytes == WORD_BYTES ? x : constant(x.bits);
    if (needs_no_check(ex, route, address, bytes, true))
        return store_cached(ex, address.bits, bytes, x);
    return route == ROUTE_SLOT ? store_checking(ex, constant(address.bits), bytes, x)
                               : store_generally(ex, i, bytes, x);
}

/* ---- The stack ---- */

static NOT_INLINED bool push_checking(executor *ex, value x)
{
    uint64_t top = stack_pointer(ex) - WORD_BYTES;
    if (!store_checking(ex, constant(top), WORD_BYTES, x))
        return false;
    ex->state.cpu.registers[STACK_POINTER].bits = top;
    return true;
}

static bool push(machine *m, value_words pushed)
{
    value x = as_value(pushed);
    executor *ex = executor_of(m);
    uint64_t top = stack_pointer(ex) - WORD_BYTES;
    page *p = cached_page(ex, top, WORD_BYTES, true);
    if (!p || above_frame(ex, top, WORD_BYTES) || (x.tag && !stays_in_its_frame(top, x)) ||
        !store_constant(p, top % PAGE_BYTES, WORD_BYTES, x))
        return push_checking(ex, x);
    note_stack_write(ex, top);
    ex->state.cpu.registers[STACK_POINTER].bits = top;
    return true;
}

static NOT_INLINED value_words pop_fitting(executor *ex)
{
    uint64_t top = stack_pointer(ex);
    value_words x = in_stack(top + WORD_BYTES) ? load_fitting(ex, top, WORD_BYTES) : not_done;
    if (is_done(x))
        ex->state.cpu.registers[STACK_POINTER].bits = top + WORD_BYTES;
    return x;
}

static value_words pop(machine *m)
{
    executor *ex = executor_of(m);
    uint64_t top = stack_pointer(ex);
    const page *p = cached_page(ex, top, WORD_BYTES, false);
    if (!p || !in_stack(top + WORD_BYTES))
        return pop_fitting(ex);
    unsigned cell = top % PAGE_BYTES;
    uint64_t states = get_bytes(p->states + cell, WORD_BYTES);
    bool is_plain = states == CELL_CONSTANT * EVERY_BYTE;
    if (!is_plain && !holds_pointer(p, cell, states))
        return pop_fitting(ex);
    ex->state.cpu.registers[STACK_POINTER].bits = top + WORD_BYTES;
    return as_words((value){get_bytes(p->bytes + cell, WORD_BYTES), TERM_NONE,
                            is_plain ? TERM_NONE : p->tags[cell]});
}

/* ---- Vectors ---- */

/* Whether a vector's access plainly fits, and if so where. */
static ALWAYS_INLINE bool place_vector(executor *ex, const instruction *i, value *address,
                                       operand_route route, unsigned bytes, bool writing)
{
    route = actual_route(ex, route);
    if (needs_no_check(ex, route, *address, bytes, writing))
        return true;
    *address = route == ROUTE_SLOT ? constant(address->bits) : as_value(work_out(ex, i, true));
    return plainly_fits(ex, *address, bytes, writing);
}

static NOT_INLINED bool load_words(executor *ex, uint64_t address, value *words, unsigned count)
{
    value_words loaded[MOST_VECTOR_WORDS];
    for (uint64_t k = 0; k < count; k++) {
        loaded[k] = load_cached(ex, address + k * WORD_BYTES, WORD_BYTES);
        if (!is_done(loaded[k]))
            return false;
    }
    for (unsigned k = 0; k < count; k++)
        memcpy(&words[k], &loaded[k], sizeof words[k]);
    return true;
}

/* Like the interpreter, it may have written some words when it gives up. */
static NOT_INLINED bool store_words(executor *ex, uint64_t address, const value *words,
                                    unsigned count)
{
    for (unsigned k = 0; k < count; k++)
        if (needs_checking(ex, address, words[k]))
            return false;
    for (uint64_t k = 0; k < count; k++)
        if (!store_cached(ex, address + k * WORD_BYTES, WORD_BYTES, words[k]))
            return false;
    return true;
}

/* ---- The table ---- */

#define DEFINE_SIZE(route, bytes)                                                                  \
    static value_words load_##route##_##bytes(machine *m, const instruction *i,                    \
                                              value_words address)                                 \
    {                                                                                              \
        return load(executor_of(m), i, address, ROUTE_##route, bytes);                             \
    }                                                                                              \
    static bool store_##route##_##bytes(machine *m, const instruction *i, value_words address,     \
                                        value_words x)                                             \
    {                                                                                              \
        return store(executor_of(m), i, as_value(address), as_value(x), ROUTE_##route, bytes);     \
    }

#define DEFINE_VECTOR(route, count, verb, writing)                                                 \
    static bool verb##_vector_##route##_##count(machine *m, const instruction *i,                  \
                                                value_words passed, value *words)                  \
    {                                                                                              \
        executor *ex = executor_of(m);                                                             \
        value address = as_value(passed);                                                          \
        return place_vector(ex, i, &address, ROUTE_##route, (count)*WORD_BYTES, writing) &&        \
               verb##_words(ex, address.bits, words, count);                                       \
    }

#define DEFINE_ROUTE(route)                                                                        \
    DEFINE_SIZE(route, 1)                                                                          \
    DEFINE_SIZE(route, 2)                                                                          \
    DEFINE_SIZE(route, 4)                                                                          \
    DEFINE_SIZE(route, 8)                                                                          \
    DEFINE_VECTOR(route, 2, load, false)                                                           \
    DEFINE_VECTOR(route, 4, load, false)                                                           \
    DEFINE_VECTOR(route, 2, store, true)                                                           \
    DEFINE_VECTOR(route, 4, store, true)                                                           \
    static value_words address_##route(machine *m, const instruction *i, value_words address)      \
    {                                                                                              \
        return take_address(executor_of(m), i, address, ROUTE_##route);                            \
    }

#define EACH_ROUTE(X) X(SLOT) X(FIXED) X(THREAD) X(POINTER) X(FRAME) X(INDEXED_FRAME) X(GENERAL)

EACH_ROUTE(DEFINE_ROUTE)

#define SIZES(name)                                                                                \
    {                                                                                              \
        name##_1, name##_2, name##_4, name##_8                                                     \
    }
#define LIST_ROUTE(route)                                                                          \
    .load[ROUTE_##route] = SIZES(load_##route), .store[ROUTE_##route] = SIZES(store_##route),      \
    .address[ROUTE_##route] = address_##route,                                                     \
    .load_vector[ROUTE_##route] = {load_vector_##route##_2, load_vector_##route##_4},              \
    .store_vector[ROUTE_##route] = {store_vector_##route##_2, store_vector_##route##_4},

const quick_accesses the_quick_accesses = {.push = push, .pop = pop, EACH_ROUTE(LIST_ROUTE)};
