/* The numbers of x86-64 and the System V ABI that other folders go by. */
#ifndef NATIVE_X86_64_NUMBERS_H
#define NATIVE_X86_64_NUMBERS_H

#include <elf.h>
#include <stdint.h>

enum { LONGEST_INSTRUCTION = 15, DIRECT_CALL_BYTES = 5 };

enum {
    STACK_ALIGNMENT = 16,
    RED_ZONE_BYTES = 128,     /* below the stack pointer, that a function may use */
    RETURN_ADDRESS_BYTES = 8, /* that a call pushes */
    FRAME_POINTER_DEPTH = 16, /* below the canonical frame address */
    /* Above a frame's variables: a return address, six registers, a canary, and padding. */
    MOST_SAVED_BYTES = 8 * 8 + STACK_ALIGNMENT,
};

enum { ABI_FLOAT_ARGUMENTS = 8 }; /* that are passed in registers */

/* DWARF's numbers for registers. */
enum { DWARF_FRAME_POINTER = 6, DWARF_STACK_POINTER = 7, DWARF_REGISTER_COUNT = 16 };
#define DWARF_CALLEE_SAVED 3, 6, 12, 13, 14, 15

enum {
    RELOCATION_JUMP_SLOT = R_X86_64_JUMP_SLOT,
    RELOCATION_GOT_SLOT = R_X86_64_GLOB_DAT,
    RELOCATION_IFUNC = R_X86_64_IRELATIVE,
};

/* AddressSanitizer's shadow of the address 0, and of all the others. */
#define SHADOW_OFFSET_DIGITS 0x7fff8000
#define SHADOW_OFFSET ((uint64_t)SHADOW_OFFSET_DIGITS)
#define SHADOW_BYTES (UINT64_C(1) << 44)

/* For seccomp; linux/audit.h defines it. */
#define AUDIT_ARCH_OF_TARGET AUDIT_ARCH_X86_64

#endif
