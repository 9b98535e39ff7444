#include "api/call.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "path/access.h"
#include "support/size_limits.h"

/* A handle with no context points at one of these. For poison, its id is the address of the name
 * of the call that made it. */
static const char ownerless[][64] = {
    "", /* a literal, whose id is its value */
    "the path is null",
    "the context is null",
    "a value is null, as if it had never been set",
    "nothing gives the literal a width; use sx_const()",
    "an argument is not valid",
};
enum { LITERAL, NULL_PATH, NULL_CONTEXT, NULL_VALUE, NO_WIDTH, OTHER_CAUSE };

static sx_expr ownerless_handle(size_t kind, uint64_t id)
{
    return (sx_expr){(void *)ownerless[kind], id};
}

static bool is_ownerless(sx_expr x)
{
    return (uintptr_t)x.owner_ - (uintptr_t)ownerless < sizeof ownerless;
}

sx_expr literal_handle(int64_t value) { return ownerless_handle(LITERAL, (uint64_t)value); }
bool is_literal(sx_expr x) { return x.owner_ == ownerless[LITERAL]; }
sx_context *expr_context(sx_expr x) { return is_ownerless(x) ? NULL : x.owner_; }

static term handle_term(sx_expr x) { return (term)(x.id_ & low_mask(TERM_ID_BITS)); }
static scope handle_scope(sx_expr x) { return x.id_ >> TERM_ID_BITS; }

term expr_term(sx_expr x)
{
    const sx_context *cx = expr_context(x);
    bool live = cx && scope_is_live(&cx->scopes, handle_scope(x));
    return live && handle_term(x) < cx->shared.pool.limit ? handle_term(x) : TERM_NONE;
}

static void tell_poison(call *c)
{
    if (c->cx && c->poison.owner_)
        context_fail(c->cx, (const char *)(uintptr_t)c->poison.id_, SX_ERROR_ARGUMENT, "%s",
                     (const char *)c->poison.owner_);
}

static void fail_with_poison(call *c, sx_expr poison)
{
    if (c->failed)
        return;
    c->failed = true;
    c->poison = poison;
    tell_poison(c);
}

static void fail_because(call *c, size_t cause)
{
    fail_with_poison(c, ownerless_handle(cause, (uintptr_t)c->name));
}

void call_fail(call *c, sx_status status, const char *format, ...)
{
    if (c->failed || !c->cx) {
        fail_because(c, OTHER_CAUSE);
        return;
    }
    c->failed = true;
    if (context_out_of_memory(c->cx, c->name))
        return;
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    context_fail(c->cx, c->name, status, "%s", cause);
}

bool call_ok(call *c)
{
    if (c->cx && c->cx->shared.heap.exhausted)
        call_fail(c, SX_ERROR_MEMORY, "out of memory");
    return !c->failed;
}

static void adopt(call *c, sx_context *cx)
{
    c->cx = cx;
    c->scope = scope_current(&cx->scopes);
}

call call_on_values(const char *name, const sx_expr *values, size_t count)
{
    call c = {.name = name};
    for (size_t i = 0; i < count && !c.cx; i++)
        if (expr_context(values[i]))
            adopt(&c, values[i].owner_);
    /* An earlier cause is better than this call's lack of a width. */
    for (size_t i = 0; i < count && !c.cx; i++)
        if (!is_literal(values[i]))
            call_value(&c, values[i], ANY_WIDTH, FIT_EITHER, "");
    return c;
}

call call_on_context(const char *name, sx_context *cx)
{
    call c = {.name = name};
    if (cx)
        adopt(&c, cx);
    else
        fail_because(&c, NULL_CONTEXT);
    return c;
}

static const char *objection(const sx_context *cx, const open_path *p, path_use use)
{
    if (use >= PATH_CHANGE && cx->shared.in_callback)
        return "a callback may not change a path";
    if (use == PATH_MANUAL && cx->subject)
        return "this is for manual driving, and not for a body";
    if (p->core.drive == DRIVE_EXPLORE && !cx->subject && !cx->shared.in_callback)
        return "the path's run has ended";
    if (use == PATH_CHANGE && cx->subject && p != cx->running)
        return "the path is not the one that the body is running";
    return NULL;
}

call call_on_path(const char *name, const sx_path *handle, path_use use)
{
    call c = {.name = name};
    if (!handle) {
        fail_because(&c, NULL_PATH);
        return c;
    }
    adopt(&c, handle_context(handle));
    open_path *p = handle_owner(handle);
    const char *refusal = p ? objection(c.cx, p, use) : NULL;
    if (!p) {
        call_fail(&c, SX_ERROR_ARGUMENT, "the path is stale: it has ended");
    } else if (refusal) {
        call_fail(&c, SX_ERROR_STATE, "%s", refusal);
    } else {
        c.cx->call = name;
        c.open = p;
        c.path = &p->core;
        if (!c.cx->subject)
            c.scope = p->scope;
        if (use != PATH_LOOK && !c.cx->shared.in_callback)
            path_take_steps(c.path, 1);
    }
    return c;
}

