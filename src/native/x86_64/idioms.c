/* The instructions by which gcc and clang link, move the stack and take addresses. */
#include <Zydis/Mnemonic.h>

#include "native/x86_64/target.h"

enum { DIRECT_CALL_OPCODE = 0xe8, PROBED_BYTES = 4096 };

bool instruction_is_padding(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_NOP || i->mnemonic == ZYDIS_MNEMONIC_INT3;
}

bool instruction_is_call(const instruction *i) { return i->mnemonic == ZYDIS_MNEMONIC_CALL; }

bool instruction_is_direct_call(const instruction *i)
{
    return instruction_is_call(i) && i->operands[0].kind == OPERAND_IMMEDIATE;
}

bool instruction_has_memory_operand(const instruction *i)
{
    for (size_t k = 0; k < MOST_OPERANDS; k++)
        if (i->operands[k].kind == OPERAND_MEMORY)
            return !instruction_is_padding(i);
    return false;
}

bool instruction_only_takes_address(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_LEA;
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

static bool is_word_register(const instruction_operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->width == 64;
}

stack_step instruction_stack_step(const instruction *i)
{
    operand_kind source = i->operands[1].kind;
    if (!is_register(&i->operands[0], RSP) || i->ends_block)
        return STACK_STEP_PLAIN;
    if (i->mnemonic == ZYDIS_MNEMONIC_LEA && i->memory.index == NO_REGISTER)
        return i->memory.base == RSP ? STACK_STEP_PLAIN : STACK_STEP_RESTORING;
    if (i->mnemonic != ZYDIS_MNEMONIC_CMP &&
        (source == OPERAND_REGISTER || source == OPERAND_MEMORY))
        return STACK_STEP_COMPUTED;
    return source == OPERAND_IMMEDIATE && i->immediate == PROBED_BYTES ? STACK_STEP_PROBE
                                                                       : STACK_STEP_PLAIN;
}

/* gcc divides by 16 and multiplies again; clang clears the low bits. */
uint8_t instruction_rounds_size(const instruction *i)
{
    if (!is_word_register(&i->operands[0]) || i->operands[0].number == RSP)
        return NO_REGISTER;
    if (i->mnemonic == ZYDIS_MNEMONIC_DIV)
        return RAX;
    bool aligns = i->mnemonic == ZYDIS_MNEMONIC_AND && i->operands[1].kind == OPERAND_IMMEDIATE &&
                  i->immediate == -(uint64_t)STACK_ALIGNMENT;
    return aligns ? i->operands[0].number : NO_REGISTER;
}

/* Clang works the block's address out first, and moves it to rsp. gcc subtracts, and then aligns
 * rsp for the element; it has asked for 8 bytes more if that alignment is 16, as for alloca():
 *
 *     sub %rax, %rsp; mov %rsp, %rax; add $15, %rax
 */
bool find_block_slack(const instruction *steps, uint64_t *slack)
{
    *slack = 0;
    if (steps[0].mnemonic == ZYDIS_MNEMONIC_MOV)
        return true;
    uint64_t mask;
    if (steps[0].mnemonic != ZYDIS_MNEMONIC_SUB || steps[1].mnemonic != ZYDIS_MNEMONIC_MOV ||
        !is_register(&steps[1].operands[1], RSP) || !instruction_moves_pointer(&steps[2], &mask))
        return false;
    *slack = mask == STACK_ALIGNMENT - 1 ? WORD_BYTES : 0;
    return mask < STACK_ALIGNMENT;
}

uint8_t instruction_destination(const instruction *i) { return i->operands[0].number; }

bool instruction_loads_immediate(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_MOV && i->operands[0].kind == OPERAND_REGISTER &&
           i->operands[0].number != RSP && i->operands[1].kind == OPERAND_IMMEDIATE;
}

bool instruction_loads_word(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_MOV && is_word_register(&i->operands[0]) &&
           i->operands[0].number != RSP && i->operands[1].kind == OPERAND_MEMORY;
}

/* Clang adds by `or` where it knows those bits to be clear. */
bool instruction_moves_pointer(const instruction *i, uint64_t *distance)
{
    *distance = i->mnemonic == ZYDIS_MNEMONIC_SUB ? -i->immediate : i->immediate;
    return (i->mnemonic == ZYDIS_MNEMONIC_ADD || i->mnemonic == ZYDIS_MNEMONIC_SUB ||
            i->mnemonic == ZYDIS_MNEMONIC_OR) &&
           is_word_register(&i->operands[0]) && i->operands[0].number != RSP &&
           i->operands[1].kind == OPERAND_IMMEDIATE;
}

bool instruction_may_make_base(const instruction *i)
{
    if (!is_word_register(&i->operands[0]) || i->operands[0].number == RSP)
        return false;
    return (i->mnemonic == ZYDIS_MNEMONIC_MOV && is_register(&i->operands[1], RSP)) ||
           (i->mnemonic == ZYDIS_MNEMONIC_AND && i->operands[1].kind == OPERAND_IMMEDIATE &&
            (int64_t)i->immediate < 0);
}

bool instruction_adds_to(const instruction *i, uint8_t number)
{
    return i->mnemonic == ZYDIS_MNEMONIC_ADD && is_register(&i->operands[0], number);
}

uint8_t instruction_added_register(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_ADD && is_word_register(&i->operands[0]) &&
                   i->operands[0].number != RSP && is_word_register(&i->operands[1])
               ? i->operands[1].number
               : NO_REGISTER;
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
