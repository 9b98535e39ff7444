#include "solver/exhaust/lower.h"

#include "solver/exhaust/float_steps.h"

/* A term that is `width` bits of a wheel's word, from `lowest` up. Bytes that are joined again are
 * cut from the word in one piece, so a whole word costs nothing. */
typedef struct {
    uint32_t wheel, lowest;
} piece;

typedef struct {
    const term_pool *pool;
    const space *space;
    program *program;
    VECTOR(limbs) values; /* the wheels' words, and then terms */
    column positions;     /* by term */
    column variables;     /* a packed piece for each */
    column pieces;        /* likewise by term, or 0 */
} lowering;

static uint32_t pack(piece part) { return (part.wheel + 1) << 8 | part.lowest; }
static piece unpack(uint32_t packed) { return (piece){(packed >> 8) - 1, packed & UINT8_MAX}; }

static limbs value_of(const lowering *l, term t)
{
    return l->values.items[column_get(&l->positions, t)];
}

static void lower_wheel(lowering *l, uint32_t index)
{
    program *p = l->program;
    const wheel *w = &l->space->wheels.items[index];
    unsigned width = 8 * w->word.bytes;
    uint64_t last = w->first + w->inner * w->outer - 1;
    bool may_wrap = w->is_listed || last < w->first || last > low_mask(width);
    uint64_t ones = low_mask(may_wrap ? width : bit_length(last));
    limbs entry = {{0}}, setting = {{0}};
    if (w->inner > 1)
        entry.at[0] = emit_input(p, STEP_COLUMN, w->column,
                                 (uint32_t)low_mask(w->is_listed ? 8 : bit_length(w->inner - 1)));
    for (unsigned half = 0; half < 2 && !(w->is_listed && w->inner > 1); half++)
        setting.at[half] =
            emit_input(p, STEP_SETTING, 2 * index + half, (uint32_t)(ones >> 32 * half));
    limbs word = limbs_add(p, entry, setting, false, may_wrap ? width : limb_count(width) * 32);
    for (unsigned half = 0; half < 2; half++)
        word.at[half] = restrict_ones(p, word.at[half], (uint32_t)(ones >> 32 * half));
    vector_push(p->heap, &l->values, word);
    for (unsigned i = 0; i < w->word.bytes; i++)
        column_set(p->heap, &l->variables, w->word.variables[i], pack((piece){index, 8 * i}));
}

static uint32_t piece_of(const lowering *l, const term_node *node)
{
    if (node->op == OP_VARIABLE)
        return column_get(&l->variables, node->variable);
    uint32_t first = node->arity ? column_get(&l->pieces, node->operands[0]) : 0;
    if (node->op == OP_EXTRACT && first)
        return first + (uint32_t)node->value;
    uint32_t low = node->op == OP_CONCAT ? column_get(&l->pieces, node->operands[1]) : 0;
    return low && first == low + term_width(l->pool, node->operands[1]) ? low : 0;
}

static limbs negate_where(program *p, slot mask, limbs x, unsigned width)
{
    limbs all = limbs_fill(p, mask, width);
    return limbs_add(p, limbs_bitwise(p, STEP_XOR, x, all), all, true, width);
}

static limbs divide(lowering *l, const term_node *node, limbs a, limbs b)
{
    program *p = l->program;
    unsigned width = node->width;
    bool is_signed = node->op == OP_SDIV || node->op == OP_SREM;
    slot a_negative = is_signed ? limbs_bit(p, a, width - 1) : SLOT_ZERO;
    slot b_negative = is_signed ? limbs_bit(p, b, width - 1) : SLOT_ZERO;
    limbs dividend = negate_where(p, a_negative, a, width), quotient;
    if (term_is_const(l->pool, node->operands[1]) && b_negative == SLOT_ZERO) {
        wide divisor;
        term_words(l->pool, node->operands[1], divisor.words);
        quotient = limbs_divide_by_constant(p, dividend, &divisor, width);
    } else {
        quotient = limbs_divide(p, dividend, negate_where(p, b_negative, b, width), width);
    }
    quotient = negate_where(p, emit_binary(p, STEP_XOR, a_negative, b_negative), quotient, width);
    if (node->op == OP_UDIV || node->op == OP_SDIV)
        return quotient;
    return limbs_add(p, a, limbs_multiply(p, quotient, b, width), true, width);
}

static limbs extend_sign(program *p, limbs x, unsigned from, unsigned to)
{
    slot sign = limbs_bit(p, x, from - 1);
    unsigned top = (from - 1) / 32, spare = 32 * (top + 1) - from;
    x.at[top] =
        emit_with(p, STEP_SHIFT_SIGNED, emit_with(p, STEP_SHIFT_LEFT, x.at[top], spare), spare);
    for (unsigned i = top + 1; i < limb_count(to); i++)
        x.at[i] = sign;
    return limbs_truncate(p, x, to);
}

static slot signed_below(program *p, limbs a, limbs b, unsigned width)
{
    unsigned top = limb_count(width) - 1;
    a = extend_sign(p, a, width, 32 * (top + 1));
    b = extend_sign(p, b, width, 32 * (top + 1));
    slot above = emit_binary(p, STEP_GREATER, b.at[top], a.at[top]);
    slot level = emit_binary(p, STEP_EQUAL, b.at[top], a.at[top]);
    a.at[top] = b.at[top] = SLOT_ZERO;
    return emit_binary(p, STEP_OR, above, emit_binary(p, STEP_AND, level, limbs_below(p, a, b)));
}

