/* Queries with floats. No back end may contradict brute force or refute an input that is known to
 * exist, and each must decide what it is for. */
#include <string.h>

#include "common/failing_malloc.h"
#include "common/unit.h"
#include "expr/float_functions.h"
#include "expr/float_operands.h"
#include "solver/exhaust/exhaust.h"
#include "solver/floats/descent.h"
#include "solver/floats/intervals.h"
#include "solver/floats/value_set.h"
#include "solver/problem/encoded.h"
#include "solver/random_arithmetic.h"
#include "support/clock.h"
#include "support/hash.h"

enum { TERM_COUNT = 8 };

static uint64_t seed = 1;

static unsigned below(unsigned count) { return (unsigned)(random_next(&seed) % count); }

static term apply(term_pool *pool, unsigned kind, unsigned target, term a, term b)
{
    return term_float(pool, (float_operation){(uint8_t)kind, .target = (uint8_t)target}, a, b, a);
}

static answer ask(rig *r, const back_end *b, term goal, uint64_t effort)
{
    if (b->floats != FLOATS_ENCODED)
        return ask_back_end(r, b, goal, effort);
    trial t;
    encoded_query *state = NULL;
    answer result =
        trial_begin(&t, r, goal) ? encoded_check(&state, b, &t.problem, effort) : ANSWER_UNDECIDED;
    if (result == ANSWER_POSSIBLE)
        assert_true(problem_verify(&t.problem) || r->heap.exhausted);
    encoded_free(state);
    trial_end(&t);
    return r->heap.exhausted ? ANSWER_UNDECIDED : result;
}

/* ---- Sets of values ---- */

static bool set_has(const value_set *s, uint64_t value)
{
    for (unsigned z = 0; z < ZONE_COUNT; z++)
        if (s->zones[z].least <= value && value <= s->zones[z].most)
            return true;
    return false;
}

/* Each operand's set has a few values, and all between those in one zone. */
static void check_sets(float_operation shape, unsigned width, void *user)
{
    enum { SAMPLES = 3 };
    term_pool *pool = user;
    for (unsigned round = 0; round < test_rounds(150) && width <= 64 && shape.target <= 64;
         round++) {
        float_operation op = shape;
        *(float_compares(op) ? &op.relations : &op.rounding) =
            (uint8_t)below(float_compares(op) ? 8 : 5);
        op.flushes_operands = !below(6);
        op.flushes_result = !below(6);
        term terms[3];
        value_set sets[3];
        word_pair samples[SAMPLES][3];
        for (unsigned k = 0; k < SAMPLES; k++)
            random_operands(&seed, op, width, samples[k]);
        uint64_t values[3][SAMPLES + 1];
        for (unsigned i = 0; i < 3; i++) {
            unsigned bits = i == 1 && op.kind == FLOAT_SCALE ? SCALE_BITS : width,
                     count = 1 + below(SAMPLES);
            terms[i] = term_extract(pool, input_word(pool, 8 * i, 8), 0, bits);
            sets[i] = set_empty();
            for (unsigned k = 0; k < SAMPLES; k++) {
                values[i][k] = samples[k % count][i].low & low_mask(bits);
                set_add_range(&sets[i], bits, (interval){values[i][k], values[i][k]});
            }
            uint64_t between = values[i][0] / 2 + values[i][1] / 2;
            values[i][SAMPLES] = set_has(&sets[i], between) ? between : values[i][0];
        }
        const term_node *node = term_at(pool, term_float(pool, op, terms[0], terms[1], terms[2]));
        const value_set *in[3] = {&sets[0], &sets[1], &sets[2]};
        value_set results = set_after(pool, node, in);
        for (unsigned k = 0; k < 1U << 2 * node->arity; k++) {
            uint64_t a = values[0][k % 4], b = values[1][k / 4 % 4], c = values[2][k / 16];
            uint64_t result = node_apply(pool, node, a, b, c);
            if (!set_has(&results, result))
                fail_msg("%s %#x of %#llx and %#llx is outside its set", float_name(op),
                         float_pack(op), (unsigned long long)a, (unsigned long long)b);
            for (unsigned i = 0; i < 2 && float_compares(op); i++) {
                value_set narrowed = set_where(pool, node, result, i, in);
                assert_true(set_has(&narrowed, i ? b : a));
            }
        }
    }
}

