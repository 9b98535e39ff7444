/* What a module of generated programs offers to the test that judges them. */
#ifndef TESTS_NATIVE_PROGRAMS_PROGRAM_H
#define TESTS_NATIVE_PROGRAMS_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

enum { INPUT_BYTES = 2, INPUT_COUNT = 1 << 16, PROBE_COUNT = 4 };

typedef struct {
    unsigned seed;
    uint32_t (*run)(uint16_t input); /* NULL ends the list */
} program;

/* Running `run` must not give `forbidden`, and each probe's input must give its result. */
typedef struct {
    uint32_t (*run)(uint16_t input);
    uint32_t forbidden;
    uint16_t probe_inputs[PROBE_COUNT];
    uint32_t probe_results[PROBE_COUNT];
} claim;

typedef struct {
    const program *programs;
    claim claim;
    int (*test_claim)(const uint8_t *data, size_t size); /* traps if the input refutes it */
    void (*on_fault)(const char *kind); /* the reference build's; it must not return */
} module;

#endif
