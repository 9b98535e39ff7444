#include "native/bounds/stack_blocks.h"

#include <string.h>

#include "native/bounds/frames.h"
#include "native/bounds/rules.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"

/* A guarded block has one such red zone before it, and one after the next multiple of it. */
enum { BLOCK_RED_ZONE_BYTES = 32 };

/* gcc takes this many instructions to work out a block's address. */
enum { TAGGING_INSTRUCTIONS = 6 };

static uint64_t round_up(uint64_t x, uint64_t unit) { return (x + unit - 1) & -unit; }

bool stack_block_near(executor *ex, size_t depth, uint64_t address, bool guarded, variable *out)
{
    term tag = ex->state.calls.frames.items[depth].newest_block;
    for (const variable *v; (v = variable_of_tag(ex->engine, tag)); tag = v->earlier_block) {
        interval room = interval_before(
            v->bytes.least,
            round_up(interval_end(v->bytes), guarded ? BLOCK_RED_ZONE_BYTES : STACK_ALIGNMENT));
        if (interval_has(interval_widened(room, guarded ? BLOCK_RED_ZONE_BYTES : 0), address)) {
            *out = *v;
            return true;
        }
    }
    return false;
}

static void tag_block_address(executor *ex, size_t depth)
{
    term tag = ex->state.calls.frames.items[depth].newest_block;
    const variable *made = variable_of_tag(ex->engine, tag);
    for (size_t i = 0; made && i < COUNT_OF(ex->state.cpu.registers); i++) {
        value *held = &ex->state.cpu.registers[i];
        if (i != STACK_POINTER && is_constant(*held) && held->bits == made->bytes.least)
            held->tag = tag;
    }
}

void bounds_add_stack_block(executor *ex, uint64_t start, value size, uint64_t most)
{
    call_stack *calls = &ex->state.calls;
    size_t depth = frame_holding(calls, start);
    /* One of no bytes still needs an address. */
    variable made =
        variable_in_frame(ex, depth, "on the stack", interval_of_bytes(start, greater(most, 1)));
    made.binding = BINDING_EXACT;
    made.is_block = true;
    made.size = is_constant(size) && size.bits ? TERM_NONE : value_term(ex->machine.pool, size, 64);
    made.earlier_block = calls->frames.items[depth].newest_block;
    term tag = variable_tag(ex->engine, &made);
    if (!tag)
        return;
    change_frame(calls, depth)->newest_block = tag;
    tag_block_address(ex, depth);
    forget_bounds(ex);
}

static void end_blocks_below(executor *ex, uint64_t address)
{
    call_stack *calls = &ex->state.calls;
    for (const variable *v; (v = variable_of_tag(ex->engine, top_frame(calls)->newest_block)) &&
                            v->bytes.least < address;) {
        change_top_frame(calls)->newest_block = v->earlier_block;
        forget_bounds(ex);
    }
}

/* Forgets the seams that the stack pointer has come back over. */
static void move_seams(executor *ex, bool adds_one)
{
    stack_seam *seams = ex->state.seams;
    stack_seam here = {stack_pointer(ex), top_frame(&ex->state.calls)->identity};
    stack_seam kept[MOST_SEAMS] = {{0}};
    size_t count = 0;
    if (adds_one)
        kept[count++] = here;
    for (size_t i = 0; i < MOST_SEAMS && count < MOST_SEAMS; i++)
        if (seams[i].address > here.address)
            kept[count++] = seams[i];
    memcpy(seams, kept, sizeof kept);
    /* In a loop, the same instructions go on to use an array of another length. */
    for (walk_entry *walk = ex->state.walks; walk < ex->state.walks + WALK_ENTRIES; walk++) {
        const variable *v = variable_of_tag(ex->engine, walk->tag);
        if (v && (v->is_area || v->is_block))
            *walk = (walk_entry){0};
    }
}

void note_rounded_size(machine *m, const instruction *self)
{
    executor_of(m)->state.growth.rounded_size = untagged(cpu_of(m)->registers[self->immediate]);
}

void note_stack_step(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    if (self->immediate == STACK_STEP_COMPUTED)
        move_seams(ex, true);
    ex->state.growth.instruction = self->address;
    ex->state.growth.top_before = stack_pointer(ex);
    ex->state.growth.tagging_left = 0;
    ex->needs_tidying = true;
}

void note_stack_probe(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    (void)self;
    ex->state.probed_frame = top_frame(&ex->state.calls)->identity;
}

