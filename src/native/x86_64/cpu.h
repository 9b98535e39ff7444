/* The registers. A new one needs its place in cpu.c, and in the test of the engine's state. */
#ifndef NATIVE_X86_64_CPU_H
#define NATIVE_X86_64_CPU_H

#include "native/target.h"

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
    REGISTER_COUNT
} register_number;

typedef enum {
    FLAG_CARRY,
    FLAG_PARITY,
    FLAG_ADJUST,
    FLAG_ZERO,
    FLAG_SIGN,
    FLAG_OVERFLOW,
    FLAG_COUNT
} flag;

typedef enum {
    FLAGS_OF_COMPARISON, /* left - right; `result` is not kept */
    FLAGS_OF_SUM,
    FLAGS_OF_DIFFERENCE, /* with a borrow */
    FLAGS_OF_UNSIGNED_PRODUCT,
    FLAGS_OF_SIGNED_PRODUCT,
    FLAGS_OF_LEFT_SHIFT, /* of `left`, by `right`, which is not zero */
    FLAGS_OF_RIGHT_SHIFT,
    FLAGS_OF_SIGNED_SHIFT,
} flags_origin;

/* The last operation that set the flags, from which each is worked out when it is asked for. */
typedef struct {
    /* The first two are neighbours, so that one load of both is served by one store. */
    uint8_t origin;
    uint8_t overridden; /* a bit for each flag that is in `overrides` instead */
    uint8_t width;
    value left, right, result;
    value overrides[FLAG_COUNT];
} lazy_flags;

enum { X87_REGISTER_COUNT = 8 };

typedef struct {
    value significand, exponent; /* 64 bits, and 16 with the sign */
} x87_number;

typedef struct {
    x87_number registers[X87_REGISTER_COUNT]; /* st(i) is at (top + i) % 8 */
    uint8_t top;
    uint8_t occupied; /* a bit for each of `registers` */
    uint16_t control;
    value status; /* 16 bits, without `top` */
} x87_unit;

/* A bit for each floating-point exception: that it has happened, and that it does not trap. */
enum { EXCEPTION_COUNT = 6, MXCSR_FLAGS = 0x3f, MXCSR_MASKS = 0x1f80, X87_MASKS = 0x3f };

enum { DENORMALS_ARE_ZERO = 0x40, FLUSH_TO_ZERO = 0x8000 }; /* in MXCSR */

enum { XMM_WORDS = 2, YMM_WORDS = 4 };

struct cpu {
    value registers[REGISTER_COUNT];
    uint64_t pc;
    lazy_flags flags;
    bool backwards; /* the direction flag */
    uint32_t mxcsr; /* without its flags */
    value mxcsr_flags;
    value vectors[REGISTER_COUNT][YMM_WORDS]; /* the lowest word first */
    x87_unit x87;
};

static inline cpu *cpu_of(machine *m) { return (cpu *)(m + 1); }

/* Makes room for a new st(0), as a function that returns a long double does. */
void cpu_push_x87(cpu *c, x87_number number);

#endif
