#include "path/access.h"

#include <string.h>

#include "memory/access.h"
#include "memory/interval.h"
#include "path/check.h"
#include "path/decide.h"
#include "support/zeros.h"

tagged path_null_pointer(path *p) { return (tagged){term_const(path_pool(p), 64, 0), TERM_NONE}; }

object_id path_add_object(path *p, object_info info)
{
    memory *m = &p->now.memory;
    if (memory_object_count(m) >= MOST_OBJECTS)
        path_give_up(p, "a path made more than eight million objects");
    info.name = name_intern(&p->shared->heap, &p->shared->names, info.name);
    if (!info.capacity)
        info.capacity = path_range(p, info.size).most;
    return path_alive(p) ? memory_add_object(m, &p->host, &info) : NO_OBJECT;
}

tagged path_allocate(path *p, object_info info)
{
    object_id id = path_add_object(p, info);
    if (id == NO_OBJECT)
        return path_null_pointer(p);
    const object_info *made = memory_object(&p->now.memory, id);
    return (tagged){term_const(path_pool(p), 64, made->address),
                    term_const(path_pool(p), TAG_BITS, region_tag(made->whole))};
}

void path_initialize_newest(path *p, const uint8_t *bytes, size_t size)
{
    memory *m = &p->now.memory;
    for (size_t at = 0, count;
         path_alive(p) && (count = next_nonzero_page(bytes, size, PAGE_BYTES, &at)); at += count)
        memory_write_bytes(m, &p->host, memory_object_count(m), at, bytes + at, count);
}

bool path_resolve(path *p, tagged pointer, targets *out)
{
    term_pool *pool = path_pool(p);
    out->count = 0;
    bool named = term_is_const(pool, pointer.tag) && term_value(pool, pointer.tag) != 0;
    interval range = named ? term_range(pool, pointer.value) : path_range(p, pointer.value);
    return path_alive(p) && pointer_resolve(&p->now.memory, &p->host, pointer, range, out);
}

/* A hazard of one target, as a check. */
typedef struct {
    check check;
    path *path;
    const target *target;
    term size;
    pointer_use use;
} hazard_check;

static void tell_hazard(const check *self, term conditions[MOST_TELLING])
{
    const hazard_check *c = (const hazard_check *)self;
    hazard found[MOST_HAZARDS];
    size_t count = target_hazards(&c->path->now.memory, &c->path->host, c->target, c->size, c->use,
                                  true, found);
    for (size_t i = 0; i < count; i++)
        if (found[i].kind == self->kind)
            memcpy(conditions, found[i].telling, MOST_TELLING * sizeof *conditions);
}

static void describe_hazard(const check *self, const model *witness, char *text, size_t capacity)
{
    const hazard_check *c = (const hazard_check *)self;
    hazard_describe(&c->path->now.memory, &c->path->host, c->target, c->size, c->use, self->kind,
                    witness, text, capacity);
}

static void check_target(path *p, const target *t, term size, pointer_use use)
{
    const memory *m = &p->now.memory;
    hazard found[MOST_HAZARDS];
    size_t count = target_hazards(m, &p->host, t, size, use, false, found);
    for (size_t i = 0; i < count; i++) {
        hazard_check c = {.path = p, .target = t, .size = size, .use = use};
        c.check = (check){.fails = found[i].occurs,
                          .kind = found[i].kind,
                          .subject = t->region ? memory_region(m, t->region)->name : "",
                          .telling = tell_hazard,
                          .describe = describe_hazard};
        path_check(p, &c.check);
    }
}

static void tighten(path *p, target *t)
{
    interval known = path_range(p, t->offset);
    if (known.least > t->range.most || known.most < t->range.least)
        return; /* the guard never holds */
    if (known.least > t->range.least)
        t->range.least = known.least;
    if (known.most < t->range.most)
        t->range.most = known.most;
}

