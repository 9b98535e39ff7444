#include "explore/resources.h"

#include <errno.h>

#include "explore/context.h"
#include "support/clock.h"

/* A measurement costs some system calls, so a short run makes none, and the next one waits until
 * the room that is left could have been filled. */
#define SHORTEST_INTERVAL (NANOSECONDS_PER_SECOND / 1000)
#define LONGEST_INTERVAL (NANOSECONDS_PER_SECOND / 20)
enum { MOST_BYTES_PER_NANOSECOND = 4, LARGE_BYTES = 1 << 20 };

/* A run that will save its waiting paths as a shard stops early enough to pay for that. */
enum { NANOSECONDS_TO_SAVE_A_PATH = 2500, BYTES_TO_SAVE_A_PATH = 320 };

void resources_measure_afresh(sx_context *cx)
{
    cx->resources = (resource_monitor){.next_measuring = clock_after(SHORTEST_INTERVAL)};
}

void resources_start(sx_context *cx)
{
    cx->started = clock_nanoseconds();
    cx->shared.limits.deadline = clock_after(cx->shared.options.max_time);
    resources_measure_afresh(cx);
}

static uint64_t counted_bytes(const workspace *w)
{
    return w->heap.used - term_pool_untouched_bytes(&w->pool);
}

/* The count is also a floor: what malloc() had in stock does not show as growth. */
static uint64_t held_bytes(const sx_context *cx)
{
    const resource_monitor *a = &cx->resources;
    uint64_t counted = counted_bytes(&cx->shared);
    if (!a->measured)
        return counted + solver_outside_bytes(cx->shared.solver);
    int64_t real = (int64_t)a->held_at_start + a->footprint.growth;
    return real > (int64_t)counted ? (uint64_t)real : counted;
}

static void measure(sx_context *cx, uint64_t now)
{
    resource_monitor *a = &cx->resources;
    const workspace *w = &cx->shared;
    if (!a->was_tried)
        a->held_at_start = counted_bytes(w);
    a->was_tried = true;
    int host_error = errno; /* compiled code under test shares it with the library */
    a->measured = footprint_update(&a->footprint, solver_page_faults(w->solver));
    errno = host_error;
    uint64_t held = held_bytes(cx), limit = w->options.max_memory;
    uint64_t wait = held < limit ? (limit - held) / MOST_BYTES_PER_NANOSECOND : 0;
    if (wait > LONGEST_INTERVAL || !a->measured)
        wait = LONGEST_INTERVAL;
    a->next_measuring = now + (wait < SHORTEST_INTERVAL ? SHORTEST_INTERVAL : wait);
}

static bool has_memory(sx_context *cx, uint64_t now, size_t more_bytes)
{
    uint64_t limit = cx->shared.options.max_memory;
    if (limit == UNLIMITED)
        return true;
    /* What is large must not come before the first measurement, which takes it for the host's. */
    bool is_first_of_size = more_bytes >= LARGE_BYTES && !cx->resources.was_tried;
    if (now >= cx->resources.next_measuring || is_first_of_size)
        measure(cx, now);
    return held_bytes(cx) + more_bytes <= limit;
}

const char *resources_exceeded(sx_context *cx, uint64_t now)
{
    uint64_t to_save = cx->hooks && cx->hooks->keeps_frontier ? cx->queue.count : 0;
    if (now + to_save * NANOSECONDS_TO_SAVE_A_PATH >= cx->shared.limits.deadline)
        return cx->deadline_option;
    return has_memory(cx, now, 1 + to_save * BYTES_TO_SAVE_A_PATH) ? NULL : "max-memory";
}

const char *resources_exceeded_in_confirming(const sx_context *cx, uint64_t now)
{
    if (now >= cx->shared.limits.deadline)
        return cx->deadline_option;
    return counted_bytes(&cx->shared) > cx->shared.options.max_memory ? "max-memory" : NULL;
}

bool resources_allow(heap *h, size_t bytes)
{
    sx_context *cx = context_of((workspace *)h);
    const solver_limits *limits = &cx->shared.limits;
    uint64_t now = clock_roughly();
    if (atomic_load_explicit(&limits->interrupted, memory_order_relaxed) || now >= limits->deadline)
        return false;
    return !bytes || !context_is_busy(cx) || has_memory(cx, now, bytes);
}
