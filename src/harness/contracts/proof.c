/* Puts a contract in use, and proves it: on a path of its own, the function is called with
 * arbitrary arguments, and each pointer that a clause names gets a new object. */
#include <symexe/contract.h>

#include "harness/contracts/models.h"
#include "harness/frameworks/site.h"
#include "harness/real_run.h"
#include "native/executor/assumptions.h"
#include "native/executor/snapshot.h"
#include "native/image/declarations.h"
#include "native/machine/engine.h"
#include "native/machine/extent.h"
#include "path/abstraction.h"
#include "path/inputs.h"
#include "path/question.h"
#include "path/seed.h"

enum { MOST_SEARCHED_BYTES = 1024 };

static value new_input(machine *m, const char *name, sx_type type, uint64_t most)
{
    term input = path_symbol_between(prepare_question(executor_of(m)), name, type, 0, most);
    stop_if_dead(executor_of(m));
    return value_of(m->pool, input);
}

static value new_object(machine *m, const char *name, value size)
{
    uint64_t most = lesser(machine_range(m, size).most, LARGEST_ADDRESSABLE);
    tagged start = path_input_object_of_size(prepare_question(executor_of(m)), name,
                                             value_term(m->pool, size, 64), most);
    stop_if_dead(executor_of(m));
    return value_of_tagged(m->pool, start);
}

/* ---- Arguments ---- */

static value new_argument(machine *m, const char *name, declared_type type)
{
    static const sx_type types[2][9] = {{[1] = SX_U8, [2] = SX_U16, [4] = SX_U32, [8] = SX_U64},
                                        {[1] = SX_I8, [2] = SX_I16, [4] = SX_I32, [8] = SX_I64}};
    unsigned bits = 8 * (unsigned)type.size;
    bool is_signed = type.kind == DECLARED_SIGNED;
    value x = new_input(m, name ? name : "argument", types[is_signed][type.size],
                        type.kind == DECLARED_BOOLEAN ? 1 : low_mask(bits));
    return is_signed ? sign_extended(m, x, bits) : widened(m, x);
}

static bool is_scalar(declared_type type)
{
    return type.kind != DECLARED_UNKNOWN && type.kind != DECLARED_STRUCTURE &&
           (type.size == 1 || type.size == 2 || type.size == 4 || type.size == 8);
}

typedef struct {
    value words[MOST_ARGUMENTS], floats[MOST_ARGUMENTS];
    size_t word_count, float_count;
} arguments;

/* With a structure among them, it takes the whole ABI to say what goes where. So every register
 * that may hold an argument gets a word, and as many slots of the stack as all of them would fill.
 */
static bool fill_every_place(machine *m, const declared_prototype *p, arguments *out)
{
    enum { FLOAT_REGISTERS = 8 };
    const uint8_t *unused;
    size_t count = abi_argument_registers(&unused);
    for (size_t i = 0; i < p->count; i++)
        count += (p->parameters[i].type.size + WORD_BYTES - 1) / WORD_BYTES;
    if (count > MOST_ARGUMENTS)
        return false;
    while (out->word_count < count)
        out->words[out->word_count++] = new_input(m, "argument", SX_U64, UINT64_MAX);
    while (out->float_count < FLOAT_REGISTERS)
        out->floats[out->float_count++] = new_input(m, "float argument", SX_U64, UINT64_MAX);
    return true;
}

static bool make_arguments(machine *m, const declared_prototype *p, arguments *out)
{
    if (p->result.kind == DECLARED_STRUCTURE && p->result.size > LARGEST_RESULT_IN_REGISTERS)
        out->words[out->word_count++] = new_object(m, "result", constant(p->result.size));
    if (!p->is_whole || out->word_count + p->count > MOST_ARGUMENTS)
        return false;
    for (size_t i = 0; i < p->count; i++)
        if (!is_scalar(p->parameters[i].type))
            return fill_every_place(m, p, out);
    for (const struct declared_parameter *a = p->parameters; a < p->parameters + p->count; a++) {
        value x = new_argument(m, a->name, a->type);
        if (a->type.kind == DECLARED_FLOAT)
            out->floats[out->float_count++] = x;
        else
            out->words[out->word_count++] = x;
    }
    return true;
}

/* ---- The proof's path ---- */

