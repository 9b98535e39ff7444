/* What generated programs are written in. With REFERENCE defined, a fault is announced instead of
 * being committed. Otherwise it passes through volatile objects, so that no optimiser removes it.
 */
#ifndef TESTS_NATIVE_PROGRAMS_PRELUDE_H
#define TESTS_NATIVE_PROGRAMS_PRELUDE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

#define OUT_OF_LINE static __attribute__((noinline))

extern const program programs[];
static int test_claim(const uint8_t *data, size_t size);
module generated = {.programs = programs, .test_claim = test_claim};

static int test_claim(const uint8_t *data, size_t size)
{
    const claim *c = &generated.claim;
    uint16_t input;
    memcpy(&input, data, size);
    uint32_t result = c->run(input);
    bool refuted = result == c->forbidden;
    for (size_t i = 0; i < PROBE_COUNT; i++)
        refuted |= (input == c->probe_inputs[i]) & (result != c->probe_results[i]);
    if (refuted)
        __builtin_trap();
    return 0;
}

#ifdef REFERENCE
#define ANNOUNCE(fails, kind) ((fails) ? generated.on_fault(kind) : (void)0)
/* A fault skips the calls of free(). */
#define ALLOCATE(size) __builtin_alloca(size)
#define RELEASE(block) ((void)0)
#else
#define ANNOUNCE(fails, kind) ((void)0)
#define ALLOCATE(size) malloc(size)
#define RELEASE(block) free(block)
#endif

static volatile uint64_t sink;

#define HIDE(x)                                                                                    \
    __extension__({                                                                                \
        __typeof__((x) + 0) volatile hidden = (x);                                                 \
        hidden;                                                                                    \
    })

#define RISK_ABORT(condition) (ANNOUNCE(condition, "abort"), (condition) ? abort() : (void)0)

#define RISK_DIVISION(dividend, operator, divisor)                                                 \
    (ANNOUNCE((divisor) == 0, "division-by-zero"), sink = HIDE(dividend) operator HIDE(divisor))

#define ELEMENT(block, index) ((volatile __typeof__(*(block)) *)HIDE(block))[index]

#define RISK_READ(block, count, index)                                                             \
    (ANNOUNCE((size_t)(index) >= (count), "out-of-bounds-read"), ELEMENT(block, index))

#define RISK_WRITE(block, count, index, x)                                                         \
    (ANNOUNCE((size_t)(index) >= (count), "out-of-bounds-write"), ELEMENT(block, index) = (x))

#define SIGN(x)                                                                                    \
    __extension__({                                                                                \
        int sign = (x);                                                                            \
        (sign > 0) - (sign < 0);                                                                   \
    })

static inline uint32_t rotate32(uint32_t x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
static inline uint64_t rotate64(uint64_t x, unsigned n) { return x >> (n & 63) | x << (-n & 63); }

static inline ptrdiff_t offset_in(const void *start, const void *found)
{
    return found ? (const char *)found - (const char *)start : -1;
}

static inline uint32_t mix(uint32_t digest, uint64_t x)
{
    return rotate32(digest, 5) + (uint32_t)(x ^ x >> 32);
}

#endif
