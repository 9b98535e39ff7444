#include "native/machine/run.h"

#include "native/bounds/bounds.h"
#include "native/executor/assumptions.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/loops/loops.h"
#include "native/machine/blocks.h"
#include "native/machine/counting.h"
#include "native/machine/hot_code.h"
#include "native/machine/pause.h"
#include "native/machine/quick_access.h"

void release_scratch(executor *ex, size_t kept)
{
    while (ex->scratch.count > kept)
        heap_free(engine_heap(ex->engine), vector_pop(&ex->scratch));
}

void *machine_scratch(machine *m, size_t size)
{
    executor *ex = executor_of(m);
    heap *h = engine_heap(ex->engine);
    void *bytes =
        vector_reserve(h, &ex->scratch, ex->scratch.count + 1) ? heap_alloc(h, size) : NULL;
    if (!bytes)
        executor_stop(ex);
    ex->needs_tidying = true;
    return ex->scratch.items[ex->scratch.count++] = bytes;
}

static inline bool stack_pointer_is_plain(const executor *ex)
{
    const value *top = &ex->state.cpu.registers[STACK_POINTER];
    return !(top->symbolic | top->tag) && in_stack(top->bits);
}

/* After this it is a constant inside the stack, which the rest of the engine relies on. */
static void settle_stack_pointer(executor *ex)
{
    machine *m = &ex->machine;
    value top = untagged(cpu_of(m)->registers[STACK_POINTER]);
    if (!is_constant(top) || !in_stack(top.bits)) {
        prepare_question_at(ex, cpu_of(m)->pc);
        if (is_constant(top) && is_other_stack(ex, top.bits))
            machine_give_up(m, "the code moves to a stack of its own");
        value used = value_binary(m->pool, OP_SUB, 64, top, constant(STACK_BOTTOM));
        machine_check(m, FAULT_STACK_OVERFLOW,
                      value_binary(m->pool, OP_ULT, 64, constant(STACK_BYTES - 1), used),
                      STACK_OVERFLOW_MESSAGE);
        term chosen = top.symbolic;
        top = constant(machine_enumerate(m, top));
        /* Clang goes on to use the register in which it worked out an array's address. */
        for (size_t i = 0; chosen && i < COUNT_OF(cpu_of(m)->registers); i++)
            if (cpu_of(m)->registers[i].symbolic == chosen)
                cpu_of(m)->registers[i] = top;
        if (!in_stack(top.bits))
            machine_fault(m, FAULT_STACK_OVERFLOW, STACK_OVERFLOW_MESSAGE);
    }
    cpu_of(m)->registers[STACK_POINTER] = top;
}

static void end_instruction(executor *ex)
{
    release_scratch(ex, ex->activation->scratch_count);
    ex->needs_tidying = false;
    if (ex->asked && !ex->activation->outer)
        end_questions(ex);
}

static NOT_INLINED void tidy(executor *ex)
{
    end_instruction(ex);
    if (!stack_pointer_is_plain(ex)) {
        settle_stack_pointer(ex);
        end_instruction(ex);
    }
    if (ex->state.growth.instruction || ex->state.growth.tagging_left) {
        bool goes_on = bounds_follow_stack(ex);
        end_instruction(ex);
        ex->needs_tidying = goes_on;
    }
}

/* Notes where the user's code was left, which the stack does not show after a tail call. */
static NOT_INLINED void leave_user_code(executor *ex, const block *to, size_t earlier_depth)
{
    size_t depth = ex->state.calls.frames.count;
    if (depth < earlier_depth || top_frame(&ex->state.calls)->replaced)
        return;
    frame *f = change_top_frame(&ex->state.calls);
    f->entered = to->address;
    f->left_from = depth == earlier_depth ? ex->current->address : 0;
}

static NOT_INLINED block *find_successor(executor *ex, block *from)
{
    uint64_t pc = ex->state.cpu.pc;
    if (pc == RETURN_TO_ENGINE)
        return NULL;
    block *next = block_at(ex, pc);
    if (next->writable) {
        block_check_unchanged(ex, next);
    } else if (from) {
        from->successors[1] = from->successors[0];
        from->successors[0] = next;
    }
    return next;
}

