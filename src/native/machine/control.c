/* Jumps, calls and returns, and how a model takes a function's place. */
#include "native/bounds/bounds.h"
#include "native/executor/assumptions.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/machine/run.h"
#include "path/inputs.h"

enum { MOST_NESTING = 64 };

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

void machine_jump(machine *m, value destination) { cpu_of(m)->pc = jump_target(m, destination); }

static inline void end_frame(executor *ex)
{
    call_stack *s = &ex->state.calls;
    if (top_frame(s)->escaped && s->generation + 1 >= FRAME_GENERATIONS)
        note_assumption(ex, ASSUMED_FRAMES_APART);
    pop_frame(s);
}

/* For code that leaves frames without returning from them. */
static inline void drop_frames_below(executor *ex, uint64_t top)
{
    while (top_frame(&ex->state.calls)->cfa <= top && ex->state.calls.frames.count > 1)
        end_frame(ex);
}

static inline void push_call(executor *ex, uint64_t destination, uint64_t return_address)
{
    machine *m = &ex->machine;
    uint64_t cfa = stack_pointer(ex);
    drop_frames_below(ex, cfa);
    abi_pass_return_address(m, return_address);
    if (!push_frame(engine_heap(ex->engine), &ex->state.calls, cfa, return_address))
        executor_stop(ex);
    cpu_of(m)->pc = destination;
}

void machine_call(machine *m, value destination)
{
    push_call(executor_of(m), jump_target(m, destination), cpu_of(m)->pc);
}

static NOT_INLINED void check_return(executor *ex, value destination)
{
    static const char message[] = "a return to another place than the call came from";
    machine *m = &ex->machine;
    const frame *f = top_frame(&ex->state.calls);
    if (return_slot(f) != stack_pointer(ex) && ex->block->foreign)
        machine_give_up(m, "a return matches no call");
    if (return_slot(f) != stack_pointer(ex))
        machine_fault(m, FAULT_INVALID_POINTER, message);
    value same = value_binary(m->pool, OP_EQ, 64, destination, constant(f->return_address));
    machine_check(m, FAULT_INVALID_POINTER, value_not(m->pool, 1, same), message);
    if (!machine_branch(m, same))
        machine_fault(m, FAULT_INVALID_POINTER, message);
}

void machine_return(machine *m, unsigned popped_bytes)
{
    executor *ex = executor_of(m);
    uint64_t top = stack_pointer(ex);
    drop_frames_below(ex, top);
    value destination = abi_return_address(m);
    const frame *f = top_frame(&ex->state.calls);
    if (!is_constant(destination) || destination.bits != f->return_address || return_slot(f) != top)
        check_return(ex, destination);
    cpu_of(m)->pc = f->return_address;
    cpu_of(m)->registers[STACK_POINTER] = constant(f->cfa + popped_bytes);
    end_stack_below(ex, f->cfa);
    value result = machine_result(m);
    if (result.tag && !among_objects(result.bits))
        note_stored_pointer(ex, f->cfa, result);
    end_frame(ex);
}

void enter_model(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    const model_entry *entry = &ex->block->model.entry;
    if (!entry->run) {
        change_top_frame(&ex->state.calls)->replaced = ex->state.ran_replacement = true;
        cpu_of(m)->pc = (uintptr_t)entry->replacement;
        return;
    }
    prepare_question(ex);
    ex->model = ex->block;
    if (ex->engine->before_model)
        ex->engine->before_model(m);
    entry->run(m);
    stop_if_dead(ex);
    if (cpu_of(m)->pc == self->address)
        machine_return(m, 0);
    ex->model = NULL;
}

/* The block at the function's address is the model's, so its first instruction runs from here. */
static void run_past_model(executor *ex, uint64_t function)
{
    machine *m = &ex->machine;
    instruction first;
    decode_host_instruction(ex->engine, function, &first);
    cpu_of(m)->pc = first.address + first.length;
    first.execute(m, &first);
}

void machine_run_original(machine *m)
{
    run_past_model(executor_of(m), executor_of(m)->model->address);
}

value machine_c_library_symbol(machine *m, const char *name)
{
    uint64_t address = image_c_library_symbol(executor_of(m)->engine->image, name);
    if (!address)
        machine_give_up(m, "the C library has no %s", name);
    return constant(address);
}

