#include "explore/paths.h"

#include "explore/callback.h"

sx_expr expr_handle(sx_context *cx, scope s, term t)
{
    if (!cx->scopes.in_run && t != TERM_NONE)
        term_make_permanent(&cx->shared.pool, t);
    return (sx_expr){cx, s << TERM_ID_BITS | t};
}

open_path *paths_open(sx_context *cx, drive how)
{
    heap *h = &cx->shared.heap;
    open_path *p = heap_alloc(h, sizeof *p);
    sx_path *handle = p ? handle_new(h, &cx->handles, cx, p) : NULL;
    if (!handle) {
        heap_free(h, p);
        return NULL;
    }
    *p = (open_path){.handle = handle, .next = cx->open_paths};
    p->scope = cx->scopes.root;
    p->scope_shared = true;
    if (p->next)
        p->next->previous = p;
    cx->open_paths = p;
    path_init(&p->core, &cx->shared, how);
    return p;
}

static void free_path(sx_context *cx, open_path *p)
{
    handle_retire(&cx->handles, p->handle);
    trail_clear(&cx->shared.heap, &p->replay.shown);
    path_clear(&p->core);
    heap_free(&cx->shared.heap, p);
}

void paths_release(sx_context *cx, open_path *p)
{
    bool is_news = !p->released && !p->core.replay;
    p->released = true;
    if (cx->callbacks.on_release && is_news)
        CALL_BACK(cx, cx->callbacks.on_release(p->handle, cx->callbacks.user));
    if (p->queued)
        queue_remove(&cx->queue, p);
    *(p->previous ? &p->previous->next : &cx->open_paths) = p->next;
    if (p->next)
        p->next->previous = p->previous;
    free_path(cx, p);
}

bool paths_release_abandoned(sx_context *cx, bool hurried)
{
    while (cx->abandoned_paths && (!hurried || heap_allows(&cx->shared.heap, 0))) {
        open_path *p = cx->abandoned_paths;
        cx->abandoned_paths = p->next;
        free_path(cx, p);
    }
    return !cx->abandoned_paths;
}

open_path *paths_take_waiting(sx_context *cx)
{
    open_path *p = queue_take(&cx->shared.heap, &cx->queue);
    if (p)
        p->queued = false;
    return p;
}

static void release_waiting(sx_context *cx)
{
    for (open_path *p; (p = paths_take_waiting(cx));)
        paths_release(cx, p);
}

void paths_release_all(sx_context *cx)
{
    release_waiting(cx);
    while (cx->open_paths)
        paths_release(cx, cx->open_paths);
}
