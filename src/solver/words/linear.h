/* Gives polynomials to Z3 as linear integer arithmetic. Each product of atoms becomes a variable of
 * its own, of which only its span is said, and a & b one of which only its bounds are. All else is
 * exact. So every input that meets the query gives a solution, and if there is no solution there is
 * no such input; but a solution may be spurious. */
#ifndef SOLVER_WORDS_LINEAR_H
#define SOLVER_WORDS_LINEAR_H

#include "solver/base/z3_session.h"
#include "solver/words/span.h"

typedef struct {
    algebra *algebra;
    z3_session *session;
    Z3_sort sort;
    Z3_model solution;
    column atoms, monomials, polys; /* positions, plus one, in the session's `held` */
    numbers undefined, defined;     /* atoms that are in use */
    marks facts_given;
    bool has_derived_products; /* lemmas.c's */
    uint64_t size;             /* in summands */
} linear_problem;

/* `l` is zeroed but for its first two fields. linear_free() is due even on failure. Z3 has two
 * engines for arithmetic, which stall on different problems. */
bool linear_start(linear_problem *l, bool uses_older_engine);
void linear_free(linear_problem *l);

/* Requires that one of them is at least zero. */
void linear_require_any(linear_problem *l, const poly *choices, unsigned count);

/* Puts its monomials in use, so that the next solution has values for them. */
void linear_mention(linear_problem *l, poly p);

/* Whether all its monomials are in use. */
bool linear_knows(const linear_problem *l, poly p);

/* Takes in the facts about the monomials in use, and solves. The `work` that it used is added. */
Z3_lbool linear_solve(linear_problem *l, uint64_t effort, uint64_t *work);

/* In the last solution. */
integer linear_value(linear_problem *l, poly p);

#endif
