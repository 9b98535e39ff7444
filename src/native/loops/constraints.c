#include "native/loops/constraints.h"

#include "path/question.h"

static uint32_t length_of(const constraints *list) { return list ? list->count : 0; }

static constraints *tail_of(constraints *list, uint32_t length)
{
    while (length_of(list) > length)
        list = list->earlier;
    return list;
}

static constraints *common_tail(constraints *a, constraints *b)
{
    a = tail_of(a, length_of(b));
    for (b = tail_of(b, length_of(a)); a != b; b = b->earlier)
        a = a->earlier;
    return a;
}

static bool lists(const constraints *list, const constraints *end, term condition)
{
    while (list != end && list->condition != condition)
        list = list->earlier;
    return list != end;
}

typedef struct {
    loop_proof *proof;
    path *path;
    const general_state *state, *previous;
    constraints *shared; /* the tail that is kept as it is */
    map wanted;          /* variables */
} filter;

/* The list without what `keeps` refuses. It shares the part below the oldest of those, so that the
 * solver need not take that in again. `*oldest_kept` counts what is left of so many at its end. */
static constraints *filtered(filter *f, constraints *list, bool (*keeps)(filter *, term),
                             uint32_t *oldest_kept)
{
    heap *h = proof_heap(f->proof);
    VECTOR(term) kept = {0};
    size_t above_tail = 0;
    uint32_t oldest = *oldest_kept;
    constraints *tail = list;
    for (; list != f->shared; list = list->earlier) {
        if (keeps(f, list->condition)) {
            (void)vector_push(h, &kept, list->condition);
            continue;
        }
        tail = list->earlier;
        above_tail = kept.count;
        *oldest_kept -= list->count <= oldest;
    }
    constraints *result = constraints_share(tail);
    while (above_tail)
        constraints_add(h, &result, kept.items[--above_tail]);
    vector_free(h, &kept);
    return result;
}

static void want_variables_of(filter *f, term t)
{
    variable_list *found = &f->proof->variables;
    term_variables(proof_pool(f->proof), t, SIZE_MAX, found);
    for (size_t i = 0; i < found->count; i++)
        map_insert(proof_heap(f->proof), &f->wanted, found->items[i]);
}

static bool has_wanted_variable(filter *f, term t)
{
    variable_list *found = &f->proof->variables;
    if (!f->wanted.count)
        return false;
    term_variables(proof_pool(f->proof), t, SIZE_MAX, found);
    for (size_t i = 0; i < found->count; i++)
        if (map_find(&f->wanted, found->items[i]))
            return true;
    return false;
}

/* What earlier rounds found out is about input that has been consumed, unless a steering value
 * still holds that input. The last round may also have looked ahead, or at the input's size. */
static bool may_still_matter(filter *f, term condition)
{
    return has_wanted_variable(f, condition) ||
           (f->proof->keeps_last_round && !lists(f->previous->constraints, f->shared, condition));
}

/* The head's own variables are about to stand for other values. */
static bool is_about_others(filter *f, term condition)
{
    return !has_wanted_variable(f, condition);
}

static void want_steering(filter *f, const value *key)
{
    const loop_head *head = f->proof->heads.items[f->state->head];
    for (size_t i = 0; i < head->steering.count; i++)
        want_variables_of(f, head->steering.items[i].is_general
                                 ? general_term(f->proof, &head->steering.items[i])
                                 : key[i].symbolic);
}

void constraints_choose(loop_proof *proof, path *p, general_state *s, const general_state *previous,
                        const value *key)
{
    filter f = {.proof = proof, .path = p, .state = s, .previous = previous};
    bool prunes = proof->abstraction.kind == ABSTRACT_BY_PRUNING;
    want_steering(&f, key);
    if (!prunes)
        s->model = model_share(p->model);
    if (prunes && previous)
        f.shared =
            common_tail(p->constraints, tail_of(previous->constraints, previous->entry_count));
    else if (prunes)
        f.shared = p->constraints;
    s->entry_count = length_of(f.shared);
    s->constraints =
        filtered(&f, p->constraints, prunes ? may_still_matter : is_about_others, &s->entry_count);
    map_free(proof_heap(proof), &f.wanted);
}

static bool is_implied(filter *f, term condition)
{
    path *p = f->path;
    return lists(p->constraints, f->shared, condition) ||
           (path_evaluate(p, condition) &&
            path_solve(p, term_not(path_pool(p), condition), NULL) == ANSWER_IMPOSSIBLE);
}

static bool was_implied(filter *f, constraints *before, term condition)
{
    term_pool *pool = proof_pool(f->proof);
    query q = {.under = before, .known = f->state->model, .condition = term_not(pool, condition)};
    return term_evaluate(pool, condition, q.known) &&
           solver_check(f->proof->shared->solver, &q, NULL) == ANSWER_IMPOSSIBLE;
}

/* An inner loop that has lost the outer one's `i == 1` may yet keep this arrival's `i < n`. */
static void gain_from_arrival(filter *f, general_state *s, constraints *before)
{
    for (const constraints *c = f->path->constraints; c != f->shared; c = c->earlier)
        if (is_about_others(f, c->condition) && !lists(s->constraints, f->shared, c->condition) &&
            was_implied(f, before, c->condition))
            constraints_add(proof_heap(f->proof), &s->constraints, c->condition);
}

bool constraints_weaken(loop_proof *proof, path *p, general_state *s, const value *key)
{
    filter f = {.proof = proof, .path = p, .state = s};
    f.shared = common_tail(p->constraints, s->constraints);
    if (f.shared == s->constraints)
        return false;
    constraints *before = s->constraints;
    s->constraints = filtered(&f, before, is_implied, &s->entry_count);
    bool has_lost = length_of(s->constraints) < length_of(before);
    if (has_lost && proof->abstraction.kind == ABSTRACT_BY_INDUCTION) {
        want_steering(&f, key);
        gain_from_arrival(&f, s, before);
        map_free(proof_heap(proof), &f.wanted);
    }
    constraints_release(proof_heap(proof), before);
    return has_lost;
}
