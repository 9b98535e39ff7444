/* Shares a query's time among the back ends, by what has worked.
 *
 * Each has a *debt*: the time of its turns that gave no answer. The next turn goes to the one whose
 * debt is least, and is twice as long as its last. So none starves the others, and a query takes a
 * small multiple of what the best back end for it needs. Debts outlast the query: an answer clears
 * the winner's, which then goes first, and a hard query forgives a part of everyone else's. */
#ifndef SOLVER_TURNS_H
#define SOLVER_TURNS_H

#include "solver/problem/back_end.h"

enum { MOST_PLAYERS = 8 };

/* All times are in nominal nanoseconds. */
typedef struct {
    uint64_t first_turn;
    uint64_t interest; /* the debt for each nanosecond lost: the higher, the smaller its share */
} turn_terms;

typedef struct {
    uint64_t debts[MOST_PLAYERS];
    enum { CIRCUITS_UNTRIED, CIRCUITS_WORK, CIRCUITS_LOSE } circuits; /* by the last answer */
    unsigned wins_without_circuits;                                   /* in a row */
} track_record;

typedef struct {
    const back_end *is; /* NULL if it does not take part, or has dropped out */
    turn_terms terms;
    unsigned turns;
} player;

typedef struct {
    track_record *record;
    uint64_t gates, spent;
    player players[MOST_PLAYERS];
} turn_plan;

typedef struct {
    unsigned player;
    uint64_t length, effort; /* the second is in the back end's units; both may be UNLIMITED */
} turn;

void turns_start(turn_plan *s, track_record *record, uint64_t gates);
void turns_enter(turn_plan *s, unsigned index, const back_end *b, turn_terms terms);

/* A turn of at most `longest`. Returns false if no back end is left. */
bool turns_next(const turn_plan *s, uint64_t longest, turn *next);

/* All that an optional query gets of a complete back end, in its units. */
uint64_t turns_brief_effort(const track_record *record, const back_end *b, problem *p);

void turns_note_answer(turn_plan *s, const turn *taken, uint64_t overtime);
void turns_note_failure(turn_plan *s, const turn *taken, bool goes_on);

#endif
