#include "native/machine/snapshot.h"

#include "native/machine/space.h"
#include "path/checkpoint.h"
#include "path/decide.h"

typedef struct {
    guest guest;
    cpu cpu;
    resumable_state state; /* its tags are permanent */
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

/* Returns NULL when memory runs out. */
static guest *save_thread(thread *t, uint64_t rip)
{
    heap *h = engine_heap(t->engine);
    snapshot *s = heap_alloc(h, sizeof *s);
    if (!s)
        return NULL;
    s->guest = (guest){release_snapshot, mark_snapshot};
    s->cpu = t->machine.cpu;
    s->cpu.rip = rip;
    s->state = t->state;
    s->calls = call_stack_share(h, &t->calls);
    s->instruction = t->current->address;
    s->unrepeatable = thread_visit(t)->unrepeatable;
    forget_pages(t);
    return &s->guest;
}

void prepare_question_at(thread *t, uint64_t rip)
{
    if (t->asked)
        return;
    t->asked = t->needs_tidying = true;
    if (!t->whole_body || !path_wants_checkpoint(thread_path(t)))
        return;
    count_steps(t);
    path_checkpoint(thread_path(t), save_thread(t, rip));
    stop_if_dead(t);
}

static guest *save_at_jump(path *p)
{
    thread *t = thread_of_locator(p->locator);
    t->asked = t->needs_tidying = true;
    return save_thread(t, t->current->address);
}

bool machine_takes_jump(machine *m, value taken)
{
    thread *t = thread_of(m);
    if (t->asked || !t->whole_body || !path_may_save_late(m->path, taken.symbolic))
        return machine_branch(m, taken);
    count_steps(t);
    bool side = path_branch_saving_late(m->path, taken.symbolic, save_at_jump);
    stop_if_dead(t);
    return side;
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