static limbs shift_signed(program *p, limbs x, limbs count, unsigned width)
{
    limbs signs = limbs_fill(p, limbs_bit(p, x, width - 1), width);
    x = limbs_shift_by(p, false, limbs_bitwise(p, STEP_XOR, x, signs), count, width);
    return limbs_bitwise(p, STEP_XOR, x, signs);
}

static limbs lower_node(lowering *l, term t)
{
    program *p = l->program;
    const term_node *node = term_at(l->pool, t);
    limbs operands[3] = {{{0}}};
    for (unsigned i = 0; i < node->arity; i++)
        operands[i] = value_of(l, node->operands[i]);
    limbs a = operands[0], b = operands[1];
    unsigned width = node->width, first_width = term_width(l->pool, node->operands[0]);
    wide constant;
    switch ((term_op)node->op) {
    case OP_CONST:
        term_words(l->pool, t, constant.words);
        return limbs_constant(p, &constant);
    case OP_NOT:
        return limbs_bitwise(p, STEP_XOR, a, limbs_fill(p, SLOT_ONES, width));
    case OP_AND:
        return limbs_bitwise(p, STEP_AND, a, b);
    case OP_OR:
        return limbs_bitwise(p, STEP_OR, a, b);
    case OP_XOR:
        return limbs_bitwise(p, STEP_XOR, a, b);
    case OP_ADD:
    case OP_SUB:
        return limbs_add(p, a, b, node->op == OP_SUB, width);
    case OP_MUL:
        return limbs_multiply(p, a, b, width);
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
        return divide(l, node, a, b);
    case OP_SHL:
    case OP_LSHR:
        return limbs_shift_by(p, node->op == OP_SHL, a, b, width);
    case OP_ASHR:
        return shift_signed(p, a, b, width);
    case OP_EQ:
        return limbs_fill(p, limbs_equal(p, a, b), 1);
    case OP_ULT:
        return limbs_fill(p, limbs_below(p, a, b), 1);
    case OP_SLT:
        return limbs_fill(p, signed_below(p, a, b, first_width), 1);
    case OP_ITE:
        return limbs_select(p, limbs_bit(p, a, 0), b, operands[2]);
    case OP_CONCAT:
        return limbs_bitwise(p, STEP_OR, limbs_shift_left(p, a, width - first_width, width), b);
    case OP_EXTRACT:
        return limbs_truncate(p, limbs_shift_right(p, a, (unsigned)node->value), width);
    case OP_SEXT:
        return extend_sign(p, a, first_width, width);
    case OP_FLOAT:
        if (float_unpack(node->value).kind == FLOAT_FROM_SIGNED && first_width < 32)
            a = extend_sign(p, a, first_width, 32);
        return limbs_float(p, float_unpack(node->value), first_width, a, node->arity > 1 ? b : a);
    case OP_VARIABLE: /* it is a piece */
    case OP_NONE:
    case NEVER_SOLVED:
        break;
    }
    p->failed = true;
    return a;
}

static void lower_term(lowering *l, term t)
{
    program *p = l->program;
    const term_node *node = term_at(l->pool, t);
    uint32_t packed = piece_of(l, node);
    limbs value;
    if (packed) {
        piece part = unpack(packed);
        value = limbs_shift_right(p, l->values.items[part.wheel], part.lowest);
        value = limbs_truncate(p, value, node->width);
    } else {
        value = lower_node(l, t);
    }
    for (unsigned half = 0; half < 2 && node->width <= 64; half++)
        value.at[half] =
            restrict_ones(p, value.at[half], (uint32_t)(~node->facts.zeros >> 32 * half));
    column_set(p->heap, &l->pieces, t, packed);
    column_set(p->heap, &l->positions, t, (uint32_t)l->values.count);
    vector_push(p->heap, &l->values, value);
}

static slot also(const lowering *l, slot met, literal condition)
{
    program *p = l->program;
    slot holds = limbs_bit(p, value_of(l, literal_atom(condition)), 0);
    return emit_binary(p, STEP_AND, met, literal_wants(condition) ? holds : emit_not(p, holds));
}

static bool goes_on(problem *p, program *out)
{
    out->failed = out->failed || out->heap->exhausted || budget_tick(&p->budget);
    return !out->failed;
}

bool lower_query(problem *p, const space *s, program *out)
{
    heap *h = out->heap;
    lowering l = {.pool = p->pool, .space = s, .program = out};
    for (uint32_t i = 0; i < s->wheels.count && goes_on(p, out); i++)
        lower_wheel(&l, i);
    for (size_t i = 0; i < p->cone.order.count && goes_on(p, out); i++)
        lower_term(&l, p->cone.order.items[i]);
    slot met = goes_on(p, out) ? also(&l, SLOT_ONES, p->goal) : SLOT_ZERO;
    for (size_t i = 0; i < p->slice.conjuncts.count && goes_on(p, out); i++)
        met = also(&l, met, p->slice.conjuncts.items[i]);
    vector_free(h, &l.values);
    column_free(h, &l.positions);
    column_free(h, &l.variables);
    column_free(h, &l.pieces);
    return program_finish(out, met, s->columns);
}
