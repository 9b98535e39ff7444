/* Code for the common integer instructions. Each mirrors its handler in instructions/, and each
 * rule for a tag mirrors native/value.c. */
#include "native/layout.h"
#include "native/x86_64/translator/translator.h"

#define ZERO immediate(0, 8)

static bool is_memory(const instruction *i, unsigned index)
{
    return i->operands[index].kind == OPERAND_MEMORY;
}

static bool is_immediate(const instruction *i, unsigned index)
{
    return i->operands[index].kind == OPERAND_IMMEDIATE;
}

static bool in_register(const instruction *i, unsigned index)
{
    return i->operands[index].kind == OPERAND_REGISTER ||
           i->operands[index].kind == OPERAND_HIGH_BYTE;
}

static unsigned number_of(const instruction *i, unsigned index)
{
    return in_register(i, index) ? i->operands[index].number : NO_REGISTER;
}

/* Where an operand's bits are: for one in memory, once it has been loaded. */
static argument bits_of(const instruction *i, unsigned index)
{
    instruction_operand x = i->operands[index];
    if (x.kind == OPERAND_IMMEDIATE)
        return immediate(i->immediate, i->width / 8);
    if (x.kind == OPERAND_MEMORY)
        return host_register(RAX, x.width / 8);
    return moved(guest_bits(x.number, 8), x.kind == OPERAND_HIGH_BYTE, x.width / 8);
}

static argument terms_of(const translator *t, const instruction *i, unsigned index)
{
    if (is_memory(i, index))
        return host_word(RDX);
    return is_immediate(i, index) || is_plain(t, number_of(i, index))
               ? host_word(HOST_ZERO)
               : guest_terms(number_of(i, index));
}

static bool is_none(argument terms)
{
    return terms.kind == OPERAND_REGISTER && terms.number == HOST_ZERO;
}

/* Makes sure that the operands from `first` on are constants. A load comes before the tests of
 * registers, since it may give one of them a tag. */
static void require_operands(translator *t, const instruction *i, unsigned first)
{
    for (unsigned k = first; k < MOST_OPERANDS; k++)
        if (is_memory(i, k))
            load_memory(t, i, i->operands[k].width / 8, false);
    for (unsigned k = first; k < MOST_OPERANDS; k++)
        require_constant(t, number_of(i, k));
    if (i->width < 32)
        require_constant(t, number_of(i, 0)); /* the rest of it stays */
}

static void require_no_tag(translator *t, const instruction *i, unsigned index)
{
    if (i->width < 64 || !is_memory(i, index)) {
        require_plain(t, i->width == 64 ? number_of(i, index) : NO_REGISTER);
        return;
    }
    EMIT(t, TEST, host_word(RDX), host_word(RDX));
    FALL_BACK_IF(t, NZ);
}

/* To the first operand, a register. The number is extended with zeros. Keeps the host's flags. */
static void write_bits(translator *t, const instruction *i, unsigned host)
{
    argument to = bits_of(i, 0);
    to.bytes = to.bytes == 4 ? 8 : to.bytes;
    EMIT(t, MOV, to, host_register(host, to.bytes));
}

static void write_number(translator *t, const instruction *i, unsigned host)
{
    write_bits(t, i, host);
    make_plain(t, number_of(i, 0));
}

static void write_terms(translator *t, unsigned number, unsigned host, bool is_constant)
{
    EMIT(t, MOV, guest_terms(number), host_word(host));
    forget_register(t, number);
    t->known.constant |= is_constant << number;
}

/* ---- Moves ---- */

static void do_nothing(translator *t, const instruction *i)
{
    (void)i;
    t->has_host_flags = t->uses_host_flags = t->had_host_flags;
}

static void copy_register(translator *t, const instruction *i)
{
    unsigned from = number_of(i, 1);
    EMIT(t, MOV, host_word(RAX), bits_of(i, 1));
    if (is_plain(t, from)) {
        write_number(t, i, RAX);
    } else {
        EMIT(t, MOV, host_word(RDX), guest_terms(from));
        write_bits(t, i, RAX);
        write_terms(t, number_of(i, 0), RDX, t->known.constant >> from & 1);
    }
    do_nothing(t, i);
}

