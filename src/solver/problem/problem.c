#include "solver/problem/problem.h"

bool problem_begin(problem *p, const query *q)
{
    uint64_t learning = p->budget.options->solver_stages & (STAGE_LOOKUP | STAGE_BYTES);
    if (p->knowledge.stages != learning) {
        problem_free(p);
        p->knowledge.stages = learning;
    }
    p->goal = literal_of(p->pool, q->condition, true);
    p->serial++;
    p->brief = q->brief;
    p->hopeful = q->hopeful;
    p->known = q->known;
    p->sliced = p->measured = p->has_core = false;
    p->budget.timeout_at = 0;
    p->budget.stopped = STOP_NONE;
    problem_restart(p);
    knowledge_refresh(&p->knowledge);
    return q->condition != TERM_NONE && view_move(&p->view, q->under);
}

void problem_end(problem *p)
{
    p->known = NULL;
    problem_restart(p);
}

void problem_restart(problem *p)
{
    model_release(p->pool, p->candidate);
    p->candidate = model_share(p->known);
    p->changed.count = 0;
}

void problem_assign(problem *p, uint32_t variable, uint8_t value)
{
    if (model_get(p->candidate, variable) != value &&
        vector_push(p->pool->heap, &p->changed, variable))
        model_set(p->pool, &p->candidate, variable, value);
}

bool problem_verify(problem *p)
{
    if (!literal_holds(p->pool, p->goal, p->candidate))
        return false;
    p->affected.count = 0;
    view_start_search(&p->view);
    for (size_t i = 0; i < p->changed.count; i++)
        view_find_users(&p->view, p->changed.items[i], &p->affected);
    for (size_t i = 0; i < p->affected.count; i++)
        if (!literal_holds(p->pool, p->affected.items[i], p->candidate))
            return false;
    return !p->pool->heap->exhausted;
}

const slice *problem_slice(problem *p)
{
    if (!p->sliced)
        p->sliced = slice_find(&p->slice, &p->view, literal_atom(p->goal), &p->budget);
    return p->sliced ? &p->slice : NULL;
}

const numbers *problem_assumptions(problem *p)
{
    if (!problem_slice(p))
        return NULL;
    return p->budget.options->solver_stages & STAGE_SLICE ? &p->slice.conjuncts
                                                          : &p->view.conjuncts;
}

bool problem_cone(problem *p, const numbers *conjuncts, size_t limit)
{
    p->cone.budget = &p->budget;
    cone_clear(&p->cone);
    for (size_t i = 0; i < conjuncts->count; i++)
        if (!cone_add(p->pool, &p->cone, literal_atom(conjuncts->items[i]), limit))
            return false;
    if (!cone_add(p->pool, &p->cone, literal_atom(p->goal), limit))
        return false;
    if (conjuncts == &p->slice.conjuncts) {
        p->gates = p->cone.gates;
        p->measured = true;
    }
    return true;
}

unsigned problem_floats(problem *p)
{
    if (!p->pool->has_floats)
        return 0;
    const numbers *conjuncts = problem_assumptions(p);
    unsigned found = term_at(p->pool, literal_atom(p->goal))->floats;
    for (size_t i = 0; conjuncts && i < conjuncts->count; i++)
        found |= term_at(p->pool, literal_atom(conjuncts->items[i]))->floats;
    return found;
}

bool problem_measure(problem *p)
{
    return p->measured || (problem_slice(p) && problem_cone(p, &p->slice.conjuncts, SIZE_MAX));
}

void problem_literals(problem *p, numbers *literals)
{
    heap *h = p->pool->heap;
    for (size_t i = 0; i < p->slice.conjuncts.count; i++)
        vector_push(h, literals, p->slice.conjuncts.items[i]);
    numbers waiting = {0};
    marks seen = {0};
    vector_push(h, &waiting, p->goal);
    while (waiting.count) {
        literal l = vector_pop(&waiting);
        const term_node *node = term_at(p->pool, literal_atom(l));
        if (!marks_add(h, &seen, l))
            continue;
        if (node->op != (literal_wants(l) ? OP_AND : OP_OR))
            vector_push(h, literals, l);
        else
            for (unsigned i = 0; i < 2; i++)
                vector_push(h, &waiting, literal_of(p->pool, node->operands[i], literal_wants(l)));
    }
    vector_free(h, &waiting);
    marks_free(h, &seen);
}

void problem_free(problem *p)
{
    heap *h = p->pool->heap;
    view_free(&p->view);
    knowledge_free(&p->knowledge);
    slice_free(h, &p->slice);
    cone_free(h, &p->cone);
    vector_free(h, &p->changed);
    vector_free(h, &p->core);
    vector_free(h, &p->affected);
}
