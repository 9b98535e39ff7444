#include "agenda.h"

#include <stdlib.h>

#include "tally.h"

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

bool sxf_agenda_offer(agenda *a, const uint8_t *bytes, size_t size, uint64_t hash)
{
    if (size > LONGEST_SEED || sxf_agenda_has_mark(a, hash, MARK_OFFERED) ||
        !sxf_queue_push(&a->sources[FROM_CORPUS], sxf_seed_of_bytes(bytes, size)))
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

/* The corpus's newest entries are its frontier. They take turns with the promising inputs, and the
 * rest wait until there are neither. */
static seed *choose(agenda *a)
{
    seed *s = a->turn++ % 2 ? sxf_queue_take_oldest(&a->sources[PROMISING]) : NULL;
    if (!s)
        s = sxf_queue_take_newest(&a->sources[FROM_CORPUS]);
    for (size_t i = PROMISING; !s && i < SOURCE_COUNT; i++)
        s = sxf_queue_take_oldest(&a->sources[i]);
    return s;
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
    size_t promising = (size_t)sxf_statistic(report, "flip.promising");
    for (size_t i = 0; a->fresh.oldest; i++)
        sxf_queue_push(&a->sources[i < promising ? PROMISING : OTHER_SOLVED],
                       sxf_queue_take_oldest(&a->fresh));
    if (sxf_seed_deserves_more(s, report))
        sxf_queue_push(&a->sources[POSTPONED], s);
    else
        free(s);
}