static void move(translator *t, const instruction *i)
{
    unsigned bytes = i->width / 8;
    if (is_memory(i, 0)) {
        if (bytes < 8)
            require_constant(t, number_of(i, 1));
        load_number(t, R8, bits_of(i, 1));
        if (bytes == 8)
            EMIT(t, MOV, host_word(R9), terms_of(t, i, 1));
        store_memory(t, i, bytes);
    } else if (bytes == 8 && is_memory(i, 1)) {
        load_memory(t, i, bytes, true);
        write_bits(t, i, RAX);
        write_terms(t, number_of(i, 0), RDX, false);
    } else if (bytes == 8 && in_register(i, 1)) {
        copy_register(t, i);
    } else {
        require_operands(t, i, 1);
        if (!is_memory(i, 1))
            load_number(t, RAX, bits_of(i, 1));
        write_number(t, i, RAX);
    }
}

static void extend(translator *t, const instruction *i)
{
    require_operands(t, i, 1);
    if (i->mnemonic != ZYDIS_MNEMONIC_MOVZX)
        EMIT_AS(t, i->mnemonic, host_register(RAX, i->width / 8), bits_of(i, 1));
    else if (!is_memory(i, 1))
        load_number(t, RAX, bits_of(i, 1));
    write_number(t, i, RAX);
}

/* cdqe, cwde, cdq and cqo. */
static void extend_accumulator(translator *t, const instruction *i)
{
    unsigned to =
        i->mnemonic == ZYDIS_MNEMONIC_CDQ || i->mnemonic == ZYDIS_MNEMONIC_CQO ? RDX : RAX;
    require_constant(t, RAX);
    EMIT(t, MOV, host_word(RAX), guest_bits(RAX, 8));
    EMIT_AS(t, i->mnemonic, NO_ARGUMENT);
    EMIT(t, MOV, guest_bits(to, 8), host_word(to));
    make_plain(t, to);
}

static void load_address(translator *t, const instruction *i)
{
    if (compute_address(t, i)) {
        write_number(t, i, RAX);
        return;
    }
    write_bits(t, i, RAX);
    write_terms(t, number_of(i, 0), RDX, true);
}

static void push(translator *t, const instruction *i)
{
    load_number(t, RSI, bits_of(i, 0));
    EMIT(t, MOV, host_word(RDX), terms_of(t, i, 0));
    call_engine(t, (uintptr_t)t->services->accesses->push, NULL);
    EMIT(t, TEST, host_register(RAX, 1), host_register(RAX, 1));
    FALL_BACK_IF(t, Z);
}

static void pop(translator *t, const instruction *i)
{
    call_engine(t, (uintptr_t)t->services->accesses->pop, NULL);
    EMIT(t, CMP, host_register(RDX, 4), immediate(NOT_DONE, 4));
    FALL_BACK_IF(t, Z);
    write_bits(t, i, RAX);
    write_terms(t, number_of(i, 0), RDX, false);
}

/* add and sub, with an immediate. */
static void move_stack_pointer(translator *t, const instruction *i)
{
    bool adds = i->mnemonic == ZYDIS_MNEMONIC_ADD;
    EMIT(t, MOV, host_word(RCX), guest_bits(RSP, 8));
    EMIT(t, MOV, host_word(RAX), host_word(RCX));
    EMIT_AS(t, i->mnemonic, host_word(RAX), bits_of(i, 1));
    load_number(t, RDX, immediate(-STACK_BOTTOM, 8));
    EMIT(t, ADD, host_word(RDX), host_word(RAX));
    EMIT(t, CMP, host_word(RDX), immediate(STACK_BYTES, 8));
    FALL_BACK_IF(t, NB);
    write_bits(t, i, RAX);
    record_flags(t, adds ? FLAGS_OF_SUM : FLAGS_OF_COMPARISON, 0, 64, host_word(RCX), bits_of(i, 1),
                 adds ? host_word(RAX) : ZERO);
}

/* ---- Conditions ---- */

/* The host's flags do not survive a test of a register. */
static condition_code condition_after_tests(translator *t, const instruction *i,
                                            const uint8_t *start)
{
    t->had_host_flags &= t->code.at == start;
    return evaluate_condition(t, i->variant);
}

static void set_if(translator *t, const instruction *i)
{
    const uint8_t *start = t->code.at;
    require_constant(t, number_of(i, 0));
    EMIT_AS(t, sets_if[condition_after_tests(t, i, start)], host_register(RAX, 1));
    if (is_memory(i, 0)) {
        load_number(t, R8, host_register(RAX, 1));
        store_memory(t, i, 1);
        t->has_host_flags = false;
    } else {
        write_number(t, i, RAX);
    }
}

