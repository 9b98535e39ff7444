#include "path/collect.h"

#include "path/checkpoint.h"
#include "path/subspace.h"

/* With no memory to remember a visit, the item is merely visited again. */
static bool first_visit(collection *c, const void *item, uint32_t references)
{
    if (references == 1)
        return true;
    uint64_t *visits = map_insert(&c->shared->heap, &c->visited, (uintptr_t)item);
    return !visits || (*visits)++ == 0;
}

static void keep_progress(collection *c, const progress *kept)
{
    term_pool *pool = &c->shared->pool;
    memory_mark(&kept->memory, pool, c->round);
    for (const chain *at = kept->inputs; at && first_visit(c, at, at->references); at = at->earlier)
        term_mark(pool, ((const input_record *)at)->size);
    for (const chain *at = kept->late_bytes; at && first_visit(c, at, at->references);
         at = at->earlier)
        term_mark(pool, ((const late_run *)at)->offset);
}

void collection_keep(collection *c, const path *p)
{
    for (const constraints *at = p->constraints; at && first_visit(c, at, at->references);
         at = at->earlier)
        term_mark(path_pool(p), at->condition);
    for (const chain *at = p->forks; at && first_visit(c, at, at->references); at = at->earlier) {
        term_mark(path_pool(p), ((const fork_record *)at)->condition);
        term_mark(path_pool(p), ((const fork_record *)at)->portable);
    }
    keep_progress(c, &p->now);
    if (p->checkpoint && first_visit(c, p->checkpoint, p->checkpoint->references)) {
        keep_progress(c, &p->checkpoint->then);
        p->checkpoint->saved->mark(p->checkpoint->saved, path_pool(p));
    }
}

bool collection_finish(collection *c)
{
    map_free(&c->shared->heap, &c->visited);
    solver_forget(c->shared->solver);
    return term_sweep(&c->shared->pool);
}
