/* The constructors: each folds constants, or else tries the memo, the rules and the store. */
#include <assert.h>

#include "expr/facts.h"
#include "expr/float_term.h"
#include "expr/lookup.h"
#include "expr/memo.h"
#include "expr/rules.h"
#include "expr/variable_run.h"

/* Rules call constructors. Past these bounds on one outermost call, no further rule applies. */
enum { MOST_DEPTH = 16, MOST_REWRITES = 256 };

ASSERT_NO_OTHER_HAS_THREE_OPERANDS;

static term fold_wide(term_pool *pool, const shape *s)
{
    wide a = constant_wide(pool, s->a);
    wide b = s->b ? constant_wide(pool, s->b) : wide_from(s->lowest_bit);
    wide result = wide_apply(s->op, s->width, s->x->width, &a, &b);
    return term_const_words(pool, s->width, result.words);
}

static term fold(term_pool *pool, const shape *s)
{
    if (s->width > 64 || s->x->width > 64)
        return fold_wide(pool, s);
    uint64_t value = operation_apply(s->op, s->width, s->x->width, s->x->value,
                                     s->b ? s->y->value : s->lowest_bit, 0);
    return s->width == 1 ? term_bool(value) : term_const(pool, s->width, value);
}

/* Constants go second; other operands are ordered by structure. */
static void order_operands(shape *s)
{
    if (!op_commutes(s->op) || s->y->op == OP_CONST ||
        (s->x->op != OP_CONST && s->x->hash <= s->y->hash))
        return;
    *s = (shape){s->op, s->width, 0, s->b, s->a, s->c, s->y, s->x, s->z, NULL};
}

static term rewrite(term_pool *pool, shape *s)
{
    term_store *store = pool->store;
    order_operands(s);
    if (store->depth >= MOST_DEPTH || store->fuel == 0)
        return store_operation(pool, s);
    term_node node = {.op = (uint8_t)s->op,
                      .width = (uint16_t)s->width,
                      .operands = {s->a, s->b, s->c},
                      .value = s->lowest_bit};
    term_facts facts = facts_derive(pool, &node, &s->x->facts, &s->y->facts, &s->z->facts);
    if (facts.range.least == facts.range.most)
        return term_const(pool, s->width, facts.range.least);
    s->facts = &facts;
    store->fuel--;
    store->depth++;
    term result = rules_apply(pool, s);
    if (!result)
        result = store_operation(pool, s);
    store->depth--;
    s->facts = NULL;
    return result;
}

/* Only outermost calls use the memo: an inner result also depends on the fuel that was left, and a
 * hit there would leave more of it than a miss. */
static term rewrite_outermost(term_pool *pool, shape *s, const memo_key *key)
{
    term_store *store = pool->store;
    store->fuel = MOST_REWRITES;
    store->failed = false;
    term result = rewrite(pool, s);
    store_make_room(pool);
    return !store->failed && memo_add(pool, key, result) ? result : TERM_NONE;
}

static shape shape_of(const term_pool *pool, term_op op, unsigned width, unsigned lowest_bit,
                      term a, term b, term c)
{
    const term_node *nodes = pool->nodes;
    return (shape){op, width, lowest_bit, a, b, c, &nodes[a], &nodes[b], &nodes[c], NULL};
}

static inline memo_key key_of(term_op op, unsigned width, unsigned lowest_bit, term a, term b,
                              term c)
{
    return (memo_key){{a, b, c}, op | width << 8 | lowest_bit << 20};
}

static inline term recall(const term_pool *pool, memo_key key)
{
    pool->store->calls++;
    return pool->rewrite && !pool->store->depth ? memo_find(pool->store, &key) : TERM_NONE;
}

static term build_anew(term_pool *pool, shape s, memo_key key)
{
    if (s.x->op == OP_CONST && (!s.b || s.y->op == OP_CONST))
        return fold(pool, &s);
    if (s.x->deferred || s.y->deferred || s.z->deferred)
        return build_deferred(pool, &s);
    if (!pool->rewrite)
        return store_operation(pool, &s);
    return pool->store->depth ? rewrite(pool, &s) : rewrite_outermost(pool, &s, &key);
}

