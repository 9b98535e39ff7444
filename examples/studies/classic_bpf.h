/* The instruction set of classic BPF, which the BSD and Linux filters share. */
#ifndef CLASSIC_BPF_H
#define CLASSIC_BPF_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t k;
} instruction;

enum { SCRATCH_SLOTS = 16, MOST_INSTRUCTIONS = 512 };

/* An opcode is a class, and then a size and a mode, or an operation and a source. */
enum { LD, LDX, ST, STX, ALU, JMP, RET, MISC, CLASS_BITS = 0x07 };
enum { WORD = 0x00, HALF = 0x08, BYTE = 0x10, SIZE_BITS = 0x18 };
enum { IMM = 0x00, ABS = 0x20, IND = 0x40, MEM = 0x60, LEN = 0x80, MSH = 0xa0, MODE_BITS = 0xe0 };
enum { ADD = 0x00, SUB = 0x10, MUL = 0x20, DIV = 0x30, OR = 0x40, AND = 0x50, LSH = 0x60 };
enum { RSH = 0x70, NEG = 0x80, MOD = 0x90, XOR = 0xa0, OPERATION_BITS = 0xf0 };
enum { JA = 0x00, JEQ = 0x10, JGT = 0x20, JGE = 0x30, JSET = 0x40 };
enum { FROM_X = 0x08, FROM_A = 0x10, TAX = 0x00, TXA = 0x80 };

/* The checks that both validators make: a known opcode, jumps that stay inside the `following`
 * instructions, and constants that can be divided or shifted by. Scratch slots are not checked. */
bool is_well_formed(const instruction *at, uint32_t following);

/* Applies an ALU instruction to the accumulator. Returns false for a division by zero. */
bool compute(const instruction *at, uint32_t *a, uint32_t x);

/* How many instructions a JMP instruction skips. */
uint32_t jump_distance(const instruction *at, uint32_t a, uint32_t x);

static inline uint32_t load_size(const instruction *at)
{
    return 4U >> ((at->code & SIZE_BITS) / HALF);
}

static inline uint32_t read_big_endian(const uint8_t *bytes, uint32_t size)
{
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

#endif
