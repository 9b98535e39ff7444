#include "trial.h"

#include <limits.h>
#include <string.h>

#include "expr/float_operands.h"
#include "support/hash.h"

enum { MARGIN = 80, CARRY = 1, OVERFLOW = 0x800 };

#define PICK(random, array) (array)[random_next(random) % (sizeof(array) / sizeof *(array))]

static uint64_t edge_lane(uint64_t *random, unsigned width)
{
    uint64_t bit = UINT64_C(1) << random_next(random) % width;
    const uint64_t edges[] = {
        0,   1,       UINT64_MAX, sign_bit(width),          sign_bit(width) - 1,
        bit, bit - 1, -bit,       random_next(random) % 70, random_next(random)};
    return PICK(random, edges) & low_mask(width);
}

static uint64_t random_word(uint64_t *random)
{
    /* Ones, halves, infinities, NaNs, and the limits of integers. */
    static const uint64_t floats[] = {0x3ff0000000000000, 0x4004000000000000, 0xc1e0000000000000,
                                      0x43e0000000000000, 0x7ff0000000000000, 0xfff8000000000000,
                                      0x7ff0000000000001, 0x3f80000040200000, 0x7fc000007f800000,
                                      0xbfc000004f000000};
    static const unsigned widths[] = {8, 16, 32, 64, 64};
    uint64_t kind = random_next(random) % 8;
    if (kind < 2)
        return random_next(random);
    if (kind == 2)
        return PICK(random, floats);
    uint64_t word = 0;
    unsigned width = PICK(random, widths);
    for (unsigned bit = 0; bit < 64; bit += width)
        word |= edge_lane(random, width) << bit;
    return word;
}

static void randomize_x87(uint64_t *random, snapshot *s)
{
    static const uint16_t exponents[] = {0,      0x7fff, 0x3ffe, 0x3fff, 0x3fff,
                                         0x4000, 0x4005, 0x401e, 0x403e, 1};
    static const unsigned depths[] = {0, 1, 2, 4, 7, 7, 7, 7, 7, 8};
    uint64_t noise = random_next(random);
    unsigned top = noise >> 11 & 7;
    s->x87.control = 0x7f | (noise >> 16 & 0xf00);
    s->x87.status = noise & 0x7f3f;
    for (unsigned depth = PICK(random, depths); depth < 8; depth++)
        s->x87.tags |= 3U << 2 * ((top + depth) % 8);
    for (unsigned i = 0; i < 8; i++) {
        uint64_t significand = random_word(random) | (random_next(random) % 8 ? sign_bit(64) : 0);
        uint16_t exponent = PICK(random, exponents) | (random_next(random) & 0x8000);
        memcpy(s->x87.stack[i], &significand, 8);
        memcpy(s->x87.stack[i] + 8, &exponent, 2);
    }
}

static void randomize(uint64_t *random, snapshot *s)
{
    /* Drawing on a few words often makes operands equal. */
    uint64_t words[24];
    size_t count = random_next(random) % 3 ? sizeof words / sizeof *words : 2;
    for (size_t i = 0; i < count; i++)
        words[i] = random_word(random);
    memset(s, 0, sizeof *s);
    for (unsigned i = 0; i < 16; i++) {
        s->registers[i] = words[random_next(random) % count];
        for (unsigned word = 0; word < YMM_WORDS; word++)
            s->vectors[i][word] = words[random_next(random) % count];
    }
    for (unsigned at = 0; at < window_bytes; at += 8)
        memcpy(s->memory + at, &words[random_next(random) % count], 8);
    s->rflags = 0x202 | (random_next(random) & (RFLAGS_STATUS | RFLAGS_BACKWARDS));
    s->mxcsr = 0x1f80 | (random_next(random) & 0xffff);
    randomize_x87(random, s);
}

/* Of the floats that the instruction reads last; 0 if it names none. */
static unsigned float_width(const instance *i)
{
    unsigned width = 0;
    for (unsigned k = 0; k < i->decoded.operand_count; k++)
        if (i->operands[k].element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
            i->operands[k].element_type <= ZYDIS_ELEMENT_TYPE_FLOAT80)
            width = i->operands[k].element_size;
    return width;
}

