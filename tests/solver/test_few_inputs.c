/* Queries on few input bytes are answered by evaluation, however hard their circuits are. */
#include "common/unit.h"
#include "solver/base/lanes.h"
#include "solver/random_conditions.h"

enum { UNWRITTEN = 3, TERMS = 3000 };

static term make_last_unwritten(term variable, void *pool)
{
    bool is_last = term_at(pool, variable)->variable == UNWRITTEN;
    return is_last ? term_variable(pool, UNWRITTEN, true) : variable;
}

static void check_lanes(rig *r, generator *g, lanes *l, const cone *c, term bit)
{
    assert_true(lanes_prepare(l, &r->pool, c));
    for (size_t i = 0; i < l->inputs.count; i++)
        for (int lane = 0; lane < LANE_COUNT; lane++)
            lanes_of(l, l->inputs.items[i])[lane] = (uint8_t)random_value(g, 8);
    lanes_run(l, &r->pool, c);
    uint64_t holds = lanes_where(l, bit << 1), doubt = lanes_in_doubt(l, &r->pool, bit << 1);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        for (size_t i = 0; i < l->inputs.count; i++)
            model_set(&r->pool, &r->route.model, term_at(&r->pool, l->inputs.items[i])->variable,
                      (uint8_t)lanes_of(l, l->inputs.items[i])[lane]);
        if (!(doubt >> lane & 1))
            model_set(&r->pool, &r->route.model, UNWRITTEN, (uint8_t)pick(g, 256));
        assert_int_equal(term_evaluate(&r->pool, bit, r->route.model), holds >> lane & 1);
    }
}

static void only_doubtful_lanes_depend_on_unwritten_bytes(void **state)
{
    (void)state;
    static const unsigned widths[] = {1, 8, 16, 32, 64, 128};
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    r.pool.rewrite = false;
    generator g = {&r.pool, 1, UNWRITTEN + 1, {0}};
    lanes l = {.tracks_doubt = true};
    cone c = {0};
    for (unsigned i = 0; i < TERMS; i++) {
        unsigned width = widths[pick(&g, COUNT_OF(widths))];
        term word = random_term(&g, width, 1 + pick(&g, 3));
        term bit = pick(&g, 4) ? term_extract(&r.pool, word, pick(&g, width), 1)
                               : term_eq(&r.pool, word, random_term(&g, width, 1));
        bit = term_substitute(&r.pool, bit, make_last_unwritten, &r.pool);
        cone_clear(&c);
        assert_true(cone_add(&r.pool, &c, bit, SIZE_MAX));
        check_lanes(&r, &g, &l, &c, bit);
    }
    cone_free(&r.heap, &c);
    lanes_free(&r.heap, &l);
    assert_int_equal(rig_stop(&r), 0);
}

/* A hash of two input bytes, with the bits `forced` set, that takes in unwritten bytes instead
 * where their product is `product`. */
static term hash_with_padding(term_pool *pool, uint64_t forced, uint64_t product)
{
    term x = term_zext(pool, input_word(pool, 0, 2), 32), padding = term_variable(pool, 2, true);
    for (uint32_t i = 3; i < 6; i++)
        padding = term_concat(pool, term_variable(pool, i, true), padding);
    term square = term_mul(pool, x, with_constant(pool, OP_ADD, x, 1));
    for (int round = 0; round < 6; round++) {
        x = with_constant(pool, OP_MUL, with_constant(pool, OP_ADD, x, 77), 0x9e3779b1);
        x = term_mul(pool, x, with_constant(pool, OP_OR, with_constant(pool, OP_LSHR, x, 15), 1));
    }
    x = with_constant(pool, OP_OR, x, forced);
    return term_ite(pool, with_constant(pool, OP_EQ, square, product), padding, x);
}

static void padding_counts_only_where_it_is_read(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_BYTES));
    term never_read = hash_with_padding(&r.pool, 0, 300 * 301 + 2);
    assert_int_equal(rig_ask(&r, with_constant(&r.pool, OP_EQ, never_read, 5)), ANSWER_IMPOSSIBLE);
    assert_true(statistic(r.tuned.solver, "solver.enumerate.answers") == 1);
    /* Evaluation must leave this to a back end; the forced bit spares it a search of the hash. */
    term read_once = hash_with_padding(&r.pool, 2, 2);
    assert_int_equal(rig_ask(&r, with_constant(&r.pool, OP_EQ, read_once, 5)), ANSWER_POSSIBLE);
    assert_int_equal(rig_stop(&r), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_doubtful_lanes_depend_on_unwritten_bytes),
        cmocka_unit_test(padding_counts_only_where_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
