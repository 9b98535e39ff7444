#include "harness/equivalence/isolation.h"

#include "harness/changes.h"
#include "memory/access.h"
#include "native/executor/space.h"
#include "native/machine/leaks.h"
#include "native/machine/run.h"
#include "native/world/world.h"
#include "path/inputs.h"

enum { MOST_INLINED = 32 };

/* The stack pointer with which the outermost model was entered. */
static uint64_t stack_base(const executor *ex)
{
    return return_slot(&ex->state.calls.frames.items[1]);
}

void isolation_call(machine *m, sx_function function, const value *arguments, size_t count,
                    uint64_t next)
{
    executor *ex = executor_of(m);
    /* Else two calls that read the same unwritten slot would agree on it. */
    end_stack_below(ex, stack_base(ex));
    memory_forget(executor_memory(ex), &m->path->host, ex->state.stack, 0,
                  stack_base(ex) - STACK_BOTTOM);
    forget_pages(ex);
    cpu_init(cpu_of(m));
    cpu_of(m)->registers[STACK_POINTER] = constant(stack_base(ex));
    begin_fresh_call(ex, (uintptr_t)function, arguments, count, next);
    /* A function that sets no result must not seem to return zero. */
    machine_set_result(m, value_of(m->pool, path_uninitialized(m->path, 64)));
}

void note_not_compared(path *p, const char *what)
{
    char text[MESSAGE_BYTES];
    int end = snprintf(text, sizeof text, "%s does not matter: it is not compared", what);
    path_note_assumption(p, text);
    if (!p->shared->options.strict)
        return;
    snprintf(text + end, sizeof text - (size_t)end, " (strict)");
    findings_add_gap(p->shared->findings, text, NULL);
}

static term lies_in(term_pool *pool, term address, uint64_t start, uint64_t size)
{
    return term_ult(pool, term_sub(pool, address, term_const(pool, 64, start)),
                    term_const(pool, 64, size));
}

typedef struct {
    term address, is_written;
} result_place;

static bool note_changed_variable(executor *ex, const host_change *c, void *user)
{
    result_place *result = user;
    term_pool *pool = ex->machine.pool;
    char what[MESSAGE_BYTES / 2] = "what is written to the host's memory";
    if (c->name)
        snprintf(what, sizeof what, "what is written to the variable %s", c->name);
    note_not_compared(executor_path(ex), what);
    uint64_t size = interval_end(c->variable) - c->variable.least;
    result->is_written =
        term_or(pool, result->is_written, lies_in(pool, result->address, c->variable.least, size));
    return false;
}

term isolation_note_effects(machine *m, term address)
{
    executor *ex = executor_of(m);
    const engine *e = ex->engine;
    /* The models' own memory starts empty, so whatever a result finds there is the call's work. */
    result_place result = {address, lies_in(m->pool, address, STATICS_START, e->statics_used)};
    visit_host_changes(ex, note_changed_variable, &result);

    uint64_t printed = output_mark(m).bits - STATICS_START;
    for (uint64_t start = 0; start < e->statics_used; start += PAGE_BYTES)
        for (unsigned cell = 0;
             (cell = find_change(ex, ex->state.statics, start, NULL, cell)) < PAGE_BYTES; cell++)
            note_not_compared(m->path, start + cell - printed < OUTPUT_MARK_BYTES
                                           ? "what is printed"
                                           : "the state that is left in the C library");
    forget_pages(ex);
    return result.is_written;
}

void isolation_undo(machine *m, value result)
{
    executor *ex = executor_of(m);
    memory *objects = executor_memory(ex);
    /* The search for leaks takes the registers as roots. */
    cpu before = *cpu_of(m);
    cpu_init(cpu_of(m));
    cpu_of(m)->registers[STACK_POINTER] = constant(stack_base(ex));
    cpu_of(m)->registers[RESULT_REGISTER] = result;
    check_leaks(ex);
    *cpu_of(m) = before;
    ex->blamed = 0;

    for (object_id id = 1; id <= memory_object_count(objects); id++) {
        const object_info *info = memory_object(objects, id);
        if (info->storage == STORAGE_HEAP && info->freed != TERM_TRUE)
            memory_free_object(objects, &m->path->host, id, TERM_TRUE);
    }
    memory_set_contents(objects, &m->path->host, ex->state.host, NO_OBJECT);
    memory_set_contents(objects, &m->path->host, ex->state.statics, NO_OBJECT);
    forget_pages(ex);
    forget_bounds(ex);
    stop_if_dead(ex);
}

term isolation_in_new_object(machine *m, term address, object_id first)
{
    uint64_t count = memory_object_count(&m->path->now.memory) + 1 - first;
    return term_or(
        m->pool, lies_in(m->pool, address, FIRST_PLOT + first * PLOT_BYTES, count * PLOT_BYTES),
        lies_in(m->pool, address, FIRST_SLOT + (first - 1) * SLOT_BYTES, count * SLOT_BYTES));
}

term isolation_in_stack(machine *m, value address)
{
    /* A number that the input chose is not taken for a local variable's address. */
    if (!is_constant(address) && !address.tag)
        return TERM_FALSE;
    return lies_in(m->pool, value_term(m->pool, address, 64), STACK_BOTTOM, STACK_BYTES);
}

void isolation_blame(machine *m, sx_function function)
{
    executor_of(m)->blamed = (uintptr_t)function;
}

sx_frame isolation_frame_of(machine *m, sx_function function)
{
    sx_frame frames[MOST_INLINED];
    image *im = executor_of(m)->engine->image;
    return frames[image_frames(im, (uintptr_t)function, frames, MOST_INLINED) - 1];
}
