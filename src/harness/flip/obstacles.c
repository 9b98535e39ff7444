#include "harness/flip/obstacles.h"

#include "support/hash.h"

/* How near to the end one may be, in events, and how many in a row one input is taken past. */
enum { LAST_EVENTS = 24, MOST_IN_A_ROW = 4 };

/* A side runs on if it leads to a quarter more steps than the other, and this many besides. */
enum { SPARE_STEPS = 50 };

/* What is remembered, of an edge for the first two and else of an input. */
typedef enum { NOTE_STEPS_AFTER, NOTE_ATTEMPTS, NOTE_AIM, NOTE_PASSED } note;

/* Stands for the aim of an input that keeps something new: no seed ever covers it. */
enum { ENDLESS_AIM = 1 };

static uint64_t key_of(uint64_t subject, note kind) { return hash_join(~subject, kind); }

void obstacles_start(flipper *f)
{
    f->mending.aim = edges_recall(&f->edges, key_of(f->seed_hash, NOTE_AIM));
    f->mending.passed = edges_recall(&f->edges, key_of(f->seed_hash, NOTE_PASSED));
    f->mending.first_novelty = UINT32_MAX;
}

void obstacles_note_edge(flipper *f, uint32_t event, uint64_t edge)
{
    uint64_t steps = f->path->now.steps - event_at(f, event)->steps;
    if (steps > edges_recall(&f->edges, key_of(edge, NOTE_STEPS_AFTER)))
        edges_remember(&f->edges, key_of(edge, NOTE_STEPS_AFTER), steps);
    if (event < f->mending.first_novelty && !edges_look_up(&f->edges, edge).seeds)
        f->mending.first_novelty = event;
}

static bool has_missed_its_aim(const flipper *f)
{
    return f->mending.aim && !edges_look_up(&f->edges, f->mending.aim).seeds;
}

bool obstacles_is_one(flipper *f, uint32_t event, uint64_t taken, uint64_t other)
{
    if (event + LAST_EVENTS < f->trace.events.count || trace_was_cut_short(&f->trace) ||
        f->mending.passed >= MOST_IN_A_ROW ||
        (event <= f->mending.first_novelty && !has_missed_its_aim(f)))
        return false;
    uint64_t ours = edges_recall(&f->edges, key_of(taken, NOTE_STEPS_AFTER));
    uint64_t theirs = edges_recall(&f->edges, key_of(other, NOTE_STEPS_AFTER));
    return theirs > ours + ours / 4 + SPARE_STEPS &&
           edges_is_due(&f->edges, key_of(other, NOTE_ATTEMPTS));
}

/* One that can be passed is tried for every seed, and another ever more rarely. */
void obstacles_record(flipper *f, const goal *g, answer outcome)
{
    if (outcome == ANSWER_POSSIBLE)
        edges_remember(&f->edges, key_of(g->edge, NOTE_ATTEMPTS), 0);
    else
        edges_record(&f->edges, key_of(g->edge, NOTE_ATTEMPTS), ANSWER_IMPOSSIBLE);
}

void obstacles_note_input(flipper *f, const goal *g, uint64_t hash)
{
    uint64_t aim = g->variant;
    if (g->rank == RANK_OBSTACLE) {
        aim = g->event > f->mending.first_novelty ? ENDLESS_AIM : f->mending.aim;
        edges_remember(&f->edges, key_of(hash, NOTE_PASSED), f->mending.passed + 1);
    }
    edges_remember(&f->edges, key_of(hash, NOTE_AIM), aim);
}