static term literal_term(call *c, int64_t value, unsigned width, literal_fit fit)
{
    if (width == ANY_WIDTH || !c->cx) {
        fail_because(c, NO_WIDTH);
        return TERM_NONE;
    }
    uint64_t magnitude = value < 0 ? ~(uint64_t)value : (uint64_t)value;
    bool fits_signed = magnitude <= low_mask(width - 1);
    bool fits_unsigned = value >= 0 && magnitude <= low_mask(width);
    if (!(fits_signed && fit != FIT_UNSIGNED) && !(fits_unsigned && fit != FIT_SIGNED)) {
        static const char *const manners[] = {"", " as a signed number", " as an unsigned number"};
        call_fail(c, SX_ERROR_ARGUMENT, "the literal %" PRId64 " does not fit %u bits%s", value,
                  width, manners[fit]);
        return TERM_NONE;
    }
    term_pool *pool = &c->cx->shared.pool;
    if (width <= 64)
        return term_const(pool, width, (uint64_t)value);
    return term_sext(pool, term_const(pool, 64, (uint64_t)value), width);
}

/* The term behind a handle that is no literal, whatever its kind. */
static term owned_term(call *c, sx_expr x, const char *role)
{
    sx_context *owner = expr_context(x);
    if (owner && !c->cx) {
        adopt(c, owner);
        tell_poison(c);
    }
    if (c->failed)
        return TERM_NONE;
    if (!x.owner_) {
        fail_because(c, NULL_VALUE);
    } else if (!owner) {
        fail_with_poison(c, x);
    } else if (owner != c->cx) {
        /* The mistake may lie on either side, so neither may go on to a proof. */
        context_fail(owner, c->name, SX_ERROR_ARGUMENT, "%s is used in another context", role);
        call_fail(c, SX_ERROR_ARGUMENT, "%s belongs to another context", role);
    } else if (handle_term(x) == TERM_NONE) {
        call_fail(c, SX_ERROR_ARGUMENT, "%s is poison, from an earlier error", role);
    } else if (expr_term(x) == TERM_NONE) {
        call_fail(c, SX_ERROR_ARGUMENT,
                  "%s is stale: it was made in another run of a body, or before sx_reset()", role);
    } else if (handle_scope(x) != c->scope) {
        scope inner = scope_inner(&c->cx->scopes, c->scope, handle_scope(x));
        if (inner == NO_SCOPE || (c->path && inner != c->scope))
            call_fail(c, SX_ERROR_ARGUMENT, "%s belongs to another path", role);
        else
            c->scope = inner;
    }
    return c->failed ? TERM_NONE : handle_term(x);
}

term call_value(call *c, sx_expr x, unsigned width, literal_fit fit, const char *role)
{
    if (is_literal(x))
        return c->failed ? TERM_NONE : literal_term(c, (int64_t)x.id_, width, fit);
    term t = owned_term(c, x, role);
    if (c->failed)
        return TERM_NONE;
    const term_node *node = term_at(&c->cx->shared.pool, t);
    if (node->op == OP_TUPLE || node->op == OP_NONE)
        call_fail(c, SX_ERROR_ARGUMENT, "%s is not a value", role);
    else if (width != ANY_WIDTH && node->width != width)
        call_fail(c, SX_ERROR_ARGUMENT, "mismatched widths: %s has %u bits, and must have %u", role,
                  node->width, width);
    return c->failed ? TERM_NONE : t;
}

term call_condition(call *c, sx_expr x)
{
    return call_value(c, x, 1, FIT_UNSIGNED, "the condition");
}

term call_size(call *c, sx_expr x) { return call_value(c, x, 64, FIT_UNSIGNED, "the size"); }

term call_number(call *c, sx_expr x)
{
    term t = call_value(c, x, is_literal(x) ? 64 : ANY_WIDTH, FIT_EITHER, "the value");
    unsigned width = c->failed ? 0 : term_width(&c->cx->shared.pool, t);
    if (width > 64)
        call_fail(c, SX_ERROR_ARGUMENT, "the value has %u bits, and may have 64 at most", width);
    return c->failed ? TERM_NONE : t;
}

unsigned common_width(sx_expr a, sx_expr b)
{
    sx_expr sized = is_literal(a) ? b : a;
    if (is_literal(sized))
        return ANY_WIDTH;
    /* A bad handle is the error to report, so any width will do for a literal beside it. */
    term t = expr_term(sized);
    return t ? term_width(&expr_context(sized)->shared.pool, t) : TERM_MAX_BITS;
}

