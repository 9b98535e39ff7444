/* An instruction, decoded once into the form that the engine runs. */
#ifndef NATIVE_DECODE_INSTRUCTION_H
#define NATIVE_DECODE_INSTRUCTION_H

#include "native/cpu.h"

typedef struct machine machine;
typedef struct instruction instruction;
typedef void instruction_handler(machine *m, const instruction *self);

enum { LONGEST_INSTRUCTION = 15 };

typedef struct {
    int64_t displacement; /* for a rip-relative operand, the address itself */
    uint8_t base, index;  /* NO_REGISTER where absent */
    uint8_t scale;
    bool rip_relative;
    bool thread_local; /* has the fs prefix */
    bool narrow;       /* the address has 32 bits */
} memory_operand;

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
    uint8_t number; /* of a register */
    uint8_t width;  /* the bits that are used */
    bool read;
} instruction_operand;

typedef enum { REPEAT_NEVER, REPEAT_WHILE_EQUAL, REPEAT_WHILE_UNEQUAL } repeat_prefix;

/* Where control goes next in the same function. A call comes back, and so is FLOW_ONWARD. */
typedef enum { FLOW_ELSEWHERE, FLOW_ONWARD, FLOW_JUMP, FLOW_BRANCH, FLOW_RETURN } control_flow;

enum { MOST_OPERANDS = 3 };

struct instruction {
    /* Called with `rip` at the next instruction. One that is not supported gives up here. */
    instruction_handler *execute;
    uint64_t address;
    uint8_t length;
    bool ends_block; /* it may change `rip` */
    uint8_t flow;
    uint8_t width;   /* of its first operand, or else of its operation */
    uint8_t variant; /* this and `lane` come from its rule, and mean what `execute` says */
    uint8_t lane;
    uint8_t repeat;
    bool same_registers; /* its first two operands are one register */
    uint16_t mnemonic;   /* Zydis's number */
    uint16_t x87_opcode; /* the low three bits of the opcode, then the ModRM byte */
    instruction_operand operands[MOST_OPERANDS]; /* as Intel writes them: the target first */
    uint64_t immediate; /* extended to 64 bits; for a relative jump, the target */
    memory_operand memory;
};

/* Never fails: bytes that are no instruction, or too few, give one that says so when it runs. */
void instruction_decode(instruction *out, const uint8_t *bytes, size_t size, uint64_t address);

#endif
