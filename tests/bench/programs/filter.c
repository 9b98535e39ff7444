/* A packet filter: symbolic program, symbolic packet. Three defects are planted:
 * the validator forgets the scratch slot of STORE_X and of LOAD_X, and
 * packet_word() checks its range with a sum that wraps. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOAD_K,
    LOAD_WORD,
    LOAD_A,
    LOAD_X,
    STORE_A,
    STORE_X,
    ADD_X,
    DIVIDE_K,
    SKIP_IF_EQUAL,
    OPCODES
};
enum { STEPS = 3, SLOTS = 16, PACKET = 16 };

typedef struct {
    uint32_t opcode, k;
} instruction;

static int is_valid(const instruction *step)
{
    if (step->opcode >= OPCODES)
        return 0;
    if ((step->opcode == LOAD_A || step->opcode == STORE_A) && step->k >= SLOTS)
        return 0;
    if (step->opcode == DIVIDE_K && step->k == 0)
        return 0;
    return 1;
}

static uint32_t packet_word(const uint8_t *packet, uint32_t offset)
{
    uint32_t word = 0;
    if (offset + 4 <= PACKET)
        memcpy(&word, packet + offset, sizeof word);
    return word;
}

static uint32_t load_x(const uint32_t *scratch, uint32_t slot) { return scratch[slot]; }

static void store_x(uint32_t *scratch, uint32_t slot, uint32_t x) { scratch[slot] = x; }

static int run(const instruction *program, const uint8_t *packet, uint32_t *scratch)
{
    uint32_t a = 0, x = 0;
    int trace = 0;
    for (int pc = 0; pc < STEPS; pc++) {
        uint32_t k = program[pc].k;
        int taken = OPCODES;
        switch (program[pc].opcode) {
        case LOAD_K:
            taken = LOAD_K;
            a = k;
            break;
        case LOAD_WORD:
            taken = LOAD_WORD;
            a = packet_word(packet, k);
            break;
        case LOAD_A:
            taken = LOAD_A;
            a = scratch[k];
            break;
        case LOAD_X:
            taken = LOAD_X;
            x = load_x(scratch, k);
            break;
        case STORE_A:
            taken = STORE_A;
            scratch[k] = a;
            break;
        case STORE_X:
            taken = STORE_X;
            store_x(scratch, k, x);
            break;
        case ADD_X:
            taken = ADD_X;
            a += x;
            break;
        case DIVIDE_K:
            taken = DIVIDE_K;
            a /= k;
            break;
        case SKIP_IF_EQUAL:
            if (a == k) {
                taken = SKIP_IF_EQUAL;
                pc++;
            }
            break;
        }
        trace = trace * (OPCODES + 2) + taken + 1;
    }
    return trace;
}

int target(const uint8_t *data, size_t size)
{
    instruction program[STEPS];
    if (size != sizeof program + PACKET)
        return -1;
    memcpy(program, data, sizeof program);
    for (int pc = 0; pc < STEPS; pc++)
        if (!is_valid(&program[pc]))
            return 0;

    uint8_t *packet = malloc(PACKET);
    uint32_t *scratch = calloc(SLOTS, sizeof *scratch);
    memcpy(packet, data + sizeof program, PACKET);
    int trace = run(program, packet, scratch);
    free(scratch);
    free(packet);
    return trace;
}
