/* Pushes a wanted value down through a term to the variables that could give it. This is guesswork,
 * which evaluation judges afterwards. */
#ifndef SOLVER_STAGES_STEER_H
#define SOLVER_STAGES_STEER_H

#include "solver/problem/problem.h"
#include "support/map.h"

/* Bits of a term, or of a variable, and what they should be. */
typedef struct {
    uint32_t subject;
    uint64_t value, mask;
} wish;

typedef struct {
    problem *problem;
    VECTOR(wish) open, settled; /* for terms; for variables */
    map moved;                  /* when each term was last wished to change */
    uint64_t round, random;
    bool bold; /* the plain choices have failed, so take random ones */
    long fuel;
} steering;

/* Changes the candidate, in the hope that the literal then holds. */
void steer(steering *s, literal l);
void steering_free(heap *h, steering *s);

#endif