bool path_check_targets(path *p, targets *list, term size, pointer_use use)
{
    path_check_initialized(p, size, "a size");
    for (size_t i = 0; i < list->count && path_alive(p); i++) {
        const target *t = &list->items[i];
        term_pool *pool = path_pool(p);
        if (term_at(pool, t->offset)->uninitialized || term_at(pool, t->guard)->uninitialized) {
            term offset = term_ite(pool, t->guard, t->offset, term_const(pool, 64, UINT64_MAX));
            path_check_initialized(p, offset, "an address");
        }
        check_target(p, t, size, use);
    }
    for (size_t i = 0; i < list->count && path_alive(p); i++)
        if (list->items[i].region && list->items[i].range.least < list->items[i].range.most)
            tighten(p, &list->items[i]);
    return path_alive(p);
}

static bool is_engines(const path *p, const target *t)
{
    const object_info *info = t->region ? memory_object(&p->now.memory, t->object) : NULL;
    return info && info->placed && info->storage != STORAGE_HEAP;
}

static bool any_is_engines(const path *p, const targets *list)
{
    for (size_t i = 0; p->shared->outside_checks && i < list->count; i++)
        if (is_engines(p, &list->items[i]))
            return true;
    return false;
}

extent path_extent(path *p, tagged pointer, const targets *list)
{
    term_pool *pool = path_pool(p);
    extent all = targets_extent(&p->now.memory, &p->host, list);
    if (!any_is_engines(p, list))
        return all;
    for (size_t i = 0; pointer.tag && i < list->count; i++)
        if (is_engines(p, &list->items[i]))
            all.tag = term_ite(pool, list->items[i].guard, pointer.tag, all.tag);
    interval held = p->shared->outside_checks->variable_of(p, all.tag);
    if (interval_empty(held))
        return all;
    return (extent){all.tag, term_const(pool, 64, held.least),
                    term_const(pool, 64, held.most - held.least + 1)};
}

/* Checks an access, and finds its targets. Returns the native engine's bound on its size, if any.
 */
static uint64_t prepare(path *p, tagged pointer, term size, pointer_use use, targets *out)
{
    const memory *m = &p->now.memory;
    if (!path_resolve(p, pointer, out))
        return 0;
    if (use != USE_FREE && any_is_engines(p, out)) {
        /* The engine does not know of path_narrow(). */
        for (size_t i = 0; i < out->count && path_alive(p); i++)
            if (out->items[i].region && memory_region(m, out->items[i].region)->enclosing)
                check_target(p, &out->items[i], size, use);
        path_check_initialized(p, size, "a size");
        return path_alive(p) ? p->shared->outside_checks->resolve(p, pointer, size, use, out) : 0;
    }
    path_check_targets(p, out, size, use);
    return UINT64_MAX;
}

/* The same for a copy or a fill. Returns the most bytes that fit any target. */
static uint64_t prepare_bulk(path *p, tagged pointer, term size, pointer_use use, targets *out)
{
    uint64_t bound = prepare(p, pointer, size, use, out), largest = 0;
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i].region)
            largest =
                greater(largest, memory_object(&p->now.memory, out->items[i].object)->capacity);
    return lesser(bound, largest);
}

static term byte_count(path *p, unsigned bytes) { return term_const(path_pool(p), 64, bytes); }

tagged path_load(path *p, tagged from, unsigned bytes)
{
    targets *list = &p->shared->sources;
    prepare(p, from, byte_count(p, bytes), USE_READ, list);
    if (!path_alive(p))
        return (tagged){term_const(path_pool(p), 8 * bytes, 0), TERM_NONE};
    return memory_read(&p->now.memory, &p->host, list, bytes);
}

void path_store(path *p, tagged to, tagged value)
{
    targets *list = &p->shared->destinations;
    prepare(p, to, byte_count(p, term_width(path_pool(p), value.value) / 8), USE_WRITE, list);
    if (path_alive(p))
        memory_write(&p->now.memory, &p->host, list, value);
}

