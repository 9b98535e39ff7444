#include "path/access.h"

#include <string.h>

#include "memory/access.h"
#include "path/check.h"
#include "path/decide.h"

tagged path_null_pointer(path *p) { return (tagged){term_const(path_pool(p), 64, 0), TERM_NONE}; }

tagged path_allocate(path *p, object_info info)
{
    memory *m = &p->now.memory;
    if (memory_object_count(m) >= MOST_OBJECTS)
        path_give_up(p, "a path made more than eight million objects");
    info.name = name_intern(&p->shared->heap, &p->shared->names, info.name);
    if (!info.capacity)
        info.capacity = path_range(p, info.size).most;
    object_id id = path_alive(p) ? memory_add_object(m, &p->host, &info) : NO_OBJECT;
    if (id == NO_OBJECT)
        return path_null_pointer(p);
    const object_info *made = memory_object(m, id);
    return (tagged){term_const(path_pool(p), 64, made->address),
                    term_const(path_pool(p), TAG_BITS, region_tag(made->whole))};
}

void path_initialize_newest(path *p, const uint8_t *bytes, size_t size)
{
    static const uint8_t zeros[PAGE_BYTES];
    memory *m = &p->now.memory;
    for (size_t at = 0; at < size && path_alive(p); at += PAGE_BYTES) {
        size_t count = size - at < PAGE_BYTES ? size - at : PAGE_BYTES;
        if (memcmp(bytes + at, zeros, count) != 0)
            memory_write_bytes(m, &p->host, memory_object_count(m), at, bytes + at, count);
    }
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
    if (p->guide)
        p->guide->narrow(p->guide, t);
}

bool path_check_targets(path *p, targets *list, term size, pointer_use use)
{
    path_check_initialized(p, size, "a size");
    for (size_t i = 0; i < list->count && path_alive(p); i++) {
        const target *t = &list->items[i];
        term_pool *pool = path_pool(p);
        if (term_at(pool, t->offset)->uninitialized || term_at(pool, t->guard)->uninitialized) {
            term place = term_ite(pool, t->guard, t->offset, term_const(pool, 64, UINT64_MAX));
            path_check_initialized(p, place, "an address");
        }
        check_target(p, t, size, use);
    }
    for (size_t i = 0; i < list->count && path_alive(p); i++)
        if (list->items[i].region && list->items[i].range.least < list->items[i].range.most)
            tighten(p, &list->items[i]);
    return path_alive(p);
}

static bool prepare(path *p, tagged pointer, term size, pointer_use use, targets *out)
{
    return path_resolve(p, pointer, out) && path_check_targets(p, out, size, use);
}

static term byte_count(path *p, unsigned bytes) { return term_const(path_pool(p), 64, bytes); }

tagged path_load(path *p, tagged from, unsigned bytes)
{
    targets *list = &p->shared->sources;
    if (!prepare(p, from, byte_count(p, bytes), USE_READ, list))
        return (tagged){term_const(path_pool(p), 8 * bytes, 0), TERM_NONE};
    return memory_read(&p->now.memory, &p->host, list, bytes);
}

void path_store(path *p, tagged to, tagged value)
{
    targets *list = &p->shared->destinations;
    if (prepare(p, to, byte_count(p, term_width(path_pool(p), value.value) / 8), USE_WRITE, list))
        memory_write(&p->now.memory, &p->host, list, value);
}

/* The length of an access that has been checked, and so fits one of its objects. */
static length checked_length(path *p, const targets *list, term size)
{
    uint64_t most = path_range(p, size).most, largest = 0;
    for (size_t i = 0; i < list->count; i++) {
        object_id id = list->items[i].object;
        uint64_t capacity = list->items[i].region ? memory_object(&p->now.memory, id)->capacity : 0;
        largest = capacity > largest ? capacity : largest;
    }
    return (length){size, most < largest ? most : largest};
}

void path_copy(path *p, tagged to, tagged from, term size)
{
    targets *sources = &p->shared->sources, *destinations = &p->shared->destinations;
    if (!prepare(p, from, size, USE_READ, sources) ||
        !prepare(p, to, size, USE_WRITE, destinations))
        return;
    length read = checked_length(p, sources, size), written = checked_length(p, destinations, size);
    length n = read.most < written.most ? read : written;
    if (n.most && path_alive(p))
        memory_copy(&p->now.memory, &p->host, destinations, sources, n);
}

void path_fill(path *p, tagged to, term byte, term size)
{
    targets *list = &p->shared->destinations;
    if (!prepare(p, to, size, USE_WRITE, list))
        return;
    length n = checked_length(p, list, size);
    if (n.most && path_alive(p))
        memory_fill(&p->now.memory, &p->host, list, byte, n);
}

void path_free(path *p, tagged pointer)
{
    targets *list = &p->shared->destinations;
    if (!prepare(p, pointer, byte_count(p, 0), USE_FREE, list))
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

term path_may_use(path *p, tagged pointer, term size, pointer_use use)
{
    term_pool *pool = path_pool(p);
    targets *list = &p->shared->sources;
    if (!path_resolve(p, pointer, list))
        return TERM_FALSE;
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
