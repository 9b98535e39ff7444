/* The public functions of path.h that serve in every way of driving. */
#include "api/call.h"
#include "path/check.h"
#include "path/decide.h"
#include "path/inputs.h"
#include "path/test_case.h"

bool sx_path_alive(const sx_path *handle)
{
    const open_path *p = handle ? handle_owner(handle) : NULL;
    return p && path_alive(&p->core);
}

sx_context *sx_path_context(const sx_path *handle)
{
    return handle ? handle_context(handle) : NULL;
}

sx_expr sx_symbol(sx_path *handle, const char *name, sx_type type)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    call_type(&c, type);
    if (!call_name(&c, name))
        return call_return(&c, TERM_NONE);
    call_extends_path(&c);
    return call_return(&c, path_symbol(c.path, name, type));
}

bool sx_assume(sx_path *handle, sx_expr condition)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    term holds = call_condition(&c, condition);
    if (call_ok(&c))
        path_assume(c.path, holds);
    return call_end(&c);
}

static bool require(call *c, sx_expr condition, const char *kind, const char *message)
{
    term holds = call_condition(c, condition);
    if (call_word(c, kind, "the kind") && call_ok(c))
        path_check(c->path, &(check){.fails = term_not(path_pool(c->path), holds),
                                     .own_kind = kind,
                                     .message = message});
    return call_end(c);
}

bool sx_assert(sx_path *handle, sx_expr condition, const char *message)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    return require(&c, condition, fault_kind_name(FAULT_ASSERTION), message);
}

bool sx_check(sx_path *handle, sx_expr condition, const char *kind, const char *message)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    return require(&c, condition, kind, message);
}

void sx_give_up(sx_path *handle, const char *reason)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    if (call_ok(&c))
        path_give_up(c.path, reason && reason[0] ? reason : "sx_give_up() ended a path");
    call_end(&c);
}

sx_answer sx_query(sx_path *handle, sx_expr condition)
{
    static const sx_answer answers[] = {[ANSWER_UNDECIDED] = SX_UNDECIDED,
                                        [ANSWER_POSSIBLE] = SX_POSSIBLE,
                                        [ANSWER_IMPOSSIBLE] = SX_IMPOSSIBLE};
    call c = call_on_path(__func__, handle, PATH_ASK);
    term asked = call_condition(&c, condition);
    uint64_t result = call_ok(&c) ? path_show(c.path, path_query(c.path, asked)) : 0;
    return call_end(&c) && result < COUNT_OF(answers) ? answers[result] : SX_UNDECIDED;
}

uint64_t sx_example(sx_path *handle, sx_expr x)
{
    call c = call_on_path(__func__, handle, PATH_ASK);
    term t = call_number(&c, x);
    uint64_t value = call_ok(&c) ? path_show(c.path, path_example(c.path, t)) : 0;
    return call_end(&c) ? value : 0;
}

uint64_t sx_concretize(sx_path *handle, sx_expr x)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    term t = call_number(&c, x);
    uint64_t value =
        call_ok(&c) ? path_pin(c.path, t, "sx_concretize() pinned a value that could differ") : 0;
    return call_end(&c) ? value : 0;
}

sx_input *sx_path_input(sx_path *handle)
{
    call c = call_on_path(__func__, handle, PATH_ASK);
    sx_input *input = NULL;
    if (call_ok(&c) && path_alive(c.path))
        input = path_test_case(c.path, c.path->model, TERM_TRUE);
    if (!input)
        call_end(&c);
    return input;
}

void sx_path_set_site(sx_path *handle, const char *file, unsigned line, uint64_t address)
{
    call c = call_on_path(__func__, handle, PATH_LOOK);
    if (c.failed)
        return;
    workspace *w = c.path->shared;
    c.path->site = (site){file ? name_intern(&w->heap, &w->names, file) : NULL, line, address};
    call_ok(&c);
}

void sx_path_set_data(sx_path *handle, void *data)
{
    call c = call_on_path(__func__, handle, PATH_LOOK);
    if (!c.failed)
        c.open->data = data;
}

void *sx_path_data(const sx_path *handle)
{
    call c = call_on_path(__func__, handle, PATH_LOOK);
    return c.failed ? NULL : c.open->data;
}
