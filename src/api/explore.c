/* The public functions of explore.h. */
#include <stddef.h>
#include <string.h>

#include "api/call.h"
#include "explore/run.h"
#include "explore/share/join.h"
#include "path/decide.h"
#include "path/inputs.h"
#include "support/hash.h"
#include "support/structure.h"

#ifdef __GNUC__
#define CALLER ((uintptr_t)__builtin_return_address(0))
#else
#define CALLER 0
#endif

typedef struct {
    subject subject;
    sx_body *body;
    void *user;
} host_body;

static void run_host_body(const subject *self, path *p)
{
    const host_body *b = (const host_body *)self;
    run_host_code(context_of(p->shared), b->body, open_path_of(p)->handle, b->user);
}

static bool may_run(const char *name, sx_context *cx, sx_body *body)
{
    if (cx && !body)
        context_fail(cx, name, SX_ERROR_ARGUMENT, "the body is null");
    return cx && body;
}

void sx_set_unwind(sx_context *cx, bool unwind)
{
    if (cx)
        cx->unwinds = unwind;
}

sx_verdict sx_explore(sx_context *cx, sx_body *body, void *user)
{
    host_body b = {{.run = run_host_body, .code = (uintptr_t)body}, body, user};
    return may_run(__func__, cx, body) ? run_all_paths(cx, __func__, &b.subject) : SX_INVALID;
}

sx_verdict sx_replay(sx_context *cx, sx_body *body, void *user, const sx_input *input)
{
    host_body b = {{.run = run_host_body}, body, user};
    return may_run(__func__, cx, body) ? run_input(cx, __func__, &b.subject, input) : SX_INVALID;
}

sx_verdict sx_flip(sx_context *cx, sx_body *body, void *user, const sx_input *seed)
{
    host_body b = {{.run = run_host_body}, body, user};
    return may_run(__func__, cx, body) ? run_seed(cx, __func__, &b.subject, seed) : SX_INVALID;
}

sx_verdict sx_merge_shards(sx_context *cx, const char *const *folders, size_t count)
{
    if (!cx)
        return SX_INVALID;
    bool valid = folders && count;
    for (size_t i = 0; valid && i < count; i++)
        valid = folders[i] && folders[i][0];
    if (!valid)
        context_fail(cx, __func__, SX_ERROR_ARGUMENT, "there is no folder, or one has no name");
    if (!run_may_start(cx, __func__))
        return SX_INVALID;
    cx->call = __func__;
    return join_folders(cx, folders, count);
}

/* Whether the call may decide on `x`. On a manual path it may only if it would not fork. */
static bool may_decide(call *c, term x, uintptr_t caller)
{
    if (!call_ok(c) || !path_alive(c->path))
        return false;
    c->open->caller = caller;
    if (c->path->drive == DRIVE_MANUAL && !term_is_const(path_pool(c->path), x))
        call_fail(c, SX_ERROR_STATE,
                  "this would fork outside a body; use sx_fork() or sx_path_follow()");
    return !c->failed;
}

static uint64_t end_decision(call *c, uint64_t outcome)
{
    if (!call_end(c))
        return 0;
    c->path->now.route = hash_join(c->path->now.route, outcome);
    return outcome;
}

bool sx_branch(sx_path *handle, sx_expr condition)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    term test = call_condition(&c, condition);
    return end_decision(&c, may_decide(&c, test, CALLER) && path_branch(c.path, test));
}

uint64_t sx_enumerate(sx_path *handle, sx_expr x)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    term t = call_number(&c, x);
    return end_decision(&c, may_decide(&c, t, CALLER) ? path_enumerate(c.path, t) : 0);
}

unsigned sx_choose(sx_path *handle, const char *name, unsigned count)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    if (count == 0)
        call_fail(&c, SX_ERROR_ARGUMENT, "there is nothing to choose from: the count is 0");
    if (!call_name(&c, name) || !may_decide(&c, count > 1 ? TERM_NONE : TERM_FALSE, CALLER))
        return (unsigned)end_decision(&c, 0);
    call_extends_path(&c);
    sx_type type = count <= 1U << 8 ? SX_U8 : count <= 1U << 16 ? SX_U16 : SX_U32;
    term choice = path_symbol_between(c.path, name, type, 0, count - 1);
    return (unsigned)end_decision(&c, path_enumerate(c.path, choice));
}

sx_status sx_set_callbacks(sx_context *cx, const sx_callbacks *callbacks)
{
    if (!cx)
        return SX_ERROR_ARGUMENT;
    if (cx->subject || cx->shared.in_callback)
        return context_reject(cx, __func__, SX_ERROR_STATE, "callbacks cannot change during a run");
    size_t size = callbacks ? callbacks->size : 0;
    if (callbacks && !structure_size_is_set(size, offsetof(sx_callbacks, on_fork)))
        return context_reject(cx, __func__, SX_ERROR_ARGUMENT,
                              "`size` must be sizeof(sx_callbacks)");
    if (structure_sets_newer_field(callbacks, size, sizeof *callbacks))
        return context_reject(cx, __func__, SX_ERROR_UNSUPPORTED,
                              "a callback is newer than this library");
    cx->callbacks = (sx_callbacks){0};
    if (callbacks)
        memcpy(&cx->callbacks, callbacks, size < sizeof *callbacks ? size : sizeof *callbacks);
    return SX_OK;
}