static void fill_with_floats(uint64_t *random, unsigned width, word_pair near, void *bytes,
                             size_t size)
{
    for (size_t at = 0; at + width / 8 <= size; at += width / 8) {
        word_pair x = random_float(random, width, near);
        memcpy((uint8_t *)bytes + at, &x, width / 8);
    }
}

/* Random words are seldom floats whose sum cancels, or whose product is a tie or just subnormal. */
static void use_related_floats(const instance *i, uint64_t *random, snapshot *s)
{
    unsigned width = float_width(i);
    if (!width || random_next(random) % 3 == 0)
        return;
    word_pair near = random_float(random, width, pair_from(0));
    if (width == EXTENDED_BITS) {
        fill_with_floats(random, width, near, s->x87.stack, sizeof s->x87.stack);
        return;
    }
    fill_with_floats(random, width, near, s->vectors, sizeof s->vectors);
    fill_with_floats(random, width, near, s->memory, window_bytes);
}

static uint64_t *register_in(snapshot *s, ZydisRegister name)
{
    return &s->registers[ZydisRegisterGetId(
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name))];
}

static bool is_general(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_R15;
}

static bool is_accessed(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
}

static uint64_t address_of(const instance *i, const ZydisDecodedOperandMem *operand, snapshot *s)
{
    uint64_t address = (uint64_t)operand->disp.value;
    if (is_general(operand->base))
        address += *register_in(s, operand->base);
    else if (operand->base != ZYDIS_REGISTER_NONE)
        address += code_address() + i->decoded.length;
    if (is_general(operand->index))
        address += *register_in(s, operand->index) * operand->scale;
    if (operand->base != ZYDIS_REGISTER_RSP && operand->base != ZYDIS_REGISTER_RBP)
        address &= low_mask(i->decoded.address_width); /* a prefix does not narrow the stack */
    return operand->segment == ZYDIS_REGISTER_FS ? address + thread_base() : address;
}

/* A locked access that spans two cache lines can stall the whole machine. */
static uint64_t random_address(const instance *i, uint64_t *random)
{
    bool locked =
        i->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK || i->decoded.mnemonic == ZYDIS_MNEMONIC_XCHG;
    if (window_bytes == LARGE_WINDOW && random_next(random) % 4)
        return window_address() + 128;
    uint64_t mask = random_next(random) % 6 ? 0x30 : locked ? 0x38 : 0x3f;
    return window_address() + 96 + (random_next(random) & mask);
}

void aim_instance(instance *i, uint64_t *random)
{
    const ZydisDecodedInstructionRaw *raw = &i->decoded.raw;
    if (raw->imm[0].is_relative)
        instance_patch(i, raw->imm[0].offset, raw->imm[0].size, LANDING_OFFSET - i->decoded.length);
    for (unsigned k = 0; k < i->decoded.operand_count_visible; k++) {
        const ZydisDecodedOperandMem *operand = &i->operands[k].mem;
        if (!is_accessed(&i->operands[k]) || is_general(operand->base))
            continue;
        snapshot zeros = {0};
        uint64_t missing = random_address(i, random) - address_of(i, operand, &zeros);
        instance_patch(i, raw->disp.offset, raw->disp.size,
                       (uint64_t)operand->disp.value + missing);
    }
}

static void aim_registers(const instance *i, uint64_t *random, snapshot *s)
{
    for (unsigned k = i->decoded.operand_count; k-- > 0;) {
        const ZydisDecodedOperandMem *operand = &i->operands[k].mem;
        if (!is_accessed(&i->operands[k]))
            continue;
        if (is_general(operand->base))
            *register_in(s, operand->base) += random_address(i, random) - address_of(i, operand, s);
        else if (is_general(operand->index))
            *register_in(s, operand->index) = 0;
    }
}

/* The lanes that the mask selects get small indexes. The others keep wild ones. */
static void aim_gather(const instance *i, uint64_t *random, snapshot *s)
{
    size_t index_bytes = i->decoded.opcode & 1 ? 8 : 4, lane_bytes = i->decoded.raw.vex.W ? 8 : 4;
    uint8_t *indexes = (uint8_t *)s->vectors[ZydisRegisterGetId(i->operands[1].mem.index)];
    const int8_t *mask = (int8_t *)s->vectors[ZydisRegisterGetId(i->operands[2].reg.value)];
    for (size_t lane = 0; lane < 32 / index_bytes && lane < 32 / lane_bytes; lane++) {
        uint64_t index = random_next(random) % 9 - 4;
        if (mask[(lane + 1) * lane_bytes - 1] < 0)
            memcpy(indexes + lane * index_bytes, &index, index_bytes);
    }
}

