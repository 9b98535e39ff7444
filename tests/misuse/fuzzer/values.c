/* The calls of expr.h and check.h, each beside its meaning in plain C. */
#include <inttypes.h>
#include <string.h>

#include "misuse/fuzzer/world.h"

static int64_t as_signed(uint64_t x, unsigned bits)
{
    return (int64_t)(x >> (bits - 1) & 1 ? x | ~mask_of(bits) : x);
}

static uint64_t magnitude(int64_t x) { return x < 0 ? -(uint64_t)x : (uint64_t)x; }
static uint64_t negated_if(bool negative, uint64_t x) { return negative ? -x : x; }

static uint64_t rotate_left(uint64_t x, uint64_t count, unsigned bits)
{
    return count % bits ? x << count % bits | x >> (bits - count % bits) : x;
}

/* `a` and `b` are the operands, `sa` and `sb` the same as signed numbers. */
#define OPERATORS(X)                                                                               \
    X(sx_add, a + b)                                                                               \
    X(sx_sub, a - b)                                                                               \
    X(sx_mul, (a * b))                                                                             \
    X(sx_udiv, b ? a / b : UINT64_MAX)                                                             \
    X(sx_urem, b ? a % b : a)                                                                      \
    X(sx_sdiv, negated_if((sa < 0) != (sb < 0), sb ? magnitude(sa) / magnitude(sb) : UINT64_MAX))  \
    X(sx_srem, sb ? negated_if(sa < 0, magnitude(sa) % magnitude(sb)) : a)                         \
    X(sx_and, (a & b))                                                                             \
    X(sx_or, a | b)                                                                                \
    X(sx_xor, a ^ b)                                                                               \
    X(sx_shl, b < bits ? a << b : 0)                                                               \
    X(sx_lshr, b < bits ? a >> b : 0)                                                              \
    X(sx_ashr, (uint64_t)(sa >> (b < bits ? b : bits - 1)))                                        \
    X(sx_rotl, rotate_left(a, b, bits))                                                            \
    X(sx_rotr, rotate_left(a, bits - b % bits, bits))
#define COMPARISONS(X)                                                                             \
    X(sx_eq, a == b)                                                                               \
    X(sx_ne, a != b)                                                                               \
    X(sx_ult, a < b)                                                                               \
    X(sx_ule, a <= b)                                                                              \
    X(sx_ugt, a > b)                                                                               \
    X(sx_uge, a >= b)                                                                              \
    X(sx_slt, sa < sb)                                                                             \
    X(sx_sle, sa <= sb)                                                                            \
    X(sx_sgt, sa > sb)                                                                             \
    X(sx_sge, sa >= sb)

typedef struct {
    const char *name;
    sx_expr (*function)(sx_expr, sx_expr);
} binary;

#define ENTRY(function, meaning) {#function, function},
#define MEANING(function, meaning) meaning,
static const binary operators[] = {OPERATORS(ENTRY)}, comparisons[] = {COMPARISONS(ENTRY)};

static uint64_t meaning_of(bool compares, size_t index, uint64_t a, uint64_t b, unsigned bits)
{
    REQUIRE(bits > 0 && bits <= 64);
    int64_t sa = as_signed(a, bits), sb = as_signed(b, bits);
    const uint64_t results[] = {OPERATORS(MEANING)}, truths[] = {COMPARISONS(MEANING)};
    return compares ? truths[index] : results[index];
}

static void apply(call *c, bool compares)
{
    size_t index = roll_die(c) % (compares ? COUNT_OF(comparisons) : COUNT_OF(operators));
    const binary *op = compares ? &comparisons[index] : &operators[index];
    value a = pick_value(c, ANY_BITS), b = pick_value_or_literal(c, a.bits);
    /* An operand in doubt may be a literal, which takes any width. */
    c->wrong &= a.from.health != UNSURE;
    announce(c, op->name);
    bool known = a.known && b.known && !c->wrong;
    give_value(c, op->function(a.expr, b.expr),
               compares       ? 1
               : a.from.owner ? a.bits
                              : b.bits,
               known, known ? meaning_of(compares, index, a.secret, b.secret, a.bits) : 0);
}

static void operate(call *c) { apply(c, false); }
static void compare(call *c) { apply(c, true); }

static void make_constant(call *c)
{
    sx_context *cx = pick_context(c);
    unsigned bits = (unsigned)pick_number(c, 1, SX_MAX_BITS);
    uint64_t words[SX_MAX_BITS / 64] = {roll_die(c), roll_die(c)};
    if (words[1] % 2) {
        write_argument(c, "%#" PRIx64, words[0]);
        announce(c, "sx_const");
        give_value(c, sx_const(cx, bits, words[0]), bits % 1024, true, words[0]);
        return;
    }
    bool is_null = is_mistake(c);
    c->wrong |= is_null;
    write_argument(c, is_null ? "NULL" : "{%#" PRIx64 ", %#" PRIx64 "}", words[0], words[1]);
    announce(c, "sx_const_words");
    give_value(c, sx_const_words(cx, bits, is_null ? NULL : words), bits % 1024, true, words[0]);
}

