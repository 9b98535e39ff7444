/* The public functions of expr.h. */
#include <inttypes.h>
#include <string.h>

#include "api/call.h"

static term_pool *pool_of(const call *c) { return &c->cx->shared.pool; }

static bool check_width(call *c, unsigned bits, unsigned least, unsigned most)
{
    if (bits < least || bits > most)
        call_fail(c, SX_ERROR_ARGUMENT, "a width of %u bits is not from %u to %u%s", bits, least,
                  most, bits >= SX_VOID && bits <= LAST_TYPE ? "; this takes no sx_type" : "");
    return call_ok(c);
}

sx_expr sx_const(sx_context *cx, unsigned bits, uint64_t value)
{
    call c = call_on_context(__func__, cx);
    bool ok = check_width(&c, bits, 1, SX_MAX_BITS);
    return call_wrap(&c, ok ? term_const(pool_of(&c), bits, value) : TERM_NONE);
}

sx_expr sx_const_words(sx_context *cx, unsigned bits, const uint64_t *words)
{
    call c = call_on_context(__func__, cx);
    if (!words)
        call_fail(&c, SX_ERROR_ARGUMENT, "the words are null");
    if (!words || !check_width(&c, bits, 1, SX_MAX_BITS))
        return call_wrap(&c, TERM_NONE);
    uint64_t all[TERM_MAX_WORDS] = {0};
    memcpy(all, words, (bits + 63) / 64 * sizeof *words);
    return call_wrap(&c, term_const_words(pool_of(&c), bits, all));
}

sx_expr sx_lit(int64_t value) { return literal_handle(value); }

/* For the calls that only look at a value. TERM_NONE for a literal. */
static term inspect(const char *name, sx_expr x)
{
    if (is_literal(x))
        return TERM_NONE;
    call c = call_on_values(name, &x, 1);
    return call_value(&c, x, ANY_WIDTH, FIT_EITHER, "the value");
}

unsigned sx_width(sx_expr x)
{
    term t = inspect(__func__, x);
    return t ? term_width(&expr_context(x)->shared.pool, t) : 0;
}

/* Returns how many words a constant has; 0 for anything else. */
static size_t constant_words(const char *name, sx_expr x, uint64_t words[TERM_MAX_WORDS])
{
    term t = inspect(name, x);
    if (!t)
        return 0;
    sx_context *cx = expr_context(x);
    if (!term_is_const(&cx->shared.pool, t)) {
        cx->terms_inspected |= !cx->shared.in_callback;
        return 0;
    }
    term_words(&cx->shared.pool, t, words);
    return (term_width(&cx->shared.pool, t) + 63) / 64;
}

bool sx_as_const(sx_expr x, uint64_t *value)
{
    uint64_t words[TERM_MAX_WORDS] = {x.id_};
    size_t count = is_literal(x) ? 1 : constant_words(__func__, x, words);
    while (count > 1 && words[count - 1] == 0)
        count--;
    if (count == 1 && value)
        *value = words[0];
    return count == 1;
}

bool sx_as_const_words(sx_expr x, uint64_t *words)
{
    uint64_t all[TERM_MAX_WORDS];
    size_t count = constant_words(__func__, x, all);
    if (count && words)
        memcpy(words, all, count * sizeof *all);
    return count > 0;
}

size_t sx_expr_format(sx_expr x, char *buffer, size_t size)
{
    size = buffer ? size : 0;
    if (is_literal(x))
        return (size_t)snprintf(buffer, size, "%" PRId64, (int64_t)x.id_);
    term t = inspect(__func__, x);
    if (!t)
        return (size_t)snprintf(buffer, size, "poison");
    size_t length = term_format(&expr_context(x)->shared.pool, t, buffer, size);
    context_out_of_memory(expr_context(x), __func__);
    return length;
}

typedef struct {
    term_op op;
    literal_fit first, second;
    bool swapped, negated;
    term (*build)(term_pool *pool, term a, term b); /* where there is no `op` */
} binary_form;

static sx_expr binary(const char *name, binary_form form, sx_expr a, sx_expr b)
{
    call c = call_on_values(name, (sx_expr[]){a, b}, 2);
    unsigned width = form.op == OP_CONCAT ? ANY_WIDTH : common_width(a, b);
    term first = call_value(&c, a, width, form.first, "the first operand");
    term second = call_value(&c, b, width, form.second, "the second operand");
    if (c.failed)
        return call_wrap(&c, TERM_NONE);
    term_pool *pool = pool_of(&c);
    if (form.op == OP_CONCAT &&
        !check_width(&c, term_width(pool, first) + term_width(pool, second), 1, SX_MAX_BITS))
        return call_wrap(&c, TERM_NONE);
    term result = form.build     ? form.build(pool, first, second)
                  : form.swapped ? term_binary(pool, form.op, second, first)
                                 : term_binary(pool, form.op, first, second);
    return call_wrap(&c, form.negated ? term_not(pool, result) : result);
}

