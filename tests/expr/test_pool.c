/* The pool as a container: identity, collection, models, depth, text, and running out of memory. */
#include <string.h>

#include "common/failing_malloc.h"
#include "common/unit.h"
#include "expr/notation.h"
#include "expr/random_terms.h"
#include "support/vector.h"

typedef struct {
    term_pool pool;
    heap heap;
} fixture;

static int start(void **state)
{
    static fixture f;
    f.heap = (heap){0};
    *state = &f.pool;
    return term_pool_init(&f.pool, &f.heap) ? 0 : -1;
}

static int stop(void **state)
{
    term_pool *pool = *state;
    const heap *h = pool->heap;
    term_pool_free(pool);
    return h->used == 0 ? 0 : -1;
}

static void nodes_say_which_variables_occur(void **state)
{
    term_pool *pool = *state;
    term input = term_variable(pool, 5, false), unwritten = term_variable(pool, 6, true);
    assert_int_not_equal(input, term_variable(pool, 5, true));
    const term_node *square = term_at(pool, term_mul(pool, input, input));
    assert_int_equal(square->variable, 5);
    assert_false(square->uninitialized);
    term sum = term_add(pool, input, unwritten);
    assert_int_equal(sum, term_add(pool, unwritten, input));
    assert_int_equal(term_at(pool, sum)->variable, VARIABLES_MANY);
    assert_true(term_at(pool, sum)->uninitialized);
    assert_int_equal(term_at(pool, TERM_TRUE)->variable, VARIABLES_NONE);
}

static void rewriting_can_be_switched_between_runs(void **state)
{
    term_pool *pool = *state;
    for (unsigned run = 0; run < 4; run++) {
        pool->rewrite = run % 2;
        term extended = term_from(pool, "(zext a)", 32);
        assert_int_equal(term_range(pool, extended).most, pool->rewrite ? 255 : UINT32_MAX);
        assert_int_equal(term_is_const(pool, term_from(pool, "(sub x x)", 32)), pool->rewrite);
        assert_int_equal(term_value(pool, term_from(pool, "(mul 6 7)", 32)), 42);
    }
}

static void a_sweep_keeps_what_is_marked_or_permanent(void **state)
{
    term_pool *pool = *state;
    term marked = term_from(pool, "(mul x -3)", 200), permanent = term_from(pool, "(udiv y 7)", 32);
    term tuple = term_tuple(pool, marked, TERM_TRUE, TERM_FALSE);
    term dropped = term_from(pool, "(mul z z)", 200);
    term_make_permanent(pool, permanent);
    term_mark(pool, tuple);
    term_sweep(pool);
    assert_int_equal(term_at(pool, dropped)->op, OP_NONE);
    assert_int_equal(term_from(pool, "(mul x -3)", 200), marked);
    assert_int_equal(term_tuple(pool, marked, TERM_TRUE, TERM_FALSE), tuple);
    term_sweep(pool);
    assert_int_equal(term_at(pool, marked)->op, OP_NONE);
    assert_int_equal(term_from(pool, "(udiv y 7)", 32), permanent);
}

static unsigned permissions;

static bool allow_while_permitted(heap *h, size_t bytes)
{
    (void)h, (void)bytes;
    return permissions && permissions--;
}

enum { CHAIN_LENGTH = 20000 };

/* Checks each link, since a wrong node from the table or the memo would have another value. */
static term build_chain(term_pool *pool, term x, uint64_t seed)
{
    term chain = x;
    uint32_t value = 0;
    for (uint32_t i = 1; i < CHAIN_LENGTH; i++) {
        uint32_t dividend = (uint32_t)(seed << 20 | i);
        chain = term_binary(pool, OP_UDIV, term_const(pool, 32, dividend), chain);
        value = value ? dividend / value : UINT32_MAX;
        if (term_evaluate(pool, chain, NULL) != value)
            fail_msg("link %u is wrong", i);
    }
    return chain;
}

