/* From Zydis's full description of an instruction to the little that running it needs. */
#include "native/x86_64/instruction.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

static const char *name_of(const instruction *self)
{
    return ZydisMnemonicGetString((ZydisMnemonic)self->mnemonic);
}

static void refuse_invalid(machine *m, const instruction *self)
{
    (void)self;
    machine_give_up(m, "the bytes here are not a valid instruction");
}

static void refuse_unsupported(machine *m, const instruction *self)
{
    machine_give_up(m, "the instruction '%s' is not supported", name_of(self));
}

static void refuse_form(machine *m, const instruction *self)
{
    machine_give_up(m, "this form of the instruction '%s' is not supported", name_of(self));
}

static void refuse_avx512(machine *m, const instruction *self)
{
    static const char *const advice[] = {
        [BUILT_BY_USER] = "compile it with -march=x86-64-v3, or add -mno-avx512f",
        [BUILT_ELSEWHERE] = "turn off that library's AVX-512 code, or use a build that has none",
        [BUILT_WITH_SYSTEM] = "set GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F,-AVX512VL",
    };
    const char *module;
    code_builder builder = machine_builder_of(m, self->address, &module);
    machine_give_up(m, "the AVX-512 instruction '%s' in %.40s is not supported: %s", name_of(self),
                    module, advice[builder]);
}

/* Those on mask registers have a VEX prefix. */
static bool is_avx512(const ZydisDecodedInstruction *decoded)
{
    return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
           decoded->meta.category == ZYDIS_CATEGORY_KMASK;
}

static bool convert_register(instruction_operand *out, ZydisRegister name)
{
    out->number = (uint8_t)ZydisRegisterGetId(name);
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        out->kind = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH ? OPERAND_HIGH_BYTE
                                                                           : OPERAND_REGISTER;
        out->number = (uint8_t)ZydisRegisterGetId(
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name));
        return true;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
        out->kind = OPERAND_VECTOR;
        return true;
    case ZYDIS_REGCLASS_X87:
        out->kind = OPERAND_X87;
        return true;
    default:
        return false;
    }
}

static uint8_t address_register(ZydisRegister name)
{
    instruction_operand converted;
    return convert_register(&converted, name) ? converted.number : NO_REGISTER;
}

static bool convert_memory(instruction *out, const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperandMem *from)
{
    bool only_computed = decoded->mnemonic == ZYDIS_MNEMONIC_LEA;
    memory_operand *to = &out->memory;
    *to = (memory_operand){
        .displacement = from->disp.value,
        .base = address_register(from->base),
        .index = address_register(from->index),
        .scale = from->scale ? from->scale : 1,
        .pc_relative = from->base == ZYDIS_REGISTER_RIP || from->base == ZYDIS_REGISTER_EIP,
        .thread_local = from->segment == ZYDIS_REGISTER_FS && !only_computed,
        /* A narrow lea is plain arithmetic, whose terms should be no wider than it is. */
        .narrow = decoded->address_width == 32 || (only_computed && decoded->operand_width < 64),
    };
    /* A gather's indexes become its last operand. */
    if (from->type == ZYDIS_MEMOP_TYPE_VSIB) {
        out->operands[GATHER_INDEXES] = (instruction_operand){
            OPERAND_VECTOR, to->index,
            ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, from->index), true};
        to->index = NO_REGISTER;
    }
    if (to->pc_relative)
        to->displacement = (int64_t)(out->address + out->length + (uint64_t)to->displacement);
    /* pop finds its target after it has moved the stack pointer. */
    if (decoded->mnemonic == ZYDIS_MNEMONIC_POP && to->base == RSP)
        to->displacement += decoded->operand_width / 8;
    /* Zydis 4.0 sees r13d in a 32-bit address that has only an index and a displacement. */
    bool misread = from->base == ZYDIS_REGISTER_R13D && decoded->raw.modrm.mod == 0;
    return !misread && (only_computed || from->segment != ZYDIS_REGISTER_GS);
}