static void note_obligation(machine *m, const contract_state *state, bool is_met)
{
    workspace *w = m->path->shared;
    char gap[MESSAGE_BYTES];
    snprintf(gap, sizeof gap, "no call of %s meets its preconditions and returns",
             macro_text(m, constant(state->proved_name)));
    if (!m->path->replay)
        obligation_note(&w->heap, &w->obligations, state->proved_function, gap, is_met);
}

static void start_proof(machine *m, contract_state *state, const char *name)
{
    executor *ex = executor_of(m);
    const declared_prototype *prototype =
        image_prototype(ex->engine->image, state->proved_function);
    if (!prototype)
        machine_give_up(m, "proving the contract of %s needs its debug information (-g)", name);
    note_obligation(m, state, false);
    machine_note_effect(m); /* no real call has these arguments */
    arguments made = {.word_count = 0};
    bool passed = make_arguments(m, prototype, &made);
    state->last_earlier_object = memory_object_count(&m->path->now.memory);
    state->proof_stack_end = stack_pointer(ex);
    machine_start_function(m, state->proved_function, made.words, made.word_count,
                           machine_stub(m, END_PROOF).bits);
    for (unsigned i = 0; i < made.float_count; i++)
        passed &= abi_pass_float_argument(m, i, made.floats[i]);
    if (!passed)
        machine_give_up(
            m, "%s is variadic, or its parameters are too many or too large for a proof", name);
    state->proof_depth = ex->state.calls.frames.count;
    store_state(m, state);
    update_watch(m);
}

void adopt_contract(machine *m)
{
    uint64_t function = machine_enumerate(m, abi_argument(m, 0));
    uint64_t name_address = machine_enumerate(m, abi_argument(m, 1));
    const char *name = macro_text(m, constant(name_address));
    contract_state state = load_state(m);
    if (state.calls || state.proved_function)
        machine_give_up(m, "the contract of %s is put in use from inside a contract's call", name);
    /* A guess runs the bodies that the search leaves out, and gives a proof wild pointers. */
    if (seed_is_guess(m->path->seed))
        m->path->seed->may_give_up = true;
    if (!machine_branch(m, low_bits(m, abi_argument(m, 2), 1))) {
        set_use_of_contract(m, function,
                            recall_proof(m, function) ? USED_WITH_PROOF : USED_ON_TRUST);
        return;
    }
    set_use_of_contract(m, function, USED_WITH_PROOF);
    char input[MESSAGE_BYTES];
    snprintf(input, sizeof input, PROVING_INPUT, name);
    value proves = equals(m, 8, new_input(m, input, SX_U8, 1), 1);
    if (m->path->drive == DRIVE_SEEDED || !machine_branch(m, proves))
        return;
    state.proved_function = function;
    state.proved_name = name_address;
    start_proof(m, &state, name);
}

/* The contract would make no such block, and so hide that a caller leaks it. */
static void note_kept_blocks(machine *m, const contract_state *state)
{
    const memory *objects = &m->path->now.memory;
    for (object_id id = (object_id)state->last_earlier_object + 1;
         id <= memory_object_count(objects); id++) {
        const object_info *info = memory_object(objects, id);
        if (info->storage == STORAGE_HEAP &&
            machine_may(m, negated(m, value_of(m->pool, info->freed))))
            machine_note_gap(
                m, "a contract cannot say that its function keeps a new block (check.leak)");
    }
}

/* Past a loop's head, an abstract path may meet preconditions that no real call does. */
static bool shows_real_return(path *p)
{
    if (!p->abstract.state || !p->abstract.of->leaves_inputs_out)
        return true;
    path_add_lead(p, 0, p->model);
    return false;
}

void end_proof(machine *m)
{
    contract_state state = load_state(m);
    if (!state.has_met_contract)
        machine_give_up(m, "%s does not start with SX_CONTRACT()",
                        macro_text(m, constant(state.proved_name)));
    if (options_of(m)->check[FAULT_LEAK] != CHECK_OFF)
        note_kept_blocks(m, &state);
    note_obligation(m, &state, shows_real_return(m->path));
    store_state(m, &(contract_state){0});
    update_watch(m);
    machine_finish(m);
}

/* ---- Memory ---- */

static value next_object_address(machine *m)
{
    return constant(FIRST_SLOT + memory_object_count(&m->path->now.memory) * SLOT_BYTES +
                    SLOT_MARGIN);
}

