#include "native/machine/run.h"

#include "native/machine/counting.h"
#include "native/machine/snapshot.h"
#include "native/machine/space.h"

enum { STEPS_IN_BATCH = 4096 };

void release_scratch(thread *t, size_t kept)
{
    while (t->scratch.count > kept)
        heap_free(engine_heap(t->engine), vector_pop(&t->scratch));
}

void *machine_scratch(machine *m, size_t size)
{
    thread *t = thread_of(m);
    heap *h = engine_heap(t->engine);
    void *bytes = vector_reserve(h, &t->scratch, t->scratch.count + 1) ? heap_alloc(h, size) : NULL;
    if (!bytes)
        thread_stop(t);
    t->needs_tidying = true;
    return t->scratch.items[t->scratch.count++] = bytes;
}

static inline bool stack_pointer_is_plain(const thread *t)
{
    const value *rsp = &t->machine.cpu.registers[RSP];
    return !(rsp->symbolic | rsp->tag) && in_stack(rsp->bits);
}

/* After this it is a constant inside the stack, which the rest of the engine relies on. */
static void settle_stack_pointer(thread *t)
{
    machine *m = &t->machine;
    value rsp = untagged(m->cpu.registers[RSP]);
    if (!is_constant(rsp) || !in_stack(rsp.bits)) {
        prepare_question_at(t, m->cpu.rip);
        if (is_constant(rsp) && is_other_stack(t, rsp.bits))
            machine_give_up(m, "the code moves to a stack of its own");
        value used = value_binary(m->pool, OP_SUB, 64, rsp, constant(STACK_BOTTOM));
        machine_check(m, FAULT_STACK_OVERFLOW,
                      value_binary(m->pool, OP_ULT, 64, constant(STACK_BYTES - 1), used),
                      STACK_OVERFLOW_MESSAGE);
        term chosen = rsp.symbolic;
        rsp = constant(machine_enumerate(m, rsp));
        /* Clang goes on to use the register in which it worked out an array's address. */
        for (size_t i = 0; chosen && i < COUNT_OF(m->cpu.registers); i++)
            if (m->cpu.registers[i].symbolic == chosen)
                m->cpu.registers[i] = rsp;
        if (!in_stack(rsp.bits))
            machine_fault(m, FAULT_STACK_OVERFLOW, STACK_OVERFLOW_MESSAGE);
    }
    m->cpu.registers[RSP] = rsp;
}

static void end_instruction(thread *t)
{
    release_scratch(t, t->activation->scratch_count);
    t->needs_tidying = false;
    if (t->asked && !t->activation->outer)
        end_questions(t);
}

static NOT_INLINED void tidy(thread *t)
{
    end_instruction(t);
    if (!stack_pointer_is_plain(t)) {
        settle_stack_pointer(t);
        end_instruction(t);
    }
}

/* Notes where the user's code was left, which the stack does not show after a tail call. */
static NOT_INLINED void leave_user_code(thread *t, const block *to, size_t earlier_depth)
{
    size_t depth = t->calls.frames.count;
    if (depth < earlier_depth || top_frame(&t->calls)->replaced)
        return;
    frame *f = change_top_frame(&t->calls);
    f->entered = to->address;
    f->left_from = depth == earlier_depth ? t->current->address : 0;
}

static NOT_INLINED block *find_successor(thread *t, block *from)
{
    uint64_t rip = t->machine.cpu.rip;
    if (rip == RETURN_TO_ENGINE)
        return NULL;
    block *next = block_at(t, rip);
    if (next->writable) {
        block_check_unchanged(t, next);
    } else if (from) {
        from->successors[1] = from->successors[0];
        from->successors[0] = next;
    }
    return next;
}

static inline block *successor(thread *t, block *from)
{
    uint64_t rip = t->machine.cpu.rip;
    for (size_t i = 0; i < COUNT_OF(from->successors); i++)
        if (from->successors[i] && from->successors[i]->address == rip)
            return from->successors[i];
    return find_successor(t, from);
}

static ALWAYS_INLINE void run_blocks_until(thread *t, pause_test *pauses, bool counts)
{
    machine *m = &t->machine;
    tidy(t);
    for (block *b = find_successor(t, NULL); b;) {
        size_t depth = t->calls.frames.count;
        t->block = b;
        t->steps += b->count;
        if (counts && b->coverage_serial != t->coverage->serial)
            attach_probes(t, b);
        const instruction *end = b->instructions + b->count;
        for (const instruction *i = b->instructions; i < end; i++) {
            if (pauses && pauses(t, i)) {
                m->cpu.rip = i->address;
                return;
            }
            t->current = i;
            m->cpu.rip = i->address + i->length;
            if (counts)
                execute_counting(t, b->probes[i - b->instructions], i);
            else
                i->execute(m, i);
            if (t->needs_tidying || !stack_pointer_is_plain(t))
                tidy(t);
        }
        if (t->steps >= STEPS_IN_BATCH)
            count_steps(t);
        block *next = successor(t, b);
        if (next && next->foreign && !b->foreign)
            leave_user_code(t, next, depth);
        b = next;
    }
}

static NOT_INLINED void run_blocks(thread *t) { run_blocks_until(t, NULL, false); }
static NOT_INLINED void run_blocks_counting(thread *t) { run_blocks_until(t, NULL, true); }

void run_until_paused(thread *t, pause_test *pauses) { run_blocks_until(t, pauses, t->coverage); }

void run_until_return(thread *t, size_t depth)
{
    activation self = {.outer = t->activation, .depth = depth, .scratch_count = t->scratch.count};
    self.nesting = self.outer ? self.outer->nesting + 1 : 0;
    setjmp(self.resume);
    t->activation = &self;
    t->model = NULL;
    if (t->coverage)
        run_blocks_counting(t);
    else
        run_blocks(t);
    t->activation = self.outer;
}
