#include "solver/stages/cache.h"

#include <string.h>

/* A goal has one row, with the entry used last in front. Each row of refutations is followed by one
 * of models. */
enum { ROWS = 512, WAYS = 16, MODEL_TRIES = 4, ENTRIES = 2 * ROWS * WAYS, MOST_ITEMS = 128 };

typedef struct cache_entry {
    literal goal;
    uint32_t count;
    uint32_t items[]; /* conjuncts, or else variables above their 8-bit values */
} entry;

static entry **row_for(const cache *c, const problem *p, answer kind)
{
    size_t row = (term_hash(p->pool, literal_atom(p->goal)) + literal_wants(p->goal)) % ROWS;
    return &c->entries[(2 * row + (kind == ANSWER_POSSIBLE)) * WAYS];
}

static void move_to_front(entry **row, size_t way)
{
    entry *moved = row[way];
    memmove(row + 1, row, way * sizeof *row);
    row[0] = moved;
}

static bool refutes(const entry *e, const view *v)
{
    for (uint32_t i = 0; i < e->count; i++)
        if (!view_holds(v, e->items[i]))
            return false;
    return true;
}

static bool satisfies(const entry *e, problem *p)
{
    const slice *part = problem_slice(p);
    problem_restart(p);
    for (uint32_t i = 0; part && i < e->count; i++)
        if (marks_has(&part->has_variable, e->items[i] >> 8))
            problem_assign(p, e->items[i] >> 8, (uint8_t)e->items[i]);
    return problem_verify(p);
}

static bool search_row(const cache *c, problem *p, answer kind, int tries)
{
    entry **row = row_for(c, p, kind);
    for (size_t way = 0; way < WAYS && row[way] && tries > 0; way++) {
        if (row[way]->goal != p->goal)
            continue;
        tries--;
        if (kind == ANSWER_POSSIBLE ? satisfies(row[way], p) : refutes(row[way], &p->view)) {
            move_to_front(row, way);
            return true;
        }
    }
    return false;
}

answer cache_check(cache *c, problem *p)
{
    if (!c->entries)
        return ANSWER_UNDECIDED;
    if (search_row(c, p, ANSWER_IMPOSSIBLE, WAYS))
        return ANSWER_IMPOSSIBLE;
    return search_row(c, p, ANSWER_POSSIBLE, MODEL_TRIES) ? ANSWER_POSSIBLE : ANSWER_UNDECIDED;
}

void cache_store(cache *c, problem *p, answer found)
{
    heap *h = p->pool->heap;
    const slice *part = problem_slice(p);
    if (!part)
        return;
    const numbers *items = found == ANSWER_POSSIBLE ? &part->variables
                           : p->has_core            ? &p->core
                                                    : &part->conjuncts;
    if (items->count > MOST_ITEMS)
        return;
    if (!c->entries)
        c->entries = heap_zeroed(h, ENTRIES, sizeof *c->entries);
    entry *added =
        c->entries ? heap_alloc(h, sizeof *added + items->count * sizeof(uint32_t)) : NULL;
    if (!added)
        return;
    added->goal = p->goal;
    added->count = (uint32_t)items->count;
    for (size_t i = 0; i < items->count; i++) {
        uint32_t item = items->items[i];
        added->items[i] =
            found == ANSWER_POSSIBLE ? item << 8 | model_get(p->candidate, item) : item;
    }
    entry **row = row_for(c, p, found);
    heap_free(h, row[WAYS - 1]);
    row[WAYS - 1] = added;
    move_to_front(row, WAYS - 1);
}

void cache_free(heap *h, cache *c)
{
    for (size_t i = 0; c->entries && i < ENTRIES; i++)
        heap_free(h, c->entries[i]);
    heap_free(h, c->entries);
    c->entries = NULL;
}
