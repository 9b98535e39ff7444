/* Z3 proves instances of every named rule against the term as it was written. */
#include <string.h>

#include "common/unit.h"
#include "expr/notation.h"
#include "expr/rules.h"
#include "expr/z3_oracle.h"

/* Lists of widths end with zero. Z3 can prove general products and quotients at few bits only. */
static const unsigned all[] = {1, 2, 7, 32, 64, 65, 130, 0}, several[] = {5, 8, 33, 64, 72, 0},
                      to_word[] = {9, 32, 64, 0}, few[] = {4, 5, 7, 0}, bit[] = {1, 0},
                      word[] = {64, 0}, over_word[] = {65, 128, 512, 0}, half_word[] = {32, 0},
                      halves[] = {64, 96, 0}, with_bytes[] = {16, 17, 32, 64, 0};

static const struct {
    const char *rule, *text;
    const unsigned *widths;
} instances[] = {
    {"truncate-arithmetic", "(extract (sub (add (zext h) (sext g)) 5) 0 32)", halves},
    {"truncate-arithmetic", "(extract (mul (zext x 128) (zext y 128)) 0 W)", word},
    {"bit-of-choice", "(extract (ite c 6 9) 1 1)", several},
    {"bit-of-choice", "(extract (add (zext c) 3) 2 1)", several},
    {"bit-of-logic", "(extract (and (concat x c) (concat y d)) 0 1)", all},
    {"take-slices", "(extract (concat p (sext q 200)) 3 198)", several},
    {"take-slices", "(extract (extract p 1 4) 1 2)", several},
    {"take-slices", "(extract (add (zext a) (zext b)) 8 8)", with_bytes},
    {"rejoin-truncated",
     "(concat (extract (add (sext h) 9) 32 32) (extract (add (sext h) 9) 0 32))", halves},
    {"join-slices", "(concat (extract p 2 3) (extract p 0 2))", several},
    {"join-slices", "(concat (ashr p -1) p)", all},
    {"join-slices", "(concat 0:7 (extract (add (zext a) (zext b)) 0 9))", with_bytes},
    {"extend-slices", "(sext (sext x 150) 160)", all},
    {"extend-slices", "(sext (concat 1:1 x) 160)", all},
    {"extend-slices", "(sext (zext x 150) 160)", all},
    {"shift-non-negative", "(ashr (zext h) y)", several},
    {"shift-product", "(shl (mul p 5) 2)", few},
    {"shift-reciprocal", "(lshr (mul (zext a) 205) 11)", with_bytes},
    {"shift-reciprocal", "(lshr (extract (mul (zext a 80) 171:80) 8 W) 1)", with_bytes},
    {"shift-by-constant", "(shl p 3)", several},
    {"shift-by-constant", "(lshr x 3)", several},
    {"shift-by-constant", "(ashr p 1)", all},
    {"shift-by-constant", "(ashr x -1)", all},
    {"shift-by-constant", "(shl x -2)", over_word},

    {"double-negation", "(not (not x))", all},
    {"same-operands", "(and x x)", all},
    {"same-operands", "(or x x)", all},
    {"same-operands", "(xor x x)", all},
    {"opposite-operands", "(and x (not x))", all},
    {"opposite-operands", "(or x (not x))", all},
    {"opposite-operands", "(xor x (not x))", all},
    {"flip-all", "(xor x -1)", all},
    {"merge-masks", "(xor (xor p 5) 9)", several},
    {"merge-masks", "(and (and p 0x5555) 0x1111)", with_bytes},
    {"merge-masks", "(or (or p 0x5555) 0x1234)", with_bytes},
    {"select-bits", "(and x -1)", all},
    {"select-bits", "(or x 0)", all},
    {"select-bits", "(and p 22)", several},
    {"select-bits", "(or p 22)", several},
    {"select-bits", "(or (shl p 3) (and q 7))", several},
    {"select-bits", "(xor (shl p 3) (and q 7))", several},
    {"absorb", "(and x (or x y))", all},
    {"absorb", "(or x (or y x))", all},
    {"absorb", "(or x (and (not x) y))", all},
    {"absorb", "(and (not x) (and x y))", all},
    {"cancel-xor", "(xor x (xor x y))", all},
    {"cancel-xor", "(xor (xor x z) (xor x y))", all},
    {"lift-negation", "(xor (not x) y)", all},
    {"lift-negation", "(xor (not x) 6)", several},
    {"join-order", "(or (ult x y) (eq x y))", several},
    {"join-order", "(and (not (slt x 3)) (not (eq x 3)))", several},
    {"narrow-logic", "(and (zext g) (zext h))", several},
    {"narrow-logic", "(xor (zext h) -2)", several},

    {"add-zero", "(add x 0)", all},
    {"add-zero", "(sub x 0)", all},
    {"add-bits", "(add x y)", bit},
    {"add-bits", "(sub x y)", bit},
    {"subtract-constant", "(sub x 3)", several},
    {"recover-remainder", "(sub p (mul (udiv p 3) 3))", few},
    {"recover-remainder", "(sub (zext a) (mul (udiv (zext a) 10) 10))", with_bytes},
    {"round-reciprocal", "(sub (sext (extract (mul (sext a 16) 103:16) 10 6)) (ashr (sext a) -1))",
     with_bytes},
    {"round-reciprocal",
     "(add (sext (extract (mul (sext a 80) 86:80) 8 72) 80) (zext (extract a 7 1) 80))", bit},
    {"round-reciprocal", "(add (ashr (mul (sext a) 86) 8) (lshr (mul (sext a) 86) 31))", half_word},
    {"recover-remainder", "(sub p (mul (sdiv p 3) 3))", few},
    {"cancel-summand", "(sub (add x y) x)", several},
    {"cancel-summand", "(add x (sub y x))", several},
    {"cancel-summand", "(add (add (add x y) 3) (sub z x))", several},
    {"cancel-summand", "(sub x x)", several},
    {"add-disjoint", "(add (shl p 3) (and q 7))", several},
    {"subtract-disjoint", "(sub (add (shl p 3) (and q 7)) (and q 7))", few},
    {"collect-multiples", "(add x x)", to_word},
    {"collect-multiples", "(add (shl p 2) p)", few},
    {"collect-multiples", "(sub (mul p 7) (mul p 3))", to_word},
    {"negate-difference", "(sub 0 (sub x y))", several},
    {"gather-constants", "(add (add x 3) 4)", several},
    {"gather-constants", "(sub (add x 3) (sub 9 y))", several},
    {"gather-constants", "(add (sub 3 x) (sub 9 y))", several},
    {"gather-constants", "(add (concat 5:H h) x)", half_word},

    {"multiply-by-zero", "(mul x 0)", over_word},
    {"multiply-bits", "(mul x y)", bit},
    {"merge-factors", "(mul (mul x 3) 5)", several},
    {"by-minus-one", "(mul x -1)", several},
    {"by-minus-one", "(sdiv x -1)", few},
    {"by-minus-one", "(srem x -1)", several},
    {"by-minus-one", "(sdiv x -1)", bit},
    {"signed-by-one", "(sdiv x 1)", several},
    {"signed-by-one", "(srem x 1)", several},
    {"remainder-in-range", "(urem (zext a) 65521)", with_bytes},
    {"remainder-in-range", "(urem (add (zext a) 700) 600)", with_bytes},
    {"by-power-of-two", "(mul x 8)", several},
    {"by-power-of-two", "(udiv x 8)", several},
    {"by-power-of-two", "(urem x 8)", several},
    {"by-power-of-two", "(udiv x 1)", all},
    {"divide-non-negative", "(sdiv (lshr x 1) (lshr y 1))", few},
    {"divide-non-negative", "(srem (lshr x 1) (lshr y 1))", few},
    {"narrow-unsigned-division", "(udiv (zext g) (zext h))", few},
    {"narrow-unsigned-division", "(urem (zext g) (zext h))", few},
    {"narrow-unsigned-division", "(udiv (zext a) 10)", with_bytes},
    {"narrow-signed-division", "(sdiv (sext g) (sext h))", few},
    {"narrow-signed-division", "(srem (sext g) (sext h))", few},
    {"narrow-signed-division", "(sdiv (sext c) 0)", few},
    {"narrow-signed-division", "(sdiv (sext a 12) -3:12)", bit},

    {"compare-with-itself", "(eq x x)", all},
    {"compare-with-itself", "(ult x x)", all},
    {"compare-with-itself", "(slt x x)", all},
    {"compare-bits", "(eq x y)", bit},
    {"compare-bits", "(ult x y)", bit},
    {"compare-bits", "(slt x y)", bit},
    {"constant-second", "(ult 5 x)", several},
    {"constant-second", "(slt -1 x)", several},
    {"constant-second", "(ult -1 x)", over_word},
    {"compare-choice", "(eq (ite c 3 4) 4)", several},
    {"compare-choice", "(slt (neg (zext c)) 0)", several},
    {"compare-leaves", "(slt (ite c -1 (ite d 1 0)) 1)", several},
    {"compare-table", "(eq (ite c (ite d (ite (ult x y) (ite (eq y z) 5 2) 3) 4) 6) 5)", to_word},
    {"compare-table", "(ult (ite c (ite d (ite (ult x y) (ite (eq y z) 9 2) 3) 4) 6) 7)", to_word},
    {"drop-shared-bits",
     "(eq (concat a (concat b 5:3)) (concat (not a) (concat b (extract a 0 3))))", word},
    {"drop-shared-bits", "(eq (concat 3:4 (concat (extract a 0 4) b)) (concat a (not b)))", word},
    {"signed-as-unsigned", "(slt (zext g) (zext h))", several},
    {"drop-heads", "(eq (zext h) 2)", several},
    {"drop-heads", "(ult (zext g) (zext h))", several},
    {"drop-heads", "(slt (concat p x) (concat p y))", all},
    {"drop-heads", "(slt (zext h) -1)", over_word},
    {"beyond-extension", "(ult (sext a) 200)", with_bytes},
    {"beyond-extension", "(eq (sext a) 200)", with_bytes},
    {"beyond-extension", "(slt (sext a) 200)", over_word},
    {"beyond-extension", "(slt (sext a) -200)", over_word},
    {"drop-sign-copies", "(slt (sext g) (sext h))", several},
    {"drop-sign-copies", "(ult (sext g) -2)", several},
    {"drop-sign-copies", "(eq (sext g) (zext h))", several},
    {"drop-tails", "(eq (shl x 2) 12)", several},
    {"drop-tails", "(ult (shl x 2) 13)", several},
    {"drop-tails", "(slt (shl x 2) (shl y 1))", several},
    {"order-at-edge", "(ult x 1)", several},
    {"order-at-edge", "(ult x -1)", several},
    {"order-at-edge", "(ult x 0)", over_word},
    {"move-offset", "(ult (add (zext a) 1000) 1100)", with_bytes},
    {"move-offset", "(ult (add (mul (zext a) 3) -1000) -900)", with_bytes},
    {"carry-test", "(ult (add x 3) x)", several},
    {"carry-test", "(ult (add (zext a) (zext b)) (zext a))", with_bytes},
    {"zero-difference", "(eq (sub x y) 0)", several},
    {"zero-difference", "(eq (xor x y) 0)", several},
    {"invert-operation", "(eq (not x) 3)", several},
    {"invert-operation", "(eq (sub 9 x) 3)", several},
    {"invert-operation", "(eq (add x 9) 3)", several},
    {"invert-operation", "(eq (xor x 9) 3)", several},
    {"invert-operation", "(eq (mul x 7) 3)", few},
    {"overflow-test", "(eq (add (zext h) (zext g)) (zext (extract (add (zext h) (zext g)) 0 H)))",
     several},
    {"overflow-test", "(eq (sub (sext a) (sext b)) (sext (extract (sub (sext a) (sext b)) 0 9)))",
     with_bytes},
    {"equal-summands", "(eq (add x y) (sub x z))", several},
    {"equal-summands", "(eq (add x 1) x)", several},
    {"equal-images", "(eq (not x) (not y))", several},
    {"equal-images", "(eq (add x 3) (add y 3))", several},
    {"equal-images", "(eq (xor x z) (xor y z))", several},

    {"mask-as-choice", "(and (sext f) x)", several},
    {"mask-as-choice", "(and x (not (sext f)))", several},
    {"mask-as-choice", "(or (ite f x 0) (ite f 0 y))", several},
    {"mask-each-lane", "(and (not (concat h (sext f 32))) x)", word},
    {"mask-each-lane", "(or (concat h (ite f g 0:32)) x)", word},

    {"equal-arms", "(ite c x x)", all},
    {"negated-condition", "(ite (not c) x y)", all},
    {"repeated-condition", "(ite c (ite c x y) z)", all},
    {"repeated-condition", "(ite c x (ite c y z))", all},
    {"choice-as-logic", "(ite c 1 x)", bit},
    {"choice-as-logic", "(ite c 0 x)", bit},
    {"choice-as-logic", "(ite c x 1)", bit},
    {"choice-as-logic", "(ite c x 0)", bit},
    {"choice-as-logic", "(ite c c x)", bit},
    {"choice-as-logic", "(ite c x c)", bit},
    {"choice-as-logic", "(ite c x (not x))", bit},
    {"choice-as-flag", "(ite c 1 0)", several},
    {"choice-as-flag", "(ite c 0 1)", several},
    {"arms-compared", "(ite (eq x y) x y)", several},
    {"narrow-choice", "(ite c (zext h) 7)", word},
};

