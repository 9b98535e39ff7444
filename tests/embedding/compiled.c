#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for getpagesize() */
#include "compiled.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <symexe/property.h>

enum { TEXT_BYTES = 64 << 20 };

static volatile uint64_t sink;

void loop_concretely(void *unused)
{
    (void)unused;
    for (;;)
        sink = sink * 3 + 1;
}

void loop_in_libc(void *unused)
{
    (void)unused;
    char *text = calloc(TEXT_BYTES, 1);
    for (memset(text, 'a', TEXT_BYTES - 1);;)
        sink = strlen(text);
}

void loop_over_blocks(void *unused)
{
    (void)unused;
    char *text = malloc(TEXT_BYTES);
    for (int round = 0;; round++) {
        memset(text, round, TEXT_BYTES);
        memmove(text + 1, text, TEXT_BYTES - 1);
        sink = (uint64_t)text[sink % TEXT_BYTES];
    }
}

void wait_for_a_signal(void *unused)
{
    (void)unused;
    pause();
}

void hang_after_a_fault(void *unused)
{
    char *volatile block = calloc(1, 1);
    sink = (uint64_t)block[1];
    free(block);
    loop_concretely(unused);
}

void divide_by_difference(void *unused)
{
    (void)unused;
    static _Thread_local volatile double third = 1.0 / 3;
    int divisor = sx_any_u8("x") - (int)(third * 100);
    sink = (uint64_t)(1000 / divisor);
}

void abort_after_a_real_call(void *unused)
{
    (void)unused;
    int (*volatile page_size)(void) = getpagesize;
    if (page_size() > 0)
        abort();
}

uint8_t halve_by_shifting(uint8_t x) { return x >> 1; }
uint8_t halve_by_dividing(uint8_t x) { return (uint8_t)((x - x % 2) * 3 / 6); }
uint8_t halve_wrongly(uint8_t x) { return (uint8_t)(x == 201 ? 0 : x / 2); }
