#include "classic_bpf.h"

/* clang-format off */
#define BOTH_SOURCES(code) [code] = true, [(code) | FROM_X] = true
#define ALL_SIZES(code) [(code) | WORD] = true, [(code) | HALF] = true, [(code) | BYTE] = true

static const bool is_opcode[256] = {
    ALL_SIZES(LD | ABS), ALL_SIZES(LD | IND),
    [LD | IMM] = true, [LD | MEM] = true, [LD | LEN] = true,
    [LDX | IMM] = true, [LDX | MEM] = true, [LDX | LEN] = true, [LDX | BYTE | MSH] = true,
    [ST] = true, [STX] = true,
    BOTH_SOURCES(ALU | ADD), BOTH_SOURCES(ALU | SUB), BOTH_SOURCES(ALU | MUL),
    BOTH_SOURCES(ALU | DIV), BOTH_SOURCES(ALU | MOD), BOTH_SOURCES(ALU | OR),
    BOTH_SOURCES(ALU | AND), BOTH_SOURCES(ALU | XOR), BOTH_SOURCES(ALU | LSH),
    BOTH_SOURCES(ALU | RSH), [ALU | NEG] = true,
    BOTH_SOURCES(JMP | JEQ), BOTH_SOURCES(JMP | JGT), BOTH_SOURCES(JMP | JGE),
    BOTH_SOURCES(JMP | JSET), [JMP | JA] = true,
    [RET] = true, [RET | FROM_A] = true, [MISC | TAX] = true, [MISC | TXA] = true,
};
/* clang-format on */

bool is_well_formed(const instruction *at, uint32_t following)
{
    if (at->code >= sizeof is_opcode || !is_opcode[at->code])
        return false;
    if (at->code == (ALU | DIV) || at->code == (ALU | MOD))
        return at->k != 0;
    if (at->code == (ALU | LSH) || at->code == (ALU | RSH))
        return at->k < 32;
    if (at->code == (JMP | JA))
        return at->k < following;
    return (at->code & CLASS_BITS) != JMP || (at->if_true < following && at->if_false < following);
}

bool compute(const instruction *at, uint32_t *a, uint32_t x)
{
    uint32_t operand = at->code & FROM_X ? x : at->k;
    unsigned operation = at->code & OPERATION_BITS;
    if ((operation == DIV || operation == MOD) && operand == 0)
        return false;
    /* clang-format off */
    switch (operation) {
    case ADD: *a += operand; break;
    case SUB: *a -= operand; break;
    case MUL: *a *= operand; break;
    case DIV: *a /= operand; break;
    case MOD: *a %= operand; break;
    case OR:  *a |= operand; break;
    case AND: *a &= operand; break;
    case XOR: *a ^= operand; break;
    case LSH: *a = operand < 32 ? *a << operand : 0; break;
    case RSH: *a = operand < 32 ? *a >> operand : 0; break;
    default:  *a = -*a; break;
    }
    /* clang-format on */
    return true;
}

uint32_t jump_distance(const instruction *at, uint32_t a, uint32_t x)
{
    uint32_t operand = at->code & FROM_X ? x : at->k;
    switch (at->code & OPERATION_BITS) {
    case JEQ:
        return a == operand ? at->if_true : at->if_false;
    case JGT:
        return a > operand ? at->if_true : at->if_false;
    case JGE:
        return a >= operand ? at->if_true : at->if_false;
    case JSET:
        return a & operand ? at->if_true : at->if_false;
    default:
        return at->k;
    }
}