/* The length of an access that has been checked, and so fits in `room`. */
static length checked_length(path *p, term size, uint64_t room)
{
    return (length){size, path_alive(p) ? lesser(path_range(p, size).most, room) : 0};
}

void path_copy(path *p, tagged to, tagged from, term size)
{
    targets *sources = &p->shared->sources, *destinations = &p->shared->destinations;
    uint64_t readable = prepare_bulk(p, from, size, USE_READ, sources);
    uint64_t writable = prepare_bulk(p, to, size, USE_WRITE, destinations);
    length n = checked_length(p, size, lesser(readable, writable));
    if (n.most && path_alive(p))
        memory_copy(&p->now.memory, &p->host, destinations, sources, n);
}

void path_fill(path *p, tagged to, term byte, term size)
{
    targets *list = &p->shared->destinations;
    length n = checked_length(p, size, prepare_bulk(p, to, size, USE_WRITE, list));
    if (n.most && path_alive(p))
        memory_fill(&p->now.memory, &p->host, list, byte, n);
}

void path_free(path *p, tagged pointer)
{
    targets *list = &p->shared->destinations;
    prepare(p, pointer, byte_count(p, 0), USE_FREE, list);
    if (!path_alive(p))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].region)
            memory_free_object(&p->now.memory, &p->host, list->items[i].object,
                               list->items[i].guard);
}

void path_protect(path *p, tagged pointer)
{
    targets *list = &p->shared->destinations;
    if (!path_resolve(p, pointer, list))
        return;
    if (any_is_engines(p, list)) {
        path_give_up(p, "a variable of compiled code cannot be made read-only");
        return;
    }
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].region)
            memory_protect_object(&p->now.memory, &p->host, list->items[i].object,
                                  list->items[i].guard);
}

tagged path_narrow(path *p, tagged pointer, term size)
{
    term_pool *pool = path_pool(p);
    targets *list = &p->shared->destinations;
    if (!path_resolve(p, pointer, list))
        return path_null_pointer(p);
    pointer.tag = term_const(pool, TAG_BITS, 0);
    for (size_t i = 0; i < list->count; i++) {
        const target *t = &list->items[i];
        if (!t->region)
            continue;
        region_info inner = {.name = memory_region(&p->now.memory, t->region)->name,
                             .object = t->object,
                             .enclosing = t->region,
                             .start = t->offset,
                             .size = size};
        region_id id = memory_add_region(&p->now.memory, &p->host, &inner);
        pointer.tag =
            term_ite(pool, t->guard, term_const(pool, TAG_BITS, region_tag(id)), pointer.tag);
    }
    return pointer;
}

pointer_reach path_reach(path *p, tagged pointer)
{
    term_pool *pool = path_pool(p);
    targets *list = &p->shared->sources;
    pointer_reach found = reach_of_nothing(pool);
    if (!path_resolve(p, pointer, list))
        return found;
    if (any_is_engines(p, list) && !p->shared->in_callback)
        return p->shared->outside_checks->reach_of(p, pointer);
    for (size_t i = 0; i < list->count; i++) {
        const target *t = &list->items[i];
        if (t->region)
            found = reach_ite(pool, t->guard, target_reach(&p->now.memory, pool, t), found);
    }
    return found;
}

term path_may_use(path *p, tagged pointer, term size, pointer_use use)
{
    term_pool *pool = path_pool(p);
    targets *list = &p->shared->sources;
    if (!path_resolve(p, pointer, list))
        return TERM_FALSE;
    if (any_is_engines(p, list) && !p->shared->in_callback)
        return reach_allows(pool, path_reach(p, pointer), size, use);
    term valid = TERM_TRUE;
    for (size_t i = 0; i < list->count; i++) {
        hazard found[MOST_HAZARDS];
        size_t count =
            target_hazards(&p->now.memory, &p->host, &list->items[i], size, use, false, found);
        while (count > 0)
            valid = term_and(pool, valid, term_not(pool, found[--count].occurs));
    }
    return valid;
}
