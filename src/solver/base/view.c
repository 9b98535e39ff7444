#include "solver/base/view.h"

#include <string.h>

void view_set(view *v, column *c, uint32_t index, uint32_t value)
{
    heap *h = v->pool->heap;
    view_change change = {c, index, column_get(c, index)};
    if (vector_reserve(h, &v->trail, v->trail.count + 1) && column_set(h, c, index, value))
        v->trail.items[v->trail.count++] = change;
}

void view_record(view *v, column *c, uint32_t index, const uint64_t *words, size_t count)
{
    size_t at = v->words.count;
    if (!vector_reserve(v->pool->heap, &v->words, at + count))
        return;
    memcpy(v->words.items + at, words, count * sizeof *words);
    v->words.count += count;
    view_set(v, c, index, (uint32_t)at + 1);
}

void view_link(view *v, column *heads, uint32_t index, uint32_t item)
{
    uint64_t link = (uint64_t)item << 32 | column_get(heads, index);
    view_record(v, heads, index, &link, 1);
}

static bool is_indexed(const view *v, term t)
{
    return column_get(&v->term_users, t) || column_get(&v->truth, t) & TRUTH_CONJUNCT;
}

/* Only the part that no earlier conjunct shares is visited. */
static void index_users(view *v, term root)
{
    heap *h = v->pool->heap;
    size_t bottom = v->stack.count;
    vector_push(h, &v->stack, root);
    while (v->stack.count > bottom && !h->exhausted) {
        term user = vector_pop(&v->stack);
        const term_node *node = term_at(v->pool, user);
        if (has_one_variable(node)) {
            view_link(v, &v->variable_users, node->variable, user);
            continue;
        }
        for (unsigned i = 0; i < node->arity; i++) {
            term used = node->operands[i];
            if (term_is_const(v->pool, used))
                continue;
            if (!is_indexed(v, used))
                vector_push(h, &v->stack, used);
            view_link(v, &v->term_users, used, user);
        }
    }
}

static void add_conjuncts(view *v, term condition)
{
    heap *h = v->pool->heap;
    v->stack.count = 0;
    vector_push(h, &v->stack, literal_of(v->pool, condition, true));
    while (v->stack.count && !h->exhausted) {
        literal l = vector_pop(&v->stack);
        if (view_holds(v, l))
            continue;
        term atom = literal_atom(l);
        bool wanted = literal_wants(l);
        const term_node *node = term_at(v->pool, atom);
        uint32_t truth = column_get(&v->truth, atom) | (wanted ? TRUTH_TRUE : TRUTH_FALSE);
        if (node->op == (wanted ? OP_AND : OP_OR)) {
            vector_push(h, &v->stack, literal_of(v->pool, node->operands[1], wanted));
            vector_push(h, &v->stack, literal_of(v->pool, node->operands[0], wanted));
        } else if (node->op != OP_CONST) {
            if (!is_indexed(v, atom))
                index_users(v, atom);
            vector_push(h, &v->conjuncts, l);
            v->learn(v->learner, l);
            truth |= TRUTH_CONJUNCT;
        }
        view_set(v, &v->truth, atom, truth);
    }
}

/* Keeps the first `count` levels. */
static void undo(view *v, size_t count)
{
    if (count >= v->levels.count)
        return;
    const view_level *first_undone = &v->levels.items[count];
    while (v->trail.count > first_undone->changes) {
        view_change change = vector_pop(&v->trail);
        change.column->cells[change.index] = change.old;
    }
    v->conjuncts.count = first_undone->conjuncts;
    v->words.count = first_undone->words;
    v->levels.count = count;
}

bool view_move(view *v, constraints *list)
{
    heap *h = v->pool->heap;
    if (list == v->list)
        return true;
    size_t count = list ? list->count : 0;
    if (!vector_reserve(h, &v->levels, count))
        return false;

    /* A list that was built again, as re-execution does, has new addresses but the same terms. */
    view_level *levels = v->levels.items;
    size_t kept = count;
    for (const constraints *c = list; c; c = c->earlier) {
        size_t at = c->count - 1;
        bool occupied = at < v->levels.count;
        if (occupied && levels[at].list == c)
            break;
        if (!occupied || levels[at].list->condition != c->condition)
            kept = at;
        levels[at].list = c;
    }
    undo(v, kept);
    constraints_share(list);
    constraints_release(h, v->list);
    v->list = list;

    while (v->levels.count < count && !h->exhausted) {
        view_level *level = &levels[v->levels.count++];
        *level = (view_level){level->list, (uint32_t)v->trail.count, (uint32_t)v->conjuncts.count,
                              (uint32_t)v->words.count};
        add_conjuncts(v, level->list->condition);
    }
    return !h->exhausted;
}

void view_free(view *v)
{
    heap *h = v->pool->heap;
    constraints_release(h, v->list);
    v->list = NULL;
    vector_free(h, &v->levels);
    vector_free(h, &v->trail);
    vector_free(h, &v->words);
    vector_free(h, &v->conjuncts);
    vector_free(h, &v->stack);
    column_free(h, &v->truth);
    column_free(h, &v->term_users);
    column_free(h, &v->variable_users);
    marks_free(h, &v->reached);
}

static void reach_users(view *v, uint32_t link)
{
    for (; link; link = link_next(v, link))
        if (marks_add(v->pool->heap, &v->reached, link_item(v, link)))
            vector_push(v->pool->heap, &v->stack, link_item(v, link));
}

size_t view_find_users(view *v, uint32_t variable, numbers *conjuncts)
{
    size_t visited = 0;
    v->stack.count = 0;
    reach_users(v, column_get(&v->variable_users, variable));
    for (; v->stack.count; visited++) {
        term t = vector_pop(&v->stack);
        uint32_t truth = column_get(&v->truth, t);
        if (truth & TRUTH_CONJUNCT)
            vector_push(v->pool->heap, conjuncts, t << 1 | !(truth & TRUTH_TRUE));
        reach_users(v, column_get(&v->term_users, t));
    }
    return visited;
}
