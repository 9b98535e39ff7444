/* The public functions of native.h: where the explicit API and compiled code call each other. */

#include "api/call.h"
#include "explore/run.h"
#include "harness/context_engine.h"

bool sx_has_native_engine(void) { return true; }

static bool is_register_type(sx_type type)
{
    const number_type *layout = integer_type_of(type);
    return type == SX_PTR || (layout && !layout->big_endian);
}

static value to_register(call *c, sx_value v)
{
    bool is_pointer = v.pointer.bounds.owner_ || v.pointer.offset.owner_;
    if (is_pointer && v.value.owner_)
        call_fail(c, SX_ERROR_ARGUMENT, "an sx_value has both a value and a pointer");
    tagged t =
        v.value.owner_ ? (tagged){call_number(c, v.value), TERM_NONE} : call_pointer(c, v.pointer);
    if (!call_ok(c))
        return constant(0);
    term_pool *pool = path_pool(c->path);
    t.value = term_zext(pool, t.value, 64);
    return value_of_tagged(pool, t);
}

static sx_value from_register(call *c, sx_type type, value v)
{
    sx_value result = {0};
    term_pool *pool = call_ok(c) ? path_pool(c->path) : NULL;
    tagged t = pool ? value_tagged(pool, v, 64) : (tagged){TERM_NONE, TERM_NONE};
    const number_type *layout = integer_type_of(type);
    if (type == SX_PTR)
        result.pointer = call_wrap_pointer(c, t);
    else if (type != SX_VOID)
        result.value = call_wrap(c, pool ? term_extract(pool, t.value, 0, 8 * layout->bytes) : 0);
    return result;
}

static void check_call(call *c, sx_type result, sx_function function, const sx_value *arguments,
                       size_t count)
{
    if (result != SX_VOID && !is_register_type(result))
        call_fail(c, SX_ERROR_ARGUMENT,
                  "the result is not SX_VOID, SX_PTR or a plain integer type");
    if (!function || (count && !arguments))
        call_fail(c, SX_ERROR_ARGUMENT,
                  function ? "the arguments are null" : "the function is null");
    if (count > SX_MAX_ARGUMENTS)
        call_fail(c, SX_ERROR_ARGUMENT, "there are more than %d arguments", SX_MAX_ARGUMENTS);
    if (!c->failed && c->path->drive == DRIVE_MANUAL)
        call_fail(c, SX_ERROR_STATE, "this may fork, so it needs a body or sx_path_follow()");
    if (!c->failed && c->open->in_model)
        call_fail(c, SX_ERROR_STATE, "a model cannot call compiled code; use sx_replace()");
}

sx_value sx_call(sx_path *handle, sx_type result, sx_function function, const sx_value *arguments,
                 size_t count)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    check_call(&c, result, function, arguments, count);
    value registers[SX_MAX_ARGUMENTS], returned = constant(0);
    /* Even a call that has failed looks at them: with a null path, only they name the context. */
    for (size_t i = 0; arguments && count <= SX_MAX_ARGUMENTS && i < count; i++)
        registers[i] = to_register(&c, arguments[i]);

    engine *e = call_ok(&c) && path_alive(c.path) ? context_engine(c.cx) : NULL;
    if (e) {
        call_extends_path(&c);
        returned = engine_call(e, c.path, (uintptr_t)function, registers, count);
    }
    sx_value converted =
        from_register(&c, result, e && path_alive(c.path) ? returned : constant(0));
    call_end(&c);
    return converted;
}

typedef struct {
    const host_model *host;
    sx_value arguments[SX_MAX_ARGUMENTS];
    sx_value result;
} model_call;

static void call_host(sx_path *handle, void *user)
{
    model_call *pending = user;
    pending->result = pending->host->model(handle, pending->arguments, pending->host->user);
}

void run_host_model(machine *m)
{
    if (m->path->abstract.of)
        machine_give_up(m, "the host's model may keep state, which no abstraction can see");
    open_path *p = open_path_of(m->path);
    model_call pending = {.host = machine_model_data(m)};
    call c = call_on_path("sx_set_model", p->handle, PATH_CHANGE);
    for (unsigned i = 0; i < pending.host->count; i++)
        pending.arguments[i] =
            from_register(&c, pending.host->parameters[i], machine_argument(m, i));

    p->in_model = true;
    run_host_code(c.cx, call_host, p->handle, &pending);
    p->in_model = false;
    machine_forget_memory(m);

    c = call_on_path("sx_set_model", p->handle, PATH_CHANGE);
    value result = path_alive(m->path) ? to_register(&c, pending.result) : constant(0);
    machine_assume(m, constant(call_ok(&c) && path_alive(m->path)));
    machine_set_result(m, result);
}

static sx_status install(sx_context *cx, const char *name, const host_model *m)
{
    if (!cx)
        return SX_ERROR_ARGUMENT;
    if (!m->address)
        return context_reject(cx, name, SX_ERROR_ARGUMENT, "the function is null");
    if (cx->subject || cx->open_paths)
        return context_reject(cx, name, SX_ERROR_STATE,
                              "models cannot change while a path is open");
    if (!context_set_host_model(cx, m))
        return context_fail(cx, name, SX_ERROR_MEMORY, "out of memory");
    return SX_OK;
}

sx_status sx_set_model(sx_context *cx, sx_function function, const sx_type *parameters,
                       size_t count, sx_model *stand_in, void *user)
{
    host_model m = {
        .address = (uintptr_t)function, .model = stand_in, .user = user, .count = count};
    bool valid = count <= SX_MAX_ARGUMENTS && (parameters || !count);
    for (size_t i = 0; valid && i < count; i++)
        valid = is_register_type(m.parameters[i] = parameters[i]);
    if (cx && !valid)
        return context_reject(cx, __func__, SX_ERROR_ARGUMENT,
                              "the parameters must be at most 16 of SX_PTR or plain integer types");
    return install(cx, __func__, &m);
}

sx_status sx_replace(sx_context *cx, sx_function function, sx_function replacement)
{
    host_model m = {.address = (uintptr_t)function};
    m.replacement = replacement == function ? NULL : replacement;
    return install(cx, __func__, &m);
}
