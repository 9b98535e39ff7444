/* Each equation follows from the query, so a contradiction among them refutes it. They ignore how
 * the other base bits depend on the input's, so their solution is only a guess until it is checked.
 */
#include "solver/gf2/gf2.h"

#include "expr/operation.h"
#include "solver/gf2/affine.h"

enum { MOST_TERMS = 1 << 21, MOST_RARE_CASES = 8, LEAST_RARE_BITS = 16 };

static xor_sum difference_at(affine_terms *a, const term_node *equality, unsigned bit)
{
    return sum_xor(&a->sums, term_bit(a, equality->operands[0], bit),
                   term_bit(a, equality->operands[1], bit));
}

/* These three return false on a contradiction. */
static bool require_literal(affine_terms *a, literal l)
{
    const term_node *node = term_at(a->pool, literal_atom(l));
    bool is_equation = node->op == OP_EQ && literal_wants(l);
    for (unsigned i = 0; is_equation && i < term_width(a->pool, node->operands[0]); i++)
        if (!require_zero(&a->sums, difference_at(a, node, i)))
            return false;
    return require_zero(&a->sums, term_bit(a, literal_atom(l), 0) ^ literal_wants(l));
}

/* Where the equations fix an odd multiple of a word, they fix the word. */
static bool undo_multiple(affine_terms *a, const multiple *m)
{
    uint64_t value = 0, inverse = m->factor;
    unsigned width = word_width(a, m->word);
    for (unsigned i = 0; i < width; i++) {
        xor_sum bit = sum_reduce(&a->sums, word_bit(a, m->word, i));
        if (!sum_is_constant(bit) || m->factor % 2 == 0)
            return true;
        value |= (uint64_t)bit << i;
    }
    while (inverse * m->factor != 1) /* Newton's step doubles the bits that are right */
        inverse *= 2 - inverse * m->factor;
    value = (value - m->offset) * inverse;
    for (unsigned i = 0; i < width; i++)
        if (!require_zero(&a->sums, word_bit(a, m->base, i) ^ (value >> i & 1)))
            return false;
    return true;
}

static bool allows_inequality(affine_terms *a, literal l)
{
    const term_node *node = term_at(a->pool, literal_atom(l));
    if (node->op != OP_EQ || literal_wants(l))
        return true;
    for (unsigned i = 0; i < term_width(a->pool, node->operands[0]); i++)
        if (sum_reduce(&a->sums, difference_at(a, node, i)) != SUM_ZERO)
            return true;
    return false;
}

static bool is_consistent(affine_terms *a, const numbers *literals)
{
    for (size_t i = 0; i < literals->count; i++)
        if (!require_literal(a, literals->items[i]))
            return false;
    for (size_t i = a->multiples.count; i-- > 0;)
        if (!undo_multiple(a, &a->multiples.items[i]))
            return false;
    for (size_t i = 0; i < literals->count; i++)
        if (!allows_inequality(a, literals->items[i]))
            return false;
    return true;
}

/* The input bits that the equations leave free stay as they are on the path. */
static bool solution_is_model(affine_terms *a, problem *p)
{
    const numbers *variables = &p->slice.variables;
    uint8_t *values = heap_zeroed(p->pool->heap, a->sums.base_bits + 1, 1);
    if (!values)
        return false;
    for (size_t i = 0; i < variables->count; i++) {
        uint32_t first = column_get(&a->first_bits, variables->items[i]);
        for (unsigned bit = 0; first && bit < 8; bit++)
            values[first - 1 + bit] = model_get(p->known, variables->items[i]) >> bit & 1;
    }
    solve_equations(&a->sums, values);
    for (size_t i = 0; i < variables->count; i++) {
        uint32_t first = column_get(&a->first_bits, variables->items[i]), byte = 0;
        for (unsigned bit = 0; first && bit < 8; bit++)
            byte |= (uint32_t)values[first - 1 + bit] << bit;
        problem_assign(p, variables->items[i], (uint8_t)byte);
    }
    heap_free(p->pool->heap, values);
    return problem_verify(p);
}

/* A rare case, such as a test of a hash against one value, may lie inside a choice. So each of the
 * last few equalities is supposed to hold, in the hope of a model. */
static bool has_model_in_rare_case(affine_terms *a, problem *p, numbers *literals)
{
    unsigned tried = 0;
    for (size_t i = p->cone.order.count; i-- > 0 && tried < MOST_RARE_CASES;) {
        term t = p->cone.order.items[i];
        const term_node *node = term_at(p->pool, t);
        if (node->op != OP_EQ || term_width(p->pool, node->operands[0]) < LEAST_RARE_BITS ||
            !xor_sums_spend(&a->sums, a->sums.base_bits) ||
            !vector_push(p->pool->heap, literals, literal_of(p->pool, t, true)))
            continue;
        tried++;
        problem_restart(p);
        forget_equations(&a->sums);
        if (is_consistent(a, literals) && solution_is_model(a, p))
            return true;
        literals->count--;
    }
    return false;
}

static answer decide(affine_terms *a, problem *p)
{
    numbers literals = {0};
    problem_literals(p, &literals);
    bool consistent = is_consistent(a, &literals);
    answer result = ANSWER_UNDECIDED;
    if (xor_sums_spend(&a->sums, 0) && !consistent)
        result = ANSWER_IMPOSSIBLE;
    else if (!a->sums.failed &&
             (solution_is_model(a, p) || has_model_in_rare_case(a, p, &literals)))
        result = ANSWER_POSSIBLE;
    vector_free(p->pool->heap, &literals);
    return result;
}

static answer gf2_check(void **state, problem *p, uint64_t effort)
{
    (void)state;
    const slice *part = problem_slice(p);
    if (!part || !problem_cone(p, &part->conjuncts, MOST_TERMS))
        return budget_give_up(&p->budget, STOP_UNSUITED);
    affine_terms a = {0};
    affine_translate(&a, p->pool, &p->cone, &p->budget, effort);
    answer result = a.sums.failed ? ANSWER_UNDECIDED : decide(&a, p);
    if (result == ANSWER_UNDECIDED && p->budget.stopped == STOP_NONE)
        budget_give_up(&p->budget, a.sums.work > effort ? STOP_EFFORT : STOP_UNSUITED);
    affine_free(&a);
    return result;
}

const back_end gf2_back_end = {.check = gf2_check,
                               .forget = back_end_keeps_nothing,
                               .stop = back_end_keeps_nothing,
                               .bytes = back_end_holds_nothing,
                               .floats = FLOATS_NEVER,
                               .unit_cost = 1,
                               .polls_as_it_works = true};
