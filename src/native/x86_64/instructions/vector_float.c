/* Floating point in vector registers: SSE and AVX, fused multiply-add, and halves. */
#include "native/x86_64/instructions/float_status.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

enum { MOST_FLOATS = 4 };

/* A variant is a float_kind, or one of the next few, with any of the bits above. */
enum {
    KIND_BITS = 0x1f,
    ALTERNATING = 29, /* even lanes subtract, and odd ones add */
    FUSED_ALTERNATING = 30,
    FUSED_ALTERNATING_FROM_ADD = 31,
    ORDER_213 = 0x20, /* of a fused operation's operands, if it is not 132 */
    ORDER_231 = 0x40,
    TRUNCATES = 0x20, /* a conversion does */
    WIDENS = 0x20,
    SCALAR = 0x80
};

/* The results of one instruction, while they are worked out. */
typedef struct {
    machine *m;
    float_operation op;
    unsigned width, count; /* of the operands' lanes */
    value results[2 * MOST_FLOATS];
    value flags;
} lanes;

static lanes begin(machine *m, const instruction *self, unsigned kind)
{
    uint32_t mxcsr = cpu_of(m)->mxcsr;
    float_operation op = {.kind = (uint8_t)kind,
                          .rounding = cpu_float_rounding(cpu_of(m), self->lane),
                          .target = self->lane,
                          .flushes_operands = mxcsr & DENORMALS_ARE_ZERO,
                          .flushes_result = mxcsr & FLUSH_TO_ZERO};
    return (lanes){m, op, self->lane, .count = self->variant & SCALAR ? 1 : XMM_BITS / self->lane};
}

static value operate(lanes *l, value a, value b, value c)
{
    value flags, result = value_float(l->m->pool, l->op, l->width, a, b, c, &flags);
    l->flags = value_binary(l->m->pool, OP_OR, FLOAT_FLAG_BITS, l->flags, flags);
    return result;
}

static value lane(const lanes *l, const xmm *x, unsigned index)
{
    return untagged(lane_get(l->m->pool, x, l->width, index));
}

static void never_raise(lanes *l, unsigned flags)
{
    l->flags = combine(l->m->pool, OP_AND, FLOAT_FLAG_BITS, l->flags, constant(~flags & UINT8_MAX));
}

/* A scalar leaves the other lanes as they were, and a narrowing conversion clears them. */
static void finish(lanes *l, const instruction *self)
{
    machine *m = l->m;
    if (self->operands[0].kind == OPERAND_MEMORY) { /* the store may fork, so it comes first */
        write_xmm(m, self, join_lanes(m->pool, l->op.target, l->results));
        raise_in_mxcsr(m, l->flags);
        return;
    }
    raise_in_mxcsr(m, l->flags);
    if (self->operands[0].kind == OPERAND_REGISTER) {
        write_operand(m, self, 0, l->results[0]);
    } else if (self->variant & SCALAR) {
        xmm merged = read_xmm(m, self, 0);
        lane_set(m->pool, &merged, l->op.target, 0, l->results[0]);
        write_xmm(m, self, merged);
    } else {
        write_xmm(m, self, join_lanes(m->pool, l->op.target, l->results));
    }
}

/* ---- Arithmetic ---- */

static void compute(machine *m, const instruction *self)
{
    unsigned kind = self->variant & KIND_BITS;
    lanes l = begin(m, self, kind);
    xmm b = read_xmm(m, self, 1), a = kind == FLOAT_SQUARE_ROOT ? b : read_xmm(m, self, 0);
    for (unsigned i = 0; i < l.count; i++) {
        if (kind == ALTERNATING)
            l.op.kind = i % 2 ? FLOAT_ADD : FLOAT_SUBTRACT;
        value first = lane(&l, &a, i);
        l.results[i] = operate(&l, first, lane(&l, &b, i), first);
    }
    finish(&l, self);
}

