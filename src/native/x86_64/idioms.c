/* The instructions by which gcc and clang link, move the stack and take addresses. */
#include <Zydis/Mnemonic.h>

#include "native/prologue.h"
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
 * rsp for the element; it has asked for as much more as that alignment exceeds 8. For alloca() that
 * is 16, or 32 with AVX:
 *
 *     sub %rax, %rsp; mov %rsp, %rax; add $15, %rax
 */
bool find_block_slack(const instruction *steps, uint64_t *slack, uint64_t *alignment)
{
    *slack = 0;
    *alignment = 1;
    if (steps[0].mnemonic == ZYDIS_MNEMONIC_MOV)
        return true;
    uint64_t mask;
    if (steps[0].mnemonic != ZYDIS_MNEMONIC_SUB || steps[1].mnemonic != ZYDIS_MNEMONIC_MOV ||
        !is_register(&steps[1].operands[1], RSP))
        return false;
    /* For an array of bytes gcc 12 adds 0, and gcc 14 stores the address as it is. */
    if (!instruction_moves_pointer(&steps[2], &mask))
        return steps[2].mnemonic == ZYDIS_MNEMONIC_MOV &&
               steps[2].operands[0].kind == OPERAND_MEMORY &&
               is_register(&steps[2].operands[1], instruction_destination(&steps[1]));
    *alignment = mask + 1;
    *slack = *alignment > WORD_BYTES ? *alignment - WORD_BYTES : 0;
    return mask < (uint64_t)YMM_WORDS * WORD_BYTES && (mask & *alignment) == 0;
}

/* By how much an instruction lowers the stack pointer, as `sub $64` and `add $-128` do. */
static uint32_t constant_allocation(const instruction *i)
{
    if (!is_register(&i->operands[0], RSP) || i->operands[1].kind != OPERAND_IMMEDIATE)
        return 0;
    return (uint32_t)(i->mnemonic == ZYDIS_MNEMONIC_SUB   ? i->immediate
                      : i->mnemonic == ZYDIS_MNEMONIC_ADD ? -i->immediate
                                                          : 0);
}

bool instruction_copies_return_address(const instruction *i)
{
    return i->mnemonic == ZYDIS_MNEMONIC_PUSH && i->operands[0].kind == OPERAND_MEMORY &&
           i->memory.displacement == -RETURN_ADDRESS_BYTES && i->memory.index == NO_REGISTER &&
           i->memory.base != NO_REGISTER && i->memory.base != RSP && i->memory.base != RBP;
}

/* The next instruction of the block that moves the stack pointer, if there is one. */
static bool next_stack_move(const uint8_t *code, size_t size, size_t *at, instruction *i)
{
    while (*at < size) {
        instruction_decode(i, code + *at, size - *at, *at);
        *at += i->length;
        if (i->ends_block || i->mnemonic == ZYDIS_MNEMONIC_LEAVE)
            break;
        if (i->mnemonic == ZYDIS_MNEMONIC_PUSH || is_register(&i->operands[0], RSP))
            return true;
    }
    return false;
}

/* Other work may come before these steps, and between them. A leaf may allocate nothing.
 *
 *     push %rbp; mov %rsp, %rbp; push %rbx; and $-32, %rsp; sub $96, %rsp
 *
 * Where the stack pointer will move again, gcc starts the frame anew below the gap:
 *
 *     lea 8(%rsp), %r10; and $-32, %rsp; push -8(%r10); push %rbp; mov %rsp, %rbp; push %r10
 */
stack_realignment find_stack_realignment(const uint8_t *code, size_t size)
{
    const stack_realignment none = {0};
    stack_realignment found = {.pushed = RETURN_ADDRESS_BYTES};
    instruction i;
    size_t at = 0;
    while (!found.alignment) {
        if (!next_stack_move(code, size, &at, &i)) {
            if (at >= size || found.pushed > RETURN_ADDRESS_BYTES)
                return none;
        } else if (i.mnemonic == ZYDIS_MNEMONIC_AND && i.operands[1].kind == OPERAND_IMMEDIATE) {
            found.alignment = (uint32_t)-i.immediate;
        } else if (i.mnemonic == ZYDIS_MNEMONIC_PUSH || constant_allocation(&i)) {
            found.pushed +=
                i.mnemonic == ZYDIS_MNEMONIC_PUSH ? WORD_BYTES : constant_allocation(&i);
        } else {
            return none;
        }
    }
    if (!next_stack_move(code, size, &at, &i))
        return found;
    if (instruction_copies_return_address(&i)) {
        found.by_frame_pointer = true;
        found.base_depth = FRAME_POINTER_DEPTH;
        do
            found.saved += WORD_BYTES;
        while (next_stack_move(code, size, &at, &i) && i.mnemonic == ZYDIS_MNEMONIC_PUSH);
        return found;
    }
    found.base_depth = constant_allocation(&i);
    /* A large frame may be probed, a page at a time. */
    return found.base_depth && found.base_depth != PROBED_BYTES ? found : none;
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
