#include "harness/flip/goals.h"

#include <stdlib.h>

#include "expr/operation.h"
#include "harness/flip/guesses.h"
#include "harness/flip/obstacles.h"
#include "harness/flip/support.h"
#include "path/question.h"
#include "support/hash.h"

/* The first rounds of a loop are told apart, and then powers of two. So is the round in which the
 * seed first goes the other way, since that is where a comparison stopped. */
enum { EARLY_ROUNDS = 16, LAST_TURNING_ROUND = 256 };

/* The context of a meeting is its caller, its round, and this many events before it. That tells the
 * characters of a text apart by what the parser has just been through. */
enum { CONTEXT_EVENTS = 6 };

/* A word that is compared with more constants than this is likelier a loop's bound than a tag. */
enum { MANY_CONSTANTS = 12 };

enum { TRUSTED_AFTER = 6 };

typedef struct {
    uint32_t index;
    uint64_t site, context;
} meeting;

/* Returns how often the key has been counted for this seed, this time included. */
static uint64_t count(flipper *f, uint64_t key)
{
    uint64_t *counter = map_insert(f->heap, &f->meetings, key);
    return counter ? ++*counter : 0;
}

static uint64_t site_of(const flipper *f, const trace_event *event)
{
    return hash_join(f->code + event->kind, event->site);
}

bool goals_is_new_branch(const flipper *f, const trace_event *event)
{
    return event->kind == EVENT_BRANCH && !term_at(f->pool, event->holds)->uninitialized &&
           !edges_look_up(&f->edges, hash_join(site_of(f, event), event->side)).seeds;
}

static uint64_t context_of_event(flipper *f, uint32_t index)
{
    const trace_event *event = event_at(f, index);
    uint64_t call = hash_join(site_of(f, event), event->caller), round = count(f, call);
    bool turns = count(f, hash_join(call, event->side)) == 1;
    bool is_told_apart =
        round <= EARLY_ROUNDS || !(round & (round - 1)) || (turns && round <= LAST_TURNING_ROUND);
    uint64_t context = hash_join(call, is_told_apart ? round + 2 : 2);
    for (uint32_t back = 1; back <= CONTEXT_EVENTS && back <= index; back++)
        context = hash_join(context + event[-(long)back].side, event[-(long)back].site);
    return context;
}

/* What tells a site's comparisons with different keywords or tags apart; 0 if it is no such one. */
static uint64_t constant_of(const flipper *f, uint32_t index)
{
    const trace_event *event = event_at(f, index);
    if (event->match)
        return trace_hash_of_text(&f->trace, event->match);
    const term_node *node = term_at(f->pool, event->holds);
    if (node->op == OP_NOT)
        node = term_at(f->pool, node->operands[0]);
    support s = f->supports.items[index];
    for (unsigned i = 0; i < 2 && node->op == OP_EQ && !s.has_size && !s.is_wide; i++)
        if (term_is_const(f->pool, node->operands[i]))
            return term_hash(f->pool, node->operands[i]);
    return 0;
}

static goal goal_at(meeting at, uint64_t way, uint64_t constant)
{
    uint64_t edge = hash_join(at.site, way);
    return (goal){.event = at.index,
                  .edge = edge,
                  .variant = constant ? hash_join(edge, constant) : edge,
                  .meeting = hash_join(hash_join(at.context, way), constant)};
}

static void cover(flipper *f, goal taken)
{
    const uint64_t keys[] = {taken.edge, taken.variant, taken.meeting};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (count(f, keys[i]) > 1)
            continue;
        if (keys[i] == taken.edge)
            obstacles_note_edge(f, taken.event, taken.edge);
        edges_cover(&f->edges, keys[i]);
    }
}

static uint64_t done_key(const flipper *f, const goal *g)
{
    return hash_join(g->meeting, f->seed_hash);
}

static void offer(flipper *f, goal g, term wanted)
{
    g.wanted = wanted;
    /* Each read of the input is a check on its size. One that has held again and again is likely to
     * hold at the next offset too. */
    bool is_rested = event_at(f, g.event)->kind != EVENT_CHECK ||
                     f->supports.items[g.event].count ||
                     edges_look_up(&f->edges, g.edge).failures < TRUSTED_AFTER ||
                     edges_is_due(&f->edges, g.edge);
    if (!is_rested || count(f, ~g.meeting) > 1 || !edges_is_due(&f->edges, g.meeting) ||
        edges_look_up(&f->edges, done_key(f, &g)).seeds)
        f->skipped++;
    else
        (void)vector_push(f->heap, &f->goals, g);
}

static void meet_branch(flipper *f, meeting at)
{
    const trace_event *event = event_at(f, at.index);
    uint64_t constant = constant_of(f, at.index);
    goal taken = goal_at(at, event->side, constant), other = goal_at(at, !event->side, constant);
    other.wanted = term_not(f->pool, event->holds);
    cover(f, taken);
    if (obstacles_is_one(f, at.index, taken.edge, other.edge)) {
        other.rank = RANK_OBSTACLE;
        (void)vector_push(f->heap, &f->goals, other);
    } else {
        offer(f, other, other.wanted);
    }
}

/* Each target of a switch on one byte is an edge of its own. */
static bool meet_switch(flipper *f, meeting at)
{
    term subject = event_at(f, at.index)->subject;
    uint64_t taken = path_evaluate(f->path, subject), ways[BYTE_VALUES];
    size_t way_count = guess_choices(f, at.index, ways);
    for (size_t i = 0; i < way_count; i++) {
        term way = term_const(f->pool, term_width(f->pool, subject), ways[i]);
        if (ways[i] == taken)
            cover(f, goal_at(at, taken, 0));
        else
            offer(f, goal_at(at, ways[i], 0), term_eq(f->pool, subject, way));
    }
    return way_count > 0;
}

