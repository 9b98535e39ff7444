#include "native/bounds/checked.h"

#include <stdlib.h>
#include <string.h>

#include "native/bounds/guarded.h"
#include "native/bounds/rules.h"
#include "native/executor/shadow.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "path/decide.h"

enum { STUB_INSTRUCTIONS = 2, MOST_LOOKED_AHEAD = 200, MOST_CHOICE_DEPTH = 12 };

/* ---- Hooks ---- */

typedef struct {
    enum { NO_HOOK, LOAD_HOOK, STORE_HOOK, HANDLER } kind;
    uint64_t size; /* 0 if that is its second argument */
} hook;

static const char *after_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* As in __asan_load4_noabort and __asan_storeN_noabort. */
static bool read_hook_name(const char *name, void *user)
{
    hook *out = user;
    const char *load = after_prefix(name, "__asan_load"),
               *store = after_prefix(name, "__asan_store");
    if (load || store)
        *out = (hook){load ? LOAD_HOOK : STORE_HOOK, strtoull(load ? load : store, NULL, 10)};
    else if (after_prefix(name, "__ubsan_handle_"))
        out->kind = HANDLER;
    return out->kind != NO_HOOK;
}

static hook hook_called_by(engine *e, const instruction *call)
{
    hook found = {NO_HOOK, 0};
    instruction transfer = *call;
    if (instruction_is_direct_call(call)) {
        uint64_t at = call->immediate;
        if (image_function_names(e->image, at, read_hook_name, &found))
            return found;
        for (unsigned i = 0; i < STUB_INSTRUCTIONS && !instruction_slot_transfer(&transfer); i++) {
            decode_host_instruction(e, at, &transfer);
            at += transfer.length;
        }
        if (instruction_slot_transfer(&transfer) != JUMP_THROUGH_SLOT)
            return found;
    }
    const char *name;
    uint64_t unused;
    if (instruction_slot_transfer(&transfer) &&
        image_plt_slot(e->image, (uint64_t)transfer.memory.displacement, &name, &unused))
        read_hook_name(name, &found);
    return found;
}

/* As bounds_of_tag(), but an origin has those of its variable. */
static const bounds_entry *meant_bounds(executor *ex, term tag)
{
    bounds_entry *entry = &ex->caches.meant[tag % BOUNDS_ENTRIES];
    if (entry->key == ex->caches.bounds_epoch + tag)
        return entry;
    const variable *known = variable_of_tag(ex->engine, tag);
    variable v;
    if (!known || known->binding != BINDING_ORIGIN)
        *entry = *bounds_of_tag(ex, tag);
    else if (variable_is_live(ex, known) && guarded_variable_of(ex, known->origin, &v))
        *entry = bounds_of_variable(ex, tag, &v);
    else
        *entry = (bounds_entry){.bytes = NO_OFFSET};
    return entry;
}

static void run_hook(machine *m, const instruction *self, pointer_use use)
{
    executor *ex = executor_of(m);
    value address = abi_argument(m, 0);
    value size = self->immediate ? constant(self->immediate) : untagged(abi_argument(m, 1));
    if (!address.tag || !is_constant(address) || !is_constant(size) ||
        !fits_bounds(ex, meant_bounds(ex, address.tag), address.bits, size.bits))
        machine_check_access(m, address, size, use);
}

static void run_load_hook(machine *m, const instruction *self) { run_hook(m, self, USE_READ); }
static void run_store_hook(machine *m, const instruction *self) { run_hook(m, self, USE_WRITE); }

void inline_hook(engine *e, instruction *call)
{
    hook called = instruction_is_call(call) ? hook_called_by(e, call) : (hook){NO_HOOK, 0};
    if (called.kind != LOAD_HOOK && called.kind != STORE_HOOK)
        return;
    *call = (instruction){.execute = called.kind == LOAD_HOOK ? run_load_hook : run_store_hook,
                          .address = call->address,
                          .immediate = called.size,
                          .memory = {.base = NO_REGISTER, .index = NO_REGISTER},
                          .length = call->length,
                          .flow = FLOW_ONWARD};
}

/* The handler of a bad index is not told what it was for. An assignment has the column of its `=`,
 * so the index is on its left if it comes before that, and if no load between them comes first.
 *
 *     a[i] = b[j];                the store's column lies between the two indices
 */
bool bounds_index_is_written(executor *ex, uint64_t resume)
{
    image *im = ex->engine->image;
    image_position index = image_position_of(im, resume - 1);
    unsigned first_load = UINT32_MAX;
    instruction i = {.flow = FLOW_ONWARD};
    for (unsigned seen = 0;
         seen < MOST_LOOKED_AHEAD && i.flow != FLOW_ELSEWHERE && i.flow != FLOW_RETURN; seen++) {
        decode_host_instruction(ex->engine, resume, &i);
        resume = i.flow == FLOW_JUMP ? i.immediate : resume + i.length;
        hook called = instruction_is_call(&i) ? hook_called_by(ex->engine, &i) : (hook){NO_HOOK, 0};
        if (called.kind != LOAD_HOOK && called.kind != STORE_HOOK)
            continue;
        image_position at = image_position_of(im, i.address);
        if (at.line != index.line || at.column < index.column)
            continue;
        if (called.kind == STORE_HOOK)
            return at.column < first_load;
        first_load = (unsigned)lesser(first_load, at.column);
    }
    return false;
}