static void move_if(translator *t, const instruction *i)
{
    const uint8_t *start = t->code.at;
    unsigned to = number_of(i, 0), bytes = i->width / 8;
    argument bits = bits_of(i, 1), terms = terms_of(t, i, 1);
    if (bytes < 8)
        require_operands(t, i, 0);
    else if (is_memory(i, 1))
        load_memory(t, i, bytes, true);
    if (is_memory(i, 1)) {
        EMIT(t, MOV, bits = host_memory(RSP, 0, bytes), host_register(RAX, bytes));
        EMIT(t, MOV, terms = terms_at(bits), host_word(RDX));
    }
    ZydisMnemonic choice = moves_if[condition_after_tests(t, i, start)];
    load_number(t, RAX, bits_of(i, 0));
    EMIT_AS(t, choice, host_register(RAX, bytes), bits);
    if (bytes < 8 || (is_none(terms) && is_plain(t, to))) {
        write_number(t, i, RAX);
        return;
    }
    EMIT(t, MOV, host_word(RDX), guest_terms(to));
    EMIT_AS(t, choice, host_word(RDX), terms);
    write_bits(t, i, RAX);
    write_terms(t, to, RDX, false);
}

/* ---- Arithmetic ---- */

/* With an immediate, these do not depend on the pointer. */
static bool immediate_keeps_tag(const instruction *i)
{
    switch (i->mnemonic) {
    case ZYDIS_MNEMONIC_AND:
        return ~i->immediate >> 32 == 0;
    case ZYDIS_MNEMONIC_OR:
        return i->immediate >> 32 == 0;
    case ZYDIS_MNEMONIC_XOR:
        return i->immediate == 0;
    default:
        return true;
    }
}

/* A sum has the tag of either operand, if only one has any. */
static void terms_of_sum(translator *t, argument first, argument second)
{
    EMIT(t, MOV, host_word(R9), is_none(first) ? second : first);
    if (is_none(first))
        return;
    EMIT(t, MOV, host_word(RDX), second);
    EMIT(t, TEST, host_word(R9), host_word(R9));
    EMIT(t, CMOVZ, host_word(R9), host_word(RDX));
    EMIT(t, CMOVZ, host_word(RDX), host_word(HOST_ZERO));
    EMIT(t, TEST, host_word(RDX), host_word(RDX));
    FALL_BACK_IF(t, NZ);
}

/* Equal tags cancel, and a small number leaves the tag as it is. */
static void terms_of_difference(translator *t, argument first, argument second, argument number)
{
    EMIT(t, MOV, host_word(R9), first);
    EMIT(t, MOV, host_word(RCX), number);
    EMIT(t, SHR, host_word(RCX), immediate(32, 1));
    EMIT(t, OR, host_word(RCX), second);
    EMIT(t, CMP, host_word(R9), second);
    EMIT(t, CMOVZ, host_word(R9), host_word(HOST_ZERO));
    EMIT(t, CMOVZ, host_word(RCX), host_word(HOST_ZERO));
    EMIT(t, TEST, host_word(RCX), host_word(RCX));
    FALL_BACK_IF(t, NZ);
}

typedef enum { NO_TAG, FIRST_TAG, TAG_IN_R9 } result_tag;

/* For operands that are constants. Keeps rax. */
static result_tag tag_of_result(translator *t, const instruction *i)
{
    argument first = terms_of(t, i, 0), second = terms_of(t, i, 1);
    if (i->width < 64 || (is_none(first) && is_none(second)))
        return NO_TAG;
    if (is_immediate(i, 1))
        return immediate_keeps_tag(i) ? FIRST_TAG : NO_TAG;
    if (i->mnemonic == ZYDIS_MNEMONIC_ADD && is_none(second))
        return FIRST_TAG;
    if (i->mnemonic == ZYDIS_MNEMONIC_ADD) {
        terms_of_sum(t, first, second);
    } else if (i->mnemonic == ZYDIS_MNEMONIC_SUB) {
        terms_of_difference(t, first, second, bits_of(i, 1));
    } else {
        require_no_tag(t, i, 0);
        require_no_tag(t, i, 1);
        return NO_TAG;
    }
    return TAG_IN_R9;
}

