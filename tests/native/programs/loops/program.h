/* What a module of generated loops offers to the test that judges them. */
#ifndef TESTS_NATIVE_PROGRAMS_LOOPS_PROGRAM_H
#define TESTS_NATIVE_PROGRAMS_LOOPS_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_BYTES = 8 };

/* A place that faults when a byte of the program's state is above a limit or, from RISK_TRAP on,
 * equal to it. A program has at most one of each, so a fault's kind tells its place. */
typedef enum {
    RISK_ABORT,
    RISK_READ,
    RISK_WRITE,
    RISK_TRAP,
    RISK_DIVISION,
    RISK_FREE, /* of a block that the program reads just before it returns */
    RISK_COUNT
} risk;

typedef struct {
    unsigned seed;
    size_t size;
    const char *letters; /* the program takes any other byte for one of these */
    int (*run)(const uint8_t *data, size_t size); /* NULL ends the list */
} program;

typedef struct {
    const program *programs;
    uint8_t limits[RISK_COUNT];
    void (*observe)(risk which, uint8_t value); /* the reference build calls it, and never faults */
} module;

#endif
