#include "explore/share/frontier.h"

#include "memory/interval.h"
#include "path/subspace.h"
#include "support/clock.h"

/* The time between saves is as long as the run has been, within these. So a short run saves
 * nothing, and no run loses more than half of its work. */
#define SHORTEST_INTERVAL (2 * NANOSECONDS_PER_SECOND)
#define LONGEST_INTERVAL (30 * NANOSECONDS_PER_SECOND)

static bool is_due(const sx_context *cx, const search *s)
{
    uint64_t last = greater(s->saved_at, cx->started);
    uint64_t wait = lesser(greater(last - cx->started, SHORTEST_INTERVAL), LONGEST_INTERVAL);
    return clock_roughly() >= last + wait && !cx->stop_reason[0] && !cx->spoiled;
}

/* It gives way to an interruption, since the run then saves at its end. */
bool frontier_put_if_due(sx_context *cx, search *s, encoder *out)
{
    if (!is_due(cx, s))
        return false;
    subspace_list waiting = {0};
    open_path *p = cx->open_paths;
    for (bool exact; p && heap_allows(s->heap, 0); p = p->next)
        if (!p->is_outside_search)
            subspace_list_add(s->heap, &waiting, subspace_of(&p->core, &exact));
    if (!p)
        put_subspaces(out, &cx->shared.pool, waiting.items, waiting.count);
    subspace_list_free(s->heap, &waiting);
    s->saved_at = clock_nanoseconds();
    return !p && !context_out_of_memory(cx, cx->call);
}

void frontier_save(sx_context *cx, search *s, const shard_list *shards)
{
    if (fingerprint_of(cx, cx->subject, &s->print))
        s->has_saved |= ledger_write_shards(cx, &s->print, s->explored, shards);
}

void frontier_save_if_due(search_hooks *hooks)
{
    search *s = (search *)hooks;
    sx_context *cx = context_of((workspace *)s->heap);
    encoder all = {.heap = s->heap};
    if (frontier_put_if_due(cx, s, &all))
        frontier_save(cx, s, &(shard_list){&all, 1, 1});
    encoder_free(&all);
}