#define BINARY(name, ...)                                                                          \
    sx_expr name(sx_expr a, sx_expr b) { return binary(#name, (binary_form){__VA_ARGS__}, a, b); }
#define UNSIGNED .first = FIT_UNSIGNED, .second = FIT_UNSIGNED
#define SIGNED .first = FIT_SIGNED, .second = FIT_SIGNED

BINARY(sx_add, .op = OP_ADD)
BINARY(sx_sub, .op = OP_SUB)
BINARY(sx_mul, .op = OP_MUL)
BINARY(sx_udiv, .op = OP_UDIV, UNSIGNED)
BINARY(sx_urem, .op = OP_UREM, UNSIGNED)
BINARY(sx_sdiv, .op = OP_SDIV, SIGNED)
BINARY(sx_srem, .op = OP_SREM, SIGNED)
BINARY(sx_and, .op = OP_AND)
BINARY(sx_or, .op = OP_OR)
BINARY(sx_xor, .op = OP_XOR)
BINARY(sx_shl, .op = OP_SHL, .second = FIT_UNSIGNED)
BINARY(sx_lshr, .op = OP_LSHR, UNSIGNED)
BINARY(sx_ashr, .op = OP_ASHR, .first = FIT_SIGNED, .second = FIT_UNSIGNED)
BINARY(sx_rotl, .build = term_rotl, .second = FIT_UNSIGNED)
BINARY(sx_rotr, .build = term_rotr, .second = FIT_UNSIGNED)
BINARY(sx_eq, .op = OP_EQ)
BINARY(sx_ne, .op = OP_EQ, .negated = true)
BINARY(sx_ult, .op = OP_ULT, UNSIGNED)
BINARY(sx_ule, .op = OP_ULT, UNSIGNED, .swapped = true, .negated = true)
BINARY(sx_ugt, .op = OP_ULT, UNSIGNED, .swapped = true)
BINARY(sx_uge, .op = OP_ULT, UNSIGNED, .negated = true)
BINARY(sx_slt, .op = OP_SLT, SIGNED)
BINARY(sx_sle, .op = OP_SLT, SIGNED, .swapped = true, .negated = true)
BINARY(sx_sgt, .op = OP_SLT, SIGNED, .swapped = true)
BINARY(sx_sge, .op = OP_SLT, SIGNED, .negated = true)
BINARY(sx_concat, .op = OP_CONCAT)

/* A call with one operand. */
typedef struct {
    call call;
    term operand;
    unsigned width;
} unary_call;

static unary_call call_on_value(const char *name, sx_expr x)
{
    unary_call u = {.call = call_on_values(name, &x, 1)};
    u.operand = call_value(&u.call, x, ANY_WIDTH, FIT_EITHER, "the operand");
    u.width = u.call.failed ? 0 : term_width(pool_of(&u.call), u.operand);
    return u;
}

static sx_expr apply(unary_call *u, term (*build)(term_pool *, term))
{
    return call_wrap(&u->call, u->call.failed ? TERM_NONE : build(pool_of(&u->call), u->operand));
}

sx_expr sx_neg(sx_expr x)
{
    unary_call u = call_on_value(__func__, x);
    return apply(&u, term_neg);
}

sx_expr sx_not(sx_expr x)
{
    unary_call u = call_on_value(__func__, x);
    return apply(&u, term_not);
}

sx_expr sx_bswap(sx_expr x)
{
    unary_call u = call_on_value(__func__, x);
    if (u.width % 8)
        call_fail(&u.call, SX_ERROR_ARGUMENT, "%u bits are not whole bytes", u.width);
    return apply(&u, term_bswap);
}

sx_expr sx_ite(sx_expr condition, sx_expr then, sx_expr otherwise)
{
    call c = call_on_values(__func__, (sx_expr[]){condition, then, otherwise}, 3);
    unsigned width = common_width(then, otherwise);
    term test = call_condition(&c, condition);
    term first = call_value(&c, then, width, FIT_EITHER, "the first choice");
    term second = call_value(&c, otherwise, width, FIT_EITHER, "the second choice");
    return call_wrap(&c, c.failed ? TERM_NONE : term_ite(pool_of(&c), test, first, second));
}

static sx_expr extend(const char *name, term (*build)(term_pool *, term, unsigned), sx_expr x,
                      unsigned bits)
{
    unary_call u = call_on_value(name, x);
    bool ok = check_width(&u.call, bits, u.width, SX_MAX_BITS);
    return call_wrap(&u.call, ok ? build(pool_of(&u.call), u.operand, bits) : TERM_NONE);
}

sx_expr sx_zext(sx_expr x, unsigned bits) { return extend(__func__, term_zext, x, bits); }
sx_expr sx_sext(sx_expr x, unsigned bits) { return extend(__func__, term_sext, x, bits); }

static sx_expr extract(const char *name, sx_expr x, unsigned lowest_bit, unsigned bits)
{
    unary_call u = call_on_value(name, x);
    if (lowest_bit >= u.width)
        call_fail(&u.call, SX_ERROR_ARGUMENT, "a value of %u bits has no bit %u", u.width,
                  lowest_bit);
    bool ok = check_width(&u.call, bits, 1, u.width - lowest_bit);
    return call_wrap(&u.call,
                     ok ? term_extract(pool_of(&u.call), u.operand, lowest_bit, bits) : TERM_NONE);
}

sx_expr sx_trunc(sx_expr x, unsigned bits) { return extract(__func__, x, 0, bits); }

sx_expr sx_extract(sx_expr x, unsigned lowest_bit, unsigned bits)
{
    return extract(__func__, x, lowest_bit, bits);
}