static inline block *successor(executor *ex, block *from)
{
    uint64_t pc = ex->state.cpu.pc;
    for (size_t i = 0; i < COUNT_OF(from->successors); i++)
        if (from->successors[i] && from->successors[i]->address == pc)
            return from->successors[i];
    return find_successor(ex, from);
}

static ALWAYS_INLINE void begin_block(executor *ex, block *b)
{
    ex->block = b;
    ex->steps += b->count;
    if (!ex->listed[b->listing])
        note_blind_spot(ex, b);
}

static ALWAYS_INLINE void begin_instruction(executor *ex, const instruction *i)
{
    ex->current = i;
    ex->state.cpu.pc = i->address + i->length;
}

static ALWAYS_INLINE void tidy_if_needed(executor *ex)
{
    if (ex->needs_tidying || !stack_pointer_is_plain(ex))
        tidy(ex);
}

/* Returns the next, or NULL. `depth` is the number of frames before its last instruction. */
static ALWAYS_INLINE block *end_block(executor *ex, block *b, size_t depth)
{
    block *next = successor(ex, b);
    if (next && next->foreign && !b->foreign)
        leave_user_code(ex, next, depth);
    if (ex->steps >= ex->next_pause)
        pause_between_blocks(ex);
    return next;
}

/* Returns false if it has paused. */
static ALWAYS_INLINE bool interpret_block(executor *ex, const block *b, pause_test *pauses,
                                          bool counts)
{
    const instruction *end = b->instructions + b->count;
    for (const instruction *i = b->instructions; i < end; i++) {
        if (pauses && pauses(ex, i)) {
            ex->state.cpu.pc = i->address;
            return false;
        }
        begin_instruction(ex, i);
        if (counts)
            execute_counting(ex, b->probes[i - b->instructions], i);
        else
            i->execute(&ex->machine, i);
        tidy_if_needed(ex);
    }
    return true;
}

static ALWAYS_INLINE void run_blocks_until(executor *ex, pause_test *pauses, bool counts)
{
    tidy(ex);
    for (block *b = find_successor(ex, NULL); b;) {
        size_t depth = ex->state.calls.frames.count;
        begin_block(ex, b);
        if (counts && b->coverage_serial != ex->counting.coverage->serial)
            attach_probes(ex, b);
        if (!interpret_block(ex, b, pauses, counts))
            return;
        b = end_block(ex, b, depth);
    }
}

static NOT_INLINED void run_blocks(executor *ex) { run_blocks_until(ex, NULL, false); }
static NOT_INLINED void run_blocks_counting(executor *ex) { run_blocks_until(ex, NULL, true); }

/* ---- With generated code: see native/translation.h ---- */

/* Generated code never tidies, and must not be below a model on the host's stack, which a host's
 * exception or debugger may want to unwind. */
static ALWAYS_INLINE const void *code_after(executor *ex, block *b, size_t depth)
{
    block *next = end_block(ex, b, depth);
    if (next && next->head && !ex->needs_tidying) {
        begin_block(ex, next);
        return next->body;
    }
    ex->activation->next = next;
    return translator_way_out(ex->engine->code.generated->translator);
}

static const void *interpret_from(machine *m, const instruction *i)
{
    executor *ex = executor_of(m);
    block *b = (block *)ex->block;
    size_t depth = ex->state.calls.frames.count;
    for (const instruction *end = b->instructions + b->count;;) {
        begin_instruction(ex, i);
        i->execute(m, i);
        tidy_if_needed(ex);
        if (++i == end)
            return code_after(ex, b, depth);
        const resume_point *entry = &b->entries[i - b->instructions];
        if (entry->code && !ex->needs_tidying && translator_may_enter(m, entry->assumed))
            return entry->code;
    }
}

static const void *arrive(machine *m, uint64_t pc)
{
    executor *ex = executor_of(m);
    block *b = (block *)ex->block;
    const instruction *last = ex->current = &b->instructions[b->count - 1];
    ex->state.cpu.pc = pc;
    size_t depth = ex->state.calls.frames.count;
    return code_after(ex, b, depth + (last->flow == FLOW_RETURN) - instruction_is_call(last));
}

static NOT_INLINED const void *arrive_and_remember(machine *m, uint64_t pc)
{
    executor *ex = executor_of(m);
    const void *code = arrive(m, pc);
    const block *reached = ex->block;
    if (reached->address == pc && reached->head)
        *known_head_at(ex->engine->code.generated, pc) =
            (known_head){2 * pc + reached->foreign, reached->head};
    return code;
}

