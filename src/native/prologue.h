/* What the target reads from a function's first instructions, where debug information is silent. */
#ifndef NATIVE_PROLOGUE_H
#define NATIVE_PROLOGUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A prologue that rounds the stack pointer down, as for vectors of 32 bytes. The gap that this
 * leaves depends on the caller, so the variables are at no fixed distance from the call's stack. */
typedef struct {
    uint32_t alignment; /* zero if there is no such prologue */
    uint32_t pushed;    /* from the canonical frame address to the gap */
    /* From the gap to the register that the variables count from, and past the saved registers. */
    uint32_t base_depth, saved;
    bool by_frame_pointer; /* or else that register is the stack pointer */
} stack_realignment;

stack_realignment find_stack_realignment(const uint8_t *code, size_t size);

#endif
