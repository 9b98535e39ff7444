/* Every stage, alone and with the others, must answer as plain Z3 does. */
#include <stdlib.h>

#include "common/unit.h"
#include "solver/random_conditions.h"
#include "solver/streams.h"
#include "support/vector.h"

enum { ROUTES = 8, STEPS = 50, VARIABLES = 8, LONE_VARIABLE = VARIABLES };

static const struct {
    uint64_t backend, stages;
    const char *must_count;
} setups[] = {
    {BACKEND_AUTO, STAGE_ALL, "solver.mutate.answers"},
    {BACKEND_AUTO, STAGE_BYTES | STAGE_LOOKUP, "solver.enumerate.answers"},
    {BACKEND_AUTO, STAGE_MUTATE | STAGE_CACHE, "solver.cases.answers"},
    {BACKEND_AUTO, STAGE_MODEL, "solver.model.answers"},
    {BACKEND_AUTO, STAGE_LOOKUP, "solver.lookup.answers"},
    {BACKEND_AUTO, STAGE_BYTES, "solver.bytes.answers"},
    {BACKEND_AUTO, STAGE_SLICE, "solver.slice.dropped"},
    {BACKEND_AUTO, STAGE_CACHE, "solver.cache.answers"},
    {BACKEND_AUTO, STAGE_MUTATE, "solver.mutate.answers"},
    {BACKEND_Z3, STAGE_ALL, "solver.z3.answers"},
#ifdef SYMEXE_HAVE_CADICAL
    {BACKEND_CADICAL, 0, "solver.sat.answers"},
#endif
};

/* SOLVER_TEST_ROUNDS asks for a longer run. */
static unsigned rounds(unsigned usual)
{
    const char *text = getenv("SOLVER_TEST_ROUNDS");
    return text ? (unsigned)strtoul(text, NULL, 10) : usual;
}

static bool satisfies(term_pool *pool, const constraints *list, const model *m)
{
    while (list && term_evaluate(pool, list->condition, m))
        list = list->earlier;
    return !list;
}

static void expect_answer(rig *r, solver *s, const query *q, answer expected)
{
    model *found = NULL;
    assert_int_equal(solver_check(s, q, &found), expected);
    if (expected != ANSWER_POSSIBLE)
        return;
    assert_true(term_evaluate(&r->pool, q->condition, found));
    assert_true(satisfies(&r->pool, q->under, found));
    assert_int_equal(model_get(found, LONE_VARIABLE), model_get(q->known, LONE_VARIABLE));
    model_release(&r->pool, found);
}

/* Hops among routes that share prefixes, as the searchers do. */
static void walk_tree(rig *r, generator *g, tuned_solver *subjects)
{
    route routes[ROUTES] = {{0}};
    term lone = term_variable(&r->pool, LONE_VARIABLE, false), condition = TERM_TRUE;
    rig_assume(r, term_not(&r->pool, with_constant(&r->pool, OP_ULT, lone, 7)));
    for (int i = 0; i < ROUTES; i++)
        routes[i] = route_share(r->route);
    choose_words(g);
    for (int step = 0; step < STEPS; step++) {
        if (pick(g, 6))
            condition = random_condition(g);
        route before = route_share(r->route);
        answer expected = rig_assume(r, condition);
        assert_int_not_equal(expected, ANSWER_UNDECIDED);
        query q = {.under = before.constraints, .known = before.model, .condition = condition};
        for (size_t i = 0; i < COUNT_OF(setups); i++)
            expect_answer(r, subjects[i].solver, &q, expected);
        route *slot = &routes[pick(g, ROUTES)];
        if (!pick(g, 8)) {
            route_release(&r->pool, &r->route);
            r->route = route_share(*slot);
        }
        route_release(&r->pool, slot);
        *slot = before;
    }
    for (int i = 0; i < ROUTES; i++)
        route_release(&r->pool, &routes[i]);
    route_release(&r->pool, &r->route);
}