static bool convert_operand(instruction *out, unsigned index,
                            const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *from)
{
    instruction_operand *to = &out->operands[index];
    to->width = from->size;
    to->read = (from->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    if (index == 0 && from->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        out->width = to->width;
    switch (from->type) {
    case ZYDIS_OPERAND_TYPE_REGISTER:
        return convert_register(to, from->reg.value);
    case ZYDIS_OPERAND_TYPE_MEMORY:
        to->kind = OPERAND_MEMORY;
        return convert_memory(out, decoded, &from->mem);
    case ZYDIS_OPERAND_TYPE_IMMEDIATE:
        to->kind = OPERAND_IMMEDIATE;
        to->width = out->width;
        out->immediate =
            from->imm.value.u + (from->imm.is_relative ? out->address + out->length : 0);
        return true;
    default:
        return false;
    }
}

/* Far branches, and prefixes that would change operands which the compact form leaves out. */
static bool has_plain_form(const ZydisDecodedInstruction *decoded, const instruction_rule *rule)
{
    bool redirected =
        decoded->address_width != 64 ||
        decoded->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS);
    return decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
           !(redirected && rule->traits & RULE_FIXED_REGISTERS);
}

/* As vaddss and vcvtsi2sd are, and vpminsd is not. */
static bool is_scalar_float(const instruction *converted, const ZydisDecodedOperand *first)
{
    const char *name = name_of(converted);
    return name[strlen(name) - 2] == 's' && name[1] != 'p' &&
           (first->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
            first->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64);
}

/* Gives an AVX instruction the operands of its SSE twin, as vector.h describes. */
static void convert_vex(instruction *out, const ZydisDecodedOperand *operands)
{
    instruction_operand *all = out->operands;
    out->encoding = ENCODING_VEX_128;
    for (unsigned i = 0; i < MOST_OPERANDS; i++)
        if (all[i].kind != OPERAND_IMMEDIATE && all[i].width == YMM_BITS)
            out->encoding = ENCODING_VEX_256;
    if (all[0].kind != OPERAND_VECTOR || all[0].read ||
        (operands[0].encoding != ZYDIS_OPERAND_ENCODING_NDSNDD &&
         operands[1].encoding != ZYDIS_OPERAND_ENCODING_NDSNDD))
        return;
    out->first_source = all[1].number;
    memmove(&all[1], &all[2], (MOST_OPERANDS - 2) * sizeof *all);
    all[MOST_OPERANDS - 1] = (instruction_operand){.kind = OPERAND_NONE};
    out->same_registers = all[1].kind == OPERAND_VECTOR && all[1].number == out->first_source;
    if (is_scalar_float(out, &operands[0]))
        out->width = all[0].width = operands[0].element_size;
}

static bool convert(instruction *out, const ZydisDecodedInstruction *decoded,
                    const ZydisDecodedOperand *operands, const instruction_rule *rule)
{
    if (decoded->operand_count_visible > MOST_OPERANDS || !has_plain_form(decoded, rule))
        return false;
    out->width = decoded->operand_width;
    for (unsigned i = 0; i < decoded->operand_count_visible; i++)
        if (!convert_operand(out, i, decoded, &operands[i]))
            return false;

    out->rule = rule;
    out->variant = rule->variant;
    out->lane = rule->lane;
    out->x87_opcode = (uint16_t)((decoded->opcode & 7) << 8 | decoded->raw.modrm.mod << 6 |
                                 decoded->raw.modrm.reg << 3 | decoded->raw.modrm.rm);
    out->same_registers = decoded->operand_count_visible >= 2 &&
                          operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          operands[0].reg.value == operands[1].reg.value;
    out->wide_lengths = decoded->operand_width == 64;
    out->first_source = out->operands[0].number;
    if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX)
        convert_vex(out, operands);
    if (decoded->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE))
        out->repeat = REPEAT_WHILE_EQUAL;
    else if (decoded->attributes & ZYDIS_ATTRIB_HAS_REPNE)
        out->repeat = REPEAT_WHILE_UNEQUAL;
    out->ends_block = rule->traits & RULE_ENDS_BLOCK || out->repeat != REPEAT_NEVER;
    return true;
}

static control_flow flow_of(const instruction *converted, ZydisInstructionCategory category)
{
    switch (category) {
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return converted->operands[0].kind == OPERAND_IMMEDIATE ? FLOW_JUMP : FLOW_ELSEWHERE;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    case ZYDIS_CATEGORY_CALL:
        return FLOW_ONWARD;
    default:
        return converted->ends_block && !converted->repeat ? FLOW_ELSEWHERE : FLOW_ONWARD;
    }
}

void instruction_decode(instruction *out, const uint8_t *bytes, size_t size, uint64_t address)
{
    *out = (instruction){
        .execute = refuse_invalid,
        .address = address,
        .length = 1,
        .ends_block = true,
        .memory = {.base = NO_REGISTER, .index = NO_REGISTER, .scale = 1},
    };
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Without these extensions, as in processors and systems of today, their opcodes are nops. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_CET, ZYAN_FALSE);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_CLDEMOTE, ZYAN_FALSE);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
        return;

    out->length = decoded.length;
    out->mnemonic = (uint16_t)decoded.mnemonic;
    const instruction_rule *rule =
        rule_find(decoded.mnemonic, decoded.meta.category == ZYDIS_CATEGORY_STRINGOP);
    if (is_avx512(&decoded))
        out->execute = refuse_avx512;
    else if (!rule)
        out->execute = refuse_unsupported;
    else
        out->execute =
            convert(out, &decoded, operands, rule) ? rule_handler(rule, out) : refuse_form;
    out->flow = flow_of(out, decoded.meta.category);
}
