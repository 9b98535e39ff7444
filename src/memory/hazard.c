/* The conditions under which the use of a pointer is a fault, and the words for one that is. */
#include "memory/pointer.h"

#include <inttypes.h>
#include <stdio.h>

#include "memory/interval.h"

enum { NEAR_BYTES = 64, TELLING_COUNT = 3, PHRASE_BYTES = 200 };

typedef struct {
    term_pool *pool;
    hazard *out;
    size_t count;
    term rest; /* the inputs that no hazard so far has taken */
} hazard_list;

/* Returns the hazard, or NULL if it is plainly impossible. */
static hazard *add_hazard(hazard_list *list, fault_kind kind, term condition)
{
    if (condition == TERM_FALSE)
        return NULL;
    term occurs = term_and(list->pool, list->rest, condition);
    if (occurs == TERM_FALSE)
        return NULL;
    list->rest = term_and(list->pool, list->rest, term_not(list->pool, condition));
    list->out[list->count] = (hazard){.kind = kind, .occurs = occurs};
    return &list->out[list->count++];
}

static bool plainly_fits(const term_pool *pool, const target *t, term size, const region_info *r)
{
    interval start = term_range(pool, r->start);
    uint64_t room = term_range(pool, r->size).least, most = term_range(pool, size).most;
    return t->range.least >= start.most && most <= room &&
           t->range.most - start.least <= room - most;
}

/* Subtracts rather than adds, so that nothing wraps. */
static term overruns(term_pool *pool, const target *t, term size, const region_info *r)
{
    if (plainly_fits(pool, t, size, r))
        return TERM_FALSE;
    term too_long = term_ult(pool, r->size, size);
    term last_start = term_sub(pool, r->size, size);
    return term_or(pool, too_long, term_ult(pool, last_start, term_sub(pool, t->offset, r->start)));
}

/* For an access that overruns the region: just past its end, just before its start, near it. */
static void near_misses(term_pool *pool, const target *t, term size, const region_info *r,
                        term out[TELLING_COUNT])
{
    term into = term_sub(pool, t->offset, r->start);
    term stride = term_const(pool, 64, greater(term_range(pool, size).least, 1));
    term near = term_const(pool, 64, NEAR_BYTES);
    term starts_inside = term_ule(pool, into, r->size);
    term past_end = term_sub(pool, into, r->size);
    term before_start = term_not(pool, into); /* the distance, less one */
    out[0] = term_and(pool, starts_inside, term_ule(pool, term_add(pool, past_end, size), stride));
    out[1] = term_ult(pool, before_start, stride);
    out[2] = term_or(pool, starts_inside, term_ult(pool, past_end, near));
    out[2] = term_or(pool, out[2], term_ult(pool, before_start, near));
}

static void add_telling(const memory *m, term_pool *pool, const target *t, term size, hazard *h)
{
    term any[TELLING_COUNT] = {TERM_FALSE, TERM_FALSE, TERM_FALSE}, here[TELLING_COUNT];
    for (const region_info *r = memory_region(m, t->region); r;
         r = memory_region(m, r->enclosing)) {
        term overrun = overruns(pool, t, size, r);
        near_misses(pool, t, size, r, here);
        for (size_t i = 0; i < TELLING_COUNT; i++)
            any[i] = term_or(pool, any[i], term_and(pool, overrun, here[i]));
    }
    for (size_t i = 0, count = 0; i < TELLING_COUNT; i++) {
        term narrower = term_and(pool, h->occurs, any[i]);
        if (narrower != TERM_FALSE)
            h->telling[count++] = narrower;
    }
}

static bool can_be_freed(const object_info *info)
{
    return info->storage == STORAGE_HEAP || info->storage == STORAGE_INPUT;
}

static void free_hazards(const memory *m, const target *t, hazard_list *list)
{
    const object_info *info = t->region ? memory_object(m, t->object) : NULL;
    if (info && !can_be_freed(info)) {
        add_hazard(list, FAULT_INVALID_FREE, TERM_TRUE);
        return;
    }
    if (info)
        add_hazard(list, FAULT_DOUBLE_FREE, info->freed);
    add_hazard(list, FAULT_INVALID_FREE,
               term_ne(list->pool, t->offset, term_const(list->pool, 64, 0)));
}

