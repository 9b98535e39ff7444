/* The oracle: runs one instruction on the real processor, from and to a whole state. */
#ifndef TESTS_NATIVE_X86_64_PROCESSOR_H
#define TESTS_NATIVE_X86_64_PROCESSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Instructions run at code_address(), may jump LANDING_OFFSET further on, and may use the
 * window_bytes at window_address(). All of these addresses fit in 31 bits. */
enum { LANDING_OFFSET = 64, RFLAGS_BACKWARDS = 0x400, RFLAGS_STATUS = 0x8d5 };

/* Only saved state needs the large window, which is slower to fill and to compare. */
enum { SMALL_WINDOW = 256, LARGE_WINDOW = 1024 };
extern unsigned window_bytes;

typedef struct {
    uint64_t registers[16];
    uint64_t vectors[16][4];
    uint64_t rflags;
    uint32_t mxcsr;
    struct {
        uint32_t control, status, tags, last_instruction[4];
        uint8_t stack[8][10];
    } x87; /* as fnsave writes it */
    bool jumped;
    uint8_t memory[LARGE_WINDOW];
} snapshot;

void processor_start(void);
uint64_t code_address(void);
uint64_t window_address(void);
uint64_t thread_base(void);

/* At the start of each test, as cmocka installs its own handlers. */
void processor_catch_signals(void);

void processor_load(const uint8_t *code, size_t length);
int processor_run(snapshot *state); /* the signal that it raised, or zero */

#endif