/* Runs the operation on `left` and the second operand, leaving the result in r8. */
static void compute(translator *t, const instruction *i, argument left, bool records)
{
    unsigned bytes = i->width / 8;
    argument right = bits_of(i, 1);
    bool adds = i->mnemonic == ZYDIS_MNEMONIC_ADD;
    bool subtracts = i->mnemonic == ZYDIS_MNEMONIC_SUB || i->mnemonic == ZYDIS_MNEMONIC_CMP;
    bool keeps_operands = records && t->flags_are_used && (adds || subtracts);
    load_number(t, R8, left);
    if (keeps_operands) {
        EMIT(t, MOV, host_word(RCX), host_word(R8));
        if (right.kind == OPERAND_MEMORY) {
            load_number(t, RAX, right);
            right = host_register(RAX, bytes);
        }
    }
    EMIT_AS(t, i->mnemonic == ZYDIS_MNEMONIC_TEST ? ZYDIS_MNEMONIC_AND : i->mnemonic,
            host_register(R8, bytes), right);
    if (!records)
        return;
    if (right.kind == OPERAND_REGISTER)
        right.bytes = 8;
    if (adds || subtracts)
        record_flags(t, adds ? FLAGS_OF_SUM : FLAGS_OF_COMPARISON, 0, i->width, host_word(RCX),
                     right, adds ? host_word(R8) : ZERO);
    else
        record_flags(t, FLAGS_OF_COMPARISON, 0, i->width, host_word(R8), ZERO, ZERO);
    t->has_host_flags = t->flags_are_used;
}

/* cmp and test. */
static void examine(translator *t, const instruction *i)
{
    require_operands(t, i, 0);
    if (t->flags_are_used)
        compute(t, i, bits_of(i, 0), true);
}

static void operate_on_memory(translator *t, const instruction *i)
{
    argument old = host_memory(RSP, 0, i->width / 8);
    require_operands(t, i, 0);
    result_tag tag = tag_of_result(t, i);
    if (tag != TAG_IN_R9 && i->width == 64)
        EMIT(t, MOV, host_word(R9), host_word(tag == FIRST_TAG ? RDX : HOST_ZERO));
    if (t->flags_are_used)
        EMIT(t, MOV, old, bits_of(i, 0));
    compute(t, i, bits_of(i, 0), false);
    store_memory(t, i, i->width / 8);
    if (t->flags_are_used)
        compute(t, i, old, true);
}

static void clear_register(translator *t, const instruction *i)
{
    if (i->width < 32)
        require_constant(t, number_of(i, 0));
    write_number(t, i, HOST_ZERO);
    record_flags(t, FLAGS_OF_COMPARISON, 0, i->width, ZERO, ZERO, ZERO);
}

static void operate(translator *t, const instruction *i)
{
    require_operands(t, i, 0);
    result_tag tag = tag_of_result(t, i);
    compute(t, i, bits_of(i, 0), true);
    write_bits(t, i, R8);
    if (tag == NO_TAG)
        make_plain(t, number_of(i, 0));
    else if (tag == TAG_IN_R9)
        write_terms(t, number_of(i, 0), R9, true);
}

/* inc and dec, which keep a tag. */
static void change_by_one(translator *t, const instruction *i)
{
    bool adds = i->mnemonic == ZYDIS_MNEMONIC_INC;
    require_operands(t, i, 0);
    keep_carry(t);
    load_number(t, RCX, bits_of(i, 0));
    EMIT(t, MOV, host_word(RAX), host_word(RCX));
    EMIT_AS(t, i->mnemonic, host_register(RAX, i->width / 8));
    write_bits(t, i, RAX);
    if (i->width < 64)
        make_plain(t, number_of(i, 0));
    record_flags(t, adds ? FLAGS_OF_SUM : FLAGS_OF_COMPARISON, 1 << FLAG_CARRY, i->width,
                 host_word(RCX), immediate(1, 8), adds ? host_word(RAX) : ZERO);
    t->has_host_flags = t->flags_are_used;
}

/* neg, not and bswap. */
static void change_alone(translator *t, const instruction *i)
{
    require_no_tag(t, i, 0);
    require_operands(t, i, 0);
    load_number(t, RCX, bits_of(i, 0));
    EMIT(t, MOV, host_word(RAX), host_word(RCX));
    EMIT_AS(t, i->mnemonic, host_register(RAX, i->width / 8));
    write_number(t, i, RAX);
    if (i->mnemonic == ZYDIS_MNEMONIC_NEG)
        record_flags(t, FLAGS_OF_COMPARISON, 0, i->width, ZERO, host_word(RCX), ZERO);
}

