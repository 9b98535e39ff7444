/* The flags. Generated code leaves the same record of them as the interpreter does, unless the
 * block replaces it before any use. */
#include "native/x86_64/translator/translator.h"

#define JUMP_NAME(name) ZYDIS_MNEMONIC_J##name,
#define MOVE_NAME(name) ZYDIS_MNEMONIC_CMOV##name,
#define SET_NAME(name) ZYDIS_MNEMONIC_SET##name,
const ZydisMnemonic jumps_if[] = {EACH_CONDITION(JUMP_NAME)};
const ZydisMnemonic moves_if[] = {EACH_CONDITION(MOVE_NAME)};
const ZydisMnemonic sets_if[] = {EACH_CONDITION(SET_NAME)};

#define RECORDED(member, bytes) host_memory(HOST_FLAGS, offsetof(lazy_flags, member), bytes)

_Static_assert(offsetof(lazy_flags, overridden) == 1 && offsetof(lazy_flags, width) == 2 &&
                   offsetof(lazy_flags, left) >= 4,
               "one store sets the first three");

static void record_number(translator *t, argument to, argument number)
{
    if (number.kind == OPERAND_IMMEDIATE) {
        uint64_t bits = (uint64_t)number.amount & low_mask(8 * number.bytes);
        if (bits && (int64_t)bits != (int32_t)bits)
            load_number(t, RDI, number);
        number = !bits                            ? host_word(HOST_ZERO)
                 : (int64_t)bits == (int32_t)bits ? immediate(bits, 8)
                                                  : host_word(RDI);
    }
    EMIT(t, MOV, to, number);
    if (!t->known.width)
        EMIT(t, MOV, terms_at(to), host_word(HOST_ZERO));
}

void record_flags(translator *t, flags_origin origin, unsigned overridden, unsigned width,
                  argument left, argument right, argument result)
{
    if (!t->flags_are_used)
        return;
    EMIT(t, MOV, RECORDED(origin, 4), immediate(origin | overridden << 8 | width << 16, 4));
    record_number(t, RECORDED(left, 8), left);
    record_number(t, RECORDED(right, 8), right);
    record_number(t, RECORDED(result, 8), result);
    t->known.origin = origin;
    t->known.overridden = overridden;
    t->known.width = width;
}

static void set_carry_aside(machine *m) { flag_set(m, FLAG_CARRY, carry_flag(m)); }

void keep_carry(translator *t)
{
    if (t->flags_are_used)
        call_engine(t, (uintptr_t)set_carry_aside, NULL);
}

static bool follows_from_record(const knowledge *known, condition_code code)
{
    condition_code even = code & ~1U;
    if (!known->width || (known->overridden && (even == IF_B || even == IF_BE)))
        return false;
    if (known->origin == FLAGS_OF_COMPARISON || known->origin == FLAGS_OF_SUM)
        return true;
    return even == IF_Z || even == IF_S;
}

condition_code evaluate_condition(translator *t, condition_code code)
{
    const knowledge *known = &t->known;
    unsigned bytes = known->width / 8;
    if (!follows_from_record(known, code)) {
        EMIT(t, MOV, host_register(RSI, 4), immediate(code, 4));
        call_engine(t, (uintptr_t)condition_holds, NULL);
        EMIT(t, TEST, host_register(RDX, 4), host_register(RDX, 4));
        FALL_BACK_IF(t, NZ);
        EMIT(t, TEST, host_register(RAX, 4), host_register(RAX, 4));
        return IF_NZ;
    }
    t->has_host_flags = true;
    if (t->had_host_flags) {
        t->uses_host_flags = true;
    } else if (known->origin == FLAGS_OF_COMPARISON || known->origin == FLAGS_OF_SUM) {
        EMIT(t, MOV, host_word(RAX), RECORDED(left, 8));
        EMIT_AS(t, known->origin == FLAGS_OF_SUM ? ZYDIS_MNEMONIC_ADD : ZYDIS_MNEMONIC_CMP,
                host_register(RAX, bytes), RECORDED(right, bytes));
    } else {
        EMIT(t, CMP, RECORDED(result, bytes), host_register(HOST_ZERO, bytes));
    }
    return code;
}