const number_type *call_type(call *c, sx_type type)
{
    const number_type *found = number_type_of(type);
    if (!found)
        call_fail(c, SX_ERROR_ARGUMENT, "%d is not a number type, such as SX_U32", (int)type);
    return found ? found : number_type_of(SX_U64);
}

bool call_word(call *c, const char *word, const char *role)
{
    if (!word || !word[0])
        call_fail(c, SX_ERROR_ARGUMENT, "%s is %s", role, word ? "empty" : "null");
    else if (strnlen(word, LONGEST_NAME + 1) > LONGEST_NAME)
        call_fail(c, SX_ERROR_ARGUMENT, "%s is longer than %d bytes", role, LONGEST_NAME);
    return !c->failed;
}

bool call_name(call *c, const char *name) { return call_word(c, name, "the name"); }

bool call_input_size(call *c, size_t size)
{
    if (size > LARGEST_INPUT)
        call_fail(c, SX_ERROR_ARGUMENT, "the size, %zu bytes, is above the limit of 1 GiB", size);
    return !c->failed;
}

extent call_bounds(call *c, sx_bounds bounds)
{
    term t = bounds.owner_ ? owned_term(c, (sx_expr){bounds.owner_, bounds.id_}, "the pointer")
                           : TERM_NONE;
    if (c->failed || !c->cx)
        return (extent){0};
    term_pool *pool = &c->cx->shared.pool;
    if (!bounds.owner_)
        return (extent){term_const(pool, TAG_BITS, 0), term_const(pool, 64, 0),
                        term_const(pool, 64, 0)};
    const term_node *node = term_at(pool, t);
    if (node->op == OP_TUPLE)
        return (extent){node->operands[0], node->operands[1], node->operands[2]};
    call_fail(c, SX_ERROR_ARGUMENT, "the pointer's bounds are not valid");
    return (extent){0};
}

tagged call_pointer(call *c, sx_ptr pointer)
{
    extent bounds = call_bounds(c, pointer.bounds);
    bool is_null = !pointer.bounds.owner_ && !pointer.offset.owner_;
    term offset = call_value(c, is_null ? literal_handle(0) : pointer.offset, 64, FIT_EITHER,
                             "the pointer's offset");
    if (c->failed)
        return (tagged){0};
    return (tagged){term_add(&c->cx->shared.pool, offset, bounds.base), bounds.tag};
}

void call_extends_path(call *c)
{
    if (c->cx->subject || !c->open->scope_shared)
        return;
    c->scope = c->open->scope = scope_open(&c->cx->shared.heap, &c->cx->scopes, c->open->scope);
    c->open->scope_shared = false;
}

sx_expr call_wrap(call *c, term t)
{
    if (!c->cx)
        return c->poison;
    return expr_handle(c->cx, c->scope, call_ok(c) ? t : TERM_NONE);
}

sx_ptr call_wrap_bounds(call *c, extent bounds, term offset)
{
    term_pool *pool = c->cx ? &c->cx->shared.pool : NULL;
    sx_expr tuple =
        call_wrap(c, call_ok(c) ? term_tuple(pool, bounds.tag, bounds.base, bounds.size) : 0);
    return (sx_ptr){{tuple.owner_, tuple.id_}, call_wrap(c, offset)};
}

sx_ptr call_wrap_pointer(call *c, tagged pointer)
{
    if (!call_ok(c))
        return call_wrap_bounds(c, (extent){0}, TERM_NONE);
    path *p = c->path;
    targets *list = &p->shared->sources;
    if (!path_resolve(p, pointer, list))
        return (sx_ptr){.offset = call_wrap(c, term_const(path_pool(p), 64, 0))};
    extent bounds = path_extent(p, pointer, list);
    return call_wrap_bounds(c, bounds, term_sub(path_pool(p), pointer.value, bounds.base));
}

bool call_end(call *c)
{
    sx_context *cx = c->cx;
    bool ok = call_ok(c);
    if (!c->path || path_alive(c->path))
        return ok;
    if (c->open == cx->running && cx->unwind_to && cx->unwinds && !cx->shared.in_callback)
        longjmp(*cx->unwind_to, 1);
    return false;
}

sx_expr call_return(call *c, term t)
{
    if (call_ok(c) && c->path && !path_alive(c->path))
        t = term_const(path_pool(c->path), term_width(path_pool(c->path), t), 0);
    sx_expr result = call_wrap(c, t);
    call_end(c);
    return result;
}

sx_ptr call_return_pointer(call *c, tagged pointer)
{
    sx_ptr result = call_wrap_pointer(c, pointer);
    call_end(c);
    return result;
}