/* imul, with two operands or three. */
static void multiply(translator *t, const instruction *i)
{
    unsigned first = i->operands[2].kind == OPERAND_NONE ? 0 : 1, bytes = i->width / 8;
    require_operands(t, i, first);
    require_no_tag(t, i, first);
    require_no_tag(t, i, first + 1);
    load_number(t, RCX, bits_of(i, first));
    load_number(t, RDX, bits_of(i, first + 1));
    EMIT(t, MOV, host_word(RAX), host_word(RCX));
    EMIT(t, IMUL, host_register(RAX, bytes), host_register(RDX, bytes));
    write_number(t, i, RAX);
    record_flags(t, FLAGS_OF_SIGNED_PRODUCT, 0, i->width, host_word(RCX), host_word(RDX),
                 host_word(RAX));
}

/* ---- Shifts ---- */

static uint64_t count_mask(const instruction *i) { return i->width == 64 ? 63 : 31; }

/* Its count, to rcx unless it is an immediate. */
static argument load_count(translator *t, const instruction *i, unsigned index)
{
    if (is_immediate(i, index))
        return immediate(i->immediate & count_mask(i), 1);
    load_number(t, RCX, guest_bits(number_of(i, index), 1));
    EMIT(t, AND, host_register(RCX, 4), immediate(count_mask(i), 4));
    return host_register(RCX, 1);
}

static void shift(translator *t, const instruction *i)
{
    require_operands(t, i, 0);
    argument count = load_count(t, i, 1);
    if (count.kind == OPERAND_REGISTER && t->flags_are_used)
        FALL_BACK_IF(t, Z); /* it leaves the flags alone */
    load_number(t, RAX, bits_of(i, 0));
    if (t->flags_are_used)
        EMIT(t, MOV, host_word(RDX), host_word(RAX));
    EMIT_AS(t, i->mnemonic, host_register(RAX, i->width / 8), count);
    write_number(t, i, RAX);
    record_flags(t,
                 i->mnemonic == ZYDIS_MNEMONIC_SHL   ? FLAGS_OF_LEFT_SHIFT
                 : i->mnemonic == ZYDIS_MNEMONIC_SHR ? FLAGS_OF_RIGHT_SHIFT
                                                     : FLAGS_OF_SIGNED_SHIFT,
                 0, i->width, host_word(RDX), is_immediate(i, 1) ? count : host_word(RCX),
                 host_word(RAX));
}

/* A rotation overrides two flags, which is left to the interpreter. */
static void rotate(translator *t, const instruction *i)
{
    if (t->flags_are_used)
        fall_back_if(t, ZYDIS_MNEMONIC_JMP);
    else
        shift(t, i);
    t->known.width = 0;
}

/* The host need not have these of BMI2. */
static void shift_without_flags(translator *t, const instruction *i)
{
    require_operands(t, i, 1);
    require_no_tag(t, i, 1);
    argument count = load_count(t, i, 2);
    load_number(t, RAX, bits_of(i, 1));
    EMIT_AS(t,
            i->mnemonic == ZYDIS_MNEMONIC_SHLX   ? ZYDIS_MNEMONIC_SHL
            : i->mnemonic == ZYDIS_MNEMONIC_SHRX ? ZYDIS_MNEMONIC_SHR
            : i->mnemonic == ZYDIS_MNEMONIC_SARX ? ZYDIS_MNEMONIC_SAR
                                                 : ZYDIS_MNEMONIC_ROR,
            host_register(RAX, i->width / 8), count);
    write_number(t, i, RAX);
}

/* ---- Which instructions ---- */

static recipe recipe_if(bool applies, void (*emit)(translator *, const instruction *),
                        flags_use flags)
{
    return applies ? (recipe){emit, flags} : NO_RECIPE;
}

/* The interpreter reads such a register before the access gives it a tag. */
static bool uses_own_pointer(const instruction *i)
{
    return i->width == 64 &&
           ((is_memory(i, 0) && in_register(i, 1) && addresses_with(i, number_of(i, 1))) ||
            (is_memory(i, 1) && addresses_with(i, number_of(i, 0))));
}

