#include "harness/equivalence/isolation.h"

#include "memory/access.h"
#include "native/libc/streams.h"
#include "native/machine/leaks.h"
#include "native/machine/space.h"
#include "path/inputs.h"

enum { CALL_ALIGNMENT = 16, MOST_INLINED = 32 };

static const register_number argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};

/* The stack pointer with which the outermost model was entered. */
static uint64_t stack_base(const thread *t) { return t->calls.frames.items[1].cfa - WORD_BYTES; }

static value unwritten(machine *m) { return value_of(m->pool, path_uninitialized(m->path, 64)); }

void isolation_call(machine *m, sx_function function, const value *arguments, size_t count,
                    uint64_t next)
{
    thread *t = thread_of(m);
    size_t in_registers = lesser(count, COUNT_OF(argument_registers));
    uint64_t rsp =
        (stack_base(t) - WORD_BYTES * (count - in_registers)) & -(uint64_t)CALL_ALIGNMENT;

    /* Else two calls that read the same unwritten slot would agree on it. */
    end_stack_below(t, stack_base(t));
    memory_forget(thread_memory(t), &m->path->host, t->state.stack, 0,
                  stack_base(t) - STACK_BOTTOM);
    forget_pages(t);
    cpu_init(&m->cpu);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        m->cpu.registers[i] = unwritten(m);
        for (unsigned half = 0; half < 2; half++)
            m->cpu.vectors[i][half] = unwritten(m);
    }
    m->cpu.registers[RSP] = constant(rsp);
    for (size_t i = 0; i < count; i++) {
        if (i < in_registers)
            m->cpu.registers[argument_registers[i]] = arguments[i];
        else
            machine_store(m, constant(rsp + WORD_BYTES * (i - in_registers)), WORD_BYTES,
                          arguments[i]);
    }
    m->cpu.rip = next;
    machine_call(m, constant((uintptr_t)function));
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

/* The first cell from `cell` on that may differ from `original`, which is NULL for zeros. */
static unsigned find_change(thread *t, object_id id, uint64_t offset, const uint8_t *original,
                            unsigned cell)
{
    const page *cells = memory_page(thread_memory(t), &thread_path(t)->host, id, offset);
    if (!cells)
        thread_stop(t);
    while (cell < PAGE_BYTES && (cells->states[cell] & CELL_CONSTANT) &&
           cells->bytes[cell] == (original ? original[cell] : 0))
        cell++;
    return cell;
}

static void note_changed_globals(thread *t, uint64_t start)
{
    const uint8_t *original = image_page(t->engine->image, start);
    for (unsigned cell = 0; original && cell < PAGE_BYTES;) {
        cell = find_change(t, t->state.host, start, original + start % HOST_PAGE_BYTES, cell);
        if (cell == PAGE_BYTES)
            return;
        image_global global = {0};
        char what[MESSAGE_BYTES / 2] = "what is written to the host's memory";
        if (image_global_at(t->engine->image, start + cell, &global))
            snprintf(what, sizeof what, "what is written to the variable %s", global.name);
        note_not_compared(thread_path(t), what);
        cell = (unsigned)lesser(greater(global.start + global.size, start + cell + 1) - start,
                                PAGE_BYTES);
    }
}

void isolation_note_effects(machine *m)
{
    thread *t = thread_of(m);
    const engine *e = t->engine;
    for (size_t i = 0; i < e->pages_in_order.count; i++)
        note_changed_globals(t, e->pages_in_order.items[i]);

    uint64_t printed = output_mark(m).bits - STATICS_START;
    for (uint64_t start = 0; start < e->statics_used; start += PAGE_BYTES)
        for (unsigned cell = 0;
             (cell = find_change(t, t->state.statics, start, NULL, cell)) < PAGE_BYTES; cell++)
            note_not_compared(m->path, start + cell == printed
                                           ? "what is printed"
                                           : "the state that is left in the C library");
    forget_pages(t);
}

void isolation_undo(machine *m, value result)
{
    thread *t = thread_of(m);
    memory *objects = thread_memory(t);
    /* The search for leaks takes the registers as roots. */
    cpu before = m->cpu;
    cpu_init(&m->cpu);
    m->cpu.registers[RSP] = constant(stack_base(t));
    m->cpu.registers[RAX] = result;
    check_leaks(t);
    m->cpu = before;
    t->blamed = 0;

    for (object_id id = 1; id <= memory_object_count(objects); id++) {
        const object_info *info = memory_object(objects, id);
        if (info->storage == STORAGE_HEAP && info->freed != TERM_TRUE)
            memory_free_object(objects, &m->path->host, id, TERM_TRUE);
    }
    memory_set_contents(objects, &m->path->host, t->state.host, NO_OBJECT);
    memory_set_contents(objects, &m->path->host, t->state.statics, NO_OBJECT);
    forget_pages(t);
    forget_bounds(t);
    stop_if_dead(t);
}

static term lies_in(term_pool *pool, term address, uint64_t start, uint64_t size)
{
    return term_ult(pool, term_sub(pool, address, term_const(pool, 64, start)),
                    term_const(pool, 64, size));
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
    thread_of(m)->blamed = (uintptr_t)function;
}

sx_frame isolation_place_of(machine *m, sx_function function)
{
    sx_frame frames[MOST_INLINED];
    image *im = thread_of(m)->engine->image;
    return frames[image_frames(im, (uintptr_t)function, frames, MOST_INLINED) - 1];
}
