/* Partial evaluation must agree with plain evaluation, and the search over cases with Z3. */
#include "common/unit.h"
#include "expr/operation.h"
#include "solver/random_conditions.h"
#include "solver/stages/cases.h"

enum { PACKET_BYTES = 8 };

static void start_problem(rig *r, problem *p)
{
    *p = (problem){.pool = &r->pool, .view.pool = &r->pool};
    p->budget =
        (budget){.heap = &r->heap, .options = &r->tuned.options, .limits = &r->tuned.limits};
    knowledge_attach(&p->knowledge, &p->view);
}

/* A byte that is widened, cut and moved by numbers, behind a choice by a second byte. */
static term moved_byte(generator *g, unsigned steps)
{
    static const unsigned widths[] = {7, 8, 9, 16, 32, 64};
    term t = term_variable(g->pool, 0, false);
    while (steps--) {
        unsigned old = term_width(g->pool, t), width = widths[pick(g, COUNT_OF(widths))];
        term number = term_const(g->pool, old, random_value(g, old));
        if (pick(g, 2))
            t = pick(g, 4) ? term_binary(g->pool, pick(g, 2) ? OP_ADD : OP_SUB, t, number)
                           : term_sub(g->pool, number, t);
        else if (width <= old)
            t = term_extract(g->pool, t, width < old && !pick(g, 4), width);
        else if (pick(g, 2))
            t = term_sext(g->pool, t, width);
        else
            t = term_concat(g->pool, term_const(g->pool, width - old, pick(g, 3)), t);
    }
    return term_ite(g->pool, term_extract(g->pool, term_variable(g->pool, 1, false), 0, 1), t,
                    term_not(g->pool, t));
}

static term near_comparison(rig *r, generator *g, term t)
{
    model_set(&r->pool, &r->route.model, 0, (uint8_t)random_value(g, 8));
    unsigned width = term_width(&r->pool, t);
    term limit = term_const(&r->pool, width,
                            pick(g, 3) ? term_evaluate(&r->pool, t, r->route.model) + pick(g, 3) - 1
                                       : random_value(g, width));
    term_op op = OP_EQ + pick(g, 3);
    return pick(g, 2) ? term_binary(&r->pool, op, t, limit) : term_binary(&r->pool, op, limit, t);
}

static void check_for_each_value(rig *r, partial *e, term t, partial_value value)
{
    byte_set values = partial_set(e, 0)->values;
    byte_set passing = value.kind == PARTIAL_TEST ? partial_test(e, value, true) : values;
    for (unsigned byte = 0; (byte = byte_set_next(&values, byte)) < BYTE_VALUES; byte++) {
        model_set(&r->pool, &r->route.model, 0, (uint8_t)byte);
        uint64_t claimed = value.kind == PARTIAL_KNOWN  ? value.number
                           : value.kind == PARTIAL_TEST ? byte_set_has(&passing, byte)
                                                        : byte + value.number;
        assert_int_equal(term_evaluate(&r->pool, t, r->route.model),
                         claimed & low_mask(term_width(&r->pool, t)));
    }
}

static void partial_values_hold_for_every_value_in_the_sets(void **state)
{
    (void)state;
    rig r;
    problem p;
    partial e = {0};
    unsigned seen[PARTIAL_WAITS + 1] = {0};
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    start_problem(&r, &p);
    model_set(&r.pool, &r.route.model, 1, 1);
    for (unsigned round = 0; round < 20000; round++) {
        generator g = {&r.pool, round, 2, {0}};
        r.pool.rewrite = round % 2;
        term t = pick(&g, 4) ? moved_byte(&g, pick(&g, 6)) : random_term(&g, 8 << pick(&g, 4), 2);
        for (unsigned tests = pick(&g, 3); tests > 0; tests--)
            t = pick(&g, 5) ? near_comparison(&r, &g, t) : term_not(&r.pool, t);
        byte_set some = {{random_value(&g, 64) | 1, random_value(&g, 64), random_value(&g, 64),
                          random_value(&g, 64)}};
        partial_begin(&e, &p, 1000);
        partial_narrow(&e, 1, &(byte_set){{1 << 1}});
        if (pick(&g, 2))
            partial_narrow(&e, 0, &some);
        partial_value value = partial_evaluate(&e, t);
        if (e.fuel < 0)
            continue;
        seen[value.kind]++;
        if (value.kind <= PARTIAL_TEST)
            check_for_each_value(&r, &e, t, value);
    }
    for (size_t kind = 0; kind < COUNT_OF(seen); kind++)
        assert_true(seen[kind] > 20);
    partial_free(&r.heap, &e);
    problem_free(&p);
    assert_int_equal(rig_stop(&r), 0);
}

