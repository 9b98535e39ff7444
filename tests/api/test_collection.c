/* Terms are collected between the runs of a body, and what waiting paths need must survive that. */
#include "api/fixture.h"
#include "explore/context.h"

enum { BRANCHES = 4, WASTED_STEPS = 20000 };

static uint8_t scrambled(unsigned key) { return (uint8_t)(key * 37 + 11); }

/* Each path has its own low bits of the scrambled key, and wastes terms that no other has. */
static void wasteful(sx_path *p, void *unused)
{
    (void)unused;
    sx_expr key = sx_symbol(p, "key", SX_U8);
    sx_expr mixed = sx_add(sx_mul(key, sx_lit(37)), sx_lit(11));
    unsigned low_bits = 0;
    for (unsigned bit = 0; bit < BRANCHES; bit++)
        low_bits |= (unsigned)sx_branch(p, sx_extract(mixed, bit, 1)) << bit;
    sx_expr wide = sx_zext(key, 32);
    for (unsigned step = 0; step < WASTED_STEPS; step++)
        sx_xor(wide, sx_lit(low_bits * WASTED_STEPS + step));
    sx_assert(p, sx_eq(sx_trunc(mixed, BRANCHES), sx_lit(low_bits)), "the branches hold");
}

static void waiting_paths_keep_their_constraints(void **state)
{
    sx_context *cx = *state;
    record seen = {0};
    set_options(cx, "search=bfs");
    set_callbacks(cx, recording_into(&seen));
    assert_int_equal(sx_explore(cx, wasteful, NULL), SX_PROVED);
    assert_true(cx->collections > 0);

    unsigned cases = 0;
    for (size_t i = 0; i < seen.count; i++)
        cases |= 1U << scrambled((unsigned)seen.values[i]) % (1 << BRANCHES);
    assert_int_equal(seen.count, 1 << BRANCHES);
    assert_int_equal(cases, (1U << (1 << BRANCHES)) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {api_test(waiting_paths_keep_their_constraints)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