static void compute_across(machine *m, const instruction *self)
{
    lanes l = begin(m, self, self->variant);
    xmm second = read_xmm(m, self, 1), first = read_xmm(m, self, 0);
    for (unsigned i = 0; i < l.count; i++) {
        const xmm *from = 2 * i < l.count ? &first : &second;
        value even = lane(&l, from, 2 * i % l.count);
        l.results[i] = operate(&l, even, lane(&l, from, 2 * i % l.count + 1), even);
    }
    finish(&l, self);
}

static void fuse(machine *m, const instruction *self)
{
    unsigned kind = self->variant & KIND_BITS;
    const char *order = self->variant & ORDER_213   ? "213"
                        : self->variant & ORDER_231 ? "231"
                                                    : "132";
    lanes l = begin(m, self, kind);
    xmm in[3];
    for (unsigned k = 0; k < 3; k++)
        in[k] = read_xmm(m, self, (unsigned)(order[k] - '1'));
    for (unsigned i = 0; i < l.count; i++) {
        if (kind >= FUSED_ALTERNATING)
            l.op.kind = i % 2 == (kind == FUSED_ALTERNATING) ? FLOAT_FUSED : FLOAT_FUSED_SUBTRACT;
        value a = lane(&l, &in[0], i), b = lane(&l, &in[1], i);
        l.results[i] = operate(&l, a, b, lane(&l, &in[2], i));
    }
    finish(&l, self);
}

/* ---- Comparisons ---- */

static lanes begin_comparing(machine *m, const instruction *self, bool signals, unsigned relations)
{
    lanes l = begin(m, self, signals ? FLOAT_COMPARE_SIGNALING : FLOAT_COMPARE);
    l.op.relations = (uint8_t)relations;
    l.op.rounding = 0;
    return l;
}

static value as_operand(const lanes *l, value x)
{
    term_pool *pool = l->m->pool;
    if (!l->op.flushes_operands)
        return x;
    value field = combine(pool, OP_AND, l->width, x, constant(float_infinity(l->width)));
    value zero = combine(pool, OP_AND, l->width, x, constant(sign_bit(l->width)));
    return value_ite(pool, l->width, is_zero(pool, l->width, field), zero, x);
}

/* Of two zeros, or with a NaN, the second is taken. */
static void choose_extreme(machine *m, const instruction *self)
{
    lanes l = begin_comparing(m, self, true, self->variant & KIND_BITS);
    xmm second = read_xmm(m, self, 1), first = read_xmm(m, self, 0);
    for (unsigned i = 0; i < l.count; i++) {
        value a = as_operand(&l, lane(&l, &first, i)), b = as_operand(&l, lane(&l, &second, i));
        l.results[i] = value_ite(m->pool, l.width, operate(&l, a, b, b), a, b);
    }
    finish(&l, self);
}

static void compare_to_masks(machine *m, const instruction *self)
{
    enum { OPPOSITE = 4, OTHERWISE_IF_UNORDERED = 8, OTHERWISE_SIGNALING = 16 };
    static const uint8_t basic[] = {IS_EQUAL, IS_LESS, IS_LESS | IS_EQUAL, IS_UNORDERED};
    unsigned predicate = self->immediate % (self->encoding == ENCODING_LEGACY ? 8 : 32);
    unsigned relations = basic[predicate % 4];
    bool signals = ((relations & IS_LESS) != 0) != ((predicate & OTHERWISE_SIGNALING) != 0);
    relations ^= predicate & OPPOSITE ? IS_ORDERED | IS_UNORDERED : 0;
    relations ^= predicate & OTHERWISE_IF_UNORDERED ? IS_UNORDERED : 0;
    lanes l = begin_comparing(m, self, signals, relations);
    xmm second = read_xmm(m, self, 1), first = read_xmm(m, self, 0);
    for (unsigned i = 0; i < l.count; i++) {
        value a = lane(&l, &first, i);
        l.results[i] = value_sext(m->pool, operate(&l, a, lane(&l, &second, i), a), 1, l.width);
    }
    finish(&l, self);
}

