/* Code for vector instructions. Moves carry whole values, with their terms. Integer arithmetic and
 * shuffles run on the host's processor as they are, once all their words are plain numbers. */
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"
#include "native/x86_64/translator/translator.h"

enum { XMM_BYTES = 16, YMM_BYTES = 32 };

static argument guest_vector(unsigned number)
{
    return host_memory(HOST_MACHINE,
                       (int64_t)(sizeof(machine) + offsetof(cpu, vectors) + number * sizeof(ymm)),
                       8);
}

static argument word_of(argument vector, unsigned index, unsigned bytes)
{
    return moved(vector, (int64_t)(index * sizeof(value)), bytes);
}

static argument target_of(const instruction *i) { return guest_vector(i->operands[0].number); }
static argument spare_vector(void) { return host_memory(RSP, 0, 8); }

static bool is_kind(const instruction *i, unsigned index, operand_kind kind)
{
    return i->operands[index].kind == kind;
}

static void clear_words(translator *t, argument vector, unsigned first, unsigned end)
{
    if (first < end)
        EMIT(t, XORPS, host_vector(0, XMM_BYTES), host_vector(0, XMM_BYTES));
    for (unsigned k = first; k < end; k++)
        EMIT(t, MOVUPS, word_of(vector, k, sizeof(value)), host_vector(0, XMM_BYTES));
}

/* AVX clears what it does not write, and SSE only the rest of an xmm register. */
static void clear_from(translator *t, const instruction *i, unsigned word)
{
    clear_words(t, target_of(i), word, i->encoding == ENCODING_LEGACY ? XMM_WORDS : YMM_WORDS);
}

static void clear_register(translator *t, const instruction *i) { clear_from(t, i, 0); }

static void clear_upper_halves(translator *t, const instruction *i)
{
    (void)i;
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        clear_words(t, guest_vector(number), XMM_WORDS, YMM_WORDS);
}

/* Through the host's register `via` and the next, so that the places may be those of other moves.
 */
static void fetch_value(translator *t, unsigned via, argument from)
{
    EMIT(t, MOV, host_word(via), moved(from, 0, 8));
    EMIT(t, MOV, host_word(via + 1), terms_at(from));
}

static void put_value(translator *t, argument to, unsigned bits, unsigned terms)
{
    EMIT(t, MOV, moved(to, 0, 8), host_word(bits));
    EMIT(t, MOV, terms_at(to), host_word(terms));
}

static void copy_value(translator *t, argument to, argument from)
{
    fetch_value(t, R8, from);
    put_value(t, to, R8, R9);
}

static void move_whole(translator *t, const instruction *i)
{
    unsigned count = vector_bits(i) / 64;
    argument source = guest_vector(i->operands[1].number);
    if (is_kind(i, 0, OPERAND_MEMORY)) {
        access_vector(t, i, true, source, count, i->variant == ALIGNED);
        return;
    }
    if (is_kind(i, 1, OPERAND_MEMORY))
        access_vector(t, i, false, target_of(i), count, i->variant == ALIGNED);
    for (unsigned k = 0; k < count && is_kind(i, 1, OPERAND_VECTOR); k++)
        copy_value(t, word_of(target_of(i), k, 8), word_of(source, k, 8));
    clear_from(t, i, count);
}

/* The low word of the second operand, to r8 and r9. */
static void fetch_low_word(translator *t, const instruction *i, unsigned bytes)
{
    if (is_kind(i, 1, OPERAND_MEMORY)) {
        load_memory(t, i, bytes, bytes == 8);
        EMIT(t, MOV, host_word(R8), host_word(RAX));
        EMIT(t, MOV, host_word(R9), host_word(RDX));
        return;
    }
    unsigned number = i->operands[1].number;
    fetch_value(t, R8,
                is_kind(i, 1, OPERAND_VECTOR) ? guest_vector(number) : guest_bits(number, 8));
    if (bytes == 8)
        return;
    EMIT(t, TEST, host_register(R9, 4), host_register(R9, 4));
    FALL_BACK_IF(t, NZ);
    EMIT(t, MOV, host_register(R8, 4), host_register(R8, 4));
    EMIT(t, MOV, host_word(R9), host_word(HOST_ZERO));
}

/* movd and movq, and movss and movsd to or from memory. */
static void move_low_lane(translator *t, const instruction *i)
{
    unsigned bytes = i->lane / 8, number = i->operands[0].number;
    fetch_low_word(t, i, bytes);
    if (is_kind(i, 0, OPERAND_MEMORY)) {
        store_memory(t, i, bytes);
    } else if (is_kind(i, 0, OPERAND_REGISTER)) {
        put_value(t, guest_bits(number, 8), R8, R9);
        forget_register(t, number);
    } else {
        put_value(t, target_of(i), R8, R9);
        clear_from(t, i, 1);
    }
}