/* Inline assembly, and a function that is exempt from the sanitizers, have no hooks. */
value trusted_address(executor *ex, value address)
{
    const variable *v = variable_of_tag(ex->engine, address.tag);
    if (!v)
        return address;
    const bounds_entry *meant = meant_bounds(ex, address.tag);
    occupant found;
    if (!interval_empty(meant->bytes) && !interval_has(meant->bytes, address.bits) &&
        guarded_occupant(ex, address.bits, &found) &&
        !interval_has(found.variable.bytes, address.bits) && !is_frame_header(ex, address.bits))
        note_partial_bounds(ex, address.bits);
    return untagged(address);
}

/* Two blocks may end in the same code, which marks the variable of whichever was run. After a merge
 * or a conditional move, its address in the shadow is a choice. */
value bounds_settle_shadow_address(executor *ex, value address)
{
    if (!in_checked_code(ex) ||
        !is_shadow(ex, path_example(prepare_question(ex), address.symbolic)))
        return address;
    return constant(machine_enumerate(&ex->machine, untagged(address)));
}

/* ---- Origins ---- */

/* A frame's variables are reached from a base that belongs to none of them, so a constant that is
 * added to such a pointer moves its origin too, even after an index. An optimiser may also reach
 * one variable from the start of another, whereas an overrun by a constant has a handler of its
 * own. A pointer that has walked to the end of its array is surely that array's, even for a member
 * of the next element, which may lie past the red zone. Any other that leaves its variable keeps
 * its origin.
 *
 *     f(b);                       lea 96(%rbx), %r14         the base, plus a constant
 *                                 lea 32(%r14), %rdi         or a's start, plus a constant
 *     b[i]                        lea (%r14,%rbx,2), %rdi    or a's start and an index,
 *                                 add $32, %rdi              plus the very distance to b's
 */
term tag_of_moved_pointer(executor *ex, value pointer, uint64_t distance)
{
    const variable *known = variable_of_tag(ex->engine, pointer.tag);
    bool is_own = known ? known->binding == BINDING_ORIGIN && in_stack(known->origin) &&
                              known->depth + 1 == ex->state.calls.frames.count &&
                              variable_is_live(ex, known)
                        : !pointer.tag && in_stack(pointer.bits);
    if (!is_own)
        return pointer.tag;
    uint64_t origin = known ? known->origin : pointer.bits, moved = origin + distance;
    interval own = known ? meant_bounds(ex, pointer.tag)->bytes : NO_OFFSET;
    bool walked_to_end = pointer.bits != origin && pointer.bits == interval_end(own);
    if (!interval_empty(own) && !walked_to_end && moved - own.least <= interval_size(own))
        return pointer.tag;
    variable from;
    occupant to;
    if (!known || !guarded_variable_of(ex, origin, &from))
        return origin_of(ex, moved)->tag;
    if (walked_to_end && distance < interval_size(from.bytes))
        return variable_tag(ex->engine, &from);
    bool is_guarded = guarded_occupant(ex, moved, &to);
    bool in_red_zone = is_guarded && !is_frame_header(ex, moved) &&
                       moved - to.variable.bytes.least > interval_size(to.variable.bytes);
    bool start_to_start =
        origin == from.bytes.least && is_guarded && moved == to.variable.bytes.least;
    bool is_another = (pointer.bits == origin || start_to_start) && !in_red_zone &&
                      in_stack(moved) &&
                      image_locals(ex->engine->image, ex->current->address).optimized;
    return is_another ? origin_of(ex, moved)->tag : pointer.tag;
}

/* It is if the sum comes back to the variable, or to the near half of its red zones.
 *
 *     p[c - 'a']                  lea -97(%r13,%rax), %rdi   with p in %r13
 */
bool index_undoes_offset(executor *ex, const memory_operand *operand, value address)
{
    variable own;
    if (operand->index == NO_REGISTER ||
        !guarded_variable_of(ex, origin_of_tag(ex->engine, address.tag), &own))
        return false;
    uint64_t example =
        is_constant(address) ? address.bits : path_example(prepare_question(ex), address.symbolic);
    return interval_has(interval_widened(own.bytes, WORD_BYTES), example);
}

/* The constant may be a variable's place in the frame, with the base still to come. Tags add up as
 * their values do, so the offset gets the difference between the variable's tag and the base's.
 *
 *     a[i]                        lea 416(,%r15,2), %rdi
 *                                 add %r13, %rdi
 */
