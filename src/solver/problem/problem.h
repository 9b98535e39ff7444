/* The query at hand, as every stage sees it. A stage proposes a model by assigning variables of
 * `candidate`, and problem_verify() is the only judge of it. */
#ifndef SOLVER_PROBLEM_PROBLEM_H
#define SOLVER_PROBLEM_PROBLEM_H

#include "solver/base/budget.h"
#include "solver/base/slice.h"
#include "solver/known/knowledge.h"

/* The largest circuit that a brief query is worth. */
enum { BRIEF_GATES = 200000 };

typedef struct {
    term_pool *pool;
    view view;
    knowledge knowledge;
    budget budget;

    uint64_t serial; /* new for each query */
    literal goal;
    bool brief, hopeful;
    model *known, *candidate;
    numbers changed; /* the variables assigned in `candidate`, perhaps more than once */

    slice slice;
    bool sliced, measured;
    uint64_t gates; /* about what a circuit for the slice and the goal takes */

    /* Conjuncts that rule out the goal, if the stage that refuted it can name them. */
    numbers core;
    bool has_core;

    cone cone;        /* for any stage's use */
    numbers affected; /* likewise, until problem_verify() */
} problem;

/* problem_end() must follow, even if this fails for lack of memory. */
bool problem_begin(problem *p, const query *q);
void problem_end(problem *p);

/* Makes the candidate equal to the path's model. */
void problem_restart(problem *p);
void problem_assign(problem *p, uint32_t variable, uint8_t value);

/* Whether evaluation shows that the candidate satisfies the goal and each conjunct that it could
 * have broken. */
bool problem_verify(problem *p);

/* Found on first need. NULL when time or memory runs out. */
const slice *problem_slice(problem *p);

/* What a back end must assume: the slice, or all conjuncts if that stage is off. */
const numbers *problem_assumptions(problem *p);

/* Puts the goal and the conjuncts in `p->cone`; fails as cone_add() does. */
bool problem_cone(problem *p, const numbers *conjuncts, size_t limit);

/* HAS_FLOAT and HAS_FUNCTION, for the goal and all that a back end must assume. */
unsigned problem_floats(problem *p);

/* Sets `gates`, for which it may use `cone`. Fails as problem_slice() does. */
bool problem_measure(problem *p);

/* Appends the slice's conjuncts, and the goal with its conjunctions split. */
void problem_literals(problem *p, numbers *literals);

void problem_free(problem *p); /* leaves an empty problem */

#endif
