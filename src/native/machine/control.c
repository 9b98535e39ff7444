/* Jumps, calls and returns, and how a model takes a function's place. */
#include "native/machine/binding.h"
#include "native/machine/run.h"
#include "native/machine/snapshot.h"
#include "native/machine/space.h"

enum { MOST_NESTING = 64, STACK_ALIGNMENT = 16 };

static const register_number argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};

const char *bad_jump_message(fault_kind kind)
{
    return kind == FAULT_NULL_DEREFERENCE ? "a jump or a call through a null pointer"
                                          : "a jump or a call to an address that holds no code";
}

static NOT_INLINED uint64_t choose_target(machine *m, value destination)
{
    term_pool *pool = m->pool;
    value moved = value_binary(pool, OP_ADD, 64, destination, constant(NULL_REACH));
    machine_check(m, FAULT_NULL_DEREFERENCE,
                  value_binary(pool, OP_ULT, 64, moved, constant(2 * NULL_REACH)),
                  bad_jump_message(FAULT_NULL_DEREFERENCE));
    value wild = value_binary(pool, OP_ULT, 64, constant(HOST_END - 1), destination);
    if (!machine_may(m, wild))
        return machine_enumerate(m, destination);
    machine_check(m, FAULT_INVALID_POINTER, wild, bad_jump_message(FAULT_INVALID_POINTER));
    return machine_pin(m, destination,
                       "the input chooses where a jump goes, and one place was tried");
}

static inline uint64_t jump_target(machine *m, value destination)
{
    return is_constant(destination) ? destination.bits : choose_target(m, untagged(destination));
}

void machine_jump(machine *m, value destination) { m->cpu.rip = jump_target(m, destination); }

/* For code that leaves frames without returning from them. */
static inline void drop_frames_below(thread *t, uint64_t rsp)
{
    while (top_frame(&t->calls)->cfa <= rsp && t->calls.frames.count > 1)
        pop_frame(&t->calls);
}

static inline void push_call(thread *t, uint64_t destination, uint64_t return_address)
{
    machine *m = &t->machine;
    uint64_t cfa = stack_pointer(t);
    drop_frames_below(t, cfa);
    machine_store(m, constant(cfa - WORD_BYTES), WORD_BYTES, constant(return_address));
    if (!push_frame(engine_heap(t->engine), &t->calls, cfa, return_address))
        thread_stop(t);
    m->cpu.registers[RSP] = constant(cfa - WORD_BYTES);
    m->cpu.rip = destination;
}

void machine_call(machine *m, value destination)
{
    push_call(thread_of(m), jump_target(m, destination), m->cpu.rip);
}

static NOT_INLINED void check_return(thread *t, value destination)
{
    static const char message[] = "a return to another place than the call came from";
    machine *m = &t->machine;
    const frame *f = top_frame(&t->calls);
    if (f->cfa != stack_pointer(t) + WORD_BYTES && t->block->foreign)
        machine_give_up(m, "a return matches no call");
    if (f->cfa != stack_pointer(t) + WORD_BYTES)
        machine_fault(m, FAULT_INVALID_POINTER, message);
    value same = value_binary(m->pool, OP_EQ, 64, destination, constant(f->return_address));
    machine_check(m, FAULT_INVALID_POINTER, value_not(m->pool, 1, same), message);
    if (!machine_branch(m, same))
        machine_fault(m, FAULT_INVALID_POINTER, message);
}

void machine_return(machine *m, unsigned popped_bytes)
{
    thread *t = thread_of(m);
    uint64_t rsp = stack_pointer(t);
    drop_frames_below(t, rsp);
    value destination = machine_load(m, constant(rsp), WORD_BYTES);
    const frame *f = top_frame(&t->calls);
    if (!is_constant(destination) || destination.bits != f->return_address ||
        f->cfa != rsp + WORD_BYTES)
        check_return(t, destination);
    m->cpu.rip = f->return_address;
    m->cpu.registers[RSP] = constant(f->cfa + popped_bytes);
    end_stack_below(t, f->cfa);
    pop_frame(&t->calls);
}

