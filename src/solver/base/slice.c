#include "solver/base/slice.h"

static void add_variables(slice *part, const term_pool *pool, term root, budget *b)
{
    heap *h = pool->heap;
    vector_push(h, &part->stack, root);
    while (part->stack.count && !budget_tick(b)) {
        term t = vector_pop(&part->stack);
        const term_node *node = term_at(pool, t);
        if (has_one_variable(node)) {
            if (marks_add(h, &part->has_variable, node->variable))
                vector_push(h, &part->variables, node->variable);
        } else if (marks_add(h, &part->seen, t)) {
            for (unsigned i = 0; i < node->arity; i++)
                vector_push(h, &part->stack, node->operands[i]);
        }
    }
}

bool slice_find(slice *part, view *v, term condition, budget *b)
{
    part->conjuncts.count = part->variables.count = part->stack.count = 0;
    marks_clear(&part->has_variable);
    marks_clear(&part->seen);
    view_start_search(v);
    add_variables(part, v->pool, condition, b);
    for (size_t variable = 0, conjunct = 0; variable < part->variables.count; variable++) {
        view_find_users(v, part->variables.items[variable], &part->conjuncts);
        for (; conjunct < part->conjuncts.count; conjunct++)
            add_variables(part, v->pool, literal_atom(part->conjuncts.items[conjunct]), b);
    }
    return !v->pool->heap->exhausted && !budget_is_over(b);
}

void slice_free(heap *h, slice *part)
{
    vector_free(h, &part->conjuncts);
    vector_free(h, &part->variables);
    vector_free(h, &part->stack);
    marks_free(h, &part->has_variable);
    marks_free(h, &part->seen);
}