static void sets_hold_every_result(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    r.pool.rewrite = false;
    for_each_float_shape(check_sets, &r.pool);
    assert_int_equal(rig_stop(&r), 0);
}

/* ---- Random queries ---- */

static term random_step(term_pool *pool, term a, term b, bool with_functions)
{
    static const uint8_t kinds[] = {FLOAT_ADD,        FLOAT_SUBTRACT,    FLOAT_MULTIPLY,
                                    FLOAT_DIVIDE,     FLOAT_SQUARE_ROOT, FLOAT_FUSED,
                                    FLOAT_TO_INTEGRAL};
    unsigned width = term_width(pool, a), other = width == 32 ? 64 : 32;
    float_operation op = {kinds[below(COUNT_OF(kinds))], below(3) ? 0 : (uint8_t)below(4),
                          .target = (uint8_t)width};
    switch (below(12)) {
    case 0:
        return with_constant(pool, OP_XOR, a, sign_bit(width));
    case 1:
        return with_constant(pool, OP_AND, a, low_mask(width - 1));
    case 2:
        return term_ite(pool, term_float_compare(pool, below(16), a, b), a, b);
    case 3:
        op = (float_operation){FLOAT_TO_SIGNED, below(2) ? ROUND_TO_ZERO : ROUND_TO_EVEN,
                               .target = below(2) ? 32 : 64};
        a = with_constant(pool, OP_ADD, term_float(pool, op, a, 0, 0), below(3));
        return apply(pool, FLOAT_FROM_SIGNED + below(2), width, a, 0);
    case 4:
        return apply(pool, FLOAT_CONVERT, width, apply(pool, FLOAT_CONVERT, other, a, 0), 0);
    case 5:
        return with_functions && width >= 32 ? apply(pool, FUNCTION_sin, width, a, 0) : a;
    default:
        return term_float(pool, op, a, b, a);
    }
}

static void choose_input(rig *r, unsigned bits, model **m)
{
    for (unsigned i = 0; i < 2; i++) {
        uint64_t value = random_float(&seed, bits, pair_from(0)).low;
        for (unsigned k = 0; 8 * k < bits; k++)
            model_set(&r->pool, m, i * bits / 8 + k, (uint8_t)(value >> 8 * k));
    }
}

/* Holds under `m`, often only just. */
static term float_condition(rig *r, const term *terms, const model *m)
{
    term_pool *pool = &r->pool;
    term a = terms[below(TERM_COUNT)], b = terms[below(TERM_COUNT)];
    if (below(3))
        b = term_const(pool, term_width(pool, a), term_evaluate(pool, a, m) + below(3) - 1);
    term test = below(5) ? term_float_compare(pool, 1 + below(14), a, b) : term_slt(pool, a, b);
    return term_evaluate(pool, test, m) ? test : term_not(pool, test);
}

/* Over two floats of `bits`, which are converted to `width`. With `is_planted` it has a model. */
static term random_query(rig *r, unsigned bits, unsigned width, bool is_planted,
                         bool with_functions)
{
    term_pool *pool = &r->pool;
    term terms[TERM_COUNT], goal = TERM_TRUE;
    for (unsigned i = 0; i < TERM_COUNT; i++) {
        if (i >= 2) {
            term constant = term_const(pool, width, random_float(&seed, width, pair_from(0)).low);
            term a = terms[below(i)];
            terms[i] = random_step(pool, a, below(3) ? terms[below(i)] : constant, with_functions);
            continue;
        }
        terms[i] = input_word(pool, i * bits / 8, bits / 8);
        terms[i] = bits == width ? terms[i] : apply(pool, FLOAT_CONVERT, width, terms[i], 0);
    }
    choose_input(r, bits, &r->route.model);
    model *other = NULL;
    for (unsigned i = 0; i < 3; i++) {
        if (!is_planted || i == 0)
            choose_input(r, bits, &other);
        goal = term_and(pool, goal, float_condition(r, terms, other));
    }
    term on_path = float_condition(r, terms, r->route.model);
    if (!is_planted || term_evaluate(pool, on_path, other))
        assert_true(constraints_add(&r->heap, &r->route.constraints, on_path));
    model_release(pool, other);
    return goal;
}

