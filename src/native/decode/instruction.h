/* An instruction, decoded once into the form that the engine runs. */
#ifndef NATIVE_DECODE_INSTRUCTION_H
#define NATIVE_DECODE_INSTRUCTION_H

#include "native/cpu.h"

typedef struct machine machine;
typedef struct instruction instruction;

enum { LONGEST_INSTRUCTION = 15 };

typedef struct {
    int64_t displacement; /* for a rip-relative operand, the address itself */
    uint8_t base, index;  /* NO_REGISTER where absent */
    uint8_t scale;
    bool rip_relative;
    bool thread_local; /* has the fs prefix */
    bool narrow;       /* the address has 32 bits */
} memory_operand;

struct instruction {
    /* Called with `rip` at the next instruction. One that is not supported gives up here. */
    void (*execute)(machine *m, const instruction *self);
    uint64_t address;
    uint8_t length;
    bool ends_block; /* it may change `rip` */
    memory_operand memory;
};

/* Never fails: bytes that are no instruction, or too few, give one that says so when it runs. */
void instruction_decode(instruction *out, const uint8_t *bytes, size_t size, uint64_t address);

#endif
