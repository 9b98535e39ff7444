/* Seeded arithmetic on a few input words, with the idioms that word-level reasoning looks for:
 * reciprocals that are right or nearly so, high products, masks from conditions, xorshifts. */
#ifndef TESTS_SOLVER_RANDOM_ARITHMETIC_H
#define TESTS_SOLVER_RANDOM_ARITHMETIC_H

#include "solver/problem/back_end.h"
#include "solver/random_conditions.h"

enum { ARITHMETIC_TERMS = 12 };

typedef struct {
    generator random;
    unsigned inputs, input_bits, width; /* the inputs are extended or cut to `width` */
    term terms[ARITHMETIC_TERMS];       /* the inputs first; each may use those before it */
} arithmetic;

/* Fills `terms`, from the fields before it. */
void arithmetic_build(arithmetic *a);

/* Gives each input a value, often one at a boundary. */
void arithmetic_choose_input(arithmetic *a, model **m);

/* Makes `*m` the input with that number, of the 2^(inputs * input_bits) that there are. */
void arithmetic_numbered_input(const arithmetic *a, uint64_t number, model **m);

/* A comparison that holds under `m`, often only just. */
term arithmetic_condition(arithmetic *a, const model *m);

/* A problem for one back end to work on, with no stage before it. */
typedef struct {
    problem problem;
    void *state;
} trial;

/* Under the rig's route. trial_end() is due even if this fails for lack of memory. */
bool trial_begin(trial *t, rig *r, term condition);
void trial_end(trial *t);

/* One turn. A model must pass evaluation. */
answer ask_back_end(rig *r, const back_end *b, term condition, uint64_t effort);

/* SOLVER_TEST_ROUNDS multiplies the usual number. */
unsigned test_rounds(unsigned usual);

#endif
