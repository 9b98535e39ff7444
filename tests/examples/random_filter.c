#include "random_filter.h"

#include "bpf/validate.h"

#define SIZES(code) (code), (code) | BPF_H, (code) | BPF_B
#define SOURCES(class, operation) (class) + (operation), (class) + (operation) + BPF_X

/* clang-format off */
static const uint16_t opcodes[] = {
    SIZES(BPF_LD | BPF_ABS), SIZES(BPF_LD | BPF_IND), BPF_LDX | BPF_MSH | BPF_B,
    BPF_LD, BPF_LD | BPF_LEN, BPF_LD | BPF_MEM, BPF_ST,
    BPF_LDX, BPF_LDX | BPF_LEN, BPF_LDX | BPF_MEM, BPF_STX,
    SOURCES(BPF_ALU, BPF_ADD), SOURCES(BPF_ALU, BPF_SUB), SOURCES(BPF_ALU, BPF_MUL),
    SOURCES(BPF_ALU, BPF_DIV), SOURCES(BPF_ALU, BPF_MOD), SOURCES(BPF_ALU, BPF_AND),
    SOURCES(BPF_ALU, BPF_OR), SOURCES(BPF_ALU, BPF_XOR), SOURCES(BPF_ALU, BPF_LSH),
    SOURCES(BPF_ALU, BPF_RSH), BPF_ALU | BPF_NEG,
    SOURCES(BPF_JMP, BPF_JEQ), SOURCES(BPF_JMP, BPF_JGT), SOURCES(BPF_JMP, BPF_JGE),
    SOURCES(BPF_JMP, BPF_JSET), BPF_JMP | BPF_JA,
    BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_RET | BPF_K, BPF_RET | BPF_A,
};
/* clang-format on */
enum { OPCODE_COUNT = sizeof opcodes / sizeof *opcodes };

uint32_t random_below(uint64_t *seed, uint64_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 32) * limit >> 32);
}

bool is_known_opcode(unsigned code)
{
    for (size_t i = 0; i < OPCODE_COUNT; i++)
        if (opcodes[i] == code)
            return true;
    return false;
}

static uint32_t random_word(uint64_t *seed)
{
    switch (random_below(seed, 8)) {
    case 0:
        return random_below(seed, UINT32_MAX);
    case 1:
        return UINT32_MAX - random_below(seed, 4);
    case 2:
        return 30 + random_below(seed, 4);
    case 3:
        return 14 + random_below(seed, 4);
    default:
        return random_below(seed, 8);
    }
}

struct bpf_insn random_instruction(uint64_t *seed)
{
    struct bpf_insn instruction = {.code = opcodes[random_below(seed, OPCODE_COUNT)]};
    instruction.jt = (uint8_t)random_below(seed, 4);
    instruction.jf = (uint8_t)random_below(seed, 4);
    instruction.k = random_word(seed);
    return instruction;
}

filter random_filter(uint64_t *seed, struct bpf_insn storage[MOST_INSTRUCTIONS])
{
    filter code = {.bf_len = 6 + random_below(seed, MOST_INSTRUCTIONS - 5), .bf_insns = storage};
    for (unsigned i = 0; i < code.bf_len; i++)
        storage[i] = (struct bpf_insn)BPF_STMT(BPF_RET | BPF_A, 0);
    storage[0] = (struct bpf_insn)BPF_STMT(BPF_LD | BPF_ABS | BPF_B, 0);
    storage[1] = (struct bpf_insn)BPF_STMT(BPF_LDX | BPF_MSH | BPF_B, 1);
    storage[2] = (struct bpf_insn)BPF_STMT(BPF_ST, 0);
    storage[3] = (struct bpf_insn)BPF_STMT(BPF_STX, BPF_MEMWORDS - 1);
    for (unsigned i = 4, at; i + 1 < code.bf_len; i++) {
        struct bpf_insn *next = &storage[i];
        do {
            *next = random_instruction(seed);
            if (next->code == (BPF_JMP | BPF_JA))
                next->k %= 4;
            if (next->code == (BPF_LD | BPF_MEM) || next->code == (BPF_LDX | BPF_MEM) ||
                next->code == BPF_ST || next->code == BPF_STX)
                next->k = next->k % 2 * (BPF_MEMWORDS - 1);
        } while (find_flaw(&code, &at));
    }
    return code;
}

packet random_packet(uint64_t *seed)
{
    packet sample = {.captured_length = random_below(seed, 48)};
    sample.wire_length = sample.captured_length + random_below(seed, 3);
    for (unsigned i = 0; i < sample.captured_length; i++)
        sample.bytes[i] = (uint8_t)random_word(seed);
    return sample;
}