value offset_for_next_addition(executor *ex, const memory_operand *operand, value offset)
{
    if (operand->displacement < PADDING_REACH || offset.tag)
        return offset;
    instruction next;
    decode_host_instruction(ex->engine, ex->current->address + ex->current->length, &next);
    uint8_t added = instruction_added_register(&next);
    if (added == NO_REGISTER || !instruction_adds_to(&next, instruction_destination(ex->current)))
        return offset;
    value base = ex->state.cpu.registers[added];
    term moved = tag_of_moved_pointer(ex, base, (uint64_t)operand->displacement);
    if (base.tag && moved && moved != base.tag)
        offset.tag = term_sub(ex->machine.pool, moved, base.tag);
    return offset;
}

void note_moved_pointer(machine *m, const instruction *self)
{
    value *moved = &cpu_of(m)->registers[instruction_destination(self)];
    uint64_t distance;
    if ((moved->tag || in_stack(moved->bits)) && instruction_moves_pointer(self, &distance)) {
        value before = {is_constant(*moved) ? moved->bits - distance : 0, moved->symbolic,
                        moved->tag};
        moved->tag = tag_of_moved_pointer(executor_of(m), before, distance);
    }
}

void note_frame_base(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    value *base = &cpu_of(m)->registers[instruction_destination(self)];
    const variable *known = variable_of_tag(ex->engine, base->tag);
    variable v;
    if (in_stack(base->bits) && (!base->tag || (known && known->binding == BINDING_ORIGIN &&
                                                !guarded_variable_of(ex, known->origin, &v))))
        base->tag = origin_of(ex, base->bits)->tag;
}

/* The index may come first, and the variable's place last.
 *
 *     a[i]                        add %rsp, %r12; add $32, %r12
 */
void note_added_frame_base(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    value *sum = &cpu_of(m)->registers[instruction_destination(self)];
    if (!sum->tag)
        sum->tag = origin_of(ex, stack_pointer(ex))->tag;
}

static term tag_of_guarded(executor *ex, uint64_t pointer)
{
    variable v;
    return pointer >= LOWEST_MODULE && !among_objects(pointer) &&
                   guarded_variable_of(ex, pointer, &v)
               ? variable_tag(ex->engine, &v)
               : TERM_NONE;
}

static term tag_of_choice(executor *ex, term pointer, unsigned depth)
{
    term_pool *pool = ex->machine.pool;
    if (term_is_const(pool, pointer))
        return tag_of_guarded(ex, term_value(pool, pointer));
    tagged sides[2];
    term condition = depth < MOST_CHOICE_DEPTH
                         ? pointer_split(pool, (tagged){pointer, TERM_NONE}, sides)
                         : TERM_NONE;
    if (!condition)
        return TERM_NONE;
    term then = tag_of_choice(ex, sides[1].value, depth + 1);
    return tag_ite(pool, condition, then, tag_of_choice(ex, sides[0].value, depth + 1));
}

/* A block's address may have been spilled before the block was announced. Its origin alone would go
 * on to mean the next block at that address. */
static void tag_as_block(executor *ex, value *pointer)
{
    term tag = top_frame(&ex->state.calls)->newest_block;
    const variable *newest = variable_of_tag(ex->engine, tag);
    if (newest && pointer->bits == newest->bytes.least && origin_of_tag(ex->engine, pointer->tag))
        pointer->tag = tag;
}

/* A pointer that was stored before the run has no tag, as in `const char *names[] = {"a", "b"}`. */
void note_loaded_pointer(machine *m, const instruction *self)
{
    value *loaded = &cpu_of(m)->registers[instruction_destination(self)];
    if (loaded->tag) {
        tag_as_block(executor_of(m), loaded);
        return;
    }
    if (is_constant(*loaded)) {
        loaded->tag =
            in_stack(loaded->bits) ? TERM_NONE : tag_of_guarded(executor_of(m), loaded->bits);
        return;
    }
    interval range = term_range(m->pool, loaded->symbolic);
    if (range.most < HOST_END && role_at(executor_of(m), range.most) == MODULE_USER)
        loaded->tag = tag_of_choice(executor_of(m), loaded->symbolic, 0);
}

/* What a function is given is a pointer of the source's, with no offset folded into it. So from
 * here on it means the variable that it lies in, however far it is then moved. */
void note_passed_pointers(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    const uint8_t *numbers;
    (void)self;
    for (size_t i = abi_argument_registers(&numbers); i-- > 0;) {
        value *argument = &cpu_of(m)->registers[numbers[i]];
        const variable *known =
            is_constant(*argument) ? variable_of_tag(ex->engine, argument->tag) : NULL;
        variable v;
        if (known && known->binding == BINDING_ORIGIN && variable_is_live(ex, known) &&
            guarded_variable_of(ex, known->origin, &v) &&
            argument->bits - v.bytes.least <= interval_size(v.bytes)) {
            term exact = variable_tag(ex->engine, &v);
            argument->tag = exact ? exact : argument->tag;
        }
    }
}
