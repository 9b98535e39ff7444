/* The idioms of compiled code come out as the small terms that they mean, with useful ranges. */
#include "common/unit.h"
#include "expr/notation.h"
#include "support/hash.h"
#include "support/vector.h"

typedef struct {
    heap heap;
    term_pool pool;
} fixture;

static int start(void **state)
{
    static fixture f;
    *state = &f.pool;
    return term_pool_init(&f.pool, &f.heap) ? 0 : -1;
}

static int stop(void **state)
{
    term_pool_free(*state);
    return 0;
}

static void assert_same(const term_pool *pool, const char *text, term got, term wanted)
{
    char got_text[1000], wanted_text[1000];
    term_format(pool, got, got_text, sizeof got_text);
    term_format(pool, wanted, wanted_text, sizeof wanted_text);
    if (got != wanted || !got)
        fail_msg("%s gave %s, not %s", text, got_text, wanted_text);
}

#define HTONL(v)                                                                                   \
    "(or (or (shl " v " 24) (shl (and " v " 0xff00) 8)) (or (and (lshr " v " 8) 0xff00) (lshr " v  \
    " 24)))"
#define SWAP_PAIRS(v) "(or (lshr (and " v " 0xff00ff00) 8) (shl (and " v " 0x00ff00ff) 8))"
#define OVER_65521(v) "(lshr (extract (lshr (mul (zext " v " 64) 0x80078071:64) 32:64) 0 32) 15)"
#define OVER_10(v) "(lshr (extract (mul (zext " v " 128) 0xcccccccccccccccd:128) 64 64) 3)"
#define TIMES_TENTH(v) "(mul (sext " v " 64) 0x66666667:64)"
#define SIGNED_OVER_10(v) "(sub (ashr (extract " TIMES_TENTH(v) " 32 32) 2) (ashr " v " 31))"
#define FITS(extend, v) "(eq " v " (" extend " (extract " v " 0 H)))"

static void idioms_meet_in_one_term(void **state)
{
    static const struct {
        unsigned width;
        const char *written, *meant;
    } cases[] = {
        {32, HTONL("p"), "(bswap p)"},
        {32, HTONL("(bswap x)"), "x"},
        {32, "(rotl " SWAP_PAIRS("p") " 16)", "(bswap p)"},
        {128, "(bswap (bswap p))", "p"},
        {33, "(rotr (rotl p 40) 7)", "p"},
        {32, "(or (shl p 5) (lshr p 27))", "(rotl p 5)"},
        {32, "(add (mul (zext a) 256) (zext b))", "(zext (concat a b))"},
        {32, "(ashr (shl p 24) 24)", "(sext (extract p 0 8))"},
        {64, "(concat (ashr p 63) p)", "(sext p 128)"},
        {64, "(extract (add (zext g) (zext h)) 0 32)", "(add g h)"},
        {32, "(eq (zext a) 65)", "(eq a 65:8)"},
        {32, "(slt (zext a) (zext b))", "(ult a b)"},
        {64, "(slt (sext g) (sext h))", "(slt g h)"},
        {32, "(slt 57 (sext a))", "(not (slt a 58:8))"},
        {32, "(eq (add (sext a) -48) 3)", "(eq a 51:8)"},
        {32, "(eq (sub x y) 0)", "(eq y x)"},
        {32, "(sub (add (add x 1) y) (add x 1))", "y"},
        {32, "(add (add x y) (sub 7 y))", "(add x 7)"},
        {64, "(sub (add x 9) (add x 2))", "7"},
        {64, "(sub (add 0x10000 (zext a)) 0x10000)", "(zext a)"},
        {64, "(sub (add 0x10010 (shl (zext a) 2)) 0x10000)", "(add (shl (zext a) 2) 16)"},
        {64, "(sub (add (add 0x100000000 (zext h)) y) 0x100000000)", "(add (zext h) y)"},
        {64, "(sub (add (shl x 8) (zext a)) (shl x 8))", "(zext a)"},
        {32, "(add (shl x 5) x)", "(mul x 33)"},
        {32, "(shl (add (shl p 2) p) 1)", "(mul p 10)"},
        {32, "(urem (add (zext a) 1) 65521)", "(add (zext a) 1)"},
        {32, OVER_65521("(add (zext a) 1)"), "0"},
        {32, "(sub p (mul " OVER_65521("p") " 65521))", "(urem p 65521)"},
        {64, "(sub x (shl (add (shl " OVER_10("x") " 2) " OVER_10("x") ") 1))", "(urem x 10)"},
        {32, "(sub x (mul " SIGNED_OVER_10("x") " 10))", "(srem x 10)"},
        {32,
         "(add (extract (ashr " TIMES_TENTH("p") " 34:64) 0 32) (zext (extract " TIMES_TENTH(
             "p") " 63 1)))",
         "(sdiv p 10)"},
        {64, FITS("sext", "(mul (sext a) (sext b))"), "1:1"},
        {64, FITS("sext", "(add (zext a) (zext b))"), "1:1"},
        {64, FITS("sext", "(add (zext a) -48)"), "1:1"},
        {128, FITS("zext", "(mul (zext a) (zext b))"), "1:1"},
        {128, FITS("sext", "(add (zext a) (zext b))"), "1:1"},
        {64, OVER_10("(and p 7)"), "0"},
        {64, "(extract (urem (zext x 128) (zext y 128)) 0 64)", "(urem x y)"},
        {32, "(not (eq (ite c 1 0) 0))", "c"},
        {32, "(eq (extract (ite c 1 0) 0 8) 0:8)", "(not c)"},
        {32, "(eq (and (zext c) (zext d)) 0)", "(not (and c d))"},
        {32, "(eq (and (xor (zext c) 1) 1) 0)", "c"},
        {32, "(eq (extract (or (concat h (zext c H)) (concat g (zext d H))) 0 8) 0:8)",
         "(not (or c d))"},
        {32, "(eq (ite c 7 (ite d 8 9)) 8)", "(and (not c) d)"},
        {32, "(ult (and x 15) 16)", "1:1"},
    };
    term_pool *pool = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        term got = term_from(pool, cases[i].written, cases[i].width);
        assert_same(pool, cases[i].written, got, term_from(pool, cases[i].meant, cases[i].width));
    }
}

