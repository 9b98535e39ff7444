#include "agenda.h"

#include <stdlib.h>

#include "tally.h"

static const struct {
    double weight;
    bool newest_first;
} turns[SOURCE_COUNT] = {
    [FRONTIER] = {8, true},   [PROMISING] = {8, false},    [FROM_CORPUS] = {2, true},
    [POSTPONED] = {2, false}, [OTHER_SOLVED] = {1, false},
};

void sxf_agenda_clear(agenda *a)
{
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        sxf_queue_clear(&a->sources[i]);
    sxf_queue_clear(&a->fresh);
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
        !sxf_queue_push(&a->sources[as], sxf_seed_of_bytes(bytes, size)))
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
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        if (a->sources[i].oldest)
            return false;
    return true;
}

/* The sources that have seeds share the time by their weights. One that is empty saves none up. */
static seed *choose(agenda *a)
{
    seed_source due = SOURCE_COUNT;
    for (seed_source i = 0; i < SOURCE_COUNT; i++)
        if (a->sources[i].oldest && (due == SOURCE_COUNT || a->served[i] < a->served[due]))
            due = i;
    if (due == SOURCE_COUNT)
        return NULL;
    for (seed_source i = 0; i < SOURCE_COUNT; i++)
        if (a->served[i] < a->served[due])
            a->served[i] = a->served[due];
    a->last = due;
    return (turns[due].newest_first ? sxf_queue_take_newest
                                    : sxf_queue_take_oldest)(&a->sources[due]);
}

seed *sxf_agenda_take(agenda *a)
{
    for (seed *s; (s = choose(a)); free(s)) {
        uint64_t hash = sxf_seed_hash(s->bytes, s->size);
        if (s->attempts || !sxf_agenda_has_mark(a, hash, MARK_TAKEN)) {
            set_mark(a, hash, MARK_TAKEN);
            return s;
        }
    }
    return NULL;
}

void sxf_agenda_give_back(agenda *a, seed *s, const sx_report *report)
{
    a->served[a->last] += (sxf_statistic(report, "flip.trace.seconds") +
                           sxf_statistic(report, "flip.solve.seconds")) /
                          turns[a->last].weight;
    size_t promising = (size_t)sxf_statistic(report, "flip.promising");
    for (size_t i = 0; a->fresh.oldest; i++)
        sxf_queue_push(&a->sources[i < promising ? PROMISING : OTHER_SOLVED],
                       sxf_queue_take_oldest(&a->fresh));
    if (sxf_seed_deserves_more(s, report))
        sxf_queue_push(&a->sources[POSTPONED], s);
    else
        free(s);
}
