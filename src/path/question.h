/* What decisions and checks have in common: the trail, the solver and the constraints. */
#ifndef PATH_QUESTION_H
#define PATH_QUESTION_H

#include "path/path.h"

typedef enum {
    ASK_ASSUME = 1,
    ASK_BRANCH,
    ASK_CHECK,
    ASK_EXAMPLE,
    ASK_LEAST,
    ASK_MERGE,
    ASK_MOST,
    ASK_QUERY,
    ASK_SUBSPACE,
    ASK_RESTRICT,
    ASK_SIDES,
    ASK_SPLIT,
} question_kind;

/* On an abstract path, this may end it. */
uint64_t question_key(path *p, question_kind kind, term about);

/* Returns true if the question needs no work: the trail had the answer, or the path is dead and the
 * answer is 0. Otherwise the caller finds the answer and passes it to question_answered(). */
bool question_settled(path *p, uint64_t key, uint64_t *known);
void question_answered(path *p, uint64_t key, uint64_t found);

/* As solver_check(), under the path's constraints. */
answer path_solve(path *p, term condition, model **found);

/* As solver_finds_stated(). A hit counts as a query's work, so that progress is told as often. */
bool path_finds_stated(path *p, term condition, bool *side);

/* After ANSWER_UNDECIDED: notes the gap, and ends the path if the whole run must end. */
void path_note_undecided(path *p);

/* Adds a constraint that the path's model meets. */
void path_constrain(path *p, term condition);

/* Takes over a model of the path's constraints. */
void path_adopt_model(path *p, model *m);

/* As path_assume(), but outside the trail. */
bool path_impose(path *p, term condition);

static inline uint64_t path_evaluate(const path *p, term t)
{
    return term_evaluate(path_pool(p), t, p->model);
}

static inline bool path_follows_seed(const path *p)
{
    return p->drive == DRIVE_SEEDED || p->drive == DRIVE_CONCRETE;
}

/* The error for a body that did not do what it did before. */
void path_fail_to_repeat(path *p);

#endif
