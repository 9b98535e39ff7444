/* CASE(name, input size, answer) opens a function of `data` for test_cases.c to explore. The answer
 * is "proved", "strictly proved", a kind of fault, "unknown: " and a part of the reason, or
 * "doubted: " and a part of the reason that `strict` gives for a fault which it does not find.
 * With "only for " and a number, a fault may be missed, but must be reported for no other input. */
#ifndef TESTS_NATIVE_MACHINE_CASE_H
#define TESTS_NATIVE_MACHINE_CASE_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct test_case {
    const char *name, *answer;
    int (*function)(const uint8_t *data, size_t size);
    size_t size;
    struct test_case *next;
} test_case;

extern test_case *first_case;

#define CASE(name, bytes, answer)                                                                  \
    static int name(const uint8_t *data, size_t size);                                             \
    __attribute__((constructor)) static void list_##name(void)                                     \
    {                                                                                              \
        static test_case self = {#name, answer, name, bytes, NULL};                                \
        self.next = first_case;                                                                    \
        first_case = &self;                                                                        \
    }                                                                                              \
    static int name(__attribute__((unused)) const uint8_t *data,                                   \
                    __attribute__((unused)) size_t size)

/* For correct code. A checked build must need no assumption about bounds to prove it. */
#ifdef CHECKED
#define SAFE "strictly proved"
#else
#define SAFE "proved"
#endif

#define OUT_OF_LINE static __attribute__((noinline))

/* A value that the optimiser knows nothing about. */
#define HIDE(x)                                                                                    \
    __extension__({                                                                                \
        __typeof__((x) + 0) volatile hidden = (x);                                                 \
        hidden;                                                                                    \
    })

/* Makes the optimiser keep what a pointer leads to in memory. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

#endif
