/* The calls of memory.h, beside plain arrays of bytes. */
#include <string.h>

#include "misuse/fuzzer/world.h"
#include "support/size_limits.h"

static void give_object(call *c, sx_ptr made, bool known, uint64_t size, const uint8_t *contents)
{
    path *p = c->path;
    pointer result = {.ptr = made};
    if (known && !c->wrong && size <= OBJECT_BYTES && p->object_count < MOST_OBJECTS) {
        result.known = true;
        result.object = p->object_count++;
        object *o = &p->objects[result.object];
        *o = (object){.size = size};
        for (size_t i = 0; contents && i < size; i++) {
            o->known[i] = true;
            o->bytes[i] = contents[i];
        }
    }
    give_pointer(c, result);
}

static void allocate(call *c)
{
    static const uint8_t zeros[OBJECT_BYTES];
    bool is_zeroed = roll_die(c) % 4 != 3;
    sx_path *handle = pick_path(c, TO_CHANGE);
    const char *name = pick_name(c);
    value size = pick_size(c);
    announce(c, is_zeroed ? "sx_alloc" : "sx_alloc_uninitialized");
    give_object(c, (is_zeroed ? sx_alloc : sx_alloc_uninitialized)(handle, name, size.expr),
                size.known, size.secret, is_zeroed ? zeros : NULL);
}

static void allocate_copy(call *c)
{
    static const uint8_t text[OBJECT_BYTES] = "the quick brown fox\0\1\2\xff";
    sx_path *handle = pick_path(c, TO_CHANGE);
    const char *name = pick_name(c);
    const uint8_t *bytes = is_mistake(c) ? NULL : text;
    size_t size = OBJECT_BYTES - roll_die(c) % 12;
    write_argument(c, "%s, %zu", bytes ? "text" : "NULL", size);
    c->wrong |= !bytes;
    announce(c, "sx_alloc_copy");
    give_object(c, sx_alloc_copy(handle, name, bytes, size), true, size, bytes);
}

static size_t pick_input_size(call *c)
{
    static const size_t sizes[] = {8, 0, 1, 4, 16, 24, 5000};
    size_t size = is_mistake(c) ? LARGEST_INPUT + 1 : sizes[roll_die(c) % COUNT_OF(sizes)];
    write_argument(c, "%zu", size);
    c->wrong |= size > LARGEST_INPUT;
    c->in_doubt |= c->path && c->path->has_seed;
    return size;
}

static void make_input(call *c)
{
    size_t slack = roll_die(c) % 3;
    sx_path *handle = pick_path(c, TO_CHANGE);
    const char *name = pick_name(c);
    size_t size = pick_input_size(c);
    if (slack)
        write_argument(c, "%zu", size + slack);
    announce(c, slack ? "sx_symbolic_buffer" : "sx_symbolic_bytes");
    give_object(c,
                slack ? sx_symbolic_buffer(handle, name, size, size + slack)
                      : sx_symbolic_bytes(handle, name, size),
                !slack, size, NULL);
}

/* The object that the secrets access, if they stay on the path; else NULL. */
static object *access_at(call *c, pointer p, bool size_is_known, uint64_t size)
{
    if (!p.known || !size_is_known || c->wrong || c->in_doubt || !size) {
        lose_secrets(c);
        return NULL;
    }
    object *o = &c->path->objects[p.object];
    check_secrets(c, true, p.offset <= o->size && size <= o->size - p.offset);
    return c->path->on_track ? o : NULL;
}

static unsigned shift_of(type t, unsigned byte)
{
    return t.big_endian ? t.bits - 8 - 8 * byte : 8 * byte;
}

static void load(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer from = pick_pointer(c);
    type t = pick_type(c);
    announce(c, "sx_load");
    const object *o = access_at(c, from, true, t.bits / 8);
    bool known = o;
    uint64_t secret = 0;
    for (unsigned i = 0; o && i < t.bits / 8; i++) {
        known &= o->known[from.offset + i];
        secret |= (uint64_t)o->bytes[from.offset + i] << shift_of(t, i);
    }
    give_value(c, sx_load(handle, from.ptr, t.type), t.bits, known, secret);
}

static void store(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer to = pick_pointer(c);
    type t = pick_type(c);
    value x = pick_value_or_literal(c, t.bits);
    announce(c, "sx_store");
    object *o = access_at(c, to, true, t.bits / 8);
    for (unsigned i = 0; o && i < t.bits / 8; i++) {
        o->known[to.offset + i] = x.known;
        o->bytes[to.offset + i] = (uint8_t)(x.secret >> shift_of(t, i));
    }
    sx_store(handle, to.ptr, t.type, x.expr);
}

static void copy(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer to = pick_pointer(c), from = pick_pointer(c);
    value size = pick_size(c);
    announce(c, "sx_copy");
    const object *source = access_at(c, from, size.known, size.secret);
    object *goal = access_at(c, to, size.known, size.secret);
    if (source && goal) {
        memmove(goal->known + to.offset, source->known + from.offset, size.secret);
        memmove(goal->bytes + to.offset, source->bytes + from.offset, size.secret);
    }
    sx_copy(handle, to.ptr, from.ptr, size.expr);
}

static void fill(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer to = pick_pointer(c);
    value byte = pick_value_or_literal(c, 8), size = pick_size(c);
    announce(c, "sx_fill");
    object *o = access_at(c, to, size.known, size.secret);
    if (o) {
        memset(o->known + to.offset, byte.known, size.secret);
        memset(o->bytes + to.offset, (uint8_t)byte.secret, size.secret);
    }
    sx_fill(handle, to.ptr, byte.expr, size.expr);
}