static answer by_brute_force(rig *r, term goal)
{
    if (r->route.constraints)
        goal = term_and(&r->pool, goal, r->route.constraints->condition);
    model *m = NULL;
    bool found = false;
    for (unsigned i = 0; !found && i <= UINT16_MAX; i++) {
        model_set(&r->pool, &m, 0, (uint8_t)i);
        model_set(&r->pool, &m, 1, (uint8_t)(i >> 8));
        found = term_evaluate(&r->pool, goal, m);
    }
    model_release(&r->pool, m);
    return found ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE;
}

static const back_end *const partial[] = {&intervals_back_end, &descent_back_end, &exhaust_back_end,
                                          &avx2_exhaust_back_end, &interpreting_exhaust_back_end};

static void all_agree_with_brute_force(void **state)
{
    (void)state;
    static const unsigned widths[] = {8, 32, 64};
    unsigned answered[COUNT_OF(partial)] = {0}, refuted = 0, rounds = test_rounds(45);
    for (unsigned round = 0; round < rounds; round++) {
        rig r;
        unsigned width = widths[round % 3];
        assert_true(rig_start(&r, width == 8 ? backends[round / 3 % BACKEND_COUNT] : BACKEND_AUTO,
                              width == 8 ? STAGE_REWRITE : STAGE_ALL));
        term goal = random_query(&r, 8, width, false, round % 4 == 0);
        answer expected = by_brute_force(&r, goal);
        refuted += expected == ANSWER_IMPOSSIBLE;
        for (unsigned i = 0; i < COUNT_OF(partial) && !term_is_const(&r.pool, goal); i++) {
            answer result = ask(&r, partial[i], goal, 2L * MILLISECOND);
            assert_true(result == expected || result == ANSWER_UNDECIDED);
            answered[i] += result == expected;
        }
        assert_int_equal(rig_ask(&r, goal), expected);
        assert_true(statistic(r.tuned.solver, "solver.rejected") == 0);
        assert_int_equal(rig_stop(&r), 0);
    }
    assert_in_range(refuted, 1, rounds - 1);
    for (unsigned i = 0; i < COUNT_OF(partial); i++)
        assert_true(answered[i] > rounds / 4);
}

