#include "agenda.h"

#include <stdio.h>
#include <stdlib.h>

#include "tally.h"

static const struct {
    double weight;
    bool newest_first;
} turns[SOURCE_COUNT] = {
    [FRONTIER] = {24, true},  [PROMISING] = {8, false},    [FROM_CORPUS] = {2, true},
    [POSTPONED] = {2, false}, [OTHER_SOLVED] = {1, false},
};

/* Both lengths are multiples of the first level's trace. The last level's trace has no limit. */
static const struct {
    double weight;
    unsigned trace_length, usual_turn;
} levels[LEVEL_COUNT] = {{10, 1, 1}, {3, 6, 8}, {1, 0, 50}};

/* Where every seed first pays for a long set-up, as in a database, short turns would all be wasted.
 * So the first level's trace grows when it is too short and shrinks when it is not, at rates that
 * cancel when three in ten are cut. */
enum { SHORTEST_TRACE_MILLISECONDS = 4 };
#define GROWTH 1.2
#define SHRINKAGE 0.925

static unsigned first_trace_milliseconds(const agenda *a)
{
    return SHORTEST_TRACE_MILLISECONDS + (unsigned)a->extra_milliseconds;
}

static void adapt_first_trace(agenda *a, bool was_cut)
{
    double extra =
        (SHORTEST_TRACE_MILLISECONDS + a->extra_milliseconds) * (was_cut ? GROWTH : SHRINKAGE) -
        SHORTEST_TRACE_MILLISECONDS;
    a->extra_milliseconds = extra > 0 ? extra : 0;
}

static seed_source source_of(size_t lane) { return lane % SOURCE_COUNT; }
static size_t level_of(size_t lane) { return lane / SOURCE_COUNT; }

static double weight_of(size_t lane)
{
    return turns[source_of(lane)].weight * levels[level_of(lane)].weight;
}

static bool enqueue(agenda *a, seed *s, seed_source source, size_t level)
{
    return sxf_queue_push(&a->lanes[level * SOURCE_COUNT + source].seeds, s);
}

void sxf_agenda_clear(agenda *a)
{
    for (size_t i = 0; i < LANE_COUNT; i++)
        sxf_queue_clear(&a->lanes[i].seeds);
    sxf_queue_clear(&a->fresh);
    free(a->overflow);
    a->overflow = NULL;
}

bool sxf_agenda_has_mark(const agenda *a, uint64_t hash, mark kind)
{
    return a->marks[(hash + kind) % REMEMBERED_MARKS] == hash + kind;
}

static void set_mark(agenda *a, uint64_t hash, mark kind)
{
    a->marks[(hash + kind) % REMEMBERED_MARKS] = hash + kind;
}

bool sxf_agenda_offer(agenda *a, const uint8_t *bytes, size_t size, uint64_t hash, seed_source as)
{
    if (size > LONGEST_SEED || sxf_agenda_has_mark(a, hash, MARK_OFFERED) ||
        !enqueue(a, sxf_seed_of_bytes(bytes, size), as, 0))
        return false;
    set_mark(a, hash, MARK_OFFERED);
    return true;
}

void sxf_agenda_add_solved(agenda *a, const uint8_t *bytes, size_t size)
{
    set_mark(a, sxf_seed_hash(bytes, size), MARK_SOLVED_FOR);
    sxf_queue_push(&a->fresh, sxf_seed_of_bytes(bytes, size));
}

bool sxf_agenda_is_empty(const agenda *a)
{
    for (size_t i = 0; i < LANE_COUNT; i++)
        if (a->lanes[i].seeds.oldest)
            return false;
    return !a->overflow;
}

static double end_of_turn(const agenda *a, size_t lane)
{
    double seconds = levels[level_of(lane)].usual_turn * first_trace_milliseconds(a) / 1e3;
    return a->lanes[lane].served + seconds / weight_of(lane);
}

/* Of the seed that was taken last; 0 for no limit. */
static unsigned trace_milliseconds(const agenda *a)
{
    return levels[level_of(a->last)].trace_length * first_trace_milliseconds(a);
}

static void limit_trace(const agenda *a, sx_context *cx)
{
    char setting[sizeof "4294967295ms"];
    snprintf(setting, sizeof setting, "%ums", trace_milliseconds(a));
    sx_set_option(cx, "flip.trace-time", trace_milliseconds(a) ? setting : "unlimited");
}

/* The lanes that have seeds share the time by their weights. One that is empty saves none up. The
 * turn that would end first goes first, so a long one waits until it has been earned. */
static seed *choose(agenda *a)
{
    seed *overflow = a->overflow;
    a->overflow = NULL;
    if (overflow)
        return overflow;
    size_t due = LANE_COUNT;
    for (size_t i = 0; i < LANE_COUNT; i++)
        if (a->lanes[i].seeds.oldest &&
            (due == LANE_COUNT || end_of_turn(a, i) < end_of_turn(a, due)))
            due = i;
    if (due == LANE_COUNT)
        return NULL;
    for (size_t i = 0; i < LANE_COUNT; i++)
        if (!a->lanes[i].seeds.oldest && a->lanes[i].served < a->lanes[due].served)
            a->lanes[i].served = a->lanes[due].served;
    a->last = due;
    return (turns[source_of(due)].newest_first ? sxf_queue_take_newest
                                               : sxf_queue_take_oldest)(&a->lanes[due].seeds);
}

seed *sxf_agenda_take(agenda *a, sx_context *cx)
{
    for (seed *s; (s = choose(a)); free(s)) {
        uint64_t hash = sxf_seed_hash(s->bytes, s->size);
        mark taken = MARK_TAKEN + level_of(a->last);
        if (s->attempts || !sxf_agenda_has_mark(a, hash, taken)) {
            set_mark(a, hash, taken);
            limit_trace(a, cx);
            return s;
        }
    }
    return NULL;
}

static void move_up(agenda *a, seed *s)
{
    a->last += SOURCE_COUNT;
    if (sxf_queue_has_room(&a->lanes[a->last].seeds, s))
        sxf_queue_push(&a->lanes[a->last].seeds, s);
    else
        a->overflow = s;
}

void sxf_agenda_give_back(agenda *a, seed *s, const sx_report *report)
{
    size_t level = level_of(a->last), promising = (size_t)sxf_statistic(report, "flip.promising");
    double traced = sxf_statistic(report, "flip.trace.seconds");
    a->lanes[a->last].served +=
        (traced + sxf_statistic(report, "flip.solve.seconds")) / weight_of(a->last);
    /* An edit often ends a parse early, so a solved input starts one level below its seed. */
    for (size_t i = 0; a->fresh.oldest; i++)
        enqueue(a, sxf_queue_take_oldest(&a->fresh), i < promising ? PROMISING : OTHER_SOLVED,
                level ? level - 1 : 0);
    bool was_cut = sxf_statistic(report, "flip.shortened") && trace_milliseconds(a) &&
                   traced >= trace_milliseconds(a) / 1e3;
    if (level == 0)
        adapt_first_trace(a, was_cut);
    if (was_cut)
        move_up(a, s);
    else if (sxf_seed_deserves_more(s, report))
        enqueue(a, s, POSTPONED, level);
    else
        free(s);
}