size_t target_hazards(const memory *m, const memory_host *host, const target *t, term size,
                      pointer_use use, bool telling, hazard out[MOST_HAZARDS])
{
    term_pool *pool = host->pool;
    hazard_list list = {pool, out, 0, t->guard};
    if (use == USE_FREE) {
        free_hazards(m, t, &list);
        return list.count;
    }
    if (!term_range(pool, size).least)
        list.rest = term_and(pool, list.rest, term_ne(pool, size, term_const(pool, 64, 0)));
    if (!t->region) {
        term moved = term_add(pool, t->offset, term_const(pool, 64, NULL_REACH));
        add_hazard(&list, FAULT_NULL_DEREFERENCE,
                   term_ult(pool, moved, term_const(pool, 64, 2 * NULL_REACH)));
        add_hazard(&list, FAULT_INVALID_POINTER, TERM_TRUE);
        return list.count;
    }

    const object_info *info = memory_object(m, t->object);
    add_hazard(&list, FAULT_USE_AFTER_FREE, info->freed);
    term outside = TERM_FALSE;
    for (const region_info *r = memory_region(m, t->region); r;
         r = memory_region(m, r->enclosing)) {
        term overrun = overruns(pool, t, size, r);
        outside = outside == TERM_FALSE ? overrun : term_or(pool, outside, overrun);
    }
    hazard *bounds = add_hazard(
        &list, use == USE_READ ? FAULT_OUT_OF_BOUNDS_READ : FAULT_OUT_OF_BOUNDS_WRITE, outside);
    if (bounds && telling)
        add_telling(m, pool, t, size, bounds);
    if (use == USE_WRITE)
        add_hazard(&list, FAULT_READ_ONLY_WRITE, info->read_only);
    return list.count;
}

/* The innermost region that the access overruns; the whole object if there is none. */
static const region_info *overrun_region(const memory *m, term_pool *pool, const target *t,
                                         uint64_t size, const model *witness)
{
    uint64_t offset = term_evaluate(pool, t->offset, witness);
    const region_info *r = memory_region(m, t->region);
    for (; r->enclosing; r = memory_region(m, r->enclosing)) {
        uint64_t room = term_evaluate(pool, r->size, witness);
        if (size > room || offset - term_evaluate(pool, r->start, witness) > room - size)
            break;
    }
    return r;
}

static const char *object_state(const object_info *info, fault_kind kind)
{
    if (kind == FAULT_USE_AFTER_FREE || kind == FAULT_DOUBLE_FREE)
        return "freed ";
    if (kind == FAULT_READ_ONLY_WRITE)
        return "read-only ";
    if (kind == FAULT_INVALID_FREE && !can_be_freed(info))
        return info->storage == STORAGE_STACK ? "stack " : "static ";
    return "";
}

/* As in "the 8-byte freed object data". */
static void name_range(char text[PHRASE_BYTES], uint64_t size, const char *state, const char *noun,
                       const char *name)
{
    snprintf(text, PHRASE_BYTES, "the %" PRIu64 "-byte %s%s%s%s", size, state, noun,
             name && *name ? " " : "", name ? name : "");
}

void hazard_describe(const memory *m, const memory_host *host, const target *t, term size,
                     pointer_use use, fault_kind kind, const model *witness, char *text,
                     size_t capacity)
{
    term_pool *pool = host->pool;
    uint64_t offset = term_evaluate(pool, t->offset, witness);
    uint64_t bytes = use == USE_FREE ? 0 : term_evaluate(pool, size, witness);
    char action[PHRASE_BYTES] = "free", object[PHRASE_BYTES], part[PHRASE_BYTES];
    if (use != USE_FREE)
        snprintf(action, sizeof action, "%" PRIu64 "-byte %s", bytes,
                 use == USE_READ ? "read" : "write");
    if (kind == FAULT_NULL_DEREFERENCE) {
        snprintf(text, capacity, "%s at offset %" PRId64 " of the null pointer", action,
                 (int64_t)offset);
        return;
    }
    if (!t->region) {
        snprintf(text, capacity, "%s at address 0x%" PRIx64 ", which is in no object", action,
                 offset);
        return;
    }

    const object_info *info = memory_object(m, t->object);
    name_range(object, term_evaluate(pool, info->size, witness), object_state(info, kind), "object",
               info->name);
    const region_info *r = overrun_region(m, pool, t, bytes, witness);
    if (!r->enclosing && t->region != info->whole && r == memory_region(m, t->region)) {
        /* A part that stands by itself, such as a variable of a stack, is an object to the user. */
        name_range(object, term_evaluate(pool, r->size, witness), object_state(info, kind),
                   "object", r->name);
        offset -= term_evaluate(pool, r->start, witness);
    }
    if (!r->enclosing || (kind != FAULT_OUT_OF_BOUNDS_READ && kind != FAULT_OUT_OF_BOUNDS_WRITE)) {
        snprintf(text, capacity, "%s at offset %" PRId64 " of %s", action, (int64_t)offset, object);
        return;
    }
    uint64_t start = term_evaluate(pool, r->start, witness);
    name_range(part, term_evaluate(pool, r->size, witness), "", "region",
               r->name == info->name ? NULL : r->name);
    snprintf(text, capacity, "%s at offset %" PRId64 " of %s at offset %" PRId64 " of %s", action,
             (int64_t)(offset - start), part, (int64_t)start, object);
}
