#include "validate.h"

static const char unknown_opcode[] = "has an unknown opcode";

static const char *arithmetic_flaw(const struct bpf_insn *instruction)
{
    bool constant = BPF_SRC(instruction->code) == BPF_K;
    switch (BPF_OP(instruction->code)) {
    case BPF_ADD:
    case BPF_SUB:
    case BPF_MUL:
    case BPF_AND:
    case BPF_OR:
    case BPF_XOR:
        return NULL;
    case BPF_DIV:
    case BPF_MOD:
        return constant && instruction->k == 0 ? "divides by zero" : NULL;
    case BPF_LSH:
    case BPF_RSH:
        return constant && instruction->k >= 32 ? "shifts by 32 or more" : NULL;
    case BPF_NEG:
        return constant ? NULL : unknown_opcode;
    default:
        return unknown_opcode;
    }
}

static const char *jump_flaw(const struct bpf_insn *instruction, uint32_t next, uint32_t length)
{
    static const char outside[] = "jumps out of the program";
    /* The sum wraps around on purpose: `protochain` jumps backward. */
    if (instruction->code == (BPF_JMP | BPF_JA))
        return next + instruction->k < length ? NULL : outside;
    switch (BPF_OP(instruction->code)) {
    case BPF_JEQ:
    case BPF_JGT:
    case BPF_JGE:
    case BPF_JSET:
        return next + instruction->jt < length && next + instruction->jf < length ? NULL : outside;
    default:
        return unknown_opcode;
    }
}

static const char *instruction_flaw(const filter *code, unsigned at)
{
    const struct bpf_insn *instruction = &code->bf_insns[at];
    if (instruction->code > UINT8_MAX)
        return unknown_opcode;
    if (BPF_CLASS(instruction->code) == BPF_ALU)
        return arithmetic_flaw(instruction);
    if (BPF_CLASS(instruction->code) == BPF_JMP)
        return jump_flaw(instruction, at + 1, code->bf_len);
    switch (instruction->code) {
    case BPF_LD | BPF_MEM:
    case BPF_LDX | BPF_MEM:
    case BPF_ST:
    case BPF_STX:
        return instruction->k < BPF_MEMWORDS ? NULL : "names a scratch word that does not exist";
    case BPF_LD | BPF_ABS: /* a word, as BPF_W is 0 */
    case BPF_LD | BPF_ABS | BPF_H:
    case BPF_LD | BPF_ABS | BPF_B:
    case BPF_LD | BPF_IND:
    case BPF_LD | BPF_IND | BPF_H:
    case BPF_LD | BPF_IND | BPF_B:
    case BPF_LD | BPF_LEN:
    case BPF_LD: /* a constant, as BPF_IMM is 0 */
    case BPF_LDX | BPF_MSH | BPF_B:
    case BPF_LDX | BPF_LEN:
    case BPF_LDX | BPF_IMM:
    case BPF_MISC | BPF_TAX:
    case BPF_MISC | BPF_TXA:
    case BPF_RET | BPF_K:
    case BPF_RET | BPF_A:
        return NULL;
    default:
        return unknown_opcode;
    }
}

const char *find_flaw(const filter *code, unsigned *at)
{
    *at = 0;
    if (code->bf_len == 0)
        return "is missing";
    for (; *at < code->bf_len; ++*at) {
        const char *flaw = instruction_flaw(code, *at);
        if (flaw)
            return flaw;
    }
    --*at;
    return BPF_CLASS(code->bf_insns[*at].code) == BPF_RET ? NULL : "is the last, but no return";
}
