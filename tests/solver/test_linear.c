/* The linear stage must refute only what Z3 refutes, and most of that on sums of cursors. */
#include "common/unit.h"
#include "expr/operation.h"
#include "solver/linear/linear.h"
#include "solver/random_arithmetic.h"
#include "solver/random_conditions.h"

enum { WORDS = 3, WORD_BYTES = 8 };

static term resized(generator *g, term t, unsigned width)
{
    if (width <= term_width(g->pool, t))
        return term_extract(g->pool, t, 0, width);
    return pick(g, 3) ? term_zext(g->pool, t, width) : term_sext(g->pool, t, width);
}

static uint64_t small_or_edge(generator *g, unsigned width)
{
    uint64_t edges[] = {0, 0, 0, 0, 100, 256, UINT64_C(1) << (width - 1), UINT64_C(1) << 32};
    return (edges[pick(g, COUNT_OF(edges))] + pick(g, 9) - 3) & low_mask(width);
}

static term comparison(generator *g, unsigned depth);

static term number(generator *g, unsigned width, unsigned depth)
{
    static const unsigned widths[] = {4, 8, 16, 32, 64};
    term_pool *pool = g->pool;
    if (!depth)
        return resized(g, input_word(pool, WORD_BYTES * pick(g, WORDS), pick(g, 4) ? 8 : 4), width);
    term a = number(g, width, depth - 1);
    switch (pick(g, 12)) {
    case 0:
        return resized(g, resized(g, a, widths[pick(g, COUNT_OF(widths))]), width);
    case 1:
        return with_constant(pool, OP_MUL, a, (pick(g, 13) - UINT64_C(4)) & low_mask(width));
    case 2: {
        const term_op ops[] = {OP_UDIV, OP_UREM, OP_LSHR, OP_SHL, OP_AND, OP_ASHR};
        return with_constant(pool, ops[pick(g, COUNT_OF(ops))], a, pick(g, 8));
    }
    case 3: {
        term condition = comparison(g, 0);
        return pick(g, 2) ? term_ite(pool, condition, a, number(g, width, 0))
                          : term_add(pool, a, resized(g, condition, width));
    }
    case 4:
        return pick(g, 3) ? a : term_not(pool, a);
    case 5:
    case 6:
    case 7:
        return with_constant(pool, OP_ADD, a, small_or_edge(g, width));
    default: {
        term b = number(g, width, pick(g, depth));
        return term_binary(pool, pick(g, 2) ? OP_ADD : OP_SUB, a, b);
    }
    }
}

static term comparison(generator *g, unsigned depth)
{
    unsigned width = pick(g, 3) ? 64 : 8 << pick(g, 3);
    term a = number(g, width, pick(g, depth + 1));
    term b = pick(g, 3) ? number(g, width, pick(g, depth + 1))
                        : term_const(g->pool, width, small_or_edge(g, width));
    term test = term_binary(g->pool, OP_EQ + pick(g, 3), a, b);
    return pick(g, 2) ? test : term_not(g->pool, test);
}

static term condition(generator *g, unsigned step)
{
    if (step < WORDS && pick(g, 8)) {
        term word = input_word(g->pool, WORD_BYTES * step, WORD_BYTES);
        term moved = with_constant(g->pool, OP_ADD, word, pick(g, 3) ? 0 : small_or_edge(g, 64));
        return with_constant(g->pool, OP_ULT, moved, UINT64_C(5) << pick(g, 10));
    }
    term test = comparison(g, 2);
    if (!pick(g, 5)) {
        term other = comparison(g, 1);
        test = term_binary(g->pool, pick(g, 2) ? OP_AND : OP_OR, test, other);
    }
    return test;
}

static void refutations_agree_with_the_complete_back_end(void **state)
{
    (void)state;
    rig r, subject;
    linear_search s = {0};
    unsigned impossible = 0, refuted = 0;
    assert_true(rig_start(&r, backends[BACKEND_COUNT - 1], 0));
    assert_true(rig_start(&subject, BACKEND_AUTO, STAGE_ALL));
    problem p = {.pool = &r.pool, .view.pool = &r.pool};
    p.budget =
        (budget){.heap = &r.heap, .options = &subject.tuned.options, .limits = &r.tuned.limits};
    knowledge_attach(&p.knowledge, &p.view);
    for (unsigned round = 0; round < test_rounds(200); round++) {
        generator g = {&r.pool, round, WORDS * WORD_BYTES, {0}};
        r.pool.rewrite = round % 8;
        route_release(&r.pool, &r.route);
        for (unsigned step = 0; step < 14; step++) {
            query q = {.under = r.route.constraints, .known = r.route.model};
            q.condition = condition(&g, step);
            if (term_is_const(&r.pool, q.condition))
                continue;
            assert_true(problem_begin(&p, &q));
            s.misses = 0;
            bool is_refuted = refute_linearly(&s, &p) == ANSWER_IMPOSSIBLE;
            problem_end(&p);
            bool is_impossible = rig_assume(&r, q.condition) == ANSWER_IMPOSSIBLE;
            if (is_refuted && !is_impossible)
                fail_msg("round %u, step %u", round, step);
            impossible += is_impossible;
            refuted += is_refuted;
        }
    }
    if (sizeof(void *) == WORD_BYTES)
        assert_true(impossible > 100 && refuted > impossible * 3 / 4);
    linear_search_free(&r.heap, &s);
    problem_free(&p);
    assert_int_equal(rig_stop(&subject), 0);
    assert_int_equal(rig_stop(&r), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refutations_agree_with_the_complete_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