static term byte_at(term_pool *pool, term index, uint32_t first, uint32_t count)
{
    if (count == 1)
        return term_variable(pool, first, false);
    term upper = byte_at(pool, index, first + count / 2, count / 2);
    term lower = byte_at(pool, index, first, count / 2);
    return term_ite(pool, term_extract(pool, index, trailing_zeros(count) - 1, 1), upper, lower);
}

/* A parser's next test: of the byte at its cursor, or of the cursor once that byte has moved it. */
static term parser_condition(generator *g, term *cursor)
{
    term_pool *pool = g->pool;
    term byte = byte_at(pool, with_constant(pool, OP_ADD, *cursor, pick(g, 2)), 0, PACKET_BYTES);
    term subject = byte;
    if (!pick(g, 3))
        subject = *cursor = term_add(pool, with_constant(pool, OP_ADD, *cursor, 1),
                                     term_zext(pool, byte, term_width(pool, *cursor)));
    term test = subject == byte ? with_constant(pool, OP_EQ + pick(g, 3), byte, pick(g, 5))
                                : with_constant(pool, OP_ULT, subject, 2 + pick(g, PACKET_BYTES));
    if (!pick(g, 6))
        test = term_or(pool, test, with_constant(pool, OP_EQ, *cursor, pick(g, PACKET_BYTES)));
    return subject == byte && pick(g, 2) ? term_not(pool, test) : test;
}

static void cases_agree_with_z3_on_a_cursor(void **state)
{
    (void)state;
    rig r, subject;
    problem p;
    case_search s = {0};
    unsigned answers[3] = {0};
    assert_true(rig_start(&r, BACKEND_Z3, 0));
    assert_true(rig_start(&subject, BACKEND_AUTO, STAGE_ALL));
    start_problem(&r, &p);
    p.budget.options = &subject.tuned.options;
    for (unsigned round = 0; round < 40; round++) {
        generator g = {&r.pool, round, PACKET_BYTES, {0}};
        term cursor = term_const(&r.pool, round % 2 ? 16 : 64, 0);
        route_release(&r.pool, &r.route);
        for (unsigned step = 0; step < 14; step++) {
            query q = {.under = r.route.constraints, .known = r.route.model};
            q.condition = parser_condition(&g, &cursor);
            assert_true(problem_begin(&p, &q));
            answer found = split_into_cases(&s, &p);
            assert_true(found != ANSWER_POSSIBLE || problem_verify(&p));
            problem_end(&p);
            answer expected = rig_assume(&r, q.condition);
            assert_true(found == expected || found == ANSWER_UNDECIDED);
            answers[found]++;
        }
    }
    assert_true(answers[ANSWER_POSSIBLE] > 200 && answers[ANSWER_IMPOSSIBLE] > 60);
    case_search_free(&r.heap, &s);
    problem_free(&p);
    assert_int_equal(rig_stop(&subject), 0);
    assert_int_equal(rig_stop(&r), 0);
}

static void sorted_bytes_need_no_back_end(void **state)
{
    (void)state;
    enum { KEYS = 60 };
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    term wanted = term_variable(&r.pool, KEYS, false);
    for (uint32_t i = 1; i < KEYS; i++)
        rig_assume(&r, term_ule(&r.pool, term_variable(&r.pool, i - 1, false),
                                term_variable(&r.pool, i, false)));
    for (uint32_t i = 0; i < KEYS; i++) {
        term key = term_variable(&r.pool, i, false);
        assert_int_equal(rig_ask(&r, term_ult(&r.pool, key, wanted)), ANSWER_POSSIBLE);
        assert_int_equal(rig_ask(&r, term_ult(&r.pool, wanted, key)), ANSWER_POSSIBLE);
    }
    assert_int_equal(solver_hard_queries(r.tuned.solver), 0);
    assert_int_equal(rig_stop(&r), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(partial_values_hold_for_every_value_in_the_sets),
        cmocka_unit_test(sorted_bytes_need_no_back_end),
        cmocka_unit_test(cases_agree_with_z3_on_a_cursor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
