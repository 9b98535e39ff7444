/* The public functions of memory.h that compute with pointers, and touch no bytes. */
#include "api/call.h"
#include "path/access.h"
#include "path/check.h"
#include "path/decide.h"

static sx_expr bounds_handle(sx_bounds bounds)
{
    return bounds.owner_ ? (sx_expr){bounds.owner_, bounds.id_} : literal_handle(0);
}

static sx_expr offset_handle(sx_ptr p)
{
    return p.bounds.owner_ || p.offset.owner_ ? p.offset : literal_handle(0);
}

sx_ptr sx_ptr_add(sx_ptr p, sx_expr bytes)
{
    sx_expr offset = offset_handle(p);
    if (is_literal(offset) && is_literal(bytes))
        return (sx_ptr){p.bounds, literal_handle((int64_t)(offset.id_ + bytes.id_))};
    call c = call_on_values(__func__, (sx_expr[]){offset, bytes}, 2);
    term start = call_value(&c, offset, 64, FIT_EITHER, "the pointer's offset");
    term step = call_value(&c, bytes, 64, FIT_EITHER, "the number of bytes");
    p.offset = call_wrap(&c, c.failed ? TERM_NONE : term_add(&c.cx->shared.pool, start, step));
    return p;
}

sx_ptr sx_ptr_ite(sx_expr condition, sx_ptr then, sx_ptr otherwise)
{
    sx_expr parts[] = {condition, offset_handle(then), offset_handle(otherwise),
                       bounds_handle(then.bounds), bounds_handle(otherwise.bounds)};
    call c = call_on_values(__func__, parts, COUNT_OF(parts));
    term test = call_condition(&c, condition);
    extent a = call_bounds(&c, then.bounds), b = call_bounds(&c, otherwise.bounds);
    term a_offset = call_value(&c, parts[1], 64, FIT_EITHER, "the first offset");
    term b_offset = call_value(&c, parts[2], 64, FIT_EITHER, "the second offset");
    if (c.failed)
        return call_wrap_bounds(&c, a, TERM_NONE);
    term_pool *pool = &c.cx->shared.pool;
    extent chosen = {term_ite(pool, test, a.tag, b.tag), term_ite(pool, test, a.base, b.base),
                     term_ite(pool, test, a.size, b.size)};
    return call_wrap_bounds(&c, chosen, term_ite(pool, test, a_offset, b_offset));
}

sx_expr sx_bounds_size(sx_bounds bounds)
{
    if (!bounds.owner_)
        return literal_handle(0);
    sx_expr handle = bounds_handle(bounds);
    call c = call_on_values(__func__, &handle, 1);
    return call_wrap(&c, call_bounds(&c, bounds).size);
}

/* The number of the object that a pointer names, or NO_OBJECT. */
static term object_number(path *p, tagged pointer)
{
    term_pool *pool = path_pool(p);
    targets *list = &p->shared->sources;
    term number = term_const(pool, 32, NO_OBJECT);
    path_resolve(p, pointer, list);
    for (size_t i = 0; i < list->count; i++) {
        const target *t = &list->items[i];
        if (t->region)
            number = term_ite(pool, t->guard, term_const(pool, 32, t->object), number);
    }
    return number;
}

/* An object may outgrow the room between its address and the next object's. That matters only
 * where `observed` holds, when addresses stand for objects. */
static void require_own_addresses(path *p, tagged pointer, term observed)
{
    term_pool *pool = path_pool(p);
    targets *list = &p->shared->sources;
    path_resolve(p, pointer, list);
    for (size_t i = 0; i < list->count; i++) {
        const target *t = &list->items[i];
        const object_info *object = t->region ? memory_object(&p->now.memory, t->object) : NULL;
        if (!object || object->capacity <= LARGEST_ADDRESSABLE)
            continue;
        term oversized = term_ult(pool, term_const(pool, 64, LARGEST_ADDRESSABLE), object->size);
        term matters = term_and(pool, term_and(pool, observed, t->guard), oversized);
        path_restrict(p, term_not(pool, matters),
                      "the address of an object that may exceed 512 GiB was used; "
                      "assume a smaller size");
    }
}