static void stages_agree_with_z3(void **state)
{
    (void)state;
    rig r;
    static tuned_solver subjects[COUNT_OF(setups)];
    assert_true(rig_start(&r, BACKEND_Z3, 0));
    for (size_t i = 0; i < COUNT_OF(setups); i++)
        tuned_start(&subjects[i], &r.pool, setups[i].backend, setups[i].stages);
    for (unsigned round = 0; round < rounds(16); round++) {
        r.pool.rewrite = round % 2;
        walk_tree(&r, &(generator){&r.pool, round, round % 4 < 2 ? VARIABLES : 4, {0}}, subjects);
        if (round % 3 == 2) {
            solver_forget(r.tuned.solver);
            for (size_t i = 0; i < COUNT_OF(setups); i++)
                solver_forget(subjects[i].solver);
            term_sweep(&r.pool);
        }
    }
    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        if (statistic(subjects[i].solver, setups[i].must_count) <= 0)
            fail_msg("%s is zero", setups[i].must_count);
        assert_true(statistic(subjects[i].solver, "solver.rejected") == 0);
        solver_free(subjects[i].solver);
    }
    assert_int_equal(rig_stop(&r), 0);
}

/* Extends the route with conditions that a random input meets, so no solver is involved. */
static void follow_random_input(rig *r, generator *g, unsigned length)
{
    route_release(&r->pool, &r->route);
    for (uint32_t i = 0; i < g->variables; i++)
        model_set(&r->pool, &r->route.model, i, (uint8_t)random_value(g, 8));
    choose_words(g);
    while (length--) {
        term condition = random_condition(g);
        if (!term_evaluate(&r->pool, condition, r->route.model))
            condition = term_not(&r->pool, condition);
        constraints_add(&r->heap, &r->route.constraints, condition);
    }
}

typedef struct {
    term subject;
    interval range;
} claimed_range;

static void check_ranges(rig *r, const claimed_range *claims, size_t count, const model *m)
{
    for (size_t i = 0; i < count; i++)
        assert_in_range(term_evaluate(&r->pool, claims[i].subject, m), claims[i].range.least,
                        claims[i].range.most);
}

static void check_ranges_for_all_inputs(rig *r, const claimed_range *claims, size_t count)
{
    model *m = NULL;
    for (unsigned input = 0; input <= UINT16_MAX; input++) {
        model_set(&r->pool, &m, 0, (uint8_t)input);
        model_set(&r->pool, &m, 1, (uint8_t)(input >> 8));
        if (satisfies(&r->pool, r->route.constraints, m))
            check_ranges(r, claims, count, m);
    }
    model_release(&r->pool, m);
}

static void ranges_hold_every_feasible_value(void **state)
{
    (void)state;
    rig r;
    unsigned tightened = 0;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    for (unsigned round = 0; round < 200 * rounds(16); round++) {
        bool exhaustive = round % 200 < 2;
        generator g = {&r.pool, round, exhaustive ? 2 : 2 + round / 2 % 4, {0}};
        r.pool.rewrite = round % 2;
        follow_random_input(&r, &g, 1 + pick(&g, 24));
        claimed_range claims[24];
        for (unsigned i = 0; i < COUNT_OF(claims); i++) {
            term t = i < 8 ? g.recent[i] : i < 12 ? random_term(&g, 16, 2) : random_condition(&g);
            t = term_width(&r.pool, t) > 64 ? term_extract(&r.pool, t, 0, 64) : t;
            interval range = solver_range(r.tuned.solver, r.route.constraints, t);
            claims[i] = (claimed_range){t, range};
            tightened += range.most < term_range(&r.pool, t).most;
        }
        check_ranges(&r, claims, COUNT_OF(claims), r.route.model);
        if (exhaustive)
            check_ranges_for_all_inputs(&r, claims, COUNT_OF(claims));
    }
    assert_true(tightened > 1000);
    assert_int_equal(rig_stop(&r), 0);
}

