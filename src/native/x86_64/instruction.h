/* An instruction, decoded once into the form that the engine runs. */
#ifndef NATIVE_X86_64_INSTRUCTION_H
#define NATIVE_X86_64_INSTRUCTION_H

#include "native/x86_64/cpu.h"

typedef enum {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_MEMORY,
    OPERAND_IMMEDIATE,
    OPERAND_HIGH_BYTE, /* ah, ch, dh or bh */
    OPERAND_VECTOR,
    OPERAND_X87,
} operand_kind;

typedef struct {
    uint8_t kind;
    uint8_t number;      /* of a register */
    uint16_t width : 15; /* the bits that are used */
    uint16_t read : 1;
} instruction_operand;

typedef enum { REPEAT_NEVER, REPEAT_WHILE_EQUAL, REPEAT_WHILE_UNEQUAL } repeat_prefix;

enum { MOST_OPERANDS = 4 };

struct instruction {
    COMMON_INSTRUCTION_FIELDS;
    uint8_t variant; /* this and `lane` come from its rule, and mean what `execute` says */
    uint8_t lane;
    uint8_t repeat;
    bool same_registers; /* its first two operands are one register */
    uint16_t width;      /* of its first operand, or else of its operation */
    uint16_t mnemonic;   /* Zydis's number */
    uint16_t x87_opcode; /* the low three bits of the opcode, then the ModRM byte */
    instruction_operand operands[MOST_OPERANDS]; /* as Intel writes them: the target first */
};

#endif
