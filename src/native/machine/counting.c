#include "native/machine/counting.h"

#include "native/machine/survey.h"
#include "path/abstraction.h"

/* What an abstract path runs counts only once its input has really run it. */
enum { TRIES_FOR_NEW_CODE = 8 };

void attach_probes(executor *ex, block *b)
{
    if (!b->probes)
        b->probes = heap_alloc(engine_heap(ex->engine), b->count * sizeof *b->probes);
    if (!b->probes)
        executor_stop(ex);
    for (size_t i = 0; i < b->count; i++)
        b->probes[i] = b->foreign ? NOT_LISTED : survey_probe(ex->engine, &b->instructions[i]);
    stop_if_dead(ex);
    b->coverage_serial = ex->counting.coverage->serial;
}

void count_unusual_event(executor *ex, uint32_t index, probe_event event)
{
    path *p = executor_path(ex);
    if (p->abstract.of) {
        uint64_t *times = map_insert(engine_heap(ex->engine), &p->abstract.of->new_code,
                                     (uint64_t)index * EVENT_COUNT + event);
        p->abstract.ran_new_code |= index != NOT_LISTED && times && (*times)++ < TRIES_FOR_NEW_CODE;
    } else if (ex->open_merge)
        (void)vector_push(engine_heap(ex->engine), &ex->counting.held_back,
                          (held_event){index, event});
    else if (ex->counting.coverage->probes.items[index].counts[event]++ == 0)
        coverage_note_first(ex->counting.coverage, index, event,
                            findings_paths(ex->engine->shared->findings));
}

void count_split(executor *ex)
{
    if (!ex->counting.coverage)
        return;
    uint32_t index = ex->block->probes[ex->current - ex->block->instructions];
    count_event(ex, index, EVENT_FELL_THROUGH);
    count_event(ex, index, EVENT_JUMPED);
    ex->counting.splits++;
}

void count_attempt(executor *ex, counting_mark mark, bool merged)
{
    if (!merged) {
        ex->counting.held_back.count = mark.held_back;
        ex->counting.splits = mark.splits;
    } else if (!ex->open_merge) {
        for (size_t i = 0; i < ex->counting.held_back.count; i++)
            count_unusual_event(ex, ex->counting.held_back.items[i].probe,
                                ex->counting.held_back.items[i].event);
        ex->counting.held_back.count = 0;
    }
}
