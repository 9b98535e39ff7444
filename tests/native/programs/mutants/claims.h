/* What the claims and their mutants are written in. */
#ifndef TESTS_NATIVE_PROGRAMS_MUTANTS_CLAIMS_H
#define TESTS_NATIVE_PROGRAMS_MUTANTS_CLAIMS_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Real runs try inputs of `size` bytes, most of which come from the string `letters`. */
typedef struct {
    int (*run)(const uint8_t *data, size_t size);
    size_t size;
    const char *letters;
    size_t letter_count;
} claim;

/* Arrays are volatile and on the heap, so that every build has each access and exact bounds. */
#define CLAIM(name, bytes, letters)                                                                \
    int name(const uint8_t *data, size_t size)                                                     \
    {                                                                                              \
        extern int name##_body(const volatile uint8_t *, size_t);                                  \
        return name##_body(data, size);                                                            \
    }                                                                                              \
    const claim name##_claim = {name, bytes, letters, sizeof(letters) - 1};                        \
    int name##_body(const volatile uint8_t *data, size_t size)

#define BLOCK(type, count)                                                                         \
    __extension__({                                                                                \
        volatile __typeof__(type) *volatile made = calloc(count, sizeof(type));                    \
        made;                                                                                      \
    })

#define RELEASE(block) free((void *)(block))
#define EXPECT(condition) ((condition) ? (void)0 : abort())

#endif
