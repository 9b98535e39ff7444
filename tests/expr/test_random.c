/* Random terms: rewriting keeps their values, their facts hold, and history leaves no trace. */
#include <stdlib.h>

#include "common/unit.h"
#include "expr/random_terms.h"
#include "expr/z3_oracle.h"
#include "support/hash.h"
#include "support/vector.h"

/* SYMEXE_TEST_EFFORT multiplies the number of seeds, for a longer search. */
static unsigned seeds(unsigned usual)
{
    const char *effort = getenv("SYMEXE_TEST_EFFORT");
    return effort ? usual * (unsigned)strtoul(effort, NULL, 10) : usual;
}

static void fail_on(const term_pool *pool, const twin *t, const char *complaint)
{
    char plain[2000], rewritten[2000];
    term_format(pool, t->plain, plain, sizeof plain);
    term_format(pool, t->rewritten, rewritten, sizeof rewritten);
    fail_msg("%s: %s became %s", complaint, plain, rewritten);
}

static void check_under(const random_terms *r, const model *m)
{
    for (const twin *t = r->terms; t < r->terms + r->count; t++) {
        uint64_t wanted[TERM_MAX_WORDS], got[TERM_MAX_WORDS];
        term_evaluate_words(r->pool, t->plain, m, wanted);
        term_evaluate_words(r->pool, t->rewritten, m, got);
        bool same = term_width(r->pool, t->rewritten) == t->width;
        for (unsigned i = 0; i < TERM_MAX_WORDS; i++)
            same &= wanted[i] == got[i];
        if (!same)
            fail_on(r->pool, t, "the value changed");
        term_facts f = term_at(r->pool, t->rewritten)->facts;
        if (got[0] & f.zeros || ~got[0] & f.ones || got[0] < f.range.least || got[0] > f.range.most)
            fail_on(r->pool, t, "a fact is false");
    }
}

/* With one variable the models are all that there are. */
static void compare_by_evaluation(unsigned variables, unsigned widest, unsigned seed_count)
{
    heap h = {0};
    term_pool pool;
    assert_true(term_pool_init(&pool, &h));
    model *m = NULL;
    for (unsigned seed = 0; seed < seed_count; seed++) {
        random_terms r = {.pool = &pool,
                          .random = hash_join(widest, seed),
                          .variables = variables,
                          .widest = widest};
        r.hampered = seed % 2;
        random_terms_build(&r);
        for (unsigned round = 0; round < (variables == 1 ? 256 : 32); round++) {
            for (unsigned v = 0; v < variables; v++)
                assert_true(model_set(&pool, &m, v,
                                      variables == 1 ? round : random_edgy_word(&r.random, 8)));
            check_under(&r, m);
        }
        if (seed % 16 == 0)
            term_sweep(&pool);
    }
    model_release(&pool, m);
    term_pool_free(&pool);
    assert_int_equal(h.used, 0);
}

static void values_and_facts_hold_for_all_inputs(void **state)
{
    (void)state;
    static const unsigned widths[] = {3, 6, 12, 32, 64};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        compare_by_evaluation(1, widths[i], seeds(200));
}

static void values_and_facts_hold_for_sampled_inputs(void **state)
{
    (void)state;
    static const unsigned widths[] = {2, 4, 8, 16, 32, 64, 128, 512};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        compare_by_evaluation(3, widths[i], seeds(widths[i] > 64 ? 300 : 1000));
}

static void z3_proves_the_rewriting(void **state)
{
    for (unsigned seed = 0; seed < seeds(40); seed++) {
        heap h = {0};
        term_pool pool;
        assert_true(term_pool_init(&pool, &h));
        random_terms r = {.pool = &pool, .random = seed, .variables = 3, .widest = 6};
        random_terms_build(&r);
        for (const twin *t = r.terms + 3; t < r.terms + r.count; t += 4)
            if (!oracle_proves_equal(*state, &pool, t->plain, t->rewritten))
                fail_on(&pool, t, "Z3 disagrees");
        term_pool_free(&pool);
    }
}

typedef struct {
    term_pool *pool;
    model *model;
} valuation;

static term constant_under(term variable, void *user)
{
    const valuation *context = user;
    return term_const(context->pool, 8, term_evaluate(context->pool, variable, context->model));
}

/* Substituting constants for the variables takes every operation through constant folding. */
static void evaluation_and_folding_agree_with_z3(void **state)
{
    for (unsigned seed = 0; seed < seeds(TERM_MAX_BITS); seed++) {
        heap h = {0};
        term_pool pool;
        assert_true(term_pool_init(&pool, &h));
        random_terms r = {.pool = &pool, .random = seed, .variables = 3};
        r.widest = 1 + (seed % 2 ? seed % TERM_MAX_BITS : seed % 66);
        random_terms_build(&r);
        valuation context = {&pool, NULL};
        for (unsigned v = 0; v < r.variables; v++)
            assert_true(model_set(&pool, &context.model, v, random_edgy_word(&r.random, 8)));
        for (const twin *t = r.terms + 3; t < r.terms + r.count; t += 3) {
            uint64_t words[TERM_MAX_WORDS];
            term_evaluate_words(&pool, t->plain, context.model, words);
            term value = term_const_words(&pool, t->width, words);
            assert_int_equal(term_substitute(&pool, t->plain, constant_under, &context), value);
            if (!oracle_confirms_value(*state, &pool, t->plain, context.model, value))
                fail_on(&pool, &(twin){t->plain, value, t->width}, "Z3 disagrees");
        }
        model_release(&pool, context.model);
        term_pool_free(&pool);
    }
}