static void compare_to_flags(machine *m, const instruction *self)
{
    lanes l = begin_comparing(m, self, self->variant == FLOAT_COMPARE_SIGNALING, 0);
    xmm second = read_xmm(m, self, 1), first = read_xmm(m, self, 0);
    long_value operands[3] = {{.low = lane(&l, &first, 0)}};
    operands[1].low = lane(&l, &second, 0);
    float_order order = order_of(m->pool, l.op, operands, &l.flags);
    raise_in_mxcsr(m, l.flags);
    set_flags_by_order(m, order);
}

/* ---- Conversions. A rule's lane is the float's, or else the source's. ---- */

static void convert_lanes(lanes *l, const instruction *self)
{
    unsigned widest = l->width > l->op.target ? l->width : l->op.target;
    ymm source = vector_bits(self) == YMM_BITS ? read_ymm(l->m, self, 1)
                                               : (ymm){.parts = {read_xmm(l->m, self, 1)}};
    for (unsigned i = 0; i < (self->variant & SCALAR ? 1 : vector_bits(self) / widest); i++) {
        value x = untagged(lane_of_words(l->m->pool, source.words, l->width, i));
        l->results[i] = operate(l, x, x, x);
    }
}

static void round_as_immediate_says(lanes *l, const instruction *self)
{
    enum { AS_MXCSR_SAYS = 4 };
    if (!(self->immediate & AS_MXCSR_SAYS))
        l->op.rounding = self->immediate & 3;
}

static void round_to_integral(machine *m, const instruction *self)
{
    enum { QUIETLY = 8 };
    lanes l = begin(m, self, FLOAT_TO_INTEGRAL);
    round_as_immediate_says(&l, self);
    convert_lanes(&l, self);
    never_raise(&l, RAISED_SUBNORMAL | (self->immediate & QUIETLY ? RAISED_INEXACT : 0));
    finish(&l, self);
}

static void change_format(machine *m, const instruction *self)
{
    lanes l = begin(m, self, FLOAT_CONVERT);
    l.op.target = self->variant & WIDENS ? 2 * self->lane : self->lane / 2;
    /* A half is never flushed. */
    l.op.flushes_operands &= l.width != 16;
    l.op.flushes_result &= l.op.target != 16;
    if (l.op.target == 16)
        round_as_immediate_says(&l, self);
    convert_lanes(&l, self);
    never_raise(&l, l.width == 16 ? RAISED_SUBNORMAL : 0);
    finish(&l, self);
}

static void from_integers(machine *m, const instruction *self)
{
    lanes l = begin(m, self, FLOAT_FROM_SIGNED);
    l.width = self->variant & SCALAR ? self->operands[1].width : 32;
    convert_lanes(&l, self);
    finish(&l, self);
}

static void to_integers(machine *m, const instruction *self)
{
    lanes l = begin(m, self, FLOAT_TO_SIGNED);
    l.op.target = self->variant & SCALAR ? (uint8_t)self->width : 32;
    if (self->variant & TRUNCATES)
        l.op.rounding = ROUND_TO_ZERO;
    convert_lanes(&l, self);
    finish(&l, self);
}

/* ---- MXCSR ---- */

static void load_mxcsr(machine *m, const instruction *self)
{
    mxcsr_parts parts = parse_mxcsr(m, read_operand(m, self, 0));
    cpu_of(m)->mxcsr = parts.modes;
    cpu_of(m)->mxcsr_flags = parts.flags;
}

static void store_mxcsr(machine *m, const instruction *self)
{
    write_operand(m, self, 0, mxcsr_word(m));
}

