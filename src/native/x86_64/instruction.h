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

typedef enum {
    ENCODING_LEGACY,
    ENCODING_VEX_128,
    ENCODING_VEX_256,
    ENCODING_HALF, /* one half of a VEX_256, while it runs: see instructions/vector.h */
} vector_encoding;

enum { MOST_OPERANDS = 4 };

struct instruction {
    COMMON_INSTRUCTION_FIELDS;
    uint8_t variant; /* this and `lane` come from its rule, and mean what `execute` says */
    uint8_t lane;
    uint8_t repeat;
    bool same_registers; /* its first two operands are one register */
    bool wide_lengths;   /* pcmpestri and pcmpestrm take all of rax and rdx */
    uint8_t encoding;
    uint8_t first_source; /* the vector register that is read in place of its first operand */
    uint16_t width;       /* of its first operand, or else of its operation */
    uint16_t mnemonic;    /* Zydis's number */
    uint16_t x87_opcode;  /* the low three bits of the opcode, then the ModRM byte */
    instruction_operand operands[MOST_OPERANDS]; /* as Intel writes them: the target first */
    const struct instruction_rule *rule;
};

#endif
