/* The back ends that are not complete may pass, but must never be wrong; and each must decide what
 * it is for. The oracles are brute force, Z3's bit vectors, and inputs that are known to exist. */
#include "common/failing_malloc.h"
#include "common/unit.h"
#include "solver/exhaust/exhaust.h"
#include "solver/gf2/gf2.h"
#include "solver/guess/guess.h"
#include "solver/random_arithmetic.h"
#include "solver/smt/smt.h"
#include "solver/turns.h"
#include "solver/words/words.h"
#include "support/clock.h"
#include "support/hash.h"

enum { AMPLE = 2000 * MILLISECOND };

static const struct {
    const back_end *is;
    uint64_t effort;
} partial[] = {{&exhaust_back_end, MILLISECOND},
               {&avx2_exhaust_back_end, MILLISECOND},
               {&interpreting_exhaust_back_end, MILLISECOND},
               {&guess_back_end, MILLISECOND / 20},
               {&gf2_back_end, 10L * MILLISECOND},
               {&words_back_end, 50L * MILLISECOND}};

enum { EXHAUSTIVE = 3 };

static arithmetic start(rig *r, uint64_t seed, unsigned inputs, unsigned input_bits, unsigned width)
{
    assert_true(rig_start(r, BACKEND_AUTO, seed % 2 ? STAGE_ALL : STAGE_ALL & ~STAGE_REWRITE));
    arithmetic a = {{&r->pool, hash_word(seed), 0, {0}}, inputs, input_bits, width, {0}};
    arithmetic_build(&a);
    arithmetic_choose_input(&a, &r->route.model);
    return a;
}

static void constrain(rig *r, term condition)
{
    assert_true(constraints_add(&r->heap, &r->route.constraints, condition));
}

/* Each part holds of some input, but seldom do all of the same. */
static term random_goal(rig *r, arithmetic *a)
{
    for (unsigned i = pick(&a->random, 3); i > 0; i--)
        constrain(r, arithmetic_condition(a, r->route.model));
    model *other = NULL;
    term goal = TERM_TRUE;
    for (int i = 0; i < 2; i++) {
        arithmetic_choose_input(a, &other);
        goal = term_and(&r->pool, goal, arithmetic_condition(a, other));
    }
    model_release(&r->pool, other);
    return goal;
}

static answer by_brute_force(rig *r, const arithmetic *a, term goal)
{
    for (const constraints *c = r->route.constraints; c; c = c->earlier)
        goal = term_and(&r->pool, goal, c->condition);
    model *m = NULL;
    bool found = false;
    for (uint64_t i = 0; !found && !(i >> a->inputs * a->input_bits); i++) {
        arithmetic_numbered_input(a, i, &m);
        found = term_evaluate(&r->pool, goal, m);
    }
    model_release(&r->pool, m);
    return found ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE;
}

static void expect_no_other(rig *r, term goal, answer expected, unsigned *answered)
{
    for (unsigned i = 0; i < COUNT_OF(partial); i++) {
        answer result = ask_back_end(r, partial[i].is, goal, partial[i].effort);
        assert_true(result == expected || result == ANSWER_UNDECIDED);
        answered[i] += result == expected;
    }
}

static void all_agree_with_brute_force(void **state)
{
    (void)state;
    unsigned answered[COUNT_OF(partial)] = {0}, rounds = test_rounds(100);
    for (unsigned seed = 0; seed < rounds; seed++) {
        rig r;
        arithmetic a = start(&r, seed, 2 + seed % 3 / 2, 3 + seed % 2, 3 + seed % 11);
        term goal = random_goal(&r, &a);
        expect_no_other(&r, goal, by_brute_force(&r, &a, goal), answered);
        assert_int_equal(rig_stop(&r), 0);
    }
    for (unsigned i = 0; i < COUNT_OF(partial); i++)
        assert_true(answered[i] > rounds / 8);
}

