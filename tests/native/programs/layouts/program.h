/* What a module of generated programs offers to the oracle, and to the test that judges them. */
#ifndef TESTS_NATIVE_PROGRAMS_LAYOUTS_PROGRAM_H
#define TESTS_NATIVE_PROGRAMS_LAYOUTS_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

/* A report of the sanitizers takes a millisecond or two, so there are few. */
enum { INPUT_COUNT = 32 };

typedef struct {
    unsigned seed;
    uint32_t (*run)(uint32_t input); /* NULL ends the list */
} program;

typedef enum { NO_FAULT, OVERRUN, USE_AFTER_END } fault_class;

/* The oracle writes one for each program. */
typedef struct {
    fault_class faults[INPUT_COUNT];
    uint32_t results[INPUT_COUNT];
} truth;

typedef struct {
    const program *programs;
    int (*target)(const uint8_t *data, size_t size); /* runs `chosen` */
    const program *chosen;
    _Bool compares; /* the target traps unless the result is the one in `results` */
    uint32_t results[INPUT_COUNT];
} module;

extern module generated;

#endif