void enter_model(machine *m, const instruction *self)
{
    thread *t = thread_of(m);
    const model_entry *entry = &t->block->model.entry;
    if (!entry->run) {
        change_top_frame(&t->calls)->replaced = t->state.ran_replacement = true;
        m->cpu.rip = (uintptr_t)entry->replacement;
        return;
    }
    prepare_question(t);
    t->model = t->block;
    entry->run(m);
    stop_if_dead(t);
    if (m->cpu.rip == self->address)
        machine_return(m, 0);
    t->model = NULL;
}

value machine_argument(machine *m, unsigned index)
{
    thread *t = thread_of(m);
    if (index < COUNT_OF(argument_registers))
        return bind_argument(t, m->cpu.registers[argument_registers[index]]);
    uint64_t at = stack_pointer(t) + WORD_BYTES * (index - COUNT_OF(argument_registers) + 1);
    return bind_argument(t, machine_load(m, constant(at), WORD_BYTES));
}

void machine_set_result(machine *m, value result) { m->cpu.registers[RAX] = result; }

const char *machine_model_name(const machine *m)
{
    return ((const thread *)m)->model->model.entry.name;
}

void *machine_model_data(const machine *m) { return ((const thread *)m)->model->model.data; }

map *machine_run_notes(machine *m) { return &thread_of(m)->engine->run_notes; }

void begin_call(thread *t, uint64_t function, const value *arguments, size_t count)
{
    machine *m = &t->machine;
    size_t in_registers = lesser(count, COUNT_OF(argument_registers));
    uint64_t rsp =
        (stack_pointer(t) - WORD_BYTES * (count - in_registers)) & -(uint64_t)STACK_ALIGNMENT;
    for (size_t i = in_registers; i < count; i++)
        machine_store(m, constant(rsp + WORD_BYTES * (i - in_registers)), WORD_BYTES, arguments[i]);
    for (size_t i = 0; i < in_registers; i++)
        m->cpu.registers[argument_registers[i]] = arguments[i];
    m->cpu.registers[RAX] = constant(0); /* a variadic function's count of vector arguments */
    m->cpu.registers[RSP] = constant(rsp);
    push_call(t, function, RETURN_TO_ENGINE);
}

value machine_run_function(machine *m, value function, const value *arguments, size_t count)
{
    thread *t = thread_of(m);
    if (t->activation && t->activation->nesting == MOST_NESTING)
        machine_give_up(m, "callbacks are nested more than %d deep", MOST_NESTING);
    uint64_t destination = jump_target(m, function);
    const block *running = t->block, *caller = t->model;
    const instruction *current = t->current;
    cpu before = m->cpu;

    begin_call(t, destination, arguments, count);
    run_until_return(t, t->calls.frames.count - 1);
    value result = m->cpu.registers[RAX];

    m->cpu = before;
    t->block = running;
    t->model = caller;
    t->current = current;
    t->needs_tidying = true;
    return result;
}

void machine_unwind_to(machine *m, value rip)
{
    thread *t = thread_of(m);
    uint64_t destination = jump_target(m, rip);
    uint64_t rsp = machine_enumerate(m, m->cpu.registers[RSP]);
    const call_stack *s = &t->calls;
    if (!in_stack(rsp) || rsp >= s->frames.items[1].cfa || rsp < top_frame(s)->cfa) {
        m->cpu.registers[RSP] = constant(top_frame(s)->cfa - WORD_BYTES);
        if (!in_stack(rsp))
            machine_give_up(m,
                            "a jump leaves the code under test, or uses a buffer that is not set");
        machine_fault(m, FAULT_INVALID_POINTER, "a jump back into a function that has returned");
    }
    m->cpu.registers[RSP] = constant(rsp);
    m->cpu.rip = destination;
    drop_frames_below(t, rsp);
    end_stack_below(t, rsp);
    activation *survivor = t->activation;
    while (survivor->depth >= s->frames.count)
        survivor = survivor->outer;
    longjmp(survivor->resume, 1);
}