static recipe arithmetic_recipe(const instruction *i)
{
    bool cancels = i->mnemonic == ZYDIS_MNEMONIC_SUB || i->mnemonic == ZYDIS_MNEMONIC_XOR;
    if (cancels && i->same_registers)
        return (recipe){clear_register, FLAGS_REPLACED};
    return recipe_if(!uses_own_pointer(i), is_memory(i, 0) ? operate_on_memory : operate,
                     FLAGS_REPLACED);
}

static recipe shift_recipe(const instruction *i)
{
    if (is_memory(i, 0) || (is_immediate(i, 1) && !(i->immediate & count_mask(i))))
        return NO_RECIPE;
    if (i->mnemonic == ZYDIS_MNEMONIC_ROL || i->mnemonic == ZYDIS_MNEMONIC_ROR)
        return (recipe){rotate, FLAGS_KEPT};
    return (recipe){shift, is_immediate(i, 1) ? FLAGS_REPLACED : FLAGS_KEPT};
}

static recipe stack_pointer_recipe(const instruction *i)
{
    bool moves = i->mnemonic == ZYDIS_MNEMONIC_ADD || i->mnemonic == ZYDIS_MNEMONIC_SUB;
    return recipe_if(moves && i->width == 64 && is_immediate(i, 1), move_stack_pointer,
                     FLAGS_REPLACED);
}

#define MOVE_CASE(name) case ZYDIS_MNEMONIC_CMOV##name:
#define SET_CASE(name) case ZYDIS_MNEMONIC_SET##name:

/* One that keeps some flags and replaces the rest needs the old ones only if the new are used, and
 * so counts as keeping them. */
recipe integer_recipe(const instruction *i)
{
    if (i->mnemonic == ZYDIS_MNEMONIC_NOP)
        return (recipe){do_nothing, FLAGS_KEPT};
    if (number_of(i, 0) == RSP)
        return stack_pointer_recipe(i);
    if (i->mnemonic == ZYDIS_MNEMONIC_LEA)
        return recipe_if(i->width >= 32, load_address, FLAGS_KEPT);
    if (!has_route(i))
        return NO_RECIPE;
    switch (i->mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
        return recipe_if(!is_memory(i, 0) || !uses_own_pointer(i), move, FLAGS_KEPT);
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
        return recipe_if(i->operands[1].width < i->width, extend, FLAGS_KEPT);
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_CWDE:
    case ZYDIS_MNEMONIC_CDQ:
    case ZYDIS_MNEMONIC_CQO:
        return (recipe){extend_accumulator, FLAGS_KEPT};
    case ZYDIS_MNEMONIC_PUSH:
        return recipe_if(i->width == 64 && !is_memory(i, 0), push, FLAGS_KEPT);
    case ZYDIS_MNEMONIC_POP:
        return recipe_if(i->width == 64 && !is_memory(i, 0), pop, FLAGS_KEPT);
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
        return (recipe){examine, FLAGS_REPLACED};
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
        return arithmetic_recipe(i);
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return recipe_if(in_register(i, 0), change_by_one, FLAGS_KEPT);
    case ZYDIS_MNEMONIC_NEG:
        return recipe_if(in_register(i, 0), change_alone, FLAGS_REPLACED);
    case ZYDIS_MNEMONIC_NOT:
    case ZYDIS_MNEMONIC_BSWAP:
        return recipe_if(in_register(i, 0) && i->width != 16, change_alone, FLAGS_KEPT);
    case ZYDIS_MNEMONIC_IMUL:
        return recipe_if(i->operands[1].kind != OPERAND_NONE && !uses_own_pointer(i), multiply,
                         FLAGS_REPLACED);
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_ROL:
    case ZYDIS_MNEMONIC_ROR:
        return shift_recipe(i);
    case ZYDIS_MNEMONIC_SHLX:
    case ZYDIS_MNEMONIC_SHRX:
    case ZYDIS_MNEMONIC_SARX:
    case ZYDIS_MNEMONIC_RORX:
        return (recipe){shift_without_flags, FLAGS_KEPT};
        EACH_CONDITION(MOVE_CASE)
        return (recipe){move_if, FLAGS_READ};
        EACH_CONDITION(SET_CASE)
        return (recipe){set_if, FLAGS_READ};
    default:
        return NO_RECIPE;
    }
}