static void forget_bytes(call *c, pointer at, size_t size)
{
    object *o = access_at(c, at, true, size);
    if (o)
        memset(o->known + at.offset, false, size);
}

static void make_symbolic(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    const char *name = pick_name(c);
    pointer at = pick_pointer(c);
    size_t size = pick_input_size(c);
    announce(c, "sx_make_symbolic");
    forget_bytes(c, at, size);
    sx_make_symbolic(handle, name, at.ptr, size);
}

static void store_pointer(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer to = pick_pointer(c), stored = pick_pointer(c);
    announce(c, "sx_store_ptr");
    forget_bytes(c, to, 8);
    sx_store_ptr(handle, to.ptr, stored.ptr);
}

static void load_pointer(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer from = pick_pointer(c);
    announce(c, "sx_load_ptr");
    access_at(c, from, true, 8);
    give_pointer(c, (pointer){.ptr = sx_load_ptr(handle, from.ptr)});
}

static void end_or_protect(call *c)
{
    bool frees = roll_die(c) % 3;
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer p = pick_pointer(c);
    announce(c, frees ? "sx_free" : "sx_make_read_only");
    lose_secrets(c);
    (frees ? sx_free : sx_make_read_only)(handle, p.ptr);
}

static void move(call *c)
{
    pointer p = pick_pointer(c);
    value bytes = pick_size(c);
    /* It passes bad bounds on, for the first access to find, and checks nothing for a literal. */
    bool is_lenient = c->wrong || !c->first;
    c->wrong = false;
    c->in_doubt |= is_lenient;
    announce(c, "sx_ptr_add");
    p.ptr = sx_ptr_add(p.ptr, bytes.expr);
    p.known &= bytes.known;
    p.offset += bytes.secret;
    give_pointer(c, p);
}

static void choose(call *c)
{
    value test = pick_value(c, 1);
    pointer a = pick_pointer(c), b = pick_pointer(c), chosen = test.secret ? a : b;
    announce(c, "sx_ptr_ite");
    chosen.known &= test.known;
    chosen.ptr = sx_ptr_ite(test.expr, a.ptr, b.ptr);
    give_pointer(c, chosen);
}

static void narrow(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer p = pick_pointer(c);
    value size = pick_size(c);
    announce(c, "sx_ptr_narrow");
    lose_secrets(c);
    give_pointer(c, (pointer){.ptr = sx_ptr_narrow(handle, p.ptr, size.expr)});
}

static void relate(call *c)
{
    static const char *const names[] = {"sx_ptr_diff", "sx_ptr_eq", "sx_ptr_lt", "sx_ptr_le"};
    sx_expr (*const functions[])(sx_path *, sx_ptr, sx_ptr) = {sx_ptr_diff, sx_ptr_eq, sx_ptr_lt,
                                                               sx_ptr_le};
    size_t which = roll_die(c) % COUNT_OF(names);
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer a = pick_pointer(c), b = pick_pointer(c);
    announce(c, names[which]);
    bool known = a.known && b.known && a.object == b.object && (a.offset | b.offset) < UINT32_MAX;
    check_secrets(c, known, true);
    const uint64_t secrets[] = {a.offset - b.offset, a.offset == b.offset, a.offset < b.offset,
                                a.offset <= b.offset};
    give_value(c, functions[which](handle, a.ptr, b.ptr), which ? 1 : 64, known, secrets[which]);
}

static void convert(call *c)
{
    bool to_integer = roll_die(c) % 2;
    sx_path *handle = pick_path(c, TO_CHANGE);
    sx_ptr p = to_integer ? pick_pointer(c).ptr : (sx_ptr){0};
    sx_expr address = to_integer ? sx_lit(0) : pick_value(c, 64).expr;
    announce(c, to_integer ? "sx_ptr_to_int" : "sx_ptr_from_int");
    lose_secrets(c);
    if (to_integer)
        give_value(c, sx_ptr_to_int(handle, p), 64, false, 0);
    else
        give_pointer(c, (pointer){.ptr = sx_ptr_from_int(handle, address)});
}

static void measure(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    pointer p = pick_pointer(c);
    value size = pick_size(c);
    announce(c, "sx_in_bounds");
    bool known = p.known && size.known && size.secret && !c->wrong && !c->in_doubt;
    const object *o = known ? &c->path->objects[p.object] : NULL;
    give_value(c, sx_in_bounds(handle, p.ptr, size.expr), 1, known,
               o && p.offset <= o->size && size.secret <= o->size - p.offset);
    if (o)
        give_value(c, sx_bounds_size(p.ptr.bounds), 64, true, o->size);
}

const action memory_actions[] = {
    {allocate, 3, 6, 0},     {allocate_copy, 2, 6, 0},  {make_input, 1, 3, 0},
    {load, 3, 7, 0},         {store, 2, 6, 0},          {copy, 1, 3, 0},
    {fill, 1, 2, 0},         {make_symbolic, 1, 1, 0},  {store_pointer, 1, 1, 0},
    {load_pointer, 1, 1, 0}, {end_or_protect, 1, 1, 0}, {move, 3, 7, 1},
    {choose, 1, 2, 1},       {narrow, 1, 1, 0},         {relate, 1, 1, 0},
    {convert, 1, 1, 0},      {measure, 1, 1, 0},        {0}};