static void a_sweep_may_stop_at_any_point(void **state)
{
    term_pool *pool = *state;
    term x = input_of(pool, 0, 32);
    term_make_permanent(pool, x);
    pool->heap->allows = allow_while_permitted;
    term kept = build_chain(pool, x, 1); /* with no permission for its tables to grow */
    bool whole = false;
    unsigned allowed = 0;
    for (; !whole; allowed++) {
        permissions = UINT32_MAX;
        build_chain(pool, x, 2);
        permissions = allowed;
        term_begin_marking(pool);
        term_mark(pool, kept);
        whole = term_sweep(pool);
        permissions = UINT32_MAX;
        assert_int_equal(build_chain(pool, x, 1), kept);
        build_chain(pool, x, 2);
        term_begin_marking(pool);
        term_mark(pool, kept);
        assert_true(term_sweep(pool));
    }
    assert_true(allowed > 4);
}

static void memory_stays_flat_under_collection(void **state)
{
    term_pool *pool = *state;
    term x = input_of(pool, 0, 32);
    term_make_permanent(pool, x);
    size_t settled = 0;
    for (uint64_t sweeps = 0, i = 0; sweeps < 4; i++) {
        term_mul(pool, x, term_const(pool, 32, i));
        term_const(pool, 100, i);
        if (term_pool_wants_sweep(pool, false)) {
            term_sweep(pool);
            if (++sweeps == 2)
                settled = pool->heap->used;
        }
    }
    assert_int_equal(pool->heap->used, settled);
}

static void terms_that_keep_coming_back_get_room(void **state)
{
    term_pool *pool = *state;
    for (unsigned round = 0; round < 6; round++) {
        for (uint64_t i = 0; i < 40000; i++) {
            term_const(pool, 32, i);
            if (term_pool_wants_sweep(pool, false)) {
                assert_in_range(round, 0, 3);
                term_sweep(pool);
            }
        }
    }
}

static void calls_that_make_no_node_take_bounded_memory(void **state)
{
    term_pool *pool = *state;
    for (uint64_t i = 0; i < 600; i++) {
        term small = term_zext(pool, term_variable(pool, (uint32_t)i, false), 32);
        for (uint64_t j = 0; j < 600; j++)
            assert_int_equal(term_ult(pool, small, term_const(pool, 32, 256 + j)), TERM_TRUE);
    }
    assert_in_range(pool->heap->used, 0, 2 << 20);
}

static void a_shared_model_is_copied_on_change(void **state)
{
    term_pool *pool = *state;
    term x = input_of(pool, 0, 16);
    model *first = NULL;
    assert_int_equal(term_evaluate(pool, x, first), 0);
    assert_true(model_set(pool, &first, 0, 1));
    model *second = model_share(first);
    assert_true(model_set(pool, &second, 1, 2));
    assert_int_equal(term_evaluate(pool, x, first), 0x001);
    assert_int_equal(term_evaluate(pool, x, second), 0x201);
    assert_true(model_set(pool, &second, 1, 3));
    assert_int_equal(term_evaluate(pool, x, second), 0x301);
    model_release(pool, first);
    model_release(pool, second);
}

static void extending_a_model_keeps_only_true_memories(void **state)
{
    term_pool *pool = *state;
    term x = input_of(pool, 0, 24);
    model *m = NULL;
    assert_true(model_extend(pool, &m, 0, (uint8_t[]){1}, 1));
    uint64_t stamp = m->stamp;
    assert_true(model_extend(pool, &m, 1, (uint8_t[]){2}, 1));
    assert_int_equal(m->stamp, stamp);
    assert_int_equal(term_evaluate(pool, x, m), 0x000201);
    assert_true(model_extend(pool, &m, 2, (uint8_t[]){3}, 1));
    assert_int_equal(term_evaluate(pool, x, m), 0x030201);
    model_release(pool, m);
}

static term next_variable(term variable, void *pool)
{
    return term_variable(pool, term_at(pool, variable)->variable + 1, false);
}

static void a_million_operations_need_no_deep_stack(void **state)
{
    term_pool *pool = *state;
    term byte = term_variable(pool, 0, false), x = term_zext(pool, byte, 32), t = x;
    term factor = term_const(pool, 32, 31);
    uint32_t expected = 7;
    for (unsigned i = 0; i < 250000; i++) {
        t = term_sub(pool, term_xor(pool, term_add(pool, term_mul(pool, t, factor), x), factor), x);
        expected = ((expected * 31 + 7) ^ 31) - 7;
    }
    model *m = NULL;
    assert_true(model_set(pool, &m, 0, 7));
    term_mark(pool, t);
    term_sweep(pool);
    assert_int_equal(term_evaluate(pool, t, m), expected);

    char text[10000];
    assert_in_range(term_format(pool, t, text, sizeof text), 1, sizeof text - 1);
    assert_non_null(strstr(text, "..."));

    assert_true(model_set(pool, &m, 0, 0) && model_set(pool, &m, 1, 7));
    assert_int_equal(term_evaluate(pool, term_substitute(pool, t, next_variable, pool), m),
                     expected);
    model_release(pool, m);
}

