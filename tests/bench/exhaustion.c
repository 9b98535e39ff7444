/* Times the exhaustion of 2^32 inputs beside the same expression in a C loop that was compiled for
 * this processor. Fails if it takes over twice as long. The argument, if any, names one search. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "exhaustion_loops.h"
#include "solver/exhaust/exhaust.h"
#include "solver/random_arithmetic.h"

static term xorshift(term_pool *pool, term x, unsigned count)
{
    return term_xor(pool, x, with_constant(pool, OP_LSHR, x, count));
}

static term hash(term_pool *pool, term x)
{
    term h = with_constant(pool, OP_MUL, xorshift(pool, x, 16), 0x85ebca6b);
    h = with_constant(pool, OP_MUL, xorshift(pool, h, 13), 0xc2b2ae35);
    return term_and(pool, with_constant(pool, OP_EQ, xorshift(pool, h, 16), 0),
                    term_not(pool, with_constant(pool, OP_EQ, x, 0)));
}

static term square_root(term_pool *pool, term x)
{
    term rest = x, root = term_const(pool, 32, 0);
    for (uint32_t bit = 1U << 30; bit; bit >>= 2) {
        term trial_root = with_constant(pool, OP_ADD, root, bit);
        term fits = term_neg(pool, term_zext(pool, term_ule(pool, trial_root, rest), 32));
        rest = term_sub(pool, rest, term_and(pool, trial_root, fits));
        root = term_add(pool, with_constant(pool, OP_LSHR, root, 1),
                        with_constant(pool, OP_AND, fits, bit));
    }
    return term_ult(pool, x, term_mul(pool, root, root));
}

static term wide_product(term_pool *pool, term x)
{
    term other = term_zext(pool, with_constant(pool, OP_XOR, x, 0x9e3779b9), 64);
    term mixed = xorshift(pool, term_mul(pool, term_zext(pool, x, 64), other), 29);
    return with_constant(pool, OP_EQ, with_constant(pool, OP_MUL, mixed, 0xbf58476d1ce4e5b9),
                         0xbf58476d1ce4e5b9);
}

static term division(term_pool *pool, term x)
{
    term divisor = with_constant(pool, OP_OR, with_constant(pool, OP_LSHR, x, 20), 1);
    term sum = term_add(pool, term_binary(pool, OP_UREM, x, divisor),
                        with_constant(pool, OP_UREM, x, 1000));
    return term_eq(pool, sum, with_constant(pool, OP_ADD, divisor, 999));
}

static const struct {
    const char *name;
    term (*condition)(term_pool *pool, term x);
    bool (*loop)(void);
} searches[] = {{"hash", hash, loop_hash},
                {"square-root", square_root, loop_square_root},
                {"wide-product", wide_product, loop_wide_product},
                {"division", division, loop_division}};

static double seconds_since(clock_t start) { return (double)(clock() - start) / CLOCKS_PER_SEC; }

static bool measure(unsigned index)
{
    rig r;
    bool agree = rig_start(&r, BACKEND_AUTO, STAGE_ALL);
    r.pool.rewrite = false; /* or some would be settled before any search */
    term condition = searches[index].condition(&r.pool, input_word(&r.pool, 0, 4));
    clock_t start = clock();
    agree = agree && ask_back_end(&r, &exhaust_back_end, condition, UNLIMITED) == ANSWER_IMPOSSIBLE;
    double exhaustion = seconds_since(start);
    start = clock();
    agree = !searches[index].loop() && agree;
    double loop = seconds_since(start);
    printf("%-13s exhaustion %6.2f s, C loop %6.2f s, ratio %.2f%s\n", searches[index].name,
           exhaustion, loop, exhaustion / loop, agree ? "" : ", but one found an input");
    rig_stop(&r);
    return agree && exhaustion <= 2 * loop;
}

int main(int argc, char **argv)
{
    bool all_passed = true;
    for (unsigned i = 0; i < COUNT_OF(searches); i++)
        if (argc < 2 || strcmp(argv[1], searches[i].name) == 0)
            all_passed &= measure(i);
    return !all_passed;
}
