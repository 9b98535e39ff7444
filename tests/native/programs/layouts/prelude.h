/* What generated programs are written in. */
#ifndef TESTS_NATIVE_PROGRAMS_LAYOUTS_PRELUDE_H
#define TESTS_NATIVE_PROGRAMS_LAYOUTS_PRELUDE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

#define OUT_OF_LINE static __attribute__((noinline))

/* A value that the optimiser knows nothing about. */
#define HIDE(x)                                                                                    \
    __extension__({                                                                                \
        __typeof__((x) + 0) volatile hidden = (x);                                                 \
        hidden;                                                                                    \
    })

/* Makes the optimiser keep what a pointer leads to in memory. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#define ADD(x) (sum = sum * 3 + (uint32_t)(x))

#define ROW_FUNCTIONS(T)                                                                           \
    OUT_OF_LINE uint32_t element_##T(const T row[], size_t index) { return row[index]; }           \
    OUT_OF_LINE uint32_t sum_between_##T(const T start[], const T end[])                           \
    {                                                                                              \
        uint32_t sum = 0;                                                                          \
        while (start < end)                                                                        \
            ADD(*start++);                                                                         \
        return sum;                                                                                \
    }                                                                                              \
    OUT_OF_LINE uint32_t sum_before_##T(const T end[], size_t count)                               \
    {                                                                                              \
        uint32_t sum = 0;                                                                          \
        while (count--)                                                                            \
            ADD(*--end);                                                                           \
        return sum;                                                                                \
    }                                                                                              \
    OUT_OF_LINE void fill_##T(T row[], size_t count, uint32_t first)                               \
    {                                                                                              \
        for (size_t i = 0; i < count; i++)                                                         \
            row[i] = first + i;                                                                    \
    }

ROW_FUNCTIONS(uint8_t)
ROW_FUNCTIONS(uint16_t)
ROW_FUNCTIONS(uint32_t)
ROW_FUNCTIONS(uint64_t)

static volatile uint64_t sink;

static int target(const uint8_t *data, size_t size)
{
    (void)size;
    uint32_t input = data[0] % INPUT_COUNT, result = generated.chosen->run(input);
    if (generated.compares && result != generated.results[input])
        __builtin_trap();
    return 0;
}

extern const program programs[];
module generated = {.programs = programs, .target = target};

#endif
