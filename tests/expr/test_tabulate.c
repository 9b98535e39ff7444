/* term_tabulate(), against evaluating the term for each value in turn. */
#include "common/unit.h"
#include "expr/random_terms.h"
#include "expr/tabulate.h"
#include "support/hash.h"

enum { SEEDS = 150, VARIABLES = 2 };

typedef struct {
    heap heap;
    term_pool pool;
    tabulator space;
    model *rest;
    unsigned compared;
} rig;

static void compare(rig *r, term t)
{
    const byte_function *table = term_tabulate(&r->pool, &r->space, t, 0, r->rest);
    if (!table)
        return;
    model *m = model_share(r->rest);
    for (unsigned byte = 0; byte < BYTE_VALUES; byte++) {
        assert_true(model_set(&r->pool, &m, 0, (uint8_t)byte));
        assert_int_equal(table->at[byte], term_evaluate(&r->pool, t, m));
    }
    model_release(&r->pool, m);
    r->compared++;
}

static void run_seeds(void (*try_seed)(rig *, uint64_t), unsigned least_compared)
{
    rig r = {0};
    assert_true(term_pool_init(&r.pool, &r.heap));
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        assert_true(model_set(&r.pool, &r.rest, 1, (uint8_t)hash_word(seed)));
        try_seed(&r, hash_join(1, seed));
    }
    assert_true(r.compared >= least_compared);
    model_release(&r.pool, r.rest);
    tabulator_free(&r.heap, &r.space);
    term_pool_free(&r.pool);
}

static void try_random_terms(rig *r, uint64_t random)
{
    random_terms made = {.pool = &r->pool, .random = random, .variables = VARIABLES, .widest = 64};
    random_terms_build(&made);
    for (const twin *t = made.terms; t < made.terms + made.count; t++) {
        compare(r, t->plain);
        compare(r, t->rewritten);
    }
}

static term random_table(rig *r, uint64_t *random, uint32_t variable)
{
    byte_function entries;
    uint64_t run_length = 1 + (*random = hash_word(*random)) % 40, entry = 0;
    for (unsigned i = 0; i < BYTE_VALUES; i++) {
        if ((*random = hash_word(*random)) % run_length == 0)
            entry = *random >> 61;
        entries.at[i] = entry;
    }
    return term_of_byte_function(&r->pool, &entries, term_variable(&r->pool, variable, false), 8);
}

static void try_tables(rig *r, uint64_t random)
{
    term_pool *pool = &r->pool;
    pool->rewrite = random % 4;
    term byte = term_variable(pool, 0, false), bound = term_const(pool, 8, random >> 8);
    term first = random_table(r, &random, 0), second = random_table(r, &random, 0);
    term foreign = random_table(r, &random, 1);
    term tests[] = {term_eq(pool, first, term_const(pool, 8, random % 8)),
                    term_ult(pool, term_const(pool, 8, 3), second), term_ult(pool, bound, byte),
                    term_not(pool, term_eq(pool, byte, bound)), term_ult(pool, foreign, first)};
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        term other = tests[(i + 1) % COUNT_OF(tests)];
        compare(r, term_and(pool, tests[i], other));
        compare(r, term_not(pool, term_or(pool, tests[i], other)));
        compare(r, term_ite(pool, tests[i], first, i % 2 ? second : foreign));
    }
}

static void agrees_on_random_terms(void **state)
{
    (void)state;
    run_seeds(try_random_terms, SEEDS * RANDOM_TERM_COUNT);
}

static void agrees_on_tables_and_tests_of_their_entries(void **state)
{
    (void)state;
    run_seeds(try_tables, SEEDS * 14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_on_random_terms),
        cmocka_unit_test(agrees_on_tables_and_tests_of_their_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
