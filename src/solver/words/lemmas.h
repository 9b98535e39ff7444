/* Linear consequences of multiplication, added when a solution breaks them. Each is true of all
 * integers, so none can lose a real input. */
#ifndef SOLVER_WORDS_LEMMAS_H
#define SOLVER_WORDS_LEMMAS_H

#include "solver/words/linear.h"

typedef enum {
    LEMMAS_NONE,    /* every product is right */
    LEMMAS_GENERAL, /* of which there are only so many */
    LEMMAS_AT_POINT /* which rule out little more than this solution */
} lemma_kind;

lemma_kind add_lemmas(linear_problem *l);

#endif