/* punpcklqdq, movlhps, and movhps from memory, by which compilers pair two pointers. */
static void pair_low_words(translator *t, const instruction *i)
{
    fetch_low_word(t, i, 8);
    put_value(t, word_of(target_of(i), 1, 8), R8, R9);
    if (i->first_source != i->operands[0].number)
        copy_value(t, target_of(i), guest_vector(i->first_source));
    clear_from(t, i, XMM_WORDS);
}

/* ---- Instructions that the host runs ---- */

enum { HOST_TARGET, HOST_FIRST, HOST_SECOND, HOST_SPARE };

typedef struct {
    argument arguments[MOST_OPERANDS];
    bool reads_first; /* `first_source`, into the host's register of the same role */
} host_form;

static unsigned register_bytes(instruction_operand x)
{
    return x.width > XMM_BITS ? YMM_BYTES : XMM_BYTES;
}

/* The decoder has hidden whether an AVX instruction has a first source. No mnemonic has a form both
 * with and without one, so the encoder tells. */
static bool find_host_form(translator *t, const instruction *i, host_form *form)
{
    bool is_legacy = i->encoding == ENCODING_LEGACY;
    for (unsigned named = !is_legacy;; named--) {
        *form = (host_form){.reads_first = named || (is_legacy && i->operands[0].read)};
        unsigned count = 0, bytes = register_bytes(i->operands[0]);
        form->arguments[count++] = host_vector(is_legacy ? HOST_FIRST : HOST_TARGET, bytes);
        if (named)
            form->arguments[count++] = host_vector(HOST_FIRST, bytes);
        for (unsigned k = 1; k < 3 && !is_kind(i, k, OPERAND_NONE); k++)
            form->arguments[count++] =
                is_kind(i, k, OPERAND_IMMEDIATE)
                    ? immediate(i->immediate, 1)
                    : host_vector(HOST_SECOND, register_bytes(i->operands[k]));
        if (can_assemble(&t->code, i->mnemonic, form->arguments))
            return true;
        if (!named)
            return false;
    }
}

static void gather_terms(translator *t, argument vector, unsigned words)
{
    for (unsigned k = 0; k < words; k++)
        EMIT(t, OR, host_word(RAX), terms_at(word_of(vector, k, 8)));
}

static void load_half(translator *t, unsigned host, argument vector, unsigned first)
{
    argument half = host_vector(host, XMM_BYTES);
    EMIT(t, VMOVQ, half, word_of(vector, first, 8));
    EMIT(t, VMOVHPS, half, half, word_of(vector, first + 1, 8));
}

static void load_bits(translator *t, unsigned host, argument vector, unsigned bytes)
{
    load_half(t, host, vector, 0);
    if (bytes == XMM_BYTES)
        return;
    load_half(t, HOST_SPARE, vector, XMM_WORDS);
    EMIT(t, VINSERTI128, host_vector(host, bytes), host_vector(host, bytes),
         host_vector(HOST_SPARE, XMM_BYTES), immediate(1, 1));
}

static void store_half(translator *t, argument vector, unsigned first, unsigned host)
{
    argument half = host_vector(host, XMM_BYTES), word = host_vector(HOST_SPARE, XMM_BYTES);
    EMIT(t, VMOVQ, word, half);
    EMIT(t, VMOVUPS, word_of(vector, first, sizeof(value)), word);
    EMIT(t, VPSRLDQ, word, half, immediate(WORD_BYTES, 1));
    EMIT(t, VMOVUPS, word_of(vector, first + 1, sizeof(value)), word);
}

/* Code aside, which comes back to here. */
static void run_with_terms(translator *t, const instruction *i, argument second,
                           unsigned first_words, unsigned second_words)
{
    swap_parts(t);
    load_number(t, RDX, immediate((uintptr_t)&t->results, 8));
    EMIT(t, LEA, host_word(RCX), second);
    load_number(t, R8, immediate(first_words, 4));
    load_number(t, R9, immediate(second_words, 4));
    call_engine(t, (uintptr_t)run_remembering, i);
    assemble_jump(&t->code, ZYDIS_MNEMONIC_JMP, t->aside);
    swap_parts(t);
}

