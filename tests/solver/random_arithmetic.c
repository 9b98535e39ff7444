#include "solver/random_arithmetic.h"

#include <stdlib.h>

#include "common/unit.h"
#include "expr/operation.h"
#include "solver/base/background.h"

static unsigned input_bytes(const arithmetic *a) { return (a->input_bits + 7) / 8; }

static term resized(arithmetic *a, term t, unsigned width, bool is_signed)
{
    term_pool *pool = a->random.pool;
    if (term_width(pool, t) >= width)
        return term_extract(pool, t, 0, width);
    return is_signed ? term_sext(pool, t, width) : term_zext(pool, t, width);
}

static term some_constant(arithmetic *a)
{
    return term_const(a->random.pool, a->width,
                      random_value(&a->random, a->width < 64 ? a->width : 64));
}

static term high_product(arithmetic *a, term x, term y, unsigned shift, bool is_signed)
{
    term_pool *pool = a->random.pool;
    term product = term_mul(pool, resized(a, x, 2 * a->width, is_signed),
                            resized(a, y, 2 * a->width, is_signed));
    return term_extract(pool, with_constant(pool, is_signed ? OP_ASHR : OP_LSHR, product, shift), 0,
                        a->width);
}

static term reciprocal(arithmetic *a, term x)
{
    generator *g = &a->random;
    unsigned bits = a->width < 64 ? a->width : 64;
    uint64_t divisor = 3 + pick(g, pick(g, 2) ? 12 : 400);
    uint64_t multiplier = low_mask(bits) / divisor + pick(g, 3);
    unsigned extra = pick(g, bit_length(divisor));
    multiplier = (multiplier << extra) + pick(g, 1U << extra);
    return high_product(a, x, term_const(g->pool, a->width, multiplier), bits + extra, pick(g, 2));
}

static term next_term(arithmetic *a, unsigned count)
{
    generator *g = &a->random;
    term_pool *pool = g->pool;
    term x = a->terms[pick(g, 2) ? count - 1 : pick(g, count)], y = a->terms[pick(g, count)];
    term either = pick(g, 2) ? y : some_constant(a);
    term test = term_binary(pool, OP_EQ + pick(g, 3), x, either);
    unsigned bits = pick(g, a->width);
    switch (pick(g, 14)) {
    case 0:
        return reciprocal(a, x);
    case 1:
        return high_product(a, x, either, pick(g, 2) ? a->width : bits, pick(g, 2));
    case 2:
        return term_ite(pool, test, x, pick(g, 2) ? term_sub(pool, x, either) : y);
    case 3:
        return term_and(pool, y, term_neg(pool, term_zext(pool, test, a->width)));
    case 4:
        return term_xor(pool, x, with_constant(pool, OP_SHL + pick(g, 3), x, bits));
    case 5:
        return resized(a, term_extract(pool, x, pick(g, a->width - bits), bits + 1), a->width,
                       pick(g, 2));
    case 6:
        return term_add(pool, pick(g, 2) ? term_not(pool, x) : y,
                        with_constant(pool, OP_SHL + pick(g, 3), x, bits));
    case 7:
        return term_binary(pool, OP_UDIV + pick(g, 4), x, either);
    case 8:
    case 9:
        return term_mul(pool, x, either);
    case 10:
    case 11:
        return term_binary(pool, OP_ADD + pick(g, 2), x, either);
    default:
        return term_binary(pool, OP_AND + pick(g, OP_ASHR - OP_AND + 1), x, either);
    }
}

void arithmetic_build(arithmetic *a)
{
    term_pool *pool = a->random.pool;
    for (unsigned i = 0; i < a->inputs; i++) {
        term word = input_word(pool, i * input_bytes(a), input_bytes(a));
        a->terms[i] =
            resized(a, term_extract(pool, word, 0, a->input_bits), a->width, pick(&a->random, 2));
    }
    for (unsigned i = a->inputs; i < ARITHMETIC_TERMS; i++)
        a->terms[i] = next_term(a, i);
}

static void set_input(const arithmetic *a, unsigned index, uint64_t value, model **m)
{
    for (unsigned i = 0; i < input_bytes(a); i++)
        model_set(a->random.pool, m, index * input_bytes(a) + i, (uint8_t)(value >> 8 * i));
}

void arithmetic_choose_input(arithmetic *a, model **m)
{
    for (unsigned i = 0; i < a->inputs; i++) {
        uint64_t value = random_value(&a->random, a->input_bits);
        set_input(a, i, pick(&a->random, 4) ? value : ~value, m);
    }
}

void arithmetic_numbered_input(const arithmetic *a, uint64_t number, model **m)
{
    for (unsigned i = 0; i < a->inputs; i++)
        set_input(a, i, number >> i * a->input_bits & low_mask(a->input_bits), m);
}

term arithmetic_condition(arithmetic *a, const model *m)
{
    generator *g = &a->random;
    term x = a->terms[pick(g, pick(g, 3) ? ARITHMETIC_TERMS : a->inputs)];
    uint64_t words[TERM_MAX_WORDS];
    term_evaluate_words(g->pool, x, m, words);
    words[0] += pick(g, 2) ? 0 : random_value(g, 8);
    term y = pick(g, 3) ? term_const_words(g->pool, a->width, words)
                        : a->terms[pick(g, ARITHMETIC_TERMS)];
    if (!pick(g, 6)) {
        term shift = some_constant(a);
        x = term_add(g->pool, x, shift);
        y = term_add(g->pool, y, shift);
    }
    bool swaps = pick(g, 2);
    term test = term_binary(g->pool, OP_EQ + pick(g, 3), swaps ? y : x, swaps ? x : y);
    return term_evaluate(g->pool, test, m) ? test : term_not(g->pool, test);
}

bool trial_begin(trial *t, rig *r, term condition)
{
    *t = (trial){0};
    problem *p = &t->problem;
    p->pool = p->view.pool = &r->pool;
    p->budget =
        (budget){.heap = &r->heap, .options = &r->tuned.options, .limits = &r->tuned.limits};
    knowledge_attach(&p->knowledge, &p->view);
    query q = {.under = r->route.constraints, .known = r->route.model, .condition = condition};
    return problem_begin(p, &q) && problem_measure(p);
}

void trial_end(trial *t)
{
    problem_end(&t->problem);
    problem_free(&t->problem);
    background_finish(&t->problem.budget);
}

answer ask_back_end(rig *r, const back_end *b, term condition, uint64_t effort)
{
    trial t;
    answer result =
        trial_begin(&t, r, condition) ? b->check(&t.state, &t.problem, effort) : ANSWER_UNDECIDED;
    if (result == ANSWER_POSSIBLE)
        assert_true(problem_verify(&t.problem) || r->heap.exhausted);
    b->stop(&t.state);
    trial_end(&t);
    return r->heap.exhausted ? ANSWER_UNDECIDED : result;
}

unsigned test_rounds(unsigned usual)
{
    const char *text = getenv("SOLVER_TEST_ROUNDS");
    return text ? usual * (unsigned)strtoul(text, NULL, 10) : usual;
}
