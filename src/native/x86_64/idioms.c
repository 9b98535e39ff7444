/* The instructions by which gcc and clang link, move the stack and take addresses. */
#include <Zydis/Mnemonic.h>

#include "native/x86_64/target.h"

enum { DIRECT_CALL_OPCODE = 0xe8, PROBED_BYTES = 4096 };

bool instruction_is_padding(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_NOP || i->mnemonic == ZYDIS_MNEMONIC_INT3;
}

slot_transfer instruction_slot_transfer(const instruction *i)
{
    if (!i->memory.pc_relative)
        return NO_SLOT_TRANSFER;
    return i->mnemonic == ZYDIS_MNEMONIC_CALL  ? CALL_THROUGH_SLOT
           : i->mnemonic == ZYDIS_MNEMONIC_JMP ? JUMP_THROUGH_SLOT
                                               : NO_SLOT_TRANSFER;
}

bool starts_direct_call(uint8_t first_byte) { return first_byte == DIRECT_CALL_OPCODE; }

static bool is_register(const instruction_operand *operand, uint8_t number)
{
    return operand->kind == OPERAND_REGISTER && operand->number == number;
}

stack_step instruction_stack_step(const instruction *i)
{
    operand_kind source = i->operands[1].kind;
    if (!is_register(&i->operands[0], RSP) || i->ends_block)
        return STACK_STEP_PLAIN;
    if (i->mnemonic != ZYDIS_MNEMONIC_CMP &&
        (source == OPERAND_REGISTER || source == OPERAND_MEMORY))
        return STACK_STEP_COMPUTED;
    return source == OPERAND_IMMEDIATE && i->immediate == PROBED_BYTES ? STACK_STEP_PROBE
                                                                       : STACK_STEP_PLAIN;
}

uint8_t instruction_destination(const instruction *i) { return i->operands[0].number; }

bool instruction_loads_immediate(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_MOV && i->operands[0].kind == OPERAND_REGISTER &&
           i->operands[0].number != RSP && i->operands[1].kind == OPERAND_IMMEDIATE;
}

bool instruction_adds_to(const instruction *i, uint8_t number)
{
    return i->mnemonic == ZYDIS_MNEMONIC_ADD && is_register(&i->operands[0], number);
}

static bool is_word_register(const instruction_operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->width == 64;
}

bool jumps_while_unequal(const instruction *test, const instruction *jump)
{
    return jump->mnemonic == ZYDIS_MNEMONIC_JNZ && test->mnemonic == ZYDIS_MNEMONIC_CMP &&
           is_word_register(&test->operands[0]) && is_word_register(&test->operands[1]);
}

void compared_registers(const instruction *test, uint8_t pair[2])
{
    pair[0] = test->operands[0].number;
    pair[1] = test->operands[1].number;
}