static void run_on_host(translator *t, const instruction *i)
{
    host_form form;
    t->code.failed |= !find_host_form(t, i, &form);
    argument first = guest_vector(i->first_source), second = guest_vector(i->operands[1].number);
    unsigned bytes = register_bytes(i->operands[0]), second_bytes = register_bytes(i->operands[1]);
    bool has_second = !is_kind(i, 1, OPERAND_IMMEDIATE);
    if (is_kind(i, 1, OPERAND_MEMORY)) {
        second = spare_vector();
        access_vector(t, i, false, second, second_bytes / WORD_BYTES,
                      i->encoding == ENCODING_LEGACY);
    }
    EMIT(t, XOR, host_register(RAX, 4), host_register(RAX, 4));
    unsigned first_words = form.reads_first ? bytes / WORD_BYTES : 0;
    unsigned second_words = has_second ? second_bytes / WORD_BYTES : 0;
    gather_terms(t, first, first_words);
    gather_terms(t, second, second_words);
    assemble_jump(&t->code, ZYDIS_MNEMONIC_JNZ, t->aside);

    if (form.reads_first)
        load_bits(t, HOST_FIRST, first, bytes);
    if (has_second)
        load_bits(t, HOST_SECOND, second, second_bytes);
    assemble(&t->code, i->mnemonic, form.arguments);
    unsigned result = form.arguments[0].number;
    store_half(t, target_of(i), 0, result);
    if (bytes == YMM_BYTES) {
        EMIT(t, VEXTRACTI128, host_vector(result, XMM_BYTES), host_vector(result, bytes),
             immediate(1, 1));
        store_half(t, target_of(i), XMM_WORDS, result);
    }
    if (i->encoding == ENCODING_VEX_256)
        EMIT(t, VZEROUPPER, NO_ARGUMENT); /* the engine's own code uses SSE */
    clear_from(t, i, bytes / WORD_BYTES);
    run_with_terms(t, i, second, first_words, second_words);
}

static bool is_in_table(const instruction *i, const instruction_rule *table)
{
    for (; table->execute; table++)
        if (table == i->rule)
            return true;
    return false;
}

/* Those that use no flags, no implied register and no floating-point mode. */
static bool depends_on_operands_alone(const instruction *i)
{
    switch (i->rule->mnemonic) {
    case ZYDIS_MNEMONIC_PTEST:
    case ZYDIS_MNEMONIC_VTESTPS:
    case ZYDIS_MNEMONIC_VTESTPD:
    case ZYDIS_MNEMONIC_PBLENDVB:
    case ZYDIS_MNEMONIC_BLENDVPS:
    case ZYDIS_MNEMONIC_BLENDVPD:
        return false;
    case ZYDIS_MNEMONIC_VPBROADCASTB:
    case ZYDIS_MNEMONIC_VPBROADCASTW:
    case ZYDIS_MNEMONIC_VPBROADCASTD:
    case ZYDIS_MNEMONIC_VPBROADCASTQ:
    case ZYDIS_MNEMONIC_VINSERTI128:
    case ZYDIS_MNEMONIC_VINSERTF128:
    case ZYDIS_MNEMONIC_VEXTRACTI128:
    case ZYDIS_MNEMONIC_VEXTRACTF128:
        return true;
    default:
        return is_in_table(i, vector_arithmetic_instructions) ||
               is_in_table(i, vector_shuffle_instructions);
    }
}

static bool host_can_run(translator *t, const instruction *i)
{
    host_form unused;
    return t->host_has_avx2 && is_kind(i, 0, OPERAND_VECTOR) && depends_on_operands_alone(i) &&
           (!is_kind(i, 1, OPERAND_MEMORY) || i->operands[1].width >= XMM_BITS) &&
           find_host_form(t, i, &unused);
}

static void (*emitter_of(translator *t, const instruction *i))(translator *, const instruction *)
{
    switch (i->rule->mnemonic) {
    case ZYDIS_MNEMONIC_MOVAPS:
    case ZYDIS_MNEMONIC_MOVAPD:
    case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_MOVUPD:
    case ZYDIS_MNEMONIC_MOVDQU:
    case ZYDIS_MNEMONIC_MOVNTDQ:
    case ZYDIS_MNEMONIC_LDDQU:
        return move_whole;
    case ZYDIS_MNEMONIC_MOVD:
    case ZYDIS_MNEMONIC_MOVQ:
        return is_kind(i, 0, OPERAND_REGISTER) && i->operands[0].number == RSP ? NULL
                                                                               : move_low_lane;
    case ZYDIS_MNEMONIC_MOVSS:
    case ZYDIS_MNEMONIC_MOVSD:
        return is_kind(i, 0, OPERAND_MEMORY) || is_kind(i, 1, OPERAND_MEMORY) ? move_low_lane
                                                                              : NULL;
    case ZYDIS_MNEMONIC_VZEROUPPER:
        return clear_upper_halves;
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_XORPS:
    case ZYDIS_MNEMONIC_XORPD:
        if (i->same_registers)
            return clear_register;
        break;
    case ZYDIS_MNEMONIC_MOVHPS:
    case ZYDIS_MNEMONIC_MOVLHPS:
        return is_kind(i, 0, OPERAND_VECTOR) ? pair_low_words : NULL;
    case ZYDIS_MNEMONIC_PUNPCKLQDQ:
        if (is_kind(i, 1, OPERAND_VECTOR) && vector_bits(i) == XMM_BITS)
            return pair_low_words;
        break;
    default:
        break;
    }
    return host_can_run(t, i) ? run_on_host : NULL;
}

recipe vector_recipe(translator *t, const instruction *i)
{
    recipe found = {has_route(i) ? emitter_of(t, i) : NULL, FLAGS_KEPT};
    return found.emit ? found : NO_RECIPE;
}