static void transform(call *c)
{
    uint64_t which = roll_die(c) % 3, swapped = 0;
    value x = pick_value(c, ANY_BITS);
    c->wrong |= which == 2 && x.bits % 8 && x.from.health == SOUND;
    announce(c, which == 0 ? "sx_not" : which == 1 ? "sx_neg" : "sx_bswap");
    for (unsigned at = 0; at < x.bits && at < 64; at += 8)
        swapped = swapped << 8 | (x.secret >> at & 0xff);
    const uint64_t secrets[] = {~x.secret, -x.secret, swapped};
    sx_expr (*const functions[])(sx_expr) = {sx_not, sx_neg, sx_bswap};
    give_value(c, functions[which](x.expr), x.bits, x.known, secrets[which]);
}

static void extend(call *c)
{
    bool is_signed = roll_die(c) % 2;
    value x = pick_value(c, ANY_BITS);
    unsigned bits = 64;
    if (x.bits > 64 || roll_die(c) % 4 == 3)
        bits = (unsigned)pick_number(c, x.bits, SX_MAX_BITS);
    else
        write_argument(c, "64");
    announce(c, is_signed ? "sx_sext" : "sx_zext");
    give_value(c, (is_signed ? sx_sext : sx_zext)(x.expr, bits), bits % 1024, x.known,
               is_signed && x.known ? (uint64_t)as_signed(x.secret, x.bits) : x.secret);
}

static void extract(call *c)
{
    bool truncates = roll_die(c) % 2;
    value x = pick_value(c, ANY_BITS);
    unsigned lowest = truncates ? 0 : (unsigned)pick_number(c, 0, x.bits - 1);
    unsigned bits = (unsigned)pick_number(c, 1, lowest < x.bits ? x.bits - lowest : 1);
    announce(c, truncates ? "sx_trunc" : "sx_extract");
    give_value(c, truncates ? sx_trunc(x.expr, bits) : sx_extract(x.expr, lowest, bits),
               bits % 1024, x.known, x.secret >> lowest % 64);
}

static void concatenate(call *c)
{
    value high = pick_value(c, ANY_BITS), low = pick_value(c, ANY_BITS);
    c->wrong |= high.bits + low.bits > SX_MAX_BITS;
    announce(c, "sx_concat");
    give_value(c, sx_concat(high.expr, low.expr), high.bits + low.bits, high.known && low.known,
               high.secret << low.bits % 64 | low.secret);
}

static void choose(call *c)
{
    value test = pick_value(c, 1), a = pick_value(c, ANY_BITS);
    value b = pick_value_or_literal(c, a.bits), chosen = test.secret ? a : b;
    c->wrong &= a.from.health != UNSURE;
    announce(c, "sx_ite");
    give_value(c, sx_ite(test.expr, a.expr, b.expr), a.from.owner ? a.bits : b.bits,
               test.known && chosen.known, chosen.secret);
}

static void inspect(call *c)
{
    value x = pick_value(c, ANY_BITS);
    char text[40];
    size_t room = roll_die(c) % sizeof text;
    announce(c, "sx_expr_format");
    size_t length = sx_expr_format(x.expr, room ? text : NULL, room);
    REQUIRE(!room || strlen(text) == (length < room ? length : room - 1));
    uint64_t words[SX_MAX_BITS / 64];
    if (sx_as_const_words(x.expr, words))
        REQUIRE(!c->wrong && (!x.known || words[0] == x.secret));
}

static void compute(call *c)
{
    static const size_t operator_indexes[] = {0, 0, 1, 2, 3, 4};
    bool is_checked = roll_die(c) % 4;
    sx_path *handle = is_checked ? pick_path(c, TO_CHANGE) : NULL;
    type t = pick_type(c);
    value a = pick_value(c, t.bits);
    sx_operator op = (sx_operator)pick_number(c, SX_ADD, SX_SHR);
    value b = pick_value(c, op == SX_SHL || op == SX_SHR ? ANY_BITS : t.bits);
    c->in_doubt |= c->first && c->first->odd_options;
    announce(c, is_checked ? "sx_compute" : "sx_overflows");
    if (!is_checked) {
        give_value(c, sx_overflows(t.type, a.expr, op, b.expr), 1, false, 0);
        return;
    }
    bool known = a.known && b.known && !t.is_signed && !c->wrong && op <= SX_REM;
    check_secrets(c, known, b.secret || op < SX_DIV);
    give_value(c, sx_compute(handle, t.type, a.expr, op, b.expr), t.bits, known,
               known ? meaning_of(false, operator_indexes[op], a.secret, b.secret, t.bits) : 0);
}

static void cast(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    type from = pick_type(c), to = pick_type(c);
    value x = pick_value(c, from.bits);
    bool is_checked = c->first && c->first->odd_options;
    c->in_doubt |= is_checked;
    announce(c, "sx_cast");
    check_secrets(c, !is_checked, true);
    give_value(c, sx_cast(handle, x.expr, from.type, to.type), to.bits, x.known,
               from.is_signed ? (uint64_t)as_signed(x.secret, from.bits) : x.secret);
}

const action value_actions[] = {
    {operate, 12, 24, 4}, {compare, 10, 20, 4}, {make_constant, 1, 1, 1}, {transform, 2, 3, 1},
    {extend, 3, 8, 1},    {extract, 2, 4, 1},   {concatenate, 1, 2, 1},   {choose, 2, 4, 1},
    {inspect, 1, 1, 2},   {compute, 2, 4, 0},   {cast, 1, 2, 0},          {0}};