static void prove(oracle *o, const char *name, const char *text, unsigned width)
{
    heap h = {0};
    term_pool pool;
    assert_true(term_pool_init(&pool, &h));
    term rewritten = term_from(&pool, text, width);
    const char *applied = pool.store->last_rule ? pool.store->last_rule : "no rule";
    if (strcmp(applied, name) != 0)
        fail_msg("%s at %u bits: %s applied, not %s", text, width, applied, name);
    pool.rewrite = false;
    if (!oracle_proves_equal(o, &pool, term_from(&pool, text, width), rewritten))
        fail_msg("%s at %u bits: %s is wrong", text, width, name);
    term_pool_free(&pool);
}

static void every_instance_is_proved(void **state)
{
    for (size_t i = 0; i < COUNT_OF(instances); i++)
        for (const unsigned *width = instances[i].widths; *width; width++)
            prove(*state, instances[i].rule, instances[i].text, *width);
}

static void every_rule_has_an_instance(void **state)
{
    (void)state;
    for (term_op op = OP_NOT; op < OP_COUNT; op++) {
        for (const rule *r = rules_for(op); r->name; r++) {
            size_t i = 0;
            while (i < COUNT_OF(instances) && strcmp(instances[i].rule, r->name) != 0)
                i++;
            if (i == COUNT_OF(instances))
                fail_msg("%s has no proof", r->name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instance_is_proved),
        cmocka_unit_test(every_rule_has_an_instance),
    };
    return cmocka_run_group_tests(tests, oracle_start, oracle_stop);
}