static sx_expr compare_within_object(const char *name, sx_path *handle, sx_ptr a, sx_ptr b,
                                     term (*compare)(term_pool *, term, term))
{
    call c = call_on_path(name, handle, PATH_CHANGE);
    tagged first = call_pointer(&c, a), second = call_pointer(&c, b);
    if (!call_ok(&c))
        return call_return(&c, TERM_NONE);
    term_pool *pool = path_pool(c.path);
    term first_object = object_number(c.path, first);
    term apart = term_ne(pool, first_object, object_number(c.path, second));
    path_check_for(c.path, FAULT_INVALID_POINTER, apart,
                   "pointers into different objects are subtracted or ordered");
    return call_return(&c, compare(pool, first.value, second.value));
}

sx_expr sx_ptr_diff(sx_path *handle, sx_ptr a, sx_ptr b)
{
    return compare_within_object(__func__, handle, a, b, term_sub);
}

sx_expr sx_ptr_lt(sx_path *handle, sx_ptr a, sx_ptr b)
{
    return compare_within_object(__func__, handle, a, b, term_ult);
}

sx_expr sx_ptr_le(sx_path *handle, sx_ptr a, sx_ptr b)
{
    return compare_within_object(__func__, handle, a, b, term_ule);
}

sx_expr sx_ptr_eq(sx_path *handle, sx_ptr a, sx_ptr b)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    tagged first = call_pointer(&c, a), second = call_pointer(&c, b);
    if (!call_ok(&c))
        return call_return(&c, TERM_NONE);
    term_pool *pool = path_pool(c.path);
    term equal = term_eq(pool, first.value, second.value);
    if (equal != TERM_FALSE && first.tag != second.tag) {
        term first_object = object_number(c.path, first);
        term apart = term_ne(pool, first_object, object_number(c.path, second));
        require_own_addresses(c.path, first, term_and(pool, equal, apart));
        require_own_addresses(c.path, second, term_and(pool, equal, apart));
    }
    return call_return(&c, equal);
}

sx_expr sx_ptr_to_int(sx_path *handle, sx_ptr p)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    tagged pointer = call_pointer(&c, p);
    if (call_ok(&c))
        require_own_addresses(c.path, pointer, TERM_TRUE);
    return call_return(&c, pointer.value);
}

sx_ptr sx_ptr_from_int(sx_path *handle, sx_expr address)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    term bits = call_value(&c, address, 64, FIT_EITHER, "the address");
    return call_return_pointer(&c, (tagged){bits, TERM_NONE});
}

static sx_expr may_use(const char *name, sx_path *handle, sx_ptr p, sx_expr size, pointer_use use)
{
    call c = call_on_path(name, handle, PATH_CHANGE);
    tagged pointer = call_pointer(&c, p);
    term bytes = call_size(&c, size);
    return call_return(&c, call_ok(&c) ? path_may_use(c.path, pointer, bytes, use) : 0);
}

sx_expr sx_in_bounds(sx_path *handle, sx_ptr p, sx_expr size)
{
    return may_use(__func__, handle, p, size, USE_READ);
}

sx_expr sx_ptr_writable(sx_path *handle, sx_ptr p, sx_expr size)
{
    return may_use(__func__, handle, p, size, USE_WRITE);
}

static term share_object(path *p, tagged a, tagged b)
{
    pointer_reach first = path_reach(p, a);
    return reach_is_shared(path_pool(p), first, path_reach(p, b));
}

sx_expr sx_ptr_same_object(sx_path *handle, sx_ptr a, sx_ptr b)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    tagged first = call_pointer(&c, a), second = call_pointer(&c, b);
    return call_return(&c, call_ok(&c) ? share_object(c.path, first, second) : TERM_NONE);
}

/* Addresses alone do not tell, since an object may be larger than the room between two. */
sx_expr sx_ptr_overlap(sx_path *handle, sx_ptr a, sx_expr a_size, sx_ptr b, sx_expr b_size)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    tagged first = call_pointer(&c, a), second = call_pointer(&c, b);
    term first_size = call_size(&c, a_size), second_size = call_size(&c, b_size);
    if (!call_ok(&c))
        return call_return(&c, TERM_NONE);
    term_pool *pool = path_pool(c.path);
    term meet = bytes_overlap(pool, first.value, first_size, second.value, second_size);
    return call_return(&c, term_and(pool, meet, share_object(c.path, first, second)));
}