/* Two routes take turns over a few conditions, so one often has the other's negation. */
static void stated_sides_are_those_of_the_route(void **state)
{
    (void)state;
    enum { CONDITIONS = 12 };
    rig r;
    tuned_solver z3;
    unsigned stated = 0;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    tuned_start(&z3, &r.pool, BACKEND_Z3, 0);
    for (unsigned round = 0; round < rounds(16); round++) {
        generator g = {&r.pool, round, 4, {0}};
        term conditions[CONDITIONS];
        choose_words(&g);
        for (unsigned i = 0; i < CONDITIONS; i++)
            conditions[i] = random_condition(&g);
        route_release(&r.pool, &r.route);
        route earlier = {0};
        for (unsigned step = 0; step < STEPS; step++) {
            term condition = conditions[pick(&g, CONDITIONS)];
            bool side;
            if (solver_finds_stated(r.tuned.solver, r.route.constraints, condition, &side)) {
                query other = {.under = r.route.constraints,
                               .known = r.route.model,
                               .condition = side ? term_not(&r.pool, condition) : condition};
                assert_int_equal(solver_check(z3.solver, &other, NULL), ANSWER_IMPOSSIBLE);
                stated++;
            }
            assert_false(solver_finds_stated(z3.solver, r.route.constraints, condition, &side));
            rig_assume(&r, pick(&g, 2) ? condition : term_not(&r.pool, condition));
            if (!pick(&g, 6)) {
                route left = r.route;
                r.route = earlier;
                earlier = left;
            }
        }
        route_release(&r.pool, &earlier);
    }
    assert_true(stated > 50);
    solver_free(z3.solver);
    assert_int_equal(rig_stop(&r), 0);
}

static void reverting_keeps_only_needed_changes(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    for (unsigned round = 0; round < 300; round++) {
        follow_random_input(&r, &(generator){&r.pool, round, VARIABLES, {0}}, 1 + round % 6);
        constraints *all = r.route.constraints;
        solver_revert(r.tuned.solver, all->earlier, all->condition, &r.route.model, NULL);
        assert_true(satisfies(&r.pool, all, r.route.model));
        for (uint32_t i = 0; i < VARIABLES; i++) {
            model *zeroed = model_share(r.route.model);
            model_set(&r.pool, &zeroed, i, 0);
            assert_true(!model_get(r.route.model, i) || !satisfies(&r.pool, all, zeroed));
            model_release(&r.pool, zeroed);
        }
    }
    assert_int_equal(rig_stop(&r), 0);
}

static void programs_have_their_paths(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * BACKEND_COUNT; i++) {
        rig r;
        assert_true(rig_start(&r, backends[i / 2], i % 2 ? STAGE_ALL : 0));
        for (const stream *s = streams; s < streams + STREAM_COUNT; s++)
            assert_int_equal(explore_stream(&r, s, s->small_size), s->small_paths);
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void sorting_needs_next_to_no_search(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    assert_int_equal(explore_stream(&r, &streams[0], 6), 720);
    const solver *s = r.tuned.solver;
    assert_true(statistic(s, "solver.sat.answers") + statistic(s, "solver.z3.answers") < 8);
    solver_clear_statistics(r.tuned.solver);
    assert_true(statistic(s, "solver.queries") == 0);
    assert_int_equal(rig_stop(&r), 0);
}

/* A brief query is limited in work, not in seconds, and still reaches the back end. */
static void transitivity_is_proved_briefly(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_MODEL));
    term first = input_word(&r.pool, 0, 2), last = first;
    for (uint32_t i = 1; i < 4; i++) {
        term next = input_word(&r.pool, 2 * i, 2);
        assert_int_equal(rig_assume(&r, term_sle(&r.pool, last, next)), ANSWER_POSSIBLE);
        last = next;
    }
    query q = {.under = r.route.constraints,
               .known = r.route.model,
               .condition = term_slt(&r.pool, last, first),
               .hopeful = true};
    assert_int_equal(solver_check(r.tuned.solver, &q, NULL), ANSWER_IMPOSSIBLE);
    assert_int_equal(rig_stop(&r), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_agree_with_z3),
        cmocka_unit_test(ranges_hold_every_feasible_value),
        cmocka_unit_test(stated_sides_are_those_of_the_route),
        cmocka_unit_test(reverting_keeps_only_needed_changes),
        cmocka_unit_test(programs_have_their_paths),
        cmocka_unit_test(sorting_needs_next_to_no_search),
        cmocka_unit_test(transitivity_is_proved_briefly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
