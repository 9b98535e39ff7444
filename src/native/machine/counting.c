#include "native/machine/counting.h"

#include "native/machine/survey.h"

void attach_probes(thread *t, block *b)
{
    if (!b->probes)
        b->probes = heap_alloc(engine_heap(t->engine), b->count * sizeof *b->probes);
    if (!b->probes)
        thread_stop(t);
    for (size_t i = 0; i < b->count; i++)
        b->probes[i] = b->foreign ? NOT_LISTED : survey_probe(t->engine, &b->instructions[i]);
    stop_if_dead(t);
    b->coverage_serial = t->coverage->serial;
}

void count_unusual_event(thread *t, uint32_t index, probe_event event)
{
    if (t->confluence)
        (void)vector_push(engine_heap(t->engine), &t->held_back, (held_event){index, event});
    else if (t->coverage->probes.items[index].counts[event]++ == 0)
        coverage_note_first(t->coverage, index, event, findings_paths(t->engine->shared->findings));
}

void count_split(thread *t)
{
    if (!t->coverage)
        return;
    uint32_t index = t->block->probes[t->current - t->block->instructions];
    count_event(t, index, EVENT_FELL_THROUGH);
    count_event(t, index, EVENT_JUMPED);
    t->splits++;
}

void count_attempt(thread *t, counting_mark mark, bool merged)
{
    if (!merged) {
        t->held_back.count = mark.held_back;
        t->splits = mark.splits;
    } else if (!t->confluence) {
        for (size_t i = 0; i < t->held_back.count; i++)
            count_unusual_event(t, t->held_back.items[i].probe, t->held_back.items[i].event);
        t->held_back.count = 0;
    }
}