void machine_run_c_library(machine *m)
{
    run_past_model(executor_of(m), machine_c_library_symbol(m, machine_model_name(m)).bits);
}

value machine_system_call(machine *m, value number, const value arguments[SYSTEM_CALL_ARGUMENTS])
{
    executor *ex = executor_of(m);
    prepare_question(ex); /* as for a model, which may change state before it forks */
    uint64_t chosen = machine_pin(m, number, "the number of a system call was pinned");
    return ex->engine->models.library->system_call(m, chosen, arguments);
}

value machine_argument(machine *m, unsigned index)
{
    return bounds_of_argument(executor_of(m), abi_argument(m, index));
}

value machine_result(machine *m) { return cpu_of(m)->registers[RESULT_REGISTER]; }

void machine_set_result(machine *m, value result)
{
    cpu_of(m)->registers[RESULT_REGISTER] = result;
}

const char *machine_model_name(const machine *m)
{
    return ((const executor *)m)->model->model.entry.name;
}

void *machine_model_data(const machine *m) { return ((const executor *)m)->model->model.data; }

map *machine_run_notes(machine *m) { return &executor_of(m)->engine->run_notes; }

map *machine_code_notes(machine *m) { return &executor_of(m)->engine->code.notes; }

static void begin_call(executor *ex, uint64_t function, const value *arguments, size_t count,
                       uint64_t return_address)
{
    abi_pass_arguments(&ex->machine, arguments, count);
    push_call(ex, function, return_address);
}

static value unwritten_word(machine *m)
{
    return value_of(m->pool, path_uninitialized(m->path, 64));
}

void begin_fresh_call(executor *ex, uint64_t function, const value *arguments, size_t count,
                      uint64_t return_address)
{
    cpu_fill(&ex->machine, unwritten_word);
    begin_call(ex, function, arguments, count, return_address);
}

void machine_start_function(machine *m, uint64_t function, const value *arguments, size_t count,
                            uint64_t return_address)
{
    begin_fresh_call(executor_of(m), function, arguments, count, return_address);
}

value machine_stub(machine *m, const char *name)
{
    uint64_t address = registry_import(executor_of(m)->engine, name, 0);
    stop_if_dead(executor_of(m));
    return constant(address);
}

value machine_run_function(machine *m, value function, const value *arguments, size_t count)
{
    executor *ex = executor_of(m);
    if (ex->activation && ex->activation->nesting == MOST_NESTING)
        machine_give_up(m, "callbacks are nested more than %d deep", MOST_NESTING);
    uint64_t destination = jump_target(m, function);
    const block *running = ex->block, *caller = ex->model;
    const instruction *current = ex->current;
    cpu before = *cpu_of(m);

    begin_call(ex, destination, arguments, count, RETURN_TO_ENGINE);
    run_until_return(ex, ex->state.calls.frames.count - 1);
    value result = cpu_of(m)->registers[RESULT_REGISTER];

    *cpu_of(m) = before;
    ex->block = running;
    ex->model = caller;
    ex->current = current;
    ex->needs_tidying = true;
    return result;
}

void machine_unwind_to(machine *m, value pc)
{
    executor *ex = executor_of(m);
    uint64_t destination = jump_target(m, pc);
    uint64_t top = machine_enumerate(m, cpu_of(m)->registers[STACK_POINTER]);
    const call_stack *s = &ex->state.calls;
    if (!in_stack(top) || top >= s->frames.items[1].cfa || top < top_frame(s)->cfa) {
        cpu_of(m)->registers[STACK_POINTER] = constant(return_slot(top_frame(s)));
        if (!in_stack(top))
            machine_give_up(m,
                            "a jump leaves the code under test, or uses a buffer that is not set");
        machine_fault(m, FAULT_INVALID_POINTER, "a jump back into a function that has returned");
    }
    cpu_of(m)->registers[STACK_POINTER] = constant(top);
    cpu_of(m)->pc = destination;
    drop_frames_below(ex, top);
    end_stack_below(ex, top);
    activation *survivor = ex->activation;
    while (survivor->depth >= s->frames.count)
        survivor = survivor->outer;
    longjmp(survivor->resume, 1);
}
