/* The registers. Plain data, so that a snapshot is an assignment. */
#ifndef NATIVE_CPU_H
#define NATIVE_CPU_H

#include "native/value.h"

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    REGISTER_COUNT,
    NO_REGISTER = 0xff
} register_number;

typedef struct {
    value registers[REGISTER_COUNT];
    value vectors[REGISTER_COUNT][2]; /* the low and high halves of each xmm register */
    uint64_t rip;
} cpu;

/* Zeros, with the control words that a process starts with. */
void cpu_init(cpu *c);
void cpu_mark(const cpu *c, term_pool *pool);

#endif
