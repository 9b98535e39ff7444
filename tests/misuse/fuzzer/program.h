/* A random sequence of API calls. A step holds only dice: what they pick is settled when it runs,
 * so any subset of a program is a program, and shrinking is a matter of leaving things out. */
#ifndef TESTS_MISUSE_FUZZER_PROGRAM_H
#define TESTS_MISUSE_FUZZER_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The host's code that a step belongs to. */
typedef enum {
    IN_MAIN,
    IN_BODY,
    IN_MODEL,
    IN_ON_FORK,
    IN_ON_RELEASE,
    IN_ON_INPUT,
    IN_ON_FAULT,
    IN_WANT_FLIP,
    IN_PRIORITY,
    BLOCK_COUNT
} block;

enum { MOST_STEPS = 120, DICE = 8 };

typedef struct {
    block block;
    const struct action *action;
    unsigned mistake; /* the argument, from 1, that is picked with no care; 0 for none */
    uint64_t dice[DICE];
} step;

typedef struct {
    step steps[MOST_STEPS];
    size_t count;
} program;

void program_generate(program *p, uint64_t seed);

/* Makes a program that `fails` as small as it can be while it still does. */
void program_shrink(program *p, bool (*fails)(const program *p, void *user), void *user);

#endif