static bool stays_inside(const instance *i, snapshot *s)
{
    for (unsigned k = 0; k < i->decoded.operand_count; k++)
        if (is_accessed(&i->operands[k]) &&
            address_of(i, &i->operands[k].mem, s) - window_address() - MARGIN >
                SMALL_WINDOW - 2 * MARGIN)
            return false;
    return true;
}

static bool has_bit_offset(const instance *i)
{
    return i->decoded.meta.category == ZYDIS_CATEGORY_BITBYTE && is_accessed(&i->operands[0]) &&
           i->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

/* Changes the word that the instruction reads from memory, if it reads one. */
static void mask_memory(const instance *i, snapshot *s, uint64_t kept, uint64_t set)
{
    for (unsigned k = 0; k < i->decoded.operand_count; k++) {
        if (!is_accessed(&i->operands[k]) ||
            !(i->operands[k].actions & ZYDIS_OPERAND_ACTION_MASK_READ))
            continue;
        uint8_t *at = s->memory + (address_of(i, &i->operands[k].mem, s) - window_address());
        uint64_t word;
        memcpy(&word, at, 8);
        word = (word & kept) | set;
        memcpy(at, &word, 8);
    }
}

static void set_source(const instance *i, snapshot *s, uint64_t word)
{
    const ZydisDecodedOperand *first = &i->operands[0];
    mask_memory(i, s, 0, word);
    if (first->type == ZYDIS_OPERAND_TYPE_REGISTER && is_general(first->reg.value))
        *register_in(s, first->reg.value) = word;
}

enum { MXCSR = 24, HEADER = 512 };

void normalize_saved_state(const instance *i, snapshot *before, snapshot *after)
{
    size_t area = address_of(i, &i->operands[0].mem, before) - window_address();
    const char *name = ZydisMnemonicGetString(i->decoded.mnemonic);
    bool is_xsave = strstr(name, "xsave") == name;
    if (strstr(name, "fxsave") || (is_xsave && before->registers[RAX] & 6))
        after->memory[area + MXCSR + 6] = 0; /* AMD's mask has one more bit */
    if (is_xsave)
        after->memory[area + HEADER] |= before->registers[RAX];
}

bool is_misaligned_sha(const instance *i, snapshot *before)
{
    return i->decoded.meta.isa_ext == ZYDIS_ISA_EXT_SHA &&
           i->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           address_of(i, &i->operands[1].mem, before) % 16 != 0;
}

/* A mask of the parts that the engine has, and an area that can mostly be restored. */
static void suit_saved_state(const instance *i, uint64_t noise, snapshot *s)
{
    s->registers[RAX] = noise >> 8 & 7;
    s->registers[RDX] = 0;
    if (!stays_inside(i, s))
        return;
    uint8_t *area = s->memory + (address_of(i, &i->operands[0].mem, s) - window_address());
    uint32_t mxcsr = (noise >> 16 & 0xffff) | 0x1f80 | (noise % 16 == 0 ? 1U << 31 : 0);
    memcpy(area + MXCSR, &mxcsr, sizeof mxcsr);
    area[0] |= 0x3f;
    area[2] &= ~0x40;
    memset(area + HEADER, 0, 64);
    area[HEADER] = noise >> 12 & 7;
    area[HEADER + 8 + (noise >> 32 & 8)] = noise % 16 == 1;
}

/* Gives the instructions that are fussy about their operands ones that they mostly accept. */
static void suit_operands(const instance *i, uint64_t noise, snapshot *s)
{
    bool usually = noise % 8 != 0;
    switch (i->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_CALL:
    case ZYDIS_MNEMONIC_RET:
        set_source(i, s, code_address() + LANDING_OFFSET);
        break;
    case ZYDIS_MNEMONIC_POPFQ:
        mask_memory(i, s, RFLAGS_STATUS | RFLAGS_BACKWARDS, 0);
        break;
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_VLDMXCSR:
        mask_memory(i, s, 0xffff, usually ? 0x1f80 : (noise & 8) << 28);
        break;
    case ZYDIS_MNEMONIC_FLDCW:
    case ZYDIS_MNEMONIC_FLDENV:
        mask_memory(i, s, ~(UINT64_C(0x40) << 32), usually ? 0x3f : 0);
        break;
    case ZYDIS_MNEMONIC_CMPXCHG8B:
        mask_memory(i, s, noise & 1 ? 0 : UINT64_MAX,
                    s->registers[RDX] << 32 | (uint32_t)s->registers[RAX]);
        break;
    case ZYDIS_MNEMONIC_PCMPESTRI:
    case ZYDIS_MNEMONIC_PCMPESTRM:
    case ZYDIS_MNEMONIC_VPCMPESTRI:
    case ZYDIS_MNEMONIC_VPCMPESTRM:
        if (usually) {
            s->registers[RAX] = (noise >> 8) % 37 - 18;
            s->registers[RDX] = ((noise >> 24) % 37 - 18) ^ (noise & 8) << 32;
        }
        break;
    case ZYDIS_MNEMONIC_FXSAVE:
    case ZYDIS_MNEMONIC_FXSAVE64:
    case ZYDIS_MNEMONIC_FXRSTOR:
    case ZYDIS_MNEMONIC_FXRSTOR64:
    case ZYDIS_MNEMONIC_XSAVE:
    case ZYDIS_MNEMONIC_XSAVE64:
    case ZYDIS_MNEMONIC_XRSTOR:
    case ZYDIS_MNEMONIC_XRSTOR64:
        suit_saved_state(i, noise, s);
        break;
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV:
        if ((noise & 5) == 5) { /* a quotient that only just fits, or only just does not */
            set_source(i, s, noise & 8 ? 1 : UINT64_MAX);
            s->registers[RAX] = sign_bit(i->operands[0].size) + (noise >> 8) % 3 - 1;
        }
        if (noise & 1)
            s->registers[RDX] = noise & 2 ? UINT64_MAX : 0;
        break;
    default:
        break;
    }
}

/* UINT_MAX for an instruction that is no shift or rotation, or sets no flags. */
static unsigned shift_count(const instance *i, const snapshot *s)
{
    ZydisInstructionCategory category = i->decoded.meta.category;
    if (category != ZYDIS_CATEGORY_SHIFT && category != ZYDIS_CATEGORY_ROTATE)
        return UINT_MAX;
    const ZydisDecodedOperand *count = &i->operands[i->decoded.operand_count_visible - 1];
    uint64_t number =
        count->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? count->imm.value.u : s->registers[RCX];
    return number & (i->operands[0].size == 64 ? 63 : 31);
}

bool make_state(const instance *i, uint64_t *random, snapshot *out)
{
    const ZydisDecodedInstruction *d = &i->decoded;
    randomize(random, out);
    use_related_floats(i, random, out);
    aim_registers(i, random, out);
    if (d->meta.category == ZYDIS_CATEGORY_STRINGOP)
        out->registers[RCX] = random_next(random) % 9;
    if (d->meta.category == ZYDIS_CATEGORY_AVX2GATHER)
        aim_gather(i, random, out);
    if (has_bit_offset(i))
        *register_in(out, i->operands[1].reg.value) = random_next(random) % 1024 - 512;
    if (!stays_inside(i, out))
        return false;
    suit_operands(i, random_next(random), out);
    bool is_double_shift = d->mnemonic == ZYDIS_MNEMONIC_SHLD || d->mnemonic == ZYDIS_MNEMONIC_SHRD;
    return stays_inside(i, out) && !(is_double_shift && shift_count(i, out) > i->operands[0].size);
}

uint64_t undefined_flags(const instance *i, const snapshot *before)
{
    const uint64_t adjust = 0x10;
    unsigned count = shift_count(i, before);
    if (count == UINT_MAX)
        return i->decoded.cpu_flags->undefined;
    bool is_shift = i->decoded.meta.category == ZYDIS_CATEGORY_SHIFT;
    bool loses_carry =
        is_shift && i->decoded.mnemonic != ZYDIS_MNEMONIC_SAR && count >= i->operands[0].size;
    return (count > 1 ? OVERFLOW : 0) | (is_shift && count > 0 ? adjust : 0) |
           (loses_carry ? CARRY : 0);
}
