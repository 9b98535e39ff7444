/* The public functions of path.h for hosts that drive the paths themselves. */
#include "api/call.h"
#include "explore/results.h"
#include "explore/run.h"
#include "explore/run_report.h"
#include "explore/schedule.h"
#include "path/check.h"
#include "path/decide.h"
#include "path/inputs.h"

static call call_outside_runs(const char *name, sx_context *cx)
{
    call c = call_on_context(name, cx);
    if (cx && (cx->subject || cx->shared.in_callback))
        call_fail(&c, SX_ERROR_STATE, "this is not for a body or a callback");
    else if (cx)
        cx->call = name;
    return c;
}

sx_path *sx_path_new(sx_context *cx)
{
    call c = call_outside_runs(__func__, cx);
    if (!call_ok(&c) || cx->error.status != SX_OK)
        return NULL;
    if (!cx->open_paths)
        run_start_clock(cx);
    if (!cx->open_paths && cx->manual && !cx->spoiled)
        run_report_resume(cx);
    else if (!cx->open_paths && !run_report_open(cx, false))
        return NULL;
    cx->manual = true;
    open_path *p = paths_open(cx, DRIVE_MANUAL);
    return call_end(&c) ? p->handle : NULL;
}

sx_sides sx_fork(sx_path *handle, sx_expr condition)
{
    call c = call_on_path(__func__, handle, PATH_MANUAL);
    term test = call_condition(&c, condition);
    path *child = NULL;
    bool side = call_ok(&c) && path_fork(c.path, test, &child);
    call_ok(&c);
    /* Once there is a child the host must get it, even if a callback has ended its parent. */
    if (child)
        return (sx_sides){handle, open_path_of(child)->handle};
    if (!call_end(&c))
        return (sx_sides){NULL, NULL};
    return side ? (sx_sides){handle, NULL} : (sx_sides){NULL, handle};
}

static void release(call *c)
{
    paths_release(c->cx, c->open);
    if (!c->cx->open_paths)
        run_report_close(c->cx);
    call_ok(c);
}

void sx_path_finish(sx_path *handle)
{
    call c = call_on_path(__func__, handle, PATH_MANUAL);
    if (c.failed)
        return;
    path_check_leaks(c.path);
    results_count_finished(c.cx, c.open);
    release(&c);
}

void sx_path_drop(sx_path *handle)
{
    call c = call_on_path(__func__, handle, PATH_MANUAL);
    if (c.failed)
        return;
    path_give_up(c.path, "sx_path_drop() gave up a live path");
    release(&c);
}

sx_status sx_path_follow(sx_path *handle, const sx_input *seed)
{
    call c = call_on_path(__func__, handle, PATH_MANUAL);
    if (!seed)
        call_fail(&c, SX_ERROR_ARGUMENT, "the seed is null");
    if (!call_ok(&c))
        return sx_error(c.cx);
    if (!path_alive(c.path))
        return SX_OK;
    if (!path_follow(c.path, seed, DRIVE_SEEDED))
        return call_ok(&c) ? context_reject(c.cx, __func__, SX_ERROR_STATE,
                                            "the seed does not meet the path's constraints")
                           : SX_ERROR_MEMORY;
    findings_add_gap(c.cx->shared.findings, SEED_ONLY, NULL);
    return call_ok(&c) ? SX_OK : SX_ERROR_MEMORY;
}

void sx_schedule(sx_path *handle)
{
    call c = call_on_path(__func__, handle, PATH_LOOK);
    if (!c.failed && c.cx->subject)
        call_fail(&c, SX_ERROR_STATE, "this is for manual driving, and not for a body");
    if (!c.failed)
        schedule_path(c.cx, c.open);
    call_ok(&c);
}

sx_path *sx_next_path(sx_context *cx)
{
    call c = call_outside_runs(__func__, cx);
    if (c.failed || !cx->queue.count)
        return NULL;
    open_path *p = schedule_next(cx);
    if (!cx->open_paths)
        run_report_close(cx);
    call_ok(&c);
    return p ? p->handle : NULL;
}