/* With the input fixed, a circuit only has to propagate. It must then agree with evaluation. */
static void encoded_queries_keep_their_models(void **state)
{
    (void)state;
    for (unsigned round = 0; round < test_rounds(16); round++) {
        rig r;
        assert_true(rig_start(&r, backends[BACKEND_COUNT - 1], STAGE_REWRITE));
        term goal = random_query(&r, 32, 32, true, true);
        term input = input_word(&r.pool, 0, 8);
        goal = term_evaluate(&r.pool, goal, r.route.model) ? goal : term_not(&r.pool, goal);
        term fixed =
            with_constant(&r.pool, OP_EQ, input, term_evaluate(&r.pool, input, r.route.model));
        assert_true(constraints_add(&r.heap, &r.route.constraints, fixed));
        assert_int_equal(rig_ask(&r, goal), ANSWER_POSSIBLE);
        assert_int_equal(rig_ask(&r, term_not(&r.pool, goal)), ANSWER_IMPOSSIBLE);
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void intervals_refute_no_planted_input(void **state)
{
    (void)state;
    unsigned found = 0, rounds = test_rounds(300);
    for (unsigned round = 0; round < rounds; round++) {
        rig r;
        assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
        term goal = random_query(&r, 32 << round % 2, 32 << round / 2 % 2, true, true);
        answer result = ask(&r, &intervals_back_end, goal, MILLISECOND / 2);
        assert_int_not_equal(result, ANSWER_IMPOSSIBLE);
        found += result == ANSWER_POSSIBLE;
        assert_int_equal(rig_stop(&r), 0);
    }
    assert_true(found > rounds / 4);
}

/* The inputs are kept to small ranges, in which enclosures and order have much to say. */
static void no_input_falls_outside_an_enclosure_or_an_order(void **state)
{
    (void)state;
    for (unsigned round = 0; round < test_rounds(1500); round++) {
        rig r;
        assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
        term_pool *pool = &r.pool;
        unsigned width = 8U << round % 4;
        uint64_t unit = UINT64_C(1) << (float_format_of(width).precision - 1),
                 one = float_infinity(width) >> 1 & ~(unit - 1);
        term terms[TERM_COUNT], goal = TERM_TRUE;
        model *m = NULL;
        for (unsigned i = 0; i < 2; i++) {
            uint64_t value = (one + random_next(&seed) % (4 * unit) - 2 * unit) |
                             (below(4) ? 0 : sign_bit(width));
            value = below(8) ? value : random_float(&seed, width, pair_from(0)).low;
            for (unsigned k = 0; 8 * k < width; k++)
                model_set(pool, &m, 8 * i + k, (uint8_t)(value >> 8 * k));
            terms[i] = input_word(pool, 8 * i, width / 8);
            for (int side = -1; side <= 1; side += 2) {
                uint64_t end =
                    value + (uint64_t)side * (random_next(&seed) & low_mask(below(width - 3)));
                term test =
                    term_float_compare(pool, IS_LESS, terms[i], term_const(pool, width, end));
                test = term_evaluate(pool, test, m)
                           ? test
                           : term_float_compare(pool, IS_GREATER | IS_EQUAL, terms[i],
                                                term_const(pool, width, end));
                goal = term_evaluate(pool, test, m) ? term_and(pool, goal, test) : goal;
            }
        }
        /* Half the terms repeat the step before on other operands. */
        for (unsigned i = 2; i < TERM_COUNT; i += 2) {
            term shared =
                below(2) ? terms[below(i)] : term_const(pool, width, one + below(3) * unit - unit);
            uint64_t before = seed;
            for (unsigned k = 0; k < 2; k++) {
                seed = before;
                terms[i + k] = random_step(pool, terms[i - 2 + k], shared, false);
            }
        }
        for (unsigned i = 0; i < 6; i++)
            goal = term_and(pool, goal, float_condition(&r, terms, m));
        assert_int_not_equal(ask(&r, &intervals_back_end, goal, MILLISECOND / 20),
                             ANSWER_IMPOSSIBLE);
        model_release(pool, m);
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void comparisons_bound_a_floats_bits(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 7 * 256; i++) {
        rig r;
        assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
        term x = input_word(&r.pool, 0, 1);
        float_operation op = {FLOAT_COMPARE, .relations = 1 + i / 256, .target = 8};
        term test = term_float(&r.pool, op, x, term_const(&r.pool, 8, i % 256), 0);
        assert_true(constraints_add(&r.heap, &r.route.constraints, test));
        r.tuned.options.solver_stages &= ~(uint64_t)STAGE_BYTES;
        interval range = solver_range(r.tuned.solver, r.route.constraints, x);
        for (uint64_t value = 0; value < 256; value++)
            if (float_apply_narrow(op, 8, value, i % 256, 0))
                assert_in_range(value, range.least, range.most);
        assert_int_equal(rig_stop(&r), 0);
    }
}

/* ---- What each is for ---- */

static term number(term_pool *pool, double x)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof x);
    return term_const(pool, 64, bits);
}

static term within(term_pool *pool, term x, double least, double limit)
{
    term above = term_float_compare(pool, IS_GREATER | IS_EQUAL, x, number(pool, least));
    return term_and(pool, above, term_float_compare(pool, IS_LESS, x, number(pool, limit)));
}

typedef struct {
    const back_end *by; /* NULL for the whole solver */
    term condition;
    answer expected;
} claim;

enum { CLAIMS = 10 };

static void state_claims(term_pool *pool, claim claims[CLAIMS])
{
    term x = input_word(pool, 0, 8), y = input_word(pool, 8, 8),
         sine = apply(pool, FUNCTION_sin, 64, x, 0);
    term product = apply(pool, FLOAT_MULTIPLY, 64, x, y);
    term both = term_and(pool, within(pool, x, 0, 1), within(pool, y, -0.0, 100));
    term small = apply(pool, FLOAT_FROM_SIGNED, 64, input_word(pool, 0, 2), 0);
    term root =
        apply(pool, FLOAT_SQUARE_ROOT, 64, apply(pool, FLOAT_MULTIPLY, 64, small, small), 0);
    term sines_differ = term_ne(pool, sine, apply(pool, FUNCTION_sin, 64, y, 0));
    term step = term_ite(pool, term_ult(pool, x, y), number(pool, 1), number(pool, 2));
    term scaled[2] = {apply(pool, FLOAT_MULTIPLY, 64, x, number(pool, 0.1)),
                      apply(pool, FLOAT_MULTIPLY, 64, y, number(pool, 0.1))};
    term reversed = term_float_compare(pool, IS_GREATER, scaled[0], scaled[1]);
    term drift = apply(pool, FLOAT_SUBTRACT, 64,
                       apply(pool, FLOAT_DIVIDE, 64, scaled[1], number(pool, 0.1)), y);
    term waves[2] = {product, apply(pool, FLOAT_MULTIPLY, 64, y, x)};
    for (unsigned i = 0; i < 2; i++) {
        term size = with_constant(pool, OP_AND, waves[i], INT64_MAX);
        term wave =
            with_constant(pool, OP_XOR, apply(pool, FUNCTION_sin, 64, size, 0), sign_bit(64));
        waves[i] = apply(pool, FLOAT_DIVIDE, 64, wave, x);
    }
    const claim all[CLAIMS] = {
        {&intervals_back_end, term_and(pool, both, term_not(pool, within(pool, product, 0, 100))),
         ANSWER_IMPOSSIBLE},
        {&descent_back_end, within(pool, sine, 0.479, 0.4790001), ANSWER_POSSIBLE},
        {&exhaust_back_end, term_float_compare(pool, IS_LESS, root, small), ANSWER_IMPOSSIBLE},
        {NULL, term_and(pool, term_eq(pool, x, y), sines_differ), ANSWER_IMPOSSIBLE},
        {NULL, within(pool, apply(pool, FUNCTION_sin, 64, step, 0), 0, 0.8), ANSWER_IMPOSSIBLE},
        {NULL, term_float_compare(pool, IS_LESS, product, apply(pool, FLOAT_MULTIPLY, 64, y, x)),
         ANSWER_IMPOSSIBLE},
        {&intervals_back_end, term_and(pool, term_float_compare(pool, IS_LESS, x, y), reversed),
         ANSWER_IMPOSSIBLE},
        {&intervals_back_end,
         term_and(pool, both, term_not(pool, within(pool, drift, -1e-11, 1e-11))),
         ANSWER_IMPOSSIBLE},
        {NULL, term_not(pool, term_floats_within(pool, waves[0], waves[1], 0)), ANSWER_IMPOSSIBLE},
        {NULL, within(pool, sine, 2, 3), ANSWER_UNDECIDED},
    };
    memcpy(claims, all, sizeof all);
}

static answer ask_claim(rig *r, const claim *c)
{
    return c->by ? ask(r, c->by, c->condition, 20L * MILLISECOND) : rig_ask(r, c->condition);
}

static void each_decides_what_it_is_for(void **state)
{
    (void)state;
    rig r;
    claim claims[CLAIMS];
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    state_claims(&r.pool, claims);
    for (unsigned i = 0; i < CLAIMS; i++)
        if (ask_claim(&r, &claims[i]) != claims[i].expected)
            fail_msg("claim %u", i);
    assert_non_null(strstr(solver_undecided_reason(r.tuned.solver), "sin, pow"));
    assert_int_equal(rig_stop(&r), 0);
}

static void lack_of_memory_is_survived(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 4; i++) {
        for (long allowed = 0, failed = true; failed; allowed += 1 + allowed / 16) {
            rig r;
            claim claims[CLAIMS];
            assert_true(rig_start(&r, BACKEND_AUTO, STAGE_REWRITE | STAGE_SLICE));
            state_claims(&r.pool, claims);
            fail_allocation_after(allowed, allowed % 2);
            answer result = ask_claim(&r, &claims[i]);
            failed = stop_failing_allocations();
            assert_true(result == claims[i].expected || (failed && result == ANSWER_UNDECIDED));
            assert_int_equal(rig_stop(&r), 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_hold_every_result),
        cmocka_unit_test(all_agree_with_brute_force),
        cmocka_unit_test(encoded_queries_keep_their_models),
        cmocka_unit_test(intervals_refute_no_planted_input),
        cmocka_unit_test(no_input_falls_outside_an_enclosure_or_an_order),
        cmocka_unit_test(comparisons_bound_a_floats_bits),
        cmocka_unit_test(each_decides_what_it_is_for),
        cmocka_unit_test(lack_of_memory_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
