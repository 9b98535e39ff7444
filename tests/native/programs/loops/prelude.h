/* What generated loops are written in. A risk passes through volatile objects, so that no optimiser
 * removes it, and its blocks are on the heap, whose bounds are exact in every build. */
#ifndef TESTS_NATIVE_PROGRAMS_LOOPS_PRELUDE_H
#define TESTS_NATIVE_PROGRAMS_LOOPS_PRELUDE_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

#define OUT_OF_LINE static __attribute__((noinline))

extern const program programs[];
module generated = {.programs = programs};

static volatile unsigned sink;

#define HIDE(x)                                                                                    \
    __extension__({                                                                                \
        __typeof__((x) + 0) volatile hidden = (x);                                                 \
        hidden;                                                                                    \
    })

#define LIMIT(which) generated.limits[which]
#define BLOCK_FOR(which) HIDE((volatile uint8_t *)calloc(LIMIT(which) + 1U, 1))

#ifdef REFERENCE
#define RISK(which, value, action) generated.observe(which, (uint8_t)(value))
#else
#define RISK(which, value, action)                                                                 \
    do {                                                                                           \
        uint8_t risked = (uint8_t)(value), limit = LIMIT(which);                                   \
        action;                                                                                    \
    } while (0)
#endif

#define MAY_ABORT(x) RISK(RISK_ABORT, x, if (risked > limit) abort())
#define MAY_READ(x, block) RISK(RISK_READ, x, sink = (block)[risked])
#define MAY_WRITE(x, block) RISK(RISK_WRITE, x, (block)[risked] = 1)
#define MAY_TRAP(x) RISK(RISK_TRAP, x, if (risked == limit) __builtin_trap())
#define MAY_DIVIDE(x) RISK(RISK_DIVISION, x, sink = HIDE(100U) / HIDE(risked ^ limit))
#define MAY_FREE(x, owner)                                                                         \
    RISK(RISK_FREE, x, if (risked == limit)(free((void *)(owner)), (owner) = NULL))

typedef struct node {
    struct node *next;
    unsigned value;
} node;

OUT_OF_LINE node *push(node *top, unsigned value)
{
    node *made = malloc(sizeof *made);
    *made = (node){top, value};
    return made;
}

OUT_OF_LINE node *pop(node *top)
{
    node *rest = top->next;
    free(top);
    return rest;
}

#endif