static const void *jump_to(machine *m, uint64_t pc, bool may_be_foreign)
{
    const known_head *known = known_head_at(executor_of(m)->engine->code.generated, pc);
    return known->key - 2 * pc <= may_be_foreign && pc - 1 < HOST_END ? known->head
                                                                      : arrive_and_remember(m, pc);
}

static way_back *way_back_of_top_frame(const executor *ex)
{
    return &ex->engine->code.generated->ways_back[ex->state.calls.frames.count % WAYS_BACK];
}

/* It does what leave_user_code() would. */
static void call(machine *m, const instruction *i, uint64_t return_address, const void *back,
                 uint64_t entered)
{
    executor *ex = executor_of(m);
    if (!call_plainly(ex, return_address)) {
        begin_instruction(ex, i);
        machine_call(m, constant(entered)); /* the exit has the destination */
        tidy_if_needed(ex);
    }
    if (entered)
        change_top_frame(&ex->state.calls)->entered = entered;
    *way_back_of_top_frame(ex) = (way_back){return_address, back};
}

static const void *call_to(machine *m, const instruction *i, uint64_t return_address,
                           const void *back, uint64_t pc, bool is_foreign)
{
    call(m, i, return_address, back, 0);
    return jump_to(m, pc, is_foreign);
}

static const void *return_from(machine *m, const instruction *i)
{
    executor *ex = executor_of(m);
    const way_back *back = way_back_of_top_frame(ex);
    if (!return_plainly(ex)) {
        begin_instruction(ex, i);
        machine_return(m, 0);
        tidy_if_needed(ex);
    }
    uint64_t pc = ex->state.cpu.pc;
    return back->address == pc && back->code ? back->code : jump_to(m, pc, true);
}

static const engine_services services = {.accesses = &the_quick_accesses,
                                         .interpret = interpret_from,
                                         .arrive = arrive,
                                         .call = call,
                                         .jump_to = jump_to,
                                         .call_to = call_to,
                                         .return_from = return_from,
                                         .jump = jump_to_import,
                                         .note_if_equal = tag_loop_end,
                                         .current_block = offsetof(executor, block),
                                         .steps = offsetof(executor, steps),
                                         .next_pause = offsetof(executor, next_pause),
                                         .thread_pointer = offsetof(executor, thread_pointer)};

static NOT_INLINED void run_blocks_translating(executor *ex)
{
    activation *self = ex->activation;
    self->in_generated_code = false;
    tidy(ex);
    for (block *b = find_successor(ex, NULL); b;) {
        size_t depth = ex->state.calls.frames.count;
        if (!b->head)
            note_interpreted(ex, b, &services);
        begin_block(ex, b);
        if (b->head && !ex->needs_tidying) {
            self->in_generated_code = true;
            translator_run(ex->engine->code.generated->translator, &ex->machine, b->body);
            self->in_generated_code = false;
            b = self->next;
        } else {
            interpret_block(ex, b, NULL, false);
            b = end_block(ex, b, depth);
        }
    }
}

void run_until_paused(executor *ex, pause_test *pauses)
{
    run_blocks_until(ex, pauses, ex->counting.coverage);
}

static NOT_INLINED void run_abstract_path(executor *ex)
{
    loops_resume(ex);
    for (;;) {
        run_until_paused(ex, loops_pause_before);
        if (ex->state.cpu.pc == RETURN_TO_ENGINE)
            return;
        loops_arrive(ex);
    }
}

void run_until_return(executor *ex, size_t depth)
{
    activation self = {.outer = ex->activation, .depth = depth, .scratch_count = ex->scratch.count};
    self.nesting = self.outer ? self.outer->nesting + 1 : 0;
    self.caller = ex->model;
    setjmp(self.resume);
    ex->activation = &self;
    ex->model = NULL;
    if (cuts_loops(executor_path(ex)) && !self.outer)
        run_abstract_path(ex);
    else if (ex->counting.coverage)
        run_blocks_counting(ex);
    else if (executor_path(ex)->abstract.of ||
             ex->engine->shared->options.translate == TRANSLATE_OFF)
        run_blocks(ex);
    else
        run_blocks_translating(ex);
    ex->activation = self.outer;
}
