/* The status flags. An instruction only records its operands, and a condition is built from those,
 * so that cmp then jl becomes a < b. Flags that the architecture leaves undefined get any value. */
#ifndef NATIVE_X86_64_FLAGS_H
#define NATIVE_X86_64_FLAGS_H

#include "native/x86_64/instruction.h"

/* As the opcodes number them: an odd one is the opposite of the one before. */
#define EACH_CONDITION(X)                                                                          \
    X(O) X(NO) X(B) X(NB) X(Z) X(NZ) X(BE) X(NBE) X(S) X(NS) X(P) X(NP) X(L) X(NL) X(LE) X(NLE)

#define CONDITION_NAME(name) IF_##name,
typedef enum { EACH_CONDITION(CONDITION_NAME) } condition_code;
#undef CONDITION_NAME

static ALWAYS_INLINE void flags_record(machine *m, flags_origin origin, unsigned width, value left,
                                       value right, value result)
{
    lazy_flags *flags = &cpu_of(m)->flags;
    flags->origin = origin;
    flags->width = width;
    flags->overridden = 0;
    flags->left = untagged(left);
    flags->right = untagged(right);
    flags->result = untagged(result);
}

static ALWAYS_INLINE void flags_compare(machine *m, unsigned width, value left, value right)
{
    flags_record(m, FLAGS_OF_COMPARISON, width, left, right, constant(0));
}

/* Zero, sign and parity from a result, with no carry or overflow. */
static ALWAYS_INLINE void flags_test(machine *m, unsigned width, value result)
{
    flags_compare(m, width, result, constant(0));
}

static inline void flag_set(machine *m, flag which, value bit)
{
    cpu_of(m)->flags.overridden |= 1 << which;
    cpu_of(m)->flags.overrides[which] = bit;
}

static inline void flags_clear(machine *m) { flags_test(m, 8, constant(1)); }

value flag_get(term_pool *pool, const lazy_flags *flags, flag which);
static inline value carry_flag(machine *m)
{
    return flag_get(m->pool, &cpu_of(m)->flags, FLAG_CARRY);
}

value condition_holds(machine *m, condition_code code);

/* Gives `into` the flags of `other` for the inputs that meet the condition. */
void flags_join(term_pool *pool, lazy_flags *into, const lazy_flags *other, value condition);

/* The flags at their places in the 64 bits of rflags. Unpacking sets those below `end`. */
value flags_pack(machine *m);
void flags_unpack(machine *m, value packed, flag end);

#endif
