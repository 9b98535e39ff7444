#include "native/machine/pause.h"

#include "memory/differences.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/loops/loops.h"
#include "path/checkpoint.h"
#include "path/endless.h"
#include "path/merge.h"

enum { PAUSES_BEFORE_SAVING = 4 };

void forget_earlier_state(executor *ex)
{
    if (ex->earlier.is_saved) {
        engine_state_release(engine_heap(ex->engine), &ex->earlier.state);
        memory_release(engine_heap(ex->engine), &ex->earlier.memory);
    }
    ex->earlier.is_saved = false;
    ex->earlier.pauses = 0;
}

static void save_as_earlier(executor *ex)
{
    uint64_t pauses = ex->earlier.pauses;
    forget_earlier_state(ex);
    engine_state_save(engine_heap(ex->engine), &ex->state, &ex->earlier.state);
    ex->earlier.memory = memory_share(executor_memory(ex));
    ex->earlier.history = path_history(executor_path(ex));
    ex->earlier.is_saved = true;
    ex->earlier.pauses = pauses;
    forget_pages(ex);
}

static bool has_earlier_memory(executor *ex)
{
    memory_differences found = {0};
    bool is_same =
        memory_compare(&ex->earlier.memory, executor_memory(ex), &executor_path(ex)->host, &found);
    for (size_t i = 0; is_same && i < found.count; i++)
        is_same = found.items[i].object == ex->state.stack &&
                  STACK_BOTTOM + found.items[i].bytes.most < live_stack_start(ex);
    vector_free(engine_heap(ex->engine), &found);
    forget_pages(ex);
    return is_same;
}

static bool is_in_earlier_state(executor *ex)
{
    if (!ex->earlier.is_saved || ex->earlier.history != path_history(executor_path(ex)) ||
        cpu_compare(&ex->state.cpu, &ex->earlier.state.cpu) != STATES_EQUAL)
        return false;
    heap *h = engine_heap(ex->engine);
    engine_state now;
    engine_state_save(h, &ex->state, &now);
    bool is_same = engine_state_compare(&now, &ex->earlier.state) != STATES_APART;
    engine_state_release(h, &now);
    return is_same && has_earlier_memory(ex);
}

/* The state at one pause decides that at the next, so in an endless loop over finitely many states
 * the pauses repeat too. Brent's method finds that with one saved state, renewed at powers of two.
 */
static void look_for_endless_loop(executor *ex)
{
    if (is_in_earlier_state(ex)) {
        path_end_in_endless_loop(executor_path(ex), &ex->engine->endless_loops);
        executor_stop(ex);
    }
    uint64_t pauses = ++ex->earlier.pauses;
    if (pauses >= PAUSES_BEFORE_SAVING && (pauses & (pauses - 1)) == 0)
        save_as_earlier(ex);
}

static void end_turn(executor *ex)
{
    path *p = executor_path(ex);
    if (cuts_loops(p))
        loops_note_pause(ex);
    prepare_question_at(ex, ex->state.cpu.pc);
    p->shared->driver->set_aside(p);
    executor_stop(ex);
}

void pause_between_blocks(executor *ex)
{
    path *p = executor_path(ex);
    count_steps(ex);
    ex->next_pause = ex->steps + STEPS_BETWEEN_PAUSES;
    /* A model or a merge has state of its own, which can be neither compared nor saved. */
    if (ex->activation->outer || trail_following(&p->trail) || ex->asked)
        return;
    look_for_endless_loop(ex);
    if (p->shared->turn_is_over && ex->whole_body && path_wants_checkpoint(p))
        end_turn(ex);
}
