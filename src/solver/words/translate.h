/* Turns a query into flags over polynomials, all of which are set exactly when the query holds.
 *
 * A term of w bits becomes its *residue*: a polynomial that is congruent to it modulo 2^w. Sums and
 * products of residues are residues, so nothing wraps around until an operation needs the value
 * itself, as a comparison or a division does. */
#ifndef SOLVER_WORDS_TRANSLATE_H
#define SOLVER_WORDS_TRANSLATE_H

#include "solver/base/input_words.h"
#include "solver/problem/problem.h"
#include "solver/words/polynomial.h"

enum { MOST_WORD_BITS = 192 };

typedef struct {
    algebra *algebra;
    const term_pool *pool;
    input_words inputs;
    cone cone;        /* the terms that have a residue */
    column residues;  /* by term */
    column values[2]; /* by term, unsigned and signed: the polynomial plus one */
    numbers flags;    /* the result */
} translation;

/* `t` is zeroed but for its first two fields, and `p->cone` holds the slice and the goal. Sets the
 * algebra's `failed` if the query is too large or too wide. */
void translate_query(translation *t, problem *p);
void translation_free(translation *t);

/* The atom of the word in which a variable lies, and which byte of it that is. */
poly translate_input(const translation *t, uint32_t variable, unsigned *byte);

/* The value of one term, as an unsigned number. */
poly translate_term(translation *t, term root);

#endif