static term join_in_any_order(term_pool *pool, const term *parts, unsigned count, uint64_t *random)
{
    if (count == 1)
        return parts[0];
    unsigned split = 1 + (unsigned)(random_next(random) % (count - 1));
    term low = join_in_any_order(pool, parts, split, random);
    return term_concat(pool, join_in_any_order(pool, parts + split, count - split, random), low);
}

static void stored_values_load_as_themselves(void **state)
{
    static const char *const values[] = {"x",
                                         "p",
                                         "(not p)",
                                         "(add x y)",
                                         "(mul x y)",
                                         "(ite c x y)",
                                         "(ite c 1 0)",
                                         "(ite c 0x1200ff 0x3400f0)",
                                         "(sext a)",
                                         "(sext c)",
                                         "(sext (add g h))",
                                         "(zext (add g h))",
                                         "(add (zext a) (zext b))",
                                         "(mul (zext a) 768)",
                                         "(add (sext g) (sext h))",
                                         "(ashr p 13)",
                                         "(shl (sext h) 3)",
                                         "(rotl p 1)",
                                         "(and p 0x0ff00ff0)",
                                         "(or (mul x 6) 1)",
                                         "(and p 0x55005555)",
                                         "(urem x 1000)",
                                         "(sext (mul (extract x 0 H) 768:H))"};
    term_pool *pool = *state;
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        for (unsigned width = 32; width <= 128; width *= 2) {
            term value = term_from(pool, values[i], width), bytes[16];
            for (unsigned byte = 0; byte < width / 8; byte++)
                bytes[byte] = term_extract(pool, value, 8 * byte, 8);
            for (unsigned round = 0; round < 20; round++)
                assert_same(pool, values[i], join_in_any_order(pool, bytes, width / 8, &random),
                            value);
        }
    }
}

static void offsets_have_tight_ranges(void **state)
{
    static const struct {
        const char *text;
        uint64_t least, most;
    } cases[] = {
        {"(add (mul (zext a) 12) 4)", 4, 3064},
        {"(sub 300 (zext a))", 45, 300},
        {"(add (sub 255 (zext a)) (zext b))", 0, 510},
        {"(add (add (zext a) 100) -50)", 50, 305},
        {"(add (sext a) 128)", 0, 255},
        {"(shl (add (sext a) 200) 1)", 144, 654},
        {"(add (mul (sext a) 6) 1000)", 232, 1762},
        {"(add (shl (sext a) 1) 256)", 0, 510},
        {"(add (srem x 10) 9)", 0, 18},
        {"(shl (urem x 10) 3)", 0, 72},
        {"(udiv (zext a) (add (zext b) 5))", 0, 51},
        {"(shl 1 (and x 7))", 1, 128},
        {"(lshr (zext a) y)", 0, 255},
        {"(ite c 8 (add (zext a) 20))", 8, 275},
        {"(sext (extract (urem x 1000) 0 32))", 0, 999},
        {"(zext (extract (mul (zext (urem x 1000) 128) 0x8000000000000001:128) 64 32))", 0, 499},
    };
    term_pool *pool = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        interval range = term_range(pool, term_from(pool, cases[i].text, 64));
        if (range.least != cases[i].least || range.most != cases[i].most)
            fail_msg("%s has the range %llu to %llu", cases[i].text,
                     (unsigned long long)range.least, (unsigned long long)range.most);
    }
}

static bool is_tag_tree(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    return node->op == OP_CONST || (node->op == OP_ITE && is_tag_tree(pool, node->operands[1]) &&
                                    is_tag_tree(pool, node->operands[2]));
}

static void pointer_tags_stay_trees(void **state)
{
    static const char *const tags[] = {"(ite c 1 0)", "(ite (not c) 0 (ite d 1 0))",
                                       "(ite c (ite d 2 3) (ite c 4 -1))"};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        assert_true(is_tag_tree(*state, term_from(*state, tags[i], 32)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idioms_meet_in_one_term),
        cmocka_unit_test(stored_values_load_as_themselves),
        cmocka_unit_test(offsets_have_tight_ranges),
        cmocka_unit_test(pointer_tags_stay_trees),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
