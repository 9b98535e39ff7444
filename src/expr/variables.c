#include "expr/variables.h"

#include "support/map.h"

typedef struct {
    const term_pool *pool;
    bool only_unwritten;
    map seen;
    VECTOR(term) pending;
    variable_list *found;
} walk;

static bool is_new(walk *w, uint64_t key)
{
    uint64_t *seen = map_insert(w->pool->heap, &w->seen, key);
    return seen && (*seen)++ == 0;
}

static void meet(walk *w, term t)
{
    const term_node *node = term_at(w->pool, t);
    if (!t || node->variable == VARIABLES_NONE || (w->only_unwritten && !node->uninitialized))
        return;
    if (node->variable != VARIABLES_MANY) {
        if (is_new(w, UINT64_C(1) << 32 | node->variable))
            (void)vector_push(w->pool->heap, w->found, node->variable);
    } else if (is_new(w, t)) {
        (void)vector_push(w->pool->heap, &w->pending, t);
    }
}

static bool collect(walk w, term t, size_t most_nodes)
{
    w.found->count = 0;
    meet(&w, t);
    for (; w.pending.count && most_nodes; most_nodes--) {
        const term_node *node = term_at(w.pool, vector_pop(&w.pending));
        for (unsigned i = 0; i < node->arity; i++)
            meet(&w, node->operands[i]);
    }
    bool is_whole = !w.pending.count && !w.pool->heap->exhausted;
    map_free(w.pool->heap, &w.seen);
    vector_free(w.pool->heap, &w.pending);
    return is_whole;
}

bool term_variables(const term_pool *pool, term t, size_t most_nodes, variable_list *out)
{
    return collect((walk){.pool = pool, .found = out}, t, most_nodes);
}

void term_unwritten_variables(const term_pool *pool, term t, variable_list *out)
{
    collect((walk){.pool = pool, .only_unwritten = true, .found = out}, t, SIZE_MAX);
}
