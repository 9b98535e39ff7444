#include "path/path.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "path/abstraction.h"
#include "path/checkpoint.h"
#include "path/costs.h"
#include "path/inputs.h"
#include "path/seed.h"
#include "path/trace.h"

/* The driver is asked after a fixed amount of work, so that limits on counts act alike in every
 * run. A step can be slow or large, so time and memory get a glance far more often. */
enum { WORK_BETWEEN_POLLS = 4096, STEPS_BETWEEN_GLANCES = 8 };

void path_init(path *p, workspace *w, drive how)
{
    *p = (path){.shared = w, .drive = how, .alive = true};
    p->host = (memory_host){.pool = &w->pool, .user = p, .fresh_byte = path_fresh_byte};
    p->host.outside_page = w->outside_page;
}

void path_clear(path *p)
{
    heap *h = &p->shared->heap;
    progress_release(h, &p->now);
    constraints_release(h, p->constraints);
    model_release(path_pool(p), p->model);
    trail_clear(h, &p->trail);
    checkpoint_release(h, p->checkpoint);
    chain_release(h, p->forks);
    chain_release(h, p->abstract.visits);
    seed_free(h, p->seed);
}

progress progress_share(const progress *original)
{
    progress copy = *original;
    copy.memory = memory_share(&original->memory);
    chain_share(copy.inputs);
    chain_share(copy.late_bytes);
    chain_share(copy.shown);
    chain_share(copy.overreads);
    return copy;
}

void progress_release(heap *h, progress *owned)
{
    memory_release(h, &owned->memory);
    chain_release(h, owned->inputs);
    chain_release(h, owned->late_bytes);
    chain_release(h, owned->shown);
    chain_release(h, owned->overreads);
    *owned = (progress){0};
}

static bool is_poll_due(workspace *w, uint64_t new_steps)
{
    return w->work >= WORK_BETWEEN_POLLS ||
           atomic_load_explicit(&w->limits.interrupted, memory_order_relaxed) ||
           (w->steps % STEPS_BETWEEN_GLANCES < new_steps && !heap_allows(&w->heap, 1));
}

bool path_take_steps(path *p, uint64_t count)
{
    workspace *w = p->shared;
    if (!path_alive(p))
        return false;
    p->now.steps += count;
    w->steps += count;
    w->work += count;
    if (p->step_limit && p->now.steps > p->step_limit) {
        p->alive = false;
    } else if (p->now.steps > w->options.max_steps) {
        char reason[MESSAGE_BYTES];
        snprintf(reason, sizeof reason,
                 "a path took more than %" PRIu64 " steps, perhaps in an endless loop (max-steps)",
                 w->options.max_steps);
        charge_cut(p, false);
        path_give_up(p, reason);
    } else if (is_poll_due(w, count)) {
        w->work = 0;
        charge_time(p);
        if (!w->driver->may_go_on(p))
            p->alive = false;
        else if (p->trace)
            trace_watch_time(p);
    }
    return p->alive;
}

void path_note_gap(path *p, const char *reason)
{
    if (path_leaves_attempt(p) || p->replay || p->seeks_real_fault)
        return;
    if (p->abstract.of) {
        path_note_obstacle(p, reason);
        p->abstract.of->has_gap = true;
        p->alive = false;
        return;
    }
    sx_frame where;
    bool known = path_frames(p, &where, 1) > 0;
    findings_add_gap(p->shared->findings, reason, known ? &where : NULL);
}

void path_give_up(path *p, const char *reason)
{
    if (p->alive && p->replay)
        p->replay->cut_short = true;
    path_note_gap(p, reason);
    p->alive = false;
}

void path_note_assumption(path *p, const char *assumption)
{
    if (path_alive(p) && !p->replay)
        findings_add_assumption(p->shared->findings, assumption);
}

void path_overapproximate(path *p, const char *doubt)
{
    const char *earlier = p->now.doubt;
    char all[MESSAGE_BYTES];
    if (earlier && strstr(earlier, doubt))
        return;
    snprintf(all, sizeof all, "%s%s%s", earlier ? earlier : "", earlier ? ", or " : "", doubt);
    p->now.doubt = name_intern(&p->shared->heap, &p->shared->names, all);
}

void path_fail(path *p, sx_status status, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    p->alive = false;
    p->shared->driver->fail(p->shared, status, message);
}

/* Names such as sx_cmocka_run_ are the library's private ones, in code that calls the user's. */
static bool is_own_caller(const sx_frame *frame)
{
    const char *name = frame->function;
    return name && strncmp(name, "sx_", strlen("sx_")) == 0 && name[strcspn(name, "<") - 1] == '_';
}

size_t path_frames(const path *p, sx_frame *frames, size_t capacity)
{
    if (p->locator) {
        size_t count = p->locator->frames(p->locator, frames, capacity);
        size_t kept = count > 0;
        for (size_t i = 1; i < count; i++)
            if (!is_own_caller(&frames[i]))
                frames[kept++] = frames[i];
        count = kept;
        if (count == 1 && frames[0].file && is_own_caller(&frames[0]))
            frames[0].function = NULL;
        return count;
    }
    if (!p->site.file && !p->site.line && !p->site.address)
        return 0;
    frames[0] = (sx_frame){.file = p->site.file, .line = p->site.line, .address = p->site.address};
    return 1;
}

uint64_t path_address(const path *p)
{
    return p->locator ? p->locator->address(p->locator) : p->site.address;
}

uint64_t path_show(path *p, uint64_t value)
{
    if (!path_alive(p) || p->drive == DRIVE_MANUAL || p->shared->in_callback)
        return value;
    if (!p->replay)
        trail_record(&p->shared->heap, &p->now.shown, 0, value);
    else if (trail_following(&p->replay->shown))
        trail_follow(&p->replay->shown, 0, &value);
    return value;
}