static bool is_only_variables(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    return node->op == OP_VARIABLE ||
           (node->op == OP_CONCAT && is_only_variables(pool, node->operands[0]) &&
            is_only_variables(pool, node->operands[1]));
}

/* Giving an address to anything but an input of its own would confine other inputs, as `&table[i]`
 * would `i`. In a replay, the input is that address already. */
static bool is_free(machine *m, value pointer)
{
    return !pointer.tag && (is_constant(pointer) || is_only_variables(m->pool, pointer.symbolic)) &&
           machine_may(m, equal(m, 64, pointer, next_object_address(m)));
}

/* The assumption alone would be right, but a constant with a tag is far quicker to use. */
static void bind_pointer(machine *m, const contract_call *call, value pointer, value start)
{
    machine_assume(m, equal(m, 64, pointer, untagged(start)));
    machine_replace_word(m, pointer, start, load_state(m).proof_stack_end);
    for (uint64_t i = 0; i < call->range_count; i++) {
        contract_range r = load_range(m, call, i);
        uint64_t size = lesser(machine_range(m, r.size).least, MOST_SEARCHED_BYTES);
        for (uint64_t at = 0; is_constant(r.start) && at + WORD_BYTES <= size; at += WORD_BYTES)
            if (same_value(machine_load(m, plus(m, r.start, at), WORD_BYTES), pointer))
                machine_store(m, plus(m, r.start, at), WORD_BYTES, start);
    }
}

static void provide_object(machine *m, const contract_call *call, int kind, const char *text,
                           contract_range *r)
{
    char name[MESSAGE_BYTES];
    if (kind == SX_READS_STRING_) {
        snprintf(name, sizeof name, "strlen(%s)", text);
        uint64_t most = lesser(machine_range(m, r->size).most, LARGEST_ADDRESSABLE - 1);
        value length = new_input(m, name, SX_U64, most);
        machine_assume(m, negated(m, below(m, r->size, length)));
        r->size = plus(m, length, 1);
    }
    machine_assume(m, negated(m, below(m, constant(LARGEST_ADDRESSABLE), r->size)));
    note_assumption(executor_of(m), ASSUMED_HEAP_ADDRESSES);
    snprintf(name, sizeof name, "*%s", text);
    value start = new_object(m, name, r->size);
    if (kind == SX_READS_STRING_)
        machine_store(m, sum(m, start, plus(m, r->size, UINT64_MAX)), 1, constant(0));
    bind_pointer(m, call, r->start, start);
    r->start = start;
}

/* A variable has the same bounds at every call, and any contents. */
static void provide_variable(machine *m, const contract_call *call, int kind, const char *text,
                             const contract_range *r)
{
    pointer_extent held = machine_extent(m, r->start);
    if (kind == SX_READS_STRING_ || !is_true(held.is_live) || among_objects(held.start.bits))
        machine_give_up(m,
                        "in the contract of %s, %s is neither a variable nor free to be a new "
                        "block; for a part of another range, use sx_writes_part()",
                        name_of_call(m, call), text);
    machine_assume(m, is_usable(m, r->start, r->size, r->is_written ? USE_WRITE : USE_READ));
    if (machine_may(m, meets_range(m, call, call->range_count, r->start, r->size)))
        machine_give_up(m,
                        "in the contract of %s, %s overlaps another range; name it once, or use "
                        "sx_writes_part()",
                        name_of_call(m, call), text);
    if (is_true(held.is_writable) && !in_stack(held.start.bits))
        machine_copy(m, r->start, new_object(m, text, r->size), r->size);
}

void provide_range(machine *m, contract_call *call, int kind, const char *text, contract_range *r)
{
    if (r->is_part) {
        if (machine_may(m, negated(m, is_declared(m, call, r->start, r->size, USE_READ))))
            machine_give_up(m, "in the contract of %s, %s may lie outside the earlier ranges",
                            name_of_call(m, call), text);
    } else if (is_free(m, r->start)) {
        provide_object(m, call, kind, text, r);
    } else if (seed_is_guess(m->path->seed)) {
        /* A guessed argument may be the address of some variable, which no caller would pass. */
        machine_give_up(m, "a guess has given %s an address", text);
    } else {
        provide_variable(m, call, kind, text, r);
    }
    add_range(m, call, *r);
}
