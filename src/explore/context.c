#include "explore/context.h"

#include <stdarg.h>
#include <stdlib.h>

#include "explore/confirm.h"
#include "explore/driver.h"
#include "explore/paths.h"
#include "explore/strategies.h"
#include "report/coverage.h"
#include "support/text.h"

#define OUT_OF_MEMORY                                                                              \
    "out of memory; with a max-memory well below what the process may have, a run stops in time"

sx_context *context_new(void)
{
    sx_context *cx = calloc(1, sizeof *cx);
    if (!cx)
        return NULL;
    workspace *w = &cx->shared;
    cx->unwinds = true;
    cx->call = "sx_context_new";
    w->driver = &context_driver;
    w->heap.allows = resources_allow;
    w->limits.deadline = UNLIMITED;
    atomic_init(&w->limits.interrupted, false);
    options_init(&w->options);
    if (!term_pool_init(&w->pool, &w->heap) || !(w->findings = findings_new(&w->heap)) ||
        !(w->solver = solver_new(&w->pool, &w->options, &w->limits))) {
        context_free(cx);
        return NULL;
    }

    context_read_environment(cx);
    return cx;
}

void context_read_environment(sx_context *cx)
{
    error_record error;
    const char *settings = getenv("SYMEXE_OPTIONS");
    if (settings && options_set_list(&cx->shared.options, settings, &error) != SX_OK)
        context_fail(cx, "SYMEXE_OPTIONS", error.status, "%s", error.message);
    context_apply_options(cx);
}

/* Also ends a run that the host left by longjmp, so it reads nothing on that run's stack. */
static void release_run(sx_context *cx)
{
    heap *h = &cx->shared.heap;
    cx->subject = NULL;
    cx->running = NULL;
    cx->unwind_to = NULL;
    cx->host_calls = (host_calls){0};
    cx->shared.in_callback = false;
    cx->resets++;
    cx->shared.limits.deadline = UNLIMITED;
    paths_release_all(cx);
    paths_release_abandoned(cx, false);
    strategies_free(cx);
    context_drop_hooks(cx);
    map_free(h, &cx->carried);
    fresh_faults_clear(cx);
    vector_free(h, &cx->fresh_faults);
    queue_reset(h, &cx->queue, SEARCH_DFS, 0);
    scopes_reset(h, &cx->scopes);
    if (cx->folder)
        folder_close(cx->folder);
    cx->folder = NULL;
    sx_input_free(cx->delivering);
    sx_input_free(cx->flip_seed);
    cx->delivering = cx->flip_seed = NULL;
    name_table_free(h, &cx->shared.names);
    vector_free(h, &cx->shared.sources);
    vector_free(h, &cx->shared.destinations);
}

void context_free(sx_context *cx)
{
    workspace *w = &cx->shared;
    release_run(cx);
    for (size_t i = 0; i < EXTENSION_COUNT; i++)
        if (cx->extensions[i])
            cx->extensions[i]->free(cx->extensions[i]);
    if (w->solver)
        solver_free(w->solver);
    coverage_free(w->coverage);
    obligations_clear(&w->heap, &w->obligations);
    profile_clear(&w->heap, &w->profile);
    if (w->findings)
        findings_free(w->findings);
    term_pool_free(&w->pool);
    handle_table_free(&w->heap, &cx->handles);
    free(cx);
}

/* Replaces what a failed allocation may have left half built. */
static void recover_memory(sx_context *cx)
{
    workspace *w = &cx->shared;
    for (open_path *p = cx->open_paths; p; p = p->next)
        p->core.alive = false;
    for (size_t i = 0; i < EXTENSION_COUNT; i++)
        if (cx->extensions[i] && cx->extensions[i]->reset)
            cx->extensions[i]->reset(cx->extensions[i]);
    w->heap.exhausted = false;
    solver *fresh = solver_new(&w->pool, &w->options, &w->limits);
    if (fresh) {
        solver_free(w->solver);
        w->solver = fresh;
    }
}

void context_drop_hooks(sx_context *cx)
{
    if (cx->hooks)
        cx->hooks->free(cx->hooks);
    cx->hooks = NULL;
}

void context_reset(sx_context *cx)
{
    workspace *w = &cx->shared;
    if (context_is_busy(cx))
        atomic_store(&w->limits.interrupted, false); /* it was meant for the run that ends here */
    release_run(cx);
    recover_memory(cx);

    /* With no memory for a new pool the old one serves: no handle reaches its terms any more. */
    term_pool fresh = {0};
    if (!w->heap.exhausted && term_pool_init(&fresh, &w->heap)) {
        term_pool old = w->pool;
        w->pool = fresh;
        fresh = old;
    }
    term_pool_free(&fresh);
    context_apply_options(cx);

    findings_clear(w->findings);
    coverage_free(w->coverage);
    w->coverage = NULL;
    w->forks = w->merges = w->steps = cx->elapsed = 0;
    cx->manual = cx->spoiled = false;
    cx->error = (error_record){0};
    context_out_of_memory(cx, "sx_reset");
}

sx_status context_reject(sx_context *cx, const char *call, sx_status status, const char *cause)
{
    if (cx->error.status == SX_OK) {
        writer message = writer_to_buffer(cx->error.message, sizeof cx->error.message);
        write_text(&message, call);
        write_text(&message, ": ");
        write_text(&message, cause);
    }
    return status;
}

sx_status context_fail(sx_context *cx, const char *call, sx_status status, const char *format, ...)
{
    if (cx->running)
        cx->running->core.alive = false;
    if (cx->error.status != SX_OK)
        return status;
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    /* Whatever else goes wrong after a failed allocation may well follow from it. */
    if (cx->shared.heap.exhausted)
        cx->error.status = context_reject(cx, call, SX_ERROR_MEMORY, OUT_OF_MEMORY);
    else
        cx->error.status = context_reject(cx, call, status, cause);
    cx->spoiled = true;
    findings_invalidate(cx->shared.findings, cx->error.message);
    return status;
}

bool context_refuses_reentry(sx_context *cx, const char *call)
{
    if (!host_calls_enclose_caller(&cx->host_calls))
        return false;
    context_fail(cx, call, SX_ERROR_STATE, "this is not for a body or a callback");
    return true;
}

bool context_out_of_memory(sx_context *cx, const char *call)
{
    if (cx->shared.heap.exhausted)
        context_fail(cx, call, SX_ERROR_MEMORY, OUT_OF_MEMORY);
    return cx->shared.heap.exhausted;
}

void context_clear_error(sx_context *cx)
{
    context_out_of_memory(cx, "sx_clear_error");
    /* Code that is waiting for a body or a callback to return still relies on the flag. */
    if (cx->shared.heap.exhausted && !cx->subject && !cx->shared.in_callback)
        recover_memory(cx);
    cx->error = (error_record){0};
    context_out_of_memory(cx, "sx_clear_error");
}

void context_apply_options(sx_context *cx)
{
    cx->shared.pool.rewrite = cx->shared.options.solver_stages & STAGE_REWRITE;
}
