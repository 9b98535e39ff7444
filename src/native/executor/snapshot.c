#include "native/executor/snapshot.h"

#include "native/executor/keywords.h"
#include "native/executor/space.h"
#include "path/checkpoint.h"
#include "path/decide.h"
#include "path/trace.h"

typedef struct {
    guest guest;
    engine_state state;
    uint64_t instruction;
} snapshot;

static void release_snapshot(guest *self, heap *h)
{
    engine_state_release(h, &((snapshot *)self)->state);
    heap_free(h, self);
}

static void mark_snapshot(const guest *self, term_pool *pool)
{
    engine_state_mark(&((const snapshot *)self)->state, pool);
}

void count_steps(executor *ex)
{
    uint64_t steps = ex->steps - ex->steps_told;
    ex->steps_told = ex->steps;
    path_take_steps(executor_path(ex), steps);
    if (ex->engine->shared->turn_is_over)
        ex->next_pause = 0;
    stop_if_dead(ex);
}

/* Returns NULL when memory runs out. */
static guest *take_snapshot(executor *ex, uint64_t pc)
{
    heap *h = engine_heap(ex->engine);
    snapshot *s = heap_alloc(h, sizeof *s);
    if (!s)
        return NULL;
    s->guest = (guest){release_snapshot, mark_snapshot};
    engine_state_save(h, &ex->state, &s->state);
    s->state.cpu.pc = pc;
    s->instruction = ex->current->address;
    forget_pages(ex);
    return &s->guest;
}

void prepare_question_at(executor *ex, uint64_t pc)
{
    if (ex->asked)
        return;
    ex->asked = ex->needs_tidying = true;
    if (!ex->whole_body || !path_wants_checkpoint(executor_path(ex)))
        return;
    count_steps(ex);
    path_checkpoint(executor_path(ex), take_snapshot(ex, pc));
    stop_if_dead(ex);
}

static guest *save_at_jump(path *p)
{
    executor *ex = executor_of_locator(p->locator);
    ex->asked = ex->needs_tidying = true;
    return take_snapshot(ex, ex->current->address);
}

static bool trace_jump(executor *ex, value taken)
{
    uint64_t *sides = executor_path(ex)->trace->jump_targets;
    sides[false] = ex->state.cpu.pc;
    sides[true] = ex->current->immediate;
    if (taken.symbolic)
        keywords_look(ex, taken.symbolic);
    bool side = machine_branch(&ex->machine, taken);
    sides[false] = sides[true] = 0;
    return side;
}

bool machine_takes_jump(machine *m, value taken)
{
    executor *ex = executor_of(m);
    if (m->path->trace)
        return trace_jump(ex, taken);
    if (ex->asked || !ex->whole_body || !path_may_save_late(m->path, taken.symbolic))
        return machine_branch(m, taken);
    count_steps(ex);
    bool side = path_branch_saving_late(m->path, taken.symbolic, save_at_jump);
    stop_if_dead(ex);
    return side;
}

void end_questions(executor *ex)
{
    ex->asked = false;
    if (ex->whole_body)
        path_end_checkpoint(executor_path(ex));
    /* Slow queries may use up a turn long before the steps between two pauses have been taken. */
    if (ex->engine->shared->turn_is_over || ex->engine->shared->work >= WORK_BEFORE_A_PAUSE)
        ex->next_pause = 0;
}

void snapshot_restore(executor *ex, const guest *saved)
{
    const snapshot *s = (const snapshot *)saved;
    ex->between.address = s->instruction;
    if (!engine_state_restore(engine_heap(ex->engine), &ex->state, &s->state))
        executor_stop(ex);
}
