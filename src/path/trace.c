#include "path/trace.h"

#include <stdio.h>
#include <string.h>

#include "path/question.h"
#include "support/hash.h"

/* These take 14 MiB. */
enum { MOST_EVENTS = 1 << 18 };

/* The steps between two polls can take milliseconds if most of them are symbolic. */
enum { EVENTS_PER_LOOK = 64 };

void trace_start(trace *t, uint64_t time, const char *time_option)
{
    t->events.count = t->matches.count = t->texts.count = 0;
    map_clear(&t->noted);
    map_clear(&t->true_sizes);
    t->time = cpu_budget_of(time);
    t->time_option = time_option;
    t->jump_targets[false] = t->jump_targets[true] = 0;
    t->last_branch = TERM_NONE;
    t->next_match = 0;
    t->horizon = (trace_horizon){0};
    t->ran_out_of_time = t->met_horizon = false;
}

void trace_free(heap *h, trace *t)
{
    vector_free(h, &t->events);
    vector_free(h, &t->matches);
    vector_free(h, &t->texts);
    map_free(h, &t->noted);
    map_free(h, &t->true_sizes);
    map_free(h, &t->lookups);
    tabulator_free(h, &t->tabulator);
}

static void append(path *p, trace_event event)
{
    trace *t = p->trace;
    if (t->events.count == MOST_EVENTS) {
        path_give_up(p, "the seed's trace is full");
        return;
    }
    trace_horizon *horizon = &t->horizon;
    if (horizon->extend && t->events.count == horizon->events &&
        (horizon->events = horizon->extend(horizon->user)) == t->events.count) {
        t->met_horizon = true;
        path_give_up(p, "the rest of a solved input was left for later, as it repeats its seed");
        return;
    }
    event.steps = p->now.steps;
    event.site = path_address(p);
    event.caller = p->locator ? p->locator->caller(p->locator) : 0;
    (void)vector_push(&p->shared->heap, &t->events, event);
    if (t->events.count % EVENTS_PER_LOOK == 0)
        trace_watch_time(p);
}

static void record(path *p, trace_event event)
{
    if (event.holds == TERM_TRUE || !path_alive(p))
        return;
    /* The branches between two places may be what lets a check fail. */
    uint64_t key =
        event.kind == EVENT_CHECK ? hash_join(event.holds, path_address(p)) : event.holds;
    if (event.match)
        key = hash_join(key, trace_hash_of_text(p->trace, event.match));
    uint64_t *kinds = map_insert(&p->shared->heap, &p->trace->noted, key);
    if (!kinds || *kinds >> event.kind & 1)
        return;
    *kinds |= UINT64_C(1) << event.kind;
    append(p, event);
    /* A fault of the seed's own is told apart by whether unwritten memory led to it. */
    if (event.kind != EVENT_CHECK && term_at(path_pool(p), event.holds)->uninitialized)
        path_constrain(p, event.holds);
}

bool trace_branch(path *p, term condition)
{
    bool side = path_evaluate(p, condition);
    term holds = side ? condition : term_not(path_pool(p), condition);
    if (holds != TERM_TRUE)
        p->trace->last_branch = holds;
    uint32_t match = p->trace->next_match;
    p->trace->next_match = 0;
    record(p, (trace_event){.holds = holds,
                            .match = match,
                            .kind = EVENT_BRANCH,
                            .side = side,
                            .other_code = p->trace->jump_targets[!side]});
    return side && path_alive(p);
}

uint64_t trace_value(path *p, term x, event_kind kind)
{
    term_pool *pool = path_pool(p);
    uint64_t value = path_evaluate(p, x);
    term holds = term_eq(pool, x, term_const(pool, term_width(pool, x), value));
    record(p, (trace_event){.holds = holds,
                            .subject = x,
                            .guard = p->trace->last_branch,
                            .kind = (uint8_t)kind});
    return path_alive(p) ? value : 0;
}

void trace_note(path *p, term holds, event_kind kind)
{
    record(p, (trace_event){.holds = holds, .kind = (uint8_t)kind});
}

/* Returns what an event holds of it, which is 0 when memory runs out. */
static uint32_t add_match(path *p, term first_byte, size_t length, const uint8_t *text,
                          size_t text_length)
{
    heap *h = &p->shared->heap;
    trace *t = p->trace;
    text_match match = {first_byte, (uint32_t)length, (uint32_t)t->texts.count,
                        (uint32_t)text_length};
    if (!vector_reserve(h, &t->texts, t->texts.count + text_length) ||
        !vector_push(h, &t->matches, match))
        return 0;
    memcpy(t->texts.items + t->texts.count, text, text_length);
    t->texts.count += text_length;
    return (uint32_t)t->matches.count;
}

void trace_mismatch(path *p, term equal, term first_byte, size_t length, const uint8_t *text,
                    size_t text_length)
{
    uint32_t match = add_match(p, first_byte, length, text, text_length);
    if (match)
        append(p, (trace_event){.holds = term_not(path_pool(p), equal),
                                .match = match,
                                .kind = EVENT_BRANCH});
}

void trace_keyword(path *p, term condition, const uint8_t *text, size_t text_length)
{
    if (p->trace->matches.count < MOST_EVENTS)
        p->trace->next_match = add_match(p, condition, 0, text, text_length);
}

uint64_t trace_hash_of_text(const trace *t, uint32_t match)
{
    const text_match *m = &t->matches.items[match - 1];
    uint64_t hash = 1;
    for (uint32_t i = 0; i < m->text_length; i++)
        hash = hash_join(hash, t->texts.items[m->text + i]);
    return hash;
}

void trace_watch_time(path *p)
{
    if (!path_alive(p) || !cpu_budget_is_spent(&p->trace->time))
        return;
    p->trace->ran_out_of_time = true;
    char reason[MESSAGE_BYTES];
    snprintf(reason, sizeof reason, "the time ran out before the seed's end (%s)",
             p->trace->time_option);
    path_give_up(p, reason);
}
