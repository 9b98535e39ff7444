#include "native/machine/snapshot.h"

#include "native/machine/space.h"
#include "path/checkpoint.h"

typedef struct {
    guest guest;
    cpu cpu;
    resumable_state state; /* its tags are pinned */
    chain *calls;
    uint64_t instruction;
    bool unrepeatable;
} snapshot;

static void release_snapshot(guest *self, heap *h)
{
    chain_release(h, ((snapshot *)self)->calls);
    heap_free(h, self);
}

static void mark_snapshot(const guest *self, term_pool *pool)
{
    cpu_mark(&((const snapshot *)self)->cpu, pool);
}

void count_steps(thread *t)
{
    uint64_t steps = t->steps;
    t->steps = 0;
    path_take_steps(thread_path(t), steps);
    stop_if_dead(t);
}

void prepare_question_at(thread *t, uint64_t rip)
{
    if (t->asked)
        return;
    t->asked = t->needs_tidying = true;
    if (!t->whole_body || !path_wants_checkpoint(thread_path(t)))
        return;
    count_steps(t);
    heap *h = engine_heap(t->engine);
    snapshot *s = heap_alloc(h, sizeof *s);
    if (!s)
        thread_stop(t);
    s->guest = (guest){release_snapshot, mark_snapshot};
    s->cpu = t->machine.cpu;
    s->cpu.rip = rip;
    s->state = t->state;
    s->calls = call_stack_share(h, &t->calls);
    s->instruction = t->current->address;
    s->unrepeatable = thread_visit(t)->unrepeatable;
    path_checkpoint(thread_path(t), &s->guest);
    forget_pages(t);
    stop_if_dead(t);
}

void end_questions(thread *t)
{
    t->asked = false;
    if (t->whole_body)
        path_end_checkpoint(thread_path(t));
}

void snapshot_restore(thread *t, const guest *saved)
{
    const snapshot *s = (const snapshot *)saved;
    t->machine.cpu = s->cpu;
    t->state = s->state;
    t->between.address = s->instruction;
    thread_visit(t)->unrepeatable = s->unrepeatable;
    if (!call_stack_restore(engine_heap(t->engine), &t->calls, s->calls))
        thread_stop(t);
}