static void all_agree_with_bit_blasting(void **state)
{
    (void)state;
    unsigned answered[COUNT_OF(partial)] = {0};
    for (unsigned seed = 0; seed < test_rounds(20); seed++) {
        rig r;
        arithmetic a = start(&r, ~seed, 3, 8, 8 + seed % 3);
        term goal = random_goal(&r, &a);
        expect_no_other(&r, goal, ask_back_end(&r, &smt_back_end, goal, UNLIMITED), answered);
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void none_refutes_a_planted_input(void **state)
{
    (void)state;
    unsigned answered[COUNT_OF(partial)] = {0};
    for (unsigned seed = 0; seed < test_rounds(60); seed++) {
        rig r;
        arithmetic a = start(&r, seed, 1 + seed % 3, seed % 4 ? 32 : 64, seed % 5 ? 64 : 32);
        term goal = TERM_TRUE;
        for (int i = 0; i < 4; i++)
            goal = term_and(&r.pool, goal, arithmetic_condition(&a, r.route.model));
        route_release(&r.pool, &r.route);
        expect_no_other(&r, goal, ANSWER_POSSIBLE, answered);
        assert_int_equal(rig_stop(&r), 0);
    }
}

/* In any of the four ways to test a range with one comparison. */
static term within_five(generator *g, term word, uint64_t first)
{
    unsigned width = term_width(g->pool, word);
    term low = with_constant(g->pool, OP_ADD, word, 0 - first);
    term high = with_constant(g->pool, OP_ADD, word, 0 - first - 5);
    const term ways[] = {with_constant(g->pool, OP_ULT, low, 5),
                         term_ule(g->pool, low, term_const(g->pool, width, 4)),
                         term_ule(g->pool, term_const(g->pool, width, UINT64_MAX - 4), high),
                         term_ult(g->pool, term_const(g->pool, width, UINT64_MAX - 5), high)};
    return ways[pick(g, COUNT_OF(ways))];
}

/* Both evaluators must give every term its value, and no other, at any width. The inputs are held
 * to short ranges, which may wrap around. */
static void exhaustion_evaluates_exactly(void **state)
{
    (void)state;
    static const unsigned widths[] = {7, 16, 31, 32, 32, 33, 64, 64, 100};
    for (unsigned seed = 0; seed < test_rounds(100); seed++) {
        rig r;
        unsigned bytes = 2U << seed % 3;
        arithmetic a = start(&r, seed / 3, 2, 8 * bytes, widths[seed / 3 % COUNT_OF(widths)]);
        term_pool *pool = &r.pool;
        term is_planted = TERM_TRUE, values_hold = TERM_TRUE;
        for (unsigned i = 0; i < a.inputs; i++) {
            term word = input_word(pool, i * bytes, bytes);
            uint64_t value = term_evaluate(pool, word, r.route.model);
            constrain(&r, within_five(&a.random, word, value - pick(&a.random, 5)));
            is_planted = term_and(pool, is_planted, with_constant(pool, OP_EQ, word, value));
        }
        for (unsigned i = 0; i < ARITHMETIC_TERMS; i++) {
            uint64_t words[TERM_MAX_WORDS];
            term_evaluate_words(pool, a.terms[i], r.route.model, words);
            values_hold =
                term_and(pool, values_hold,
                         term_eq(pool, a.terms[i], term_const_words(pool, a.width, words)));
        }
        for (unsigned i = 0; i < EXHAUSTIVE; i++) {
            term right = term_and(pool, is_planted, values_hold);
            term wrong = term_and(pool, is_planted, term_not(pool, values_hold));
            assert_int_equal(ask_back_end(&r, partial[i].is, right, AMPLE), ANSWER_POSSIBLE);
            assert_int_equal(ask_back_end(&r, partial[i].is, wrong, AMPLE), ANSWER_IMPOSSIBLE);
        }
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void exhaustion_goes_on_where_it_stopped(void **state)
{
    (void)state;
    rig r;
    trial t;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    term x = input_word(&r.pool, 0, 3), cube = term_mul(&r.pool, x, term_mul(&r.pool, x, x));
    assert_true(trial_begin(&t, &r, with_constant(&r.pool, OP_EQ, cube, 0xffffff)));
    unsigned turns = 1;
    for (; exhaust_back_end.check(&t.state, &t.problem, 10000) == ANSWER_UNDECIDED; turns++)
        assert_int_equal(t.problem.budget.stopped, STOP_EFFORT);
    assert_true(turns > 1);
    assert_int_equal(term_evaluate(&r.pool, x, t.problem.candidate), 0xffffff);
    trial_end(&t);
    assert_int_equal(rig_stop(&r), 0);
}

static term xorshift(term_pool *pool, term x, unsigned count)
{
    return term_xor(pool, x, with_constant(pool, OP_LSHR, x, count));
}

static term mixed(term_pool *pool, term x, uint64_t first, uint64_t second)
{
    x = with_constant(pool, OP_MUL, xorshift(pool, x, 32), first);
    return xorshift(pool, with_constant(pool, OP_MUL, xorshift(pool, x, 32), second), 32);
}

static term crc_of(term_pool *pool, term x)
{
    for (int bit = 0; bit < 64; bit++) {
        term mask = term_neg(pool, with_constant(pool, OP_AND, x, 1));
        x = term_xor(pool, with_constant(pool, OP_LSHR, x, 1),
                     with_constant(pool, OP_AND, mask, 0xc96c5795d7870f42));
    }
    return x;
}

static term divided(term_pool *pool, term x, term y) { return term_binary(pool, OP_UDIV, x, y); }
static term modulo(term_pool *pool, term x, term y) { return term_binary(pool, OP_UREM, x, y); }

static term seventh_as_compiled(term_pool *pool, term x)
{
    term product = with_constant(pool, OP_MUL, term_zext(pool, x, 128), 0x2492492492492493);
    term high = term_extract(pool, product, 64, 64);
    term half = with_constant(pool, OP_LSHR, term_sub(pool, x, high), 1);
    return with_constant(pool, OP_LSHR, term_add(pool, half, high), 2);
}

typedef struct {
    const back_end *by;
    term condition;
    answer expected;
} claim;

enum { CLAIMS = 10 };

static void state_claims(term_pool *pool, claim claims[CLAIMS])
{
    term x = input_word(pool, 0, 8), y = input_word(pool, 8, 8), hash = mixed(pool, x, 3, 5);
    term a = term_zext(pool, input_word(pool, 16, 4), 64);
    term b = term_zext(pool, input_word(pool, 20, 4), 64);
    term m = with_constant(pool, OP_ADD, term_zext(pool, input_word(pool, 24, 3), 64), 1);
    term small = term_extract(pool, x, 0, 12);
    term reduced_first = modulo(pool, term_mul(pool, modulo(pool, a, m), modulo(pool, b, m)), m);
    const claim all[CLAIMS] = {
        {&guess_back_end, with_constant(pool, OP_EQ, term_mul(pool, x, y), 1), ANSWER_POSSIBLE},
        {&gf2_back_end, with_constant(pool, OP_EQ, hash, 0xfeedface), ANSWER_POSSIBLE},
        {&gf2_back_end, with_constant(pool, OP_EQ, crc_of(pool, x), 77), ANSWER_POSSIBLE},
        {&exhaust_back_end, with_constant(pool, OP_EQ, term_mul(pool, small, small), 2),
         ANSWER_IMPOSSIBLE},
        {&gf2_back_end, term_ne(pool, mixed(pool, hash, 0xcccccccccccccccd, 0xaaaaaaaaaaaaaaab), x),
         ANSWER_IMPOSSIBLE},
        {&words_back_end,
         term_ne(pool, seventh_as_compiled(pool, x), with_constant(pool, OP_UDIV, x, 7)),
         ANSWER_IMPOSSIBLE},
        {&words_back_end,
         term_and(pool, term_ule(pool, x, y),
                  term_ult(pool, divided(pool, y, m), divided(pool, x, m))),
         ANSWER_IMPOSSIBLE},
        {&words_back_end, term_ne(pool, reduced_first, modulo(pool, term_mul(pool, a, b), m)),
         ANSWER_IMPOSSIBLE},
        {&words_back_end, term_ne(pool, divided(pool, term_mul(pool, a, m), m), a),
         ANSWER_IMPOSSIBLE},
        {&words_back_end, with_constant(pool, OP_EQ, seventh_as_compiled(pool, x), 123456789),
         ANSWER_POSSIBLE},
    };
    for (unsigned i = 0; i < CLAIMS; i++)
        claims[i] = all[i];
}

static void each_decides_what_it_is_for(void **state)
{
    (void)state;
    rig r;
    claim claims[CLAIMS];
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    state_claims(&r.pool, claims);
    for (const claim *c = claims; c < claims + CLAIMS; c++) {
        assert_int_equal(
            ask_back_end(&r, c->by, c->condition, c->by == &guess_back_end ? 1 : AMPLE),
            c->expected);
        assert_int_equal(rig_ask(&r, c->condition), c->expected);
    }
    assert_true(statistic(r.tuned.solver, "solver.words.answers") >= 4);
    assert_true(statistic(r.tuned.solver, "solver.gf2.answers") >= 1);
    assert_int_equal(rig_stop(&r), 0);
}

static void lack_of_memory_is_survived(void **state)
{
    (void)state;
    rig r;
    claim claims[CLAIMS];
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    state_claims(&r.pool, claims);
    for (const claim *c = claims; c < claims + CLAIMS - 3; c++) {
        for (long allowed = 0, failed = true; failed; allowed++) {
            fail_allocation_after(allowed, allowed % 2);
            answer result = ask_back_end(&r, c->by, c->condition, 100L * MILLISECOND);
            failed = stop_failing_allocations();
            assert_true(result == c->expected || result == ANSWER_UNDECIDED);
            assert_int_equal(r.heap.exhausted, failed);
            r.heap.exhausted = false;
        }
    }
    assert_int_equal(rig_stop(&r), 0);
}

static void turns_follow_what_has_worked(void **state)
{
    (void)state;
    const back_end *players[] = {&smt_back_end, &gf2_back_end, &words_back_end};
    track_record record = {0};
    unsigned firsts[COUNT_OF(players)] = {0};
    for (int asked = 0; asked < 40; asked++) {
        turn_plan plan;
        turn next;
        turns_start(&plan, &record, 0);
        for (unsigned i = 0; i < COUNT_OF(players); i++)
            turns_enter(&plan, i, players[i], (turn_terms){8L * MILLISECOND, 1});
        assert_true(turns_next(&plan, UNLIMITED, &next));
        firsts[next.player]++;
        while (next.player != 2 || next.length < (asked ? 1 : 100L * MILLISECOND)) {
            turns_note_failure(&plan, &next, true);
            assert_true(turns_next(&plan, UNLIMITED, &next));
        }
        assert_true(plan.spent <= 8 * next.length);
        turns_note_answer(&plan, &next, 0);
    }
    assert_true(firsts[2] >= 30);
}

/* Who goes first after the second player has answered where the first lost one turn. */
static unsigned first_after_win(uint64_t overtime)
{
    track_record record = {0};
    turn_plan plan;
    turn next;
    turns_start(&plan, &record, 0);
    turns_enter(&plan, 0, &smt_back_end, (turn_terms){8L * MILLISECOND, 1});
    turns_enter(&plan, 1, &exhaust_back_end, (turn_terms){8L * MILLISECOND, 1});
    assert_true(turns_next(&plan, UNLIMITED, &next) && next.player == 0);
    turns_note_failure(&plan, &next, true);
    assert_true(turns_next(&plan, UNLIMITED, &next) && next.player == 1);
    turns_note_answer(&plan, &next, overtime);
    assert_true(turns_next(&plan, UNLIMITED, &next));
    return next.player;
}

static void a_slow_win_gives_no_lead(void **state)
{
    (void)state;
    assert_int_equal(first_after_win(0), 1);
    assert_int_equal(first_after_win(100L * MILLISECOND), 0);
}

static term nine_bits(term_pool *pool, uint32_t first)
{
    return term_zext(pool, term_extract(pool, input_word(pool, first, 2), 0, 9), 18);
}

/* `words` wins the first query from the circuits, and so would go first for the same client. */
static void each_client_has_its_own_record(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_WORDS));
    term_pool *pool = &r.pool;
    term a = nine_bits(pool, 0), b = nine_bits(pool, 2);
    term m = with_constant(pool, OP_ADD, nine_bits(pool, 4), 1);
    term early = modulo(pool, term_mul(pool, modulo(pool, a, m), modulo(pool, b, m)), m);
    assert_int_equal(rig_ask(&r, term_ne(pool, early, modulo(pool, term_mul(pool, a, b), m))),
                     ANSWER_IMPOSSIBLE);
    solver_serve(r.tuned.solver, 1);
    solver_clear_statistics(r.tuned.solver);
    assert_int_equal(rig_ask(&r, term_ult(pool, m, term_add(pool, a, b))), ANSWER_POSSIBLE);
    assert_int_equal(solver_hard_queries(r.tuned.solver), 1);
    assert_true(statistic(r.tuned.solver, "solver.words.answers") == 0);
    assert_int_equal(rig_stop(&r), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_agree_with_brute_force),
        cmocka_unit_test(all_agree_with_bit_blasting),
        cmocka_unit_test(none_refutes_a_planted_input),
        cmocka_unit_test(exhaustion_evaluates_exactly),
        cmocka_unit_test(exhaustion_goes_on_where_it_stopped),
        cmocka_unit_test(each_decides_what_it_is_for),
        cmocka_unit_test(lack_of_memory_is_survived),
        cmocka_unit_test(turns_follow_what_has_worked),
        cmocka_unit_test(a_slow_win_gives_no_lead),
        cmocka_unit_test(each_client_has_its_own_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
