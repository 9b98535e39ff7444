#include "solver/shared/shared.h"

#include <string.h>

#include "support/clock.h"
#include "support/hash.h"
#include "support/text.h"

bool shared_is_usable(shared_cache *c, const problem *p)
{
    const options *o = p->budget.options;
    if (!(o->solver_stages & STAGE_CACHE) || !cache_uri_parse(o->solver_cache, &(cache_uri){0}))
        return false;
    uint64_t uri_hash = hash_string(o->solver_cache);
    if (c->uri_hash != uri_hash) {
        helper_stop(p->pool->heap, &c->helper);
        memset(c->troubled, 0, sizeof c->troubled);
        c->uri_hash = uri_hash;
    }
    return !c->troubled[TROUBLE_STORE];
}

static void warn(shared_cache *c, const problem *p, trouble kind, const char *cause)
{
    static const char *const effects[TROUBLE_COUNT] = {
        [TROUBLE_ENTRY] = "held an entry that was ignored",
        [TROUBLE_WRITING] = "takes no more entries",
        [TROUBLE_STORE] = "failed, and the run went on without it",
    };
    char text[MESSAGE_BYTES];
    snprintf(text, sizeof text, "the shared cache %s %s: %s (solver.cache)",
             excerpt_of(p->budget.options->solver_cache).text, effects[kind],
             excerpt_of(cause).text);
    c->troubled[kind] = true;
    heap_free(p->pool->heap, c->warnings[kind]);
    c->warnings[kind] = heap_string(p->pool->heap, text);
}

/* Puts the value, or gets one if that is NULL. */
static store_reply ask(shared_cache *c, const problem *p, const void *value, size_t size)
{
    store_request request = {
        .key = c->missed.key, .value = value, .size = size, .limits = p->budget.limits};
    cache_uri_parse(p->budget.options->solver_cache, &request.uri);
    store_reply reply = helper_ask(p->pool->heap, &c->helper, &request);
    if (reply.status == STORE_BROKEN || reply.status == STORE_REFUSED)
        warn(c, p, reply.status == STORE_BROKEN ? TROUBLE_STORE : TROUBLE_WRITING, reply.bytes);
    return reply;
}

static answer fetch(shared_cache *c, problem *p)
{
    store_reply reply = ask(c, p, NULL, 0);
    if (reply.status != STORE_DONE && reply.status != STORE_FOREIGN)
        return ANSWER_UNDECIDED;
    answer found = entry_read(&c->missed, p, reply.bytes, reply.size);
    if (found == ANSWER_IMPOSSIBLE || (found == ANSWER_POSSIBLE && problem_verify(p)))
        return found;
    problem_restart(p);
    c->rejected++;
    warn(c, p, TROUBLE_ENTRY, "it is damaged, or does not answer its query");
    return ANSWER_UNDECIDED;
}

answer shared_look_up(shared_cache *c, problem *p)
{
    uint64_t start = clock_nanoseconds();
    bool has_entry = entry_begin(&c->missed, p);
    answer found = has_entry ? fetch(c, p) : ANSWER_UNDECIDED;
    if (!has_entry || found != ANSWER_UNDECIDED)
        entry_free(p->pool->heap, &c->missed);
    c->hits += found != ANSWER_UNDECIDED;
    c->misses += found == ANSWER_UNDECIDED;
    uint64_t spent = clock_nanoseconds() - start;
    c->nanoseconds += spent;
    budget_excuse(&p->budget, spent);
    return found;
}

void shared_record(shared_cache *c, problem *p, answer found)
{
    uint64_t start = clock_nanoseconds();
    shared_entry *e = &c->missed;
    bool may_write = !c->troubled[TROUBLE_STORE] && !c->troubled[TROUBLE_WRITING];
    if (found != ANSWER_UNDECIDED && may_write && e->out.bytes.count && entry_finish(e, p, found))
        c->stores += ask(c, p, e->out.bytes.items, e->out.bytes.count).status == STORE_DONE;
    entry_free(p->pool->heap, e);
    c->nanoseconds += clock_nanoseconds() - start;
}

void shared_visit_statistics(const shared_cache *c, statistic_visitor *visit, void *user)
{
    visit("solver.shared.hits", (double)c->hits, user);
    visit("solver.shared.misses", (double)c->misses, user);
    visit("solver.shared.stores", (double)c->stores, user);
    visit("solver.shared.rejected", (double)c->rejected, user);
    visit("solver.shared.seconds", (double)c->nanoseconds / NANOSECONDS_PER_SECOND, user);
}

void shared_visit_warnings(const shared_cache *c, warning_visitor *visit, void *user)
{
    for (size_t kind = 0; kind < TROUBLE_COUNT; kind++)
        if (c->warnings[kind])
            visit(c->warnings[kind], user);
}

void shared_free(heap *h, shared_cache *c)
{
    helper_stop(h, &c->helper);
    for (size_t kind = 0; kind < TROUBLE_COUNT; kind++)
        heap_free(h, c->warnings[kind]);
    *c = (shared_cache){0};
}
