/* The public functions of memory.h that make, end and access objects. */
#include "api/call.h"
#include "path/access.h"
#include "path/inputs.h"

static const tagged no_pointer = {TERM_NONE, TERM_NONE};

/* A read may draw on bytes that get their variables only now. */
static call call_to_extend(const char *name, sx_path *handle)
{
    call c = call_on_path(name, handle, PATH_CHANGE);
    if (!c.failed)
        call_extends_path(&c);
    return c;
}

static tagged allocate(call *c, const char *name, term size, backing contents)
{
    if (!call_name(c, name) || !call_ok(c))
        return no_pointer;
    return path_allocate(
        c->path,
        (object_info){.name = name, .size = size, .storage = STORAGE_HEAP, .backing = contents});
}

sx_ptr sx_alloc(sx_path *handle, const char *name, sx_expr size)
{
    call c = call_to_extend(__func__, handle);
    return call_return_pointer(&c, allocate(&c, name, call_size(&c, size), BACKING_ZEROS));
}

sx_ptr sx_alloc_uninitialized(sx_path *handle, const char *name, sx_expr size)
{
    call c = call_to_extend(__func__, handle);
    return call_return_pointer(&c, allocate(&c, name, call_size(&c, size), BACKING_ON_DEMAND));
}

sx_ptr sx_alloc_copy(sx_path *handle, const char *name, const void *bytes, size_t size)
{
    call c = call_to_extend(__func__, handle);
    if (!bytes && size)
        call_fail(&c, SX_ERROR_ARGUMENT, "the bytes are null");
    if (!call_input_size(&c, size))
        return call_return_pointer(&c, no_pointer);
    tagged made = allocate(&c, name, term_const(path_pool(c.path), 64, size), BACKING_ZEROS);
    if (call_ok(&c))
        path_initialize_newest(c.path, bytes, size);
    return call_return_pointer(&c, made);
}

static sx_ptr input_object(call *c, const char *name, size_t least, size_t most)
{
    if (least > most)
        call_fail(c, SX_ERROR_ARGUMENT, "the least size, %zu, is above the most, %zu", least, most);
    bool ok = call_name(c, name) && call_input_size(c, least) && call_ok(c);
    return call_return_pointer(c, ok ? path_input_object(c->path, name, least, most) : no_pointer);
}

sx_ptr sx_symbolic_bytes(sx_path *handle, const char *name, size_t size)
{
    call c = call_to_extend(__func__, handle);
    return input_object(&c, name, size, size);
}

sx_ptr sx_symbolic_buffer(sx_path *handle, const char *name, size_t least, size_t most)
{
    call c = call_to_extend(__func__, handle);
    return input_object(&c, name, least, most);
}

void sx_make_symbolic(sx_path *handle, const char *name, sx_ptr at, size_t size)
{
    call c = call_to_extend(__func__, handle);
    tagged destination = call_pointer(&c, at);
    if (call_name(&c, name) && call_input_size(&c, size) && call_ok(&c))
        path_make_symbolic(c.path, name, destination, size);
    call_end(&c);
}

static void on_object(const char *name, sx_path *handle, sx_ptr object, void (*act)(path *, tagged))
{
    call c = call_on_path(name, handle, PATH_CHANGE);
    tagged pointer = call_pointer(&c, object);
    if (call_ok(&c))
        act(c.path, pointer);
    call_end(&c);
}

void sx_make_read_only(sx_path *handle, sx_ptr object)
{
    on_object(__func__, handle, object, path_protect);
}

void sx_free(sx_path *handle, sx_ptr object) { on_object(__func__, handle, object, path_free); }

sx_ptr sx_ptr_narrow(sx_path *handle, sx_ptr p, sx_expr size)
{
    call c = call_to_extend(__func__, handle);
    tagged pointer = call_pointer(&c, p);
    term bytes = call_size(&c, size);
    return call_return_pointer(&c, call_ok(&c) ? path_narrow(c.path, pointer, bytes) : no_pointer);
}

static term in_byte_order(call *c, const number_type *type, term t)
{
    return type->big_endian ? term_bswap(path_pool(c->path), t) : t;
}

sx_expr sx_load(sx_path *handle, sx_ptr from, sx_type type)
{
    call c = call_to_extend(__func__, handle);
    tagged pointer = call_pointer(&c, from);
    const number_type *layout = call_type(&c, type);
    if (!call_ok(&c))
        return call_return(&c, TERM_NONE);
    return call_return(&c,
                       in_byte_order(&c, layout, path_load(c.path, pointer, layout->bytes).value));
}

void sx_store(sx_path *handle, sx_ptr to, sx_type type, sx_expr value)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    tagged pointer = call_pointer(&c, to);
    const number_type *layout = call_type(&c, type);
    term stored = call_value(&c, value, 8 * layout->bytes, FIT_EITHER, "the value");
    if (call_ok(&c))
        path_store(c.path, pointer, (tagged){in_byte_order(&c, layout, stored), TERM_NONE});
    call_end(&c);
}

sx_ptr sx_load_ptr(sx_path *handle, sx_ptr from)
{
    call c = call_to_extend(__func__, handle);
    tagged pointer = call_pointer(&c, from);
    return call_return_pointer(&c, call_ok(&c) ? path_load(c.path, pointer, 8) : no_pointer);
}

void sx_store_ptr(sx_path *handle, sx_ptr to, sx_ptr value)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    tagged pointer = call_pointer(&c, to), stored = call_pointer(&c, value);
    if (call_ok(&c))
        path_store(c.path, pointer, stored);
    call_end(&c);
}

void sx_copy(sx_path *handle, sx_ptr to, sx_ptr from, sx_expr size)
{
    call c = call_to_extend(__func__, handle);
    tagged destination = call_pointer(&c, to), source = call_pointer(&c, from);
    term bytes = call_size(&c, size);
    if (call_ok(&c))
        path_copy(c.path, destination, source, bytes);
    call_end(&c);
}

void sx_fill(sx_path *handle, sx_ptr to, sx_expr byte, sx_expr size)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    tagged destination = call_pointer(&c, to);
    term filler = call_value(&c, byte, 8, FIT_EITHER, "the byte"), bytes = call_size(&c, size);
    if (call_ok(&c))
        path_fill(c.path, destination, filler, bytes);
    call_end(&c);
}
