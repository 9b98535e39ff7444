#include "solver/base/lanes.h"

#include "expr/float_functions.h"
#include "expr/float_term.h"
#include "expr/wide.h"

/* What a node that needs wide or floating-point arithmetic costs, beside one that does not. */
enum { WIDE_COST = 50, PRINTING_COST = 64 * WIDE_COST };

static unsigned word_count(const term_pool *pool, term t)
{
    return (term_width(pool, t) + 63) / 64;
}

static bool is_wide(const term_pool *pool, const term_node *node)
{
    return node->width > 64 || (node->arity && term_width(pool, node->operands[0]) > 64);
}

static wide load_lane(const lanes *l, const term_pool *pool, term t, int lane)
{
    const lane_row *rows = &l->rows.items[column_get(&l->positions, t)];
    wide x = {{0}};
    for (unsigned i = 0; i < word_count(pool, t); i++)
        x.words[i] = rows[i].values[lane];
    return x;
}

static void store_lane(lanes *l, const term_pool *pool, term t, int lane, const wide *x)
{
    lane_row *rows = &l->rows.items[column_get(&l->positions, t)];
    for (unsigned i = 0; i < word_count(pool, t); i++)
        rows[i].values[lane] = x->words[i];
}

static bool has_doubt(const lanes *l, const term_pool *pool, term t)
{
    return l->tracks_doubt && term_at(pool, t)->uninitialized;
}

static uint64_t *doubt_row(const lanes *l, const term_pool *pool, term t)
{
    return l->rows.items[column_get(&l->positions, t) + word_count(pool, t)].values;
}

static const uint64_t *doubts_of(const lanes *l, const term_pool *pool, term t)
{
    static const lane_row none;
    return has_doubt(l, pool, t) ? doubt_row(l, pool, t) : none.values;
}

static void fill_constant(lanes *l, const term_pool *pool, term t)
{
    wide x;
    term_words(pool, t, x.words);
    lane_row *rows = &l->rows.items[column_get(&l->positions, t)];
    for (unsigned i = 0; i < word_count(pool, t); i++)
        for (int lane = 0; lane < LANE_COUNT; lane++)
            rows[i].values[lane] = x.words[i];
}

uint64_t lanes_cost(const term_pool *pool, const cone *c)
{
    uint64_t cost = 0;
    for (size_t i = 0; i < c->order.count; i++) {
        const term_node *node = term_at(pool, c->order.items[i]);
        bool prints = node->op == OP_FLOAT && float_operation_of(node).kind == FUNCTION_printed;
        cost += prints                                        ? PRINTING_COST
                : is_wide(pool, node) || node->op == OP_FLOAT ? WIDE_COST
                                                              : 1;
    }
    return cost;
}

bool lanes_prepare(lanes *l, const term_pool *pool, const cone *c)
{
    heap *h = pool->heap;
    l->inputs.count = 0;
    uint32_t used = 0;
    for (size_t i = 0; i < c->order.count; i++) {
        term t = c->order.items[i];
        if (!column_set(h, &l->positions, t, used))
            return false;
        used += word_count(pool, t) + has_doubt(l, pool, t);
    }
    if (!vector_reserve(h, &l->rows, used))
        return false;
    for (size_t i = 0; i < c->order.count; i++) {
        term t = c->order.items[i];
        if (term_at(pool, t)->op == OP_VARIABLE && !vector_push(h, &l->inputs, t))
            return false;
        if (term_is_const(pool, t))
            fill_constant(l, pool, t);
    }
    return true;
}

static void run_float_node(lanes *l, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    float_operation op = float_operation_of(node);
    if (float_is_function(op)) {
        float_function_apply(op, lanes_of(l, node->operands[0]),
                             lanes_of(l, node->operands[node->arity - 1]), lanes_of(l, t),
                             LANE_COUNT);
        return;
    }
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        word_pair operands[3] = {{0}};
        for (unsigned i = 0; i < node->arity; i++)
            operands[i] = lanes_pair(l, pool, node->operands[i], lane);
        word_pair result = float_apply(op, term_width(pool, node->operands[0]), operands);
        store_lane(l, pool, t, lane, &(wide){{result.low, result.high}});
    }
}

ASSERT_NO_OTHER_HAS_THREE_OPERANDS;

static void run_wide_node(lanes *l, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    const term *operands = node->operands;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        wide a = load_lane(l, pool, operands[0], lane), result;
        if (node->op == OP_ITE) {
            result = load_lane(l, pool, operands[a.words[0] ? 1 : 2], lane);
        } else {
            wide b =
                node->arity > 1 ? load_lane(l, pool, operands[1], lane) : wide_from(node->value);
            result = wide_apply(node->op, node->width, term_width(pool, operands[0]), &a, &b);
        }
        store_lane(l, pool, t, lane, &result);
    }
}