/* The size that was last rounded is taken for the block's if it explains the step. If not, as where
 * the elements need no rounding, the block is all of the step.
 *
 *     char a[n];                  add $15, %rcx; and $-16, %rcx
 *                                 sub %rcx, %rax; mov %rax, %rsp
 */
static bool find_block_size(executor *ex, const instruction steps[3], uint64_t grown, value *size,
                            uint64_t *start)
{
    machine *m = &ex->machine;
    value rounded = ex->state.growth.rounded_size;
    uint64_t slack, alignment;
    if (ex->state.probed_frame == top_frame(&ex->state.calls)->identity ||
        !find_block_slack(steps, &slack, &alignment) ||
        image_locals(ex->engine->image, steps->address).optimized)
        return false;
    *start = round_up(stack_pointer(ex), alignment);
    uint64_t room = grown - lesser(grown, *start - stack_pointer(ex));
    value lost = value_binary(m->pool, OP_SUB, 64, rounded, constant(grown));
    *size = value_binary(m->pool, OP_SUB, 64, rounded, constant(STACK_ALIGNMENT - 1 + slack));
    if (machine_may(m, value_binary(m->pool, OP_ULT, 64, constant(STACK_ALIGNMENT - 1), lost)) ||
        machine_may(m, value_binary(m->pool, OP_ULT, 64, constant(room), *size)))
        *size = constant(room);
    return true;
}

/* clang -O0 -fsanitize=address makes the block that holds a function's arrays as it would one of
 * variable length. Taken for that, it would hide the arrays' own bounds. Its header tells it apart.
 *
 *     mov %rax, %rsp; ...; movq $0x41b58ab3, (%rax)
 */
static bool makes_sanitized_frame(executor *ex, uint64_t at)
{
    enum { HEADER_MAGIC = 0x41b58ab3, MOST_INSTRUCTIONS = 256 };
    instruction next = {.ends_block = !ex->engine->has_sanitizer};
    for (size_t i = 0; i < MOST_INSTRUCTIONS && !next.ends_block; i++, at += next.length) {
        decode_host_instruction(ex->engine, at, &next);
        if (next.immediate == HEADER_MAGIC)
            return true;
    }
    return false;
}

static void finish_step(executor *ex)
{
    stack_growth *growth = &ex->state.growth;
    instruction steps[3];
    uint64_t at = growth->instruction, top = stack_pointer(ex);
    decode_host_instruction(ex->engine, at, steps);
    bool is_checked = image_function_at(ex->engine->image, at).checked;
    bool is_computed = instruction_stack_step(steps) == STACK_STEP_COMPUTED;
    is_checked |= is_computed && makes_sanitized_frame(ex, at);
    if (is_computed && top < growth->top_before && !is_checked) {
        for (size_t i = 1; i < COUNT_OF(steps); i++)
            decode_host_instruction(ex->engine, at += steps[i - 1].length, &steps[i]);
        prepare_question_at(ex, ex->state.cpu.pc);
        uint64_t grown = growth->top_before - top, start;
        value size;
        if (find_block_size(ex, steps, grown, &size, &start)) {
            bounds_add_stack_block(ex, start, size,
                                   lesser(machine_range(&ex->machine, size).most, grown));
            growth->tagging_left = TAGGING_INSTRUCTIONS;
        }
    }
    /* Clang goes on with the register that it worked the new stack pointer out in. */
    for (size_t i = 0; is_checked && i < COUNT_OF(ex->state.cpu.registers); i++) {
        value *held = &ex->state.cpu.registers[i];
        if (i != STACK_POINTER && is_constant(*held) && held->bits == top)
            held->tag = origin_of(ex, top)->tag;
    }
    end_blocks_below(ex, top);
    /* A step back makes no edge. Assembly that has aligned its own frame takes one as it returns,
     * and the next call from that site would find the seam in the middle of its frame. */
    move_seams(ex, is_computed && top <= growth->top_before);
    *growth = (stack_growth){.tagging_left = growth->tagging_left};
}

bool bounds_follow_stack(executor *ex)
{
    stack_growth *growth = &ex->state.growth;
    if (growth->instruction && ex->state.cpu.pc != growth->instruction)
        finish_step(ex);
    else if (growth->tagging_left) {
        growth->tagging_left--;
        tag_block_address(ex, ex->state.calls.frames.count - 1);
    }
    return growth->instruction || growth->tagging_left;
}