static inline __attribute__((always_inline)) term build(term_pool *pool, term_op op, unsigned width,
                                                        unsigned lowest_bit, term a, term b, term c)
{
    memo_key key = key_of(op, width, lowest_bit, a, b, c);
    term known = recall(pool, key);
    return known ? known : build_anew(pool, shape_of(pool, op, width, lowest_bit, a, b, c), key);
}

term build_exactly(term_pool *pool, term_op op, unsigned width, unsigned lowest_bit, term a, term b)
{
    if (!a || (op == OP_CONCAT && !b))
        return TERM_NONE;
    shape s = shape_of(pool, op, width, lowest_bit, a, b, TERM_NONE);
    return store_operation(pool, &s);
}

term build_float(term_pool *pool, float_operation op, term a, term b, term c)
{
    unsigned first_width = term_width(pool, a), width = float_result_width(op, first_width);
    assert(float_is_valid(op, first_width));
    const term operands[3] = {a, b, c};
    word_pair values[3] = {{0}};
    for (unsigned i = 0; i < 3 && operands[i]; i++) {
        if (!term_is_const(pool, operands[i])) {
            shape s = shape_of(pool, OP_FLOAT, width, float_pack(op), a, b, c);
            pool->has_floats = true;
            return store_operation(pool, &s);
        }
        wide whole = constant_wide(pool, operands[i]);
        values[i] = (word_pair){whole.words[0], whole.words[1]};
    }
    word_pair result = float_apply(op, first_width, values);
    return term_const_words(pool, width, (const uint64_t[]){result.low, result.high});
}

term term_not(term_pool *pool, term x)
{
    return x ? build(pool, OP_NOT, term_width(pool, x), 0, x, TERM_NONE, TERM_NONE) : TERM_NONE;
}

term term_unary(term_pool *pool, term_op op, term x)
{
    assert(op_form(op) == FORM_UNARY);
    return x ? build(pool, op, term_width(pool, x), 0, x, TERM_NONE, TERM_NONE) : TERM_NONE;
}

term term_binary(term_pool *pool, term_op op, term a, term b)
{
    if (!a || !b)
        return TERM_NONE;
    unsigned width = term_width(pool, a);
    assert(op == OP_CONCAT || (op_arity(op) == 2 && width == term_width(pool, b)));
    if (op == OP_CONCAT)
        width += term_width(pool, b);
    assert(width <= TERM_MAX_BITS);
    return build(pool, op, op_form(op) == FORM_PREDICATE ? 1 : width, 0, a, b, TERM_NONE);
}

term term_ite(term_pool *pool, term condition, term then, term otherwise)
{
    if (!condition || !then || !otherwise)
        return TERM_NONE;
    assert(term_width(pool, condition) == 1);
    assert(term_width(pool, then) == term_width(pool, otherwise));
    if (term_is_const(pool, condition))
        return condition == TERM_TRUE ? then : otherwise;
    return build(pool, OP_ITE, term_width(pool, then), 0, condition, then, otherwise);
}

term term_extract(term_pool *pool, term x, unsigned lowest_bit, unsigned width)
{
    if (!x || width == 0)
        return TERM_NONE;
    assert(lowest_bit + width <= term_width(pool, x));
    if (width == term_width(pool, x))
        return x;
    return build(pool, OP_EXTRACT, width, lowest_bit, x, TERM_NONE, TERM_NONE);
}

term term_zext(term_pool *pool, term x, unsigned width)
{
    if (!x || width == 0)
        return TERM_NONE;
    unsigned old_width = term_width(pool, x);
    assert(width >= old_width);
    if (width == old_width)
        return x;
    if (term_is_const(pool, x) && old_width <= 64)
        return term_const(pool, width, term_value(pool, x));
    /* The key leaves out the zeros, so that a hit need not look them up. */
    memo_key key = key_of(OP_CONCAT, width, 0, x, TERM_NONE, TERM_NONE);
    term known = recall(pool, key);
    term zeros = known ? TERM_NONE : term_const(pool, width - old_width, 0);
    return zeros ? build_anew(pool, shape_of(pool, OP_CONCAT, width, 0, zeros, x, TERM_NONE), key)
                 : known;
}

