#include "solver/turns.h"

/* A circuit this small is built and tried before anything else could have started. */
enum { SMALL_GATES = 6000 };

/* Building one this large counts as a debt, unless circuits have been working, or so many such
 * queries have come that it may serve many more. */
enum { WINS_BEFORE_BUILDING = 24 };
enum { LARGE_GATES = 20000, COST_PER_GATE = 500, SLOW_BRIEF_PART = 16 };

enum { FORGIVEN_PART = 16, FORGIVEN = 1000000, MOST_DOUBLINGS = 20 };

/* Once no complete back end is left, the others get so many turns, as they might never end. */
enum { LAST_CHANCES = 3 };

/* A back end that finds the query unsuited to it has used about this part of its turn. */
enum { DROPPING_OUT_PART = 4 };

void turns_start(turn_plan *s, track_record *record, uint64_t gates)
{
    *s = (turn_plan){.record = record, .gates = gates};
}

void turns_enter(turn_plan *s, unsigned index, const back_end *b, turn_terms terms)
{
    s->players[index] = (player){b, terms, 0};
}

static unsigned first_complete(const turn_plan *s)
{
    unsigned index = 0;
    while (index < MOST_PLAYERS && !(s->players[index].is && s->players[index].is->is_complete))
        index++;
    return index;
}

/* A second complete back end is a reserve: it starts as if it had lost its first turn. */
static uint64_t debt_of(const turn_plan *s, unsigned index)
{
    const player *p = &s->players[index];
    uint64_t debt = s->record->debts[index];
    if (!p->is->is_complete)
        return debt;
    if (index != first_complete(s))
        debt += p->terms.first_turn * p->terms.interest;
    bool must_build = s->gates >= LARGE_GATES && s->record->circuits != CIRCUITS_WORK &&
                      s->record->wins_without_circuits < WINS_BEFORE_BUILDING;
    return must_build ? debt + COST_PER_GATE * s->gates : debt;
}

bool turns_next(const turn_plan *s, uint64_t longest, turn *next)
{
    unsigned complete = first_complete(s), chosen = MOST_PLAYERS, count = 0;
    for (unsigned i = 0; i < MOST_PLAYERS; i++) {
        if (!s->players[i].is || (complete == MOST_PLAYERS && s->players[i].turns >= LAST_CHANCES))
            continue;
        if (count++ == 0 || debt_of(s, i) < debt_of(s, chosen))
            chosen = i;
    }
    if (!count)
        return false;
    if (s->gates < SMALL_GATES && complete < MOST_PLAYERS && !s->spent &&
        s->record->debts[complete] <= s->record->debts[chosen])
        chosen = complete;
    const player *p = &s->players[chosen];
    uint64_t length = p->terms.first_turn
                      << (p->turns < MOST_DOUBLINGS ? p->turns : MOST_DOUBLINGS);
    length = (count == 1 && p->is->is_complete) || length > longest ? longest : length;
    uint64_t unit = p->is->unit_cost + p->is->unit_cost_per_kilogate * s->gates / 1000;
    *next = (turn){chosen, length, length == UNLIMITED ? UNLIMITED : length / unit + 1};
    return true;
}

/* A fault that a guess found in a large circuit would otherwise take seconds to tidy. */
uint64_t turns_brief_effort(const track_record *record, const back_end *b, problem *p)
{
    bool is_slow =
        record->circuits == CIRCUITS_LOSE && problem_measure(p) && p->gates >= LARGE_GATES;
    return is_slow ? b->brief_work / SLOW_BRIEF_PART : b->brief_work;
}

/* Overtime stays as a debt. Otherwise one win of `exhaust` in half a second would be followed by
 * dozens, on queries that circuits settle in milliseconds. */
void turns_note_answer(turn_plan *s, const turn *taken, uint64_t overtime)
{
    track_record *r = s->record;
    const player *winner = &s->players[taken->player];
    r->circuits = winner->is->is_complete ? CIRCUITS_WORK : CIRCUITS_LOSE;
    r->wins_without_circuits = winner->is->is_complete ? 0 : r->wins_without_circuits + 1;
    bool was_easy = winner->is->is_complete && !winner->turns;
    for (unsigned i = 0; i < MOST_PLAYERS && !was_easy; i++)
        r->debts[i] =
            r->debts[i] > FORGIVEN ? r->debts[i] - r->debts[i] / FORGIVEN_PART - FORGIVEN / 2 : 0;
    r->debts[taken->player] = overtime;
}

void turns_note_failure(turn_plan *s, const turn *taken, bool goes_on)
{
    player *p = &s->players[taken->player];
    uint64_t lost = goes_on && taken->length != UNLIMITED ? taken->length
                    : p->is->is_complete                  ? 0
                                                          : p->terms.first_turn / DROPPING_OUT_PART;
    s->spent += goes_on ? lost : 0;
    /* Starting a turn has its price, however short the turn. */
    lost = goes_on && lost < p->terms.first_turn ? p->terms.first_turn : lost;
    s->record->debts[taken->player] += lost * p->terms.interest;
    p->turns++;
    if (!goes_on)
        p->is = NULL;
}