#define PACKED(name, handler, variant)                                                             \
    RULE(name##PS, handler, variant, 32), RULE(name##PD, handler, variant, 64)
#define EACH_FORMAT(name, handler, variant)                                                        \
    PACKED(name, handler, variant), RULE(name##SS, handler, (variant) | SCALAR, 32),               \
        RULE(name##SD, handler, (variant) | SCALAR, 64)
#define EACH_ORDER(FORMATS, name, kind)                                                            \
    FORMATS(name##132, fuse, kind), FORMATS(name##213, fuse, (kind) | ORDER_213),                  \
        FORMATS(name##231, fuse, (kind) | ORDER_231)

const instruction_rule vector_float_instructions[] = {
    EACH_FORMAT(ADD, compute, FLOAT_ADD),
    EACH_FORMAT(SUB, compute, FLOAT_SUBTRACT),
    EACH_FORMAT(MUL, compute, FLOAT_MULTIPLY),
    EACH_FORMAT(DIV, compute, FLOAT_DIVIDE),
    EACH_FORMAT(SQRT, compute, FLOAT_SQUARE_ROOT),
    PACKED(ADDSUB, compute, ALTERNATING),
    PACKED(HADD, compute_across, FLOAT_ADD),
    PACKED(HSUB, compute_across, FLOAT_SUBTRACT),
    EACH_ORDER(EACH_FORMAT, VFMADD, FLOAT_FUSED),
    EACH_ORDER(EACH_FORMAT, VFMSUB, FLOAT_FUSED_SUBTRACT),
    EACH_ORDER(EACH_FORMAT, VFNMADD, FLOAT_FUSED_NEGATED),
    EACH_ORDER(EACH_FORMAT, VFNMSUB, FLOAT_FUSED_NEGATED_SUBTRACT),
    EACH_ORDER(PACKED, VFMADDSUB, FUSED_ALTERNATING),
    EACH_ORDER(PACKED, VFMSUBADD, FUSED_ALTERNATING_FROM_ADD),
    EACH_FORMAT(MIN, choose_extreme, IS_LESS),
    EACH_FORMAT(MAX, choose_extreme, IS_GREATER),
    EACH_FORMAT(CMP, compare_to_masks, 0),
    RULE(COMISS, compare_to_flags, FLOAT_COMPARE_SIGNALING, 32),
    RULE(COMISD, compare_to_flags, FLOAT_COMPARE_SIGNALING, 64),
    RULE(UCOMISS, compare_to_flags, FLOAT_COMPARE, 32),
    RULE(UCOMISD, compare_to_flags, FLOAT_COMPARE, 64),
    EACH_FORMAT(ROUND, round_to_integral, 0),
    RULE(CVTSS2SD, change_format, WIDENS | SCALAR, 32),
    RULE(CVTSD2SS, change_format, SCALAR, 64),
    RULE(CVTPS2PD, change_format, WIDENS, 32),
    RULE(CVTPD2PS, change_format, 0, 64),
    RULE(VCVTPH2PS, change_format, WIDENS, 16),
    WHOLE_RULE(VCVTPS2PH, change_format, 0, 32),
    RULE(CVTSI2SS, from_integers, SCALAR, 32),
    RULE(CVTSI2SD, from_integers, SCALAR, 64),
    RULE(CVTDQ2PS, from_integers, 0, 32),
    RULE(CVTDQ2PD, from_integers, 0, 64),
    RULE(CVTSS2SI, to_integers, SCALAR, 32),
    RULE(CVTSD2SI, to_integers, SCALAR, 64),
    RULE(CVTTSS2SI, to_integers, TRUNCATES | SCALAR, 32),
    RULE(CVTTSD2SI, to_integers, TRUNCATES | SCALAR, 64),
    RULE(CVTPS2DQ, to_integers, 0, 32),
    RULE(CVTPD2DQ, to_integers, 0, 64),
    RULE(CVTTPS2DQ, to_integers, TRUNCATES, 32),
    RULE(CVTTPD2DQ, to_integers, TRUNCATES, 64),
    RULE(LDMXCSR, load_mxcsr),
    RULE(STMXCSR, store_mxcsr),
    END_OF_RULES,
};