term term_sext(term_pool *pool, term x, unsigned width)
{
    if (!x || width == 0)
        return TERM_NONE;
    assert(width >= term_width(pool, x) && width <= TERM_MAX_BITS);
    if (width == term_width(pool, x))
        return x;
    return build(pool, OP_SEXT, width, 0, x, TERM_NONE, TERM_NONE);
}

/* No rule changes a concatenation of different variables. */
static term join_variables(term_pool *pool, term lowest, unsigned count)
{
    term_node first = *term_at(pool, lowest);
    term joined = lowest;
    for (unsigned i = 1; i < count; i++)
        joined =
            build_exactly(pool, OP_CONCAT, 8 * (i + 1), 0,
                          term_variable(pool, first.variable + i, first.uninitialized), joined);
    return joined;
}

term term_variable_run(term_pool *pool, uint32_t first, unsigned count, bool uninitialized)
{
    term lowest = term_variable(pool, first, uninitialized);
    if (!lowest || count == 1)
        return lowest;
    memo_key key = key_of(OP_VARIABLE, 8 * count, 0, lowest, TERM_NONE, TERM_NONE);
    term known = recall(pool, key), joined = known ? known : join_variables(pool, lowest, count);
    bool is_new = joined && !known && pool->rewrite && !pool->store->depth;
    return !is_new || memo_add(pool, &key, joined) ? joined : TERM_NONE;
}

term term_rebuild(term_pool *pool, const term_node *node, const term operands[3])
{
    switch (op_form(node->op)) {
    case FORM_UNARY:
        return term_unary(pool, node->op, operands[0]);
    case FORM_BINARY:
    case FORM_PREDICATE:
    case FORM_CONCAT:
        return term_binary(pool, node->op, operands[0], operands[1]);
    case FORM_ITE:
        return term_ite(pool, operands[0], operands[1], operands[2]);
    case FORM_EXTRACT:
        return term_extract(pool, operands[0], (unsigned)node->value, node->width);
    case FORM_SEXT:
        return term_sext(pool, operands[0], node->width);
    case FORM_FLOAT:
        return term_float(pool, float_operation_of(node), operands[0], operands[1], operands[2]);
    case FORM_INTERNAL:
        if (node->op == OP_LOG)
            return term_log_write(pool, operands[0], operands[1], operands[2]);
        if (node->op == OP_LOOKUP)
            return term_lookup(pool, operands[0], operands[1], operands[2]);
        return term_tuple(pool, operands[0], operands[1], operands[2]);
    case FORM_CONST:
    case FORM_VARIABLE:
        break;
    }
    return TERM_NONE;
}

term term_neg(term_pool *pool, term x)
{
    return term_sub(pool, term_const(pool, term_width(pool, x), 0), x);
}

static term rotate(term_pool *pool, term x, term count, bool left)
{
    unsigned width = term_width(pool, x);
    term modulus = term_const(pool, width, width);
    count = term_binary(pool, OP_UREM, count, modulus);
    if (!count)
        return TERM_NONE;
    if (term_is_const(pool, count)) {
        unsigned bits = (unsigned)term_value(pool, count), split = left ? width - bits : bits;
        if (bits == 0)
            return x;
        term low = term_extract(pool, x, split, width - split);
        return term_concat(pool, term_extract(pool, x, 0, split), low);
    }
    term kept = term_binary(pool, left ? OP_SHL : OP_LSHR, x, count);
    term wrapped = term_binary(pool, left ? OP_LSHR : OP_SHL, x, term_sub(pool, modulus, count));
    return term_or(pool, kept, wrapped);
}

term term_rotl(term_pool *pool, term x, term count) { return rotate(pool, x, count, true); }
term term_rotr(term_pool *pool, term x, term count) { return rotate(pool, x, count, false); }

term term_bswap(term_pool *pool, term x)
{
    unsigned width = term_width(pool, x);
    if (!x)
        return TERM_NONE;
    assert(width % 8 == 0);
    term result = term_extract(pool, x, width - 8, 8);
    for (unsigned bit = width - 8; bit > 0; bit -= 8)
        result = term_concat(pool, term_extract(pool, x, bit - 8, 8), result);
    return result;
}
