#include "native/x86_64/flags.h"

#include "expr/float_term.h"
#include "native/x86_64/formulas.h"

static const uint8_t flag_positions[FLAG_COUNT] = {0, 2, 4, 6, 7, 11};

static value result_of(term_pool *pool, const lazy_flags *f)
{
    if (f->origin != FLAGS_OF_COMPARISON)
        return f->result;
    return value_binary(pool, OP_SUB, f->width, f->left, f->right);
}

static value product_overflows(term_pool *pool, const lazy_flags *f)
{
    signedness sign = f->origin == FLAGS_OF_SIGNED_PRODUCT ? AS_SIGNED : AS_UNSIGNED;
    value high = multiply_high(pool, sign, f->width, f->left, f->right);
    value fitting = sign == AS_SIGNED ? sign_fill(pool, f->width, f->result) : constant(0);
    return value_not(pool, 1, combine(pool, OP_EQ, f->width, high, fitting));
}

static value last_bit_shifted_out(term_pool *pool, const lazy_flags *f, term_op op)
{
    value all_but_one = combine(pool, OP_SUB, f->width, f->right, constant(1));
    value shifted = combine(pool, op, f->width, f->left, all_but_one);
    return bit_at(pool, shifted, op == OP_SHL ? f->width - 1 : 0);
}

static value carry_of(term_pool *pool, const lazy_flags *f)
{
    switch (f->origin) {
    case FLAGS_OF_SUM:
        return value_binary(pool, OP_ULT, f->width, f->result, f->left);
    case FLAGS_OF_UNSIGNED_PRODUCT:
    case FLAGS_OF_SIGNED_PRODUCT:
        return product_overflows(pool, f);
    case FLAGS_OF_LEFT_SHIFT:
        return last_bit_shifted_out(pool, f, OP_SHL);
    case FLAGS_OF_RIGHT_SHIFT:
        return last_bit_shifted_out(pool, f, OP_LSHR);
    case FLAGS_OF_SIGNED_SHIFT:
        return last_bit_shifted_out(pool, f, OP_ASHR);
    default:
        return value_binary(pool, OP_ULT, f->width, f->left, f->right);
    }
}

static value signs_differ(term_pool *pool, unsigned width, value a, value b)
{
    value first = is_negative(pool, width, a);
    return combine(pool, OP_XOR, 1, first, is_negative(pool, width, b));
}

static value overflow_of(term_pool *pool, const lazy_flags *f)
{
    if (f->origin == FLAGS_OF_UNSIGNED_PRODUCT || f->origin == FLAGS_OF_SIGNED_PRODUCT)
        return product_overflows(pool, f);
    value changed = signs_differ(pool, f->width, f->left, result_of(pool, f));
    if (f->origin >= FLAGS_OF_LEFT_SHIFT)
        return changed;
    value opposed = signs_differ(pool, f->width, f->left, f->right);
    return combine(pool, OP_AND, 1, changed,
                   f->origin == FLAGS_OF_SUM ? value_not(pool, 1, opposed) : opposed);
}

static value parity_of(term_pool *pool, value result)
{
    for (unsigned width = 4; width > 0; width /= 2) {
        value low = value_extract(pool, result, 0, width);
        result = combine(pool, OP_XOR, width, low, value_extract(pool, result, width, width));
    }
    return value_not(pool, 1, result);
}

static value adjust_of(term_pool *pool, const lazy_flags *f)
{
    value without_carries = combine(pool, OP_XOR, f->width, f->left, f->right);
    return bit_at(pool, combine(pool, OP_XOR, f->width, without_carries, result_of(pool, f)), 4);
}

value flag_get(term_pool *pool, const lazy_flags *flags, flag which)
{
    if (flags->overridden >> which & 1)
        return flags->overrides[which];
    switch (which) {
    case FLAG_CARRY:
        return carry_of(pool, flags);
    case FLAG_PARITY:
        return parity_of(pool, result_of(pool, flags));
    case FLAG_ADJUST:
        return adjust_of(pool, flags);
    case FLAG_ZERO:
        if (flags->origin == FLAGS_OF_COMPARISON)
            return value_binary(pool, OP_EQ, flags->width, flags->left, flags->right);
        return is_zero(pool, flags->width, flags->result);
    case FLAG_SIGN:
        return is_negative(pool, flags->width, result_of(pool, flags));
    default:
        return overflow_of(pool, flags);
    }
}