static void text_is_cut_as_snprintf_cuts_it(void **state)
{
    term_pool *pool = *state;
    term t = term_from(pool, "(add (sext (extract a 2 3)) -2)", 68);
    const char *whole = "(add (sext (extract byte0 2 3) 68) 0xffffffffffffffffe:68)";
    char text[100];
    assert_int_equal(term_format(pool, t, text, sizeof text), strlen(whole));
    assert_string_equal(text, whole);
    assert_int_equal(term_format(pool, t, text, 5), strlen(whole));
    assert_string_equal(text, "(add");
    assert_int_equal(term_format(pool, t, NULL, 0), strlen(whole));
}

static void a_missing_operand_gives_no_term(void **state)
{
    term_pool *pool = *state;
    term x = input_of(pool, 0, 16), none = TERM_NONE;
    term results[] = {term_not(pool, none),
                      term_neg(pool, none),
                      term_bswap(pool, none),
                      term_zext(pool, none, 8),
                      term_sext(pool, none, 8),
                      term_extract(pool, none, 0, 8),
                      term_rotl(pool, none, x),
                      term_rotr(pool, x, none),
                      term_ite(pool, none, x, x),
                      term_ite(pool, TERM_TRUE, x, none),
                      term_concat(pool, x, none),
                      term_ule(pool, none, x),
                      term_tuple(pool, x, x, none),
                      term_substitute(pool, none, next_variable, pool),
                      term_const(pool, term_width(pool, none), 1)};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        assert_int_equal(results[i], TERM_NONE);
    assert_int_equal(term_evaluate(pool, none, NULL), 0);
    term_mark(pool, none);
}

/* The padding moves the allocation that fails to another step of some rule. */
static bool survives_failure(unsigned seed, long allocations)
{
    heap h = {0};
    term_pool pool;
    model *m = NULL;
    long live = live_allocations();
    fail_allocation_after(allocations, seed % 2);
    if (term_pool_init(&pool, &h)) {
        for (unsigned padding = 0; padding < seed % 120; padding++)
            term_const(&pool, 63, padding);
        random_terms r = {.pool = &pool, .random = seed, .variables = 3};
        r.widest = seed % 3 ? 32 : 128;
        random_terms_build(&r);
        model_set(&pool, &m, 1, (uint8_t)seed);
        for (const twin *t = r.terms; t < r.terms + r.count; t++) {
            assert_true(h.exhausted || (t->plain && t->rewritten));
            if (t->plain && t->rewritten)
                assert_int_equal(term_evaluate(&pool, t->plain, m),
                                 term_evaluate(&pool, t->rewritten, m));
        }
        term image = term_substitute(&pool, r.terms[r.count - 1].plain, next_variable, &pool);
        assert_true(image || h.exhausted);
        term_sweep(&pool);
    }
    bool failed = stop_failing_allocations();
    assert_int_equal(failed, h.exhausted);
    model_release(&pool, m);
    term_pool_free(&pool);
    assert_int_equal(live_allocations(), live);
    return failed;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 600; seed++)
        for (long allocations = 0; survives_failure(seed, allocations);)
            allocations++;
}

#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(nodes_say_which_variables_occur),
        POOL_TEST(rewriting_can_be_switched_between_runs),
        POOL_TEST(a_sweep_keeps_what_is_marked_or_permanent),
        POOL_TEST(a_sweep_may_stop_at_any_point),
        POOL_TEST(memory_stays_flat_under_collection),
        POOL_TEST(terms_that_keep_coming_back_get_room),
        POOL_TEST(calls_that_make_no_node_take_bounded_memory),
        POOL_TEST(a_shared_model_is_copied_on_change),
        POOL_TEST(extending_a_model_keeps_only_true_memories),
        POOL_TEST(a_million_operations_need_no_deep_stack),
        POOL_TEST(text_is_cut_as_snprintf_cuts_it),
        POOL_TEST(a_missing_operand_gives_no_term),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