static void run_node(const lanes *l, const term_pool *pool, const term_node *node,
                     uint64_t *restrict out)
{
    const uint64_t *a = lanes_of(l, node->operands[0]);
    const uint64_t *b = node->arity > 1 ? lanes_of(l, node->operands[1]) : a;
    const uint64_t *c = node->arity > 2 ? lanes_of(l, node->operands[2]) : a;
    unsigned width = node->width, first_width = term_width(pool, node->operands[0]);
    uint64_t lowest_bit = node->value;

/* With a constant operator, each loop compiles to that operator alone. */
#define OWN_LOOP(id, ...)                                                                          \
    case OP_##id:                                                                                  \
        for (int i = 0; i < LANE_COUNT; i++)                                                       \
            out[i] = operation_apply(OP_##id, width, first_width, a[i],                            \
                                     OP_##id == OP_EXTRACT ? lowest_bit : b[i], c[i]);             \
        break;

    switch ((term_op)node->op) {
        OPERATORS(OWN_LOOP)
    }
}

/* Marks each bit of the result that could change with the operands' doubtful bits. A wide term's
 * row says only whether it has any. */
static void spread_doubt(const lanes *l, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    const uint64_t *values[3], *doubts[3];
    for (unsigned i = 0; i < 3; i++) {
        term operand = node->arity ? node->operands[i < node->arity ? i : 0] : t;
        values[i] = lanes_of(l, operand);
        doubts[i] = doubts_of(l, pool, operand);
    }
    const uint64_t *a = values[0], *b = values[1], *c = values[2];
    const uint64_t *in_a = doubts[0], *in_b = doubts[1], *in_c = doubts[2];
    uint64_t *restrict out = doubt_row(l, pool, t), all = low_mask(node->width);
    unsigned width = node->width, first_width = term_width(pool, node->operands[0]);

#define DOUBT(expression)                                                                          \
    for (int i = 0; i < LANE_COUNT; i++)                                                           \
        out[i] = all & (expression);                                                               \
    break

    term_op op = is_wide(pool, node) ? OP_NONE : node->op;
    switch (op) {
    case OP_VARIABLE:
        DOUBT(all);
    case OP_NOT:
    case OP_XOR:
        DOUBT(in_a[i] | in_b[i]);
    case OP_AND:
        DOUBT((in_a[i] | in_b[i]) & (in_a[i] | a[i]) & (in_b[i] | b[i]));
    case OP_OR:
        DOUBT((in_a[i] | in_b[i]) & (in_a[i] | ~a[i]) & (in_b[i] | ~b[i]));
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        DOUBT(in_a[i] | in_b[i] | (0 - (in_a[i] | in_b[i])));
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        DOUBT(in_b[i] ? all : operation_apply(node->op, width, width, in_a[i], b[i], 0));
    case OP_EQ:
        DOUBT((in_a[i] | in_b[i]) && !((a[i] ^ b[i]) & ~(in_a[i] | in_b[i])));
    case OP_ITE:
        DOUBT(in_a[i] ? in_b[i] | in_c[i] | (b[i] ^ c[i]) : a[i] ? in_b[i] : in_c[i]);
    case OP_CONCAT:
        DOUBT(in_a[i] << (width - first_width) | in_b[i]);
    case OP_EXTRACT:
        DOUBT(in_a[i] >> node->value);
    case OP_SEXT:
        DOUBT(sign_extend(in_a[i], first_width));
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
    case OP_ULT:
    case OP_SLT:
    case OP_FLOAT:
    case OP_NONE:
    case OP_CONST:
    case NEVER_SOLVED:
        DOUBT(in_a[i] | in_b[i] | in_c[i] ? all : 0);
    }
}

void lanes_run_part(lanes *l, const term_pool *pool, const cone *c, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        term t = c->order.items[i];
        const term_node *node = term_at(pool, t);
        if (node->op == OP_FLOAT)
            run_float_node(l, pool, t);
        else if (node->arity && is_wide(pool, node))
            run_wide_node(l, pool, t);
        else if (node->arity)
            run_node(l, pool, node, lanes_of(l, t));
        if (has_doubt(l, pool, t))
            spread_doubt(l, pool, t);
    }
}

static uint64_t bits_of(const uint64_t *row)
{
    uint64_t bits = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        bits |= row[lane] << lane;
    return bits;
}

uint64_t lanes_in_doubt(const lanes *l, const term_pool *pool, literal holds)
{
    term atom = literal_atom(holds);
    return has_doubt(l, pool, atom) ? bits_of(doubt_row(l, pool, atom)) : 0;
}

uint64_t lanes_where(const lanes *l, literal holds)
{
    uint64_t bits = bits_of(lanes_of(l, literal_atom(holds)));
    return literal_wants(holds) ? bits : ~bits;
}

void lanes_free(heap *h, lanes *l)
{
    column_free(h, &l->positions);
    vector_free(h, &l->rows);
    vector_free(h, &l->inputs);
}
