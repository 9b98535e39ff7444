/* Turns conditions into rows of inequalities, some of which hold only in one case of a choice.
 *
 * A term becomes a sum that is congruent to it, modulo two to its width. A comparison needs the
 * value itself, so the multiple that has wrapped away is found from the ranges, or else is a
 * choice. Any other term is an unknown of its own, and any other condition is left out. So for each
 * input that meets the conditions, some integers meet the rows of one case of each choice. */
#ifndef SOLVER_LINEAR_ROWS_H
#define SOLVER_LINEAR_ROWS_H

#include "solver/linear/inequalities.h"
#include "solver/problem/problem.h"

/* Case 0 always holds. */
enum { MOST_CASES = 64, MOST_WORDS = 16 };

typedef struct {
    uint8_t within; /* the case in which it has to be made */
    uint8_t first, count;
} case_choice;

typedef struct {
    term of; /* or TERM_NONE, for a quotient */
    bool is_signed;
    int64_t divisor;
    linear_sum dividend;
} unknown_key;

typedef struct {
    problem *problem;
    inequalities all;
    uint8_t case_of_row[MOST_ROWS];
    case_choice choices[MOST_CASES / 2];
    unknown_key unknowns[MOST_UNKNOWNS];
    size_t choice_count, case_count, unknown_count;
    /* The widest number that starts at an input byte. A narrower one is its low bits. */
    term words[MOST_WORDS];
    size_t word_count;
    bool has_wider_word; /* than one that is in use, so that it pays to start again */
    /* Of the condition at hand. */
    uint32_t touched;
    bool has_failed;
    int fuel;
} row_system;

/* Keeps the words. */
void rows_start(row_system *s);

/* Returns false, and adds nothing, if the condition gives no row, or has none of `related`. */
bool rows_add(row_system *s, literal condition, uint32_t related);

#endif