static value condition_from_flags(term_pool *pool, const lazy_flags *f, condition_code code)
{
    static const uint8_t single_flags[] = {[IF_O] = FLAG_OVERFLOW,
                                           [IF_B] = FLAG_CARRY,
                                           [IF_Z] = FLAG_ZERO,
                                           [IF_S] = FLAG_SIGN,
                                           [IF_P] = FLAG_PARITY};
    switch (code) {
    case IF_BE:
    case IF_LE: {
        value strictly = condition_from_flags(pool, f, code == IF_BE ? IF_B : IF_L);
        value equal = flag_get(pool, f, FLAG_ZERO);
        if (is_constant(strictly) || is_constant(equal))
            return combine(pool, OP_OR, 1, strictly, equal);
        return value_of(pool, term_either_relation(pool, strictly.symbolic, equal.symbolic));
    }
    case IF_L: {
        value sign = flag_get(pool, f, FLAG_SIGN);
        return combine(pool, OP_XOR, 1, sign, flag_get(pool, f, FLAG_OVERFLOW));
    }
    default:
        return flag_get(pool, f, single_flags[code]);
    }
}

static ALWAYS_INLINE value even_condition(term_pool *pool, const lazy_flags *f, condition_code code)
{
    /* dec leaves a comparison with another carry, which only unsigned conditions look at. */
    unsigned ignored = code == IF_B || code == IF_BE ? 0 : 1 << FLAG_CARRY;
    if (f->origin != FLAGS_OF_COMPARISON || f->overridden & ~ignored)
        return condition_from_flags(pool, f, code);
    switch (code) {
    case IF_Z:
        return value_binary(pool, OP_EQ, f->width, f->left, f->right);
    case IF_B:
        return value_binary(pool, OP_ULT, f->width, f->left, f->right);
    case IF_L:
        return value_binary(pool, OP_SLT, f->width, f->left, f->right);
    case IF_BE:
        return value_not(pool, 1, value_binary(pool, OP_ULT, f->width, f->right, f->left));
    case IF_LE:
        return value_not(pool, 1, value_binary(pool, OP_SLT, f->width, f->right, f->left));
    default:
        return condition_from_flags(pool, f, code);
    }
}

static __attribute__((noinline)) value any_condition(machine *m, condition_code code)
{
    value holds = even_condition(m->pool, &cpu_of(m)->flags, code & ~1U);
    return code & 1 ? value_not(m->pool, 1, holds) : holds;
}

value condition_holds(machine *m, condition_code code)
{
    const lazy_flags *f = &cpu_of(m)->flags;
    if (f->origin != FLAGS_OF_COMPARISON || f->overridden || !is_constant(f->left) ||
        !is_constant(f->right))
        return any_condition(m, code);
    /* At the top of a word, numbers of any width compare as words do. */
    uint64_t left = f->left.bits << (64 - f->width), right = f->right.bits << (64 - f->width);
    switch (code & ~1U) {
    case IF_Z:
        return constant((left == right) ^ (code & 1));
    case IF_B:
        return constant((left < right) ^ (code & 1));
    case IF_BE:
        return constant((left <= right) ^ (code & 1));
    case IF_L:
        return constant(((int64_t)left < (int64_t)right) ^ (code & 1));
    case IF_LE:
        return constant(((int64_t)left <= (int64_t)right) ^ (code & 1));
    default:
        return any_condition(m, code);
    }
}

void flags_join(term_pool *pool, lazy_flags *into, const lazy_flags *other, value condition)
{
    if (is_constant(condition)) {
        if (condition.bits)
            *into = *other;
        return;
    }
    lazy_flags joined = {.width = 64, .overridden = (1 << FLAG_COUNT) - 1};
    for (flag which = 0; which < FLAG_COUNT; which++) {
        value theirs = flag_get(pool, other, which), ours = flag_get(pool, into, which);
        joined.overrides[which] = value_ite(pool, 1, condition, theirs, ours);
    }
    *into = joined;
}

value flags_pack(machine *m)
{
    value packed = constant(0);
    for (flag which = 0; which < FLAG_COUNT; which++)
        packed = value_insert(m->pool, packed, flag_positions[which], 1,
                              flag_get(m->pool, &cpu_of(m)->flags, which));
    return packed;
}

void flags_unpack(machine *m, value packed, flag end)
{
    for (flag which = 0; which < end; which++)
        flag_set(m, which, bit_at(m->pool, packed, flag_positions[which]));
}