static void meet(flipper *f, uint32_t index)
{
    const trace_event *event = event_at(f, index);
    support s = f->supports.items[index];
    bool is_ours = s.count || s.has_size || s.is_wide || event->match;
    if (event->kind == EVENT_GIVEN || (!is_ours && event->kind != EVENT_CHECK))
        return;
    meeting at = {index, site_of(f, event), context_of_event(f, index)};
    if (event->kind == EVENT_BRANCH)
        meet_branch(f, at);
    else if (event->kind == EVENT_CHECK)
        offer(f, goal_at(at, 0, s.count ? term_hash(f->pool, event->holds) : 0),
              term_not(f->pool, event->holds));
    else if (event->kind == EVENT_PIN || !is_one_byte(s) || !meet_switch(f, at))
        offer(f, goal_at(at, 0, 0), TERM_NONE);
}

/* How often a key has been aimed at, by earlier seeds and by earlier goals of this one. */
static uint64_t attempts_at(flipper *f, uint64_t key, edge_state known)
{
    return known.solutions + known.failures + known.timeouts + count(f, key + 1) - 1;
}

static uint32_t rank_of(flipper *f, const goal *g)
{
    const trace_event *event = event_at(f, g->event);
    if (event->kind == EVENT_CHECK)
        return RANK_CHECK;
    edge_state edge = edges_look_up(&f->edges, g->edge);
    edge_state variant = edges_look_up(&f->edges, g->variant);
    bool is_reached = edge.seeds || map_find(&f->covered_code, event->other_code);
    uint64_t attempts = attempts_at(f, g->edge, edge);
    uint64_t at_constant = g->variant == g->edge ? attempts : attempts_at(f, g->variant, variant);
    /* Another value for a pin may well lead along the same edges. */
    if (event->kind == EVENT_PIN && !attempts)
        return RANK_NEW_PIN;
    if (event->kind != EVENT_PIN && !is_reached && attempts < 2)
        return attempts ? RANK_RETRY : RANK_UNREACHED;
    if (event->kind != EVENT_PIN && !is_reached && RANK_LATE_RETRY + attempts - 2 < RANK_NEW_PIN)
        return RANK_LATE_RETRY + (uint32_t)attempts - 2;
    bool may_be_counter =
        !event->match && !is_one_byte(f->supports.items[g->event]) && attempts >= MANY_CONSTANTS;
    if (g->variant != g->edge && !variant.seeds && at_constant < 2 && !may_be_counter)
        return at_constant ? RANK_RETRY : RANK_NEW_CONSTANT;
    return RANK_RARE + bit_length(edge.seeds) + 2 * bit_length(attempts);
}

static int compare_goals(const void *a, const void *b)
{
    const goal *ours = a, *theirs = b;
    if (ours->rank != theirs->rank)
        return ours->rank < theirs->rank ? -1 : 1;
    if (ours->event != theirs->event)
        return ours->event < theirs->event ? -1 : 1;
    return (ours->wanted > theirs->wanted) - (ours->wanted < theirs->wanted);
}

void goals_gather(flipper *f)
{
    map_clear(&f->meetings);
    obstacles_start(f);
    f->goals.count = f->hard_goals.count = 0;
    for (uint32_t i = 0; i < f->supports.count && !f->heap->exhausted; i++)
        meet(f, i);
    for (size_t i = 0; i < f->goals.count; i++)
        if (f->goals.items[i].rank != RANK_OBSTACLE)
            f->goals.items[i].rank = rank_of(f, &f->goals.items[i]);
    if (f->goals.count)
        qsort(f->goals.items, f->goals.count, sizeof *f->goals.items, compare_goals);
}

/* A fault is sought again on every call, as the fuzzer may not have met it for real. */
static bool is_fault(const goal *g, answer outcome)
{
    return g->rank == RANK_CHECK && outcome == ANSWER_POSSIBLE;
}

void goals_record(flipper *f, const goal *g, answer outcome)
{
    if (is_fault(g, outcome))
        return;
    edges_record(&f->edges, g->meeting, outcome);
    edges_record(&f->edges, g->edge, outcome);
    if (g->variant != g->edge)
        edges_record(&f->edges, g->variant, outcome);
}

/* Hard attempts are counted under keys of their own. */
bool goals_may_try_hard(flipper *f, const goal *g, unsigned *timeouts)
{
    edge_state edge = edges_look_up(&f->edges, ~g->edge);
    *timeouts = edge.timeouts;
    bool is_wearing = g->variant != g->edge && (edge.timeouts || edge.failures >= TRUSTED_AFTER);
    return edges_is_due(&f->edges, ~g->variant) &&
           (!is_wearing || edges_is_due(&f->edges, ~g->edge));
}

void goals_record_hard(flipper *f, const goal *g, answer outcome)
{
    if (is_fault(g, outcome))
        return;
    bool is_first = !edges_look_up(&f->edges, ~g->variant).failures;
    goals_record(f, g, outcome);
    edges_record(&f->edges, ~g->variant, outcome);
    if (g->variant != g->edge && is_first)
        edges_record(&f->edges, ~g->edge, outcome);
}

void goals_note_done(flipper *f, const goal *g) { edges_cover(&f->edges, done_key(f, g)); }

static uint64_t seed_key(const flipper *f) { return hash_join(f->code, f->seed_hash); }

void goals_note_left(flipper *f) { edges_cover(&f->edges, seed_key(f)); }

bool goals_were_left(const flipper *f) { return edges_look_up(&f->edges, seed_key(f)).seeds; }