/* Unknown operands of full width, which three bytes of input seldom reach. */
static void every_operation_folds_as_in_z3_at_every_width(void **state)
{
    heap h = {0};
    term_pool pool;
    assert_true(term_pool_init(&pool, &h));
    uint64_t random = 1;
    pool.rewrite = false;
    term always = term_eq(&pool, term_variable(&pool, 0, false), term_const(&pool, 8, 0));
    for (unsigned width = 1; width <= TERM_MAX_BITS; width++) {
        for (term_op op = OP_AND; op <= OP_SLT; op++) {
            term a = random_constant(&pool, &random, width);
            term b = random_constant(&pool, &random, width);
            term unfolded = term_binary(&pool, op, term_ite(&pool, always, a, b), b);
            term folded = term_binary(&pool, op, a, b);
            if (!oracle_confirms_value(*state, &pool, unfolded, NULL, folded))
                fail_on(&pool, &(twin){unfolded, folded, width}, "Z3 disagrees");
        }
        term_mark(&pool, always);
        term_sweep(&pool);
    }
    term_pool_free(&pool);
}

/* Every multiplier, so also those that are just too coarse to be a reciprocal. */
static void only_exact_reciprocals_become_quotients(void **state)
{
    (void)state;
    enum { WIDTH = 17 };
    heap h = {0};
    term_pool pool;
    assert_true(term_pool_init(&pool, &h));
    term byte = term_variable(&pool, 0, false),
         sign = term_zext(&pool, term_extract(&pool, byte, 7, 1), WIDTH);
    model *m = NULL;
    for (uint64_t multiplier = 1; multiplier < 600; multiplier++) {
        term factor = term_const(&pool, WIDTH, multiplier), quotients[2][2 * WIDTH];
        for (unsigned rewrite = 0; rewrite < 2; rewrite++) {
            pool.rewrite = rewrite;
            term product = term_mul(&pool, term_zext(&pool, byte, WIDTH), factor);
            term signed_product = term_mul(&pool, term_sext(&pool, byte, WIDTH), factor);
            for (unsigned bits = 0; bits < WIDTH; bits++) {
                term count = term_const(&pool, WIDTH, bits);
                quotients[rewrite][bits] = term_binary(&pool, OP_LSHR, product, count);
                quotients[rewrite][WIDTH + bits] =
                    term_add(&pool, term_binary(&pool, OP_ASHR, signed_product, count), sign);
            }
        }
        for (unsigned value = 0; value < 256; value++) {
            assert_true(model_set(&pool, &m, 0, value));
            for (unsigned i = 0; i < 2 * WIDTH; i++)
                assert_int_equal(term_evaluate(&pool, quotients[0][i], m),
                                 term_evaluate(&pool, quotients[1][i], m));
        }
    }
    model_release(&pool, m);
    term_pool_free(&pool);
}

static void results_do_not_depend_on_history(void **state)
{
    (void)state;
    heap h = {0};
    term_pool used;
    assert_true(term_pool_init(&used, &h));
    for (unsigned seed = 0; seed < seeds(300); seed++) {
        term_pool fresh;
        assert_true(term_pool_init(&fresh, &h));
        random_terms start = {.random = seed, .variables = 3, .widest = seed % 4 ? 32 : 128};
        random_terms wanted = start;
        wanted.pool = &fresh;
        random_terms_build(&wanted);
        for (unsigned round = 0; round < 3; round++) {
            random_terms again = start;
            again.pool = &used;
            random_terms_build(&again);
            for (unsigned i = 0; i < again.count; i++) {
                const term_node *a = term_at(&fresh, wanted.terms[i].rewritten);
                const term_node *b = term_at(&used, again.terms[i].rewritten);
                assert_int_equal(a->hash, b->hash);
                assert_memory_equal(&a->facts, &b->facts, sizeof a->facts);
            }
            if (round == 1) {
                term_mark(&used, again.terms[seed % RANDOM_TERM_COUNT].rewritten);
                term_sweep(&used);
            }
        }
        term_pool_free(&fresh);
    }
    term_pool_free(&used);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_facts_hold_for_all_inputs),
        cmocka_unit_test(values_and_facts_hold_for_sampled_inputs),
        cmocka_unit_test(z3_proves_the_rewriting),
        cmocka_unit_test(evaluation_and_folding_agree_with_z3),
        cmocka_unit_test(every_operation_folds_as_in_z3_at_every_width),
        cmocka_unit_test(only_exact_reciprocals_become_quotients),
        cmocka_unit_test(results_do_not_depend_on_history),
    };
    return cmocka_run_group_tests(tests, oracle_start, oracle_stop);
}
