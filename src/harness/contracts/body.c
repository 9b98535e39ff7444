/* SX_BODY(): leaves the body out, or runs it and holds its accesses against the contract. */
#include <symexe/contract.h>

#include "harness/contracts/models.h"
#include "native/executor/snapshot.h"
#include "path/inputs.h"

/* Gives the address that the code then calls, with the body's arguments. */
void prepare_body(machine *m)
{
    contract_call call = named_call(m);
    call.stage = BODY_IS_NEXT;
    call.body = machine_enumerate(m, abi_argument(m, 1));
    call.result_size = machine_enumerate(m, abi_argument(m, 2));
    call.result_kind = machine_enumerate(m, int_argument(m, 3));
    store_call(m, &call);
    machine_set_result(m, machine_stub(m, ENTER_BODY));
}

/* ---- The real body ---- */

static bool body_is_running(machine *m, const contract_call *call)
{
    return call->stage == BODY_IS_REAL &&
           frame_is_live(executor_of(m), (uint32_t)call->body_depth, call->body_frame);
}

static void check_change(machine *m, const contract_call *call, const watched_access *a)
{
    if (a->object > call->last_object || (a->place == IN_LIBRARY && !call->is_proof))
        return;
    value fails = a->guard;
    if (a->use == USE_WRITE)
        fails = both(m, fails, negated(m, is_declared(m, call, a->address, a->size, USE_WRITE)));
    if (a->place == IN_STACK)
        fails = both(m, fails, below(m, constant(call->stack_from), sum(m, a->address, a->size)));
    if (is_false(fails))
        return;
    if (a->place == IN_LIBRARY) {
        if (machine_branch(m, fails))
            machine_give_up(m,
                            "the body of %s changes %s of the C library, which its contract "
                            "does not declare",
                            name_of_call(m, call), a->name ? a->name : "state");
        return;
    }
    char message[MESSAGE_BYTES];
    const char *what = a->place == IN_BLOCK ? "the block " : a->name ? "" : "memory";
    snprintf(message, sizeof message, "the body of %s %s %s%s, which its contract does not allow",
             name_of_call(m, call), a->use == USE_FREE ? "frees" : "writes a part of", what,
             a->name ? a->name : "");
    check_contract(m, &(check){.fails = value_term(m->pool, fails, 1),
                               .own_kind = "undeclared-write",
                               .message = message});
}

/* The proof would hold only for what the variable holds now. */
static void check_dependence(machine *m, const contract_state *state, const watched_access *a)
{
    value declared = constant(false);
    for (uint64_t number = 1; number <= state->calls; number++) {
        contract_call call = load_call(m, number);
        if (call.is_proof)
            declared = is_declared(m, &call, a->address, a->size, USE_READ);
    }
    if (machine_may(m, both(m, a->guard, negated(m, declared))))
        machine_give_up(m,
                        "the proof of %s depends on %s, which can change; make that const, or "
                        "name it in sx_reads()",
                        pinned_text(m, constant(state->proved_name), ""),
                        a->name ? a->name : "memory of the host's");
}

static void watch(machine *m, const watched_access *a)
{
    contract_state state = load_state(m);
    if (a->use == USE_READ) {
        if (a->place == IN_VARIABLE && state.proved_function)
            check_dependence(m, &state, a);
        return;
    }
    for (uint64_t number = state.calls; number > 0; number--) {
        contract_call call = load_call(m, number);
        if (body_is_running(m, &call))
            check_change(m, &call, a);
    }
}

void update_watch(machine *m)
{
    contract_state state = load_state(m);
    memory_watch wanted = {.has_reads = state.proved_function != 0};
    for (uint64_t number = state.calls; number > 0 && !wanted.stack_from; number--) {
        contract_call call = load_call(m, number);
        if (body_is_running(m, &call)) {
            wanted.stack_from = call.stack_from;
            wanted.last_object = (object_id)call.last_object;
        }
    }
    machine_set_watch(m, wanted, watch);
}

static void run_body(machine *m, contract_call *call)
{
    const call_stack *calls = &executor_of(m)->state.calls;
    memory_watch from_here = machine_watch_for_call(m);
    call->stage = BODY_IS_REAL;
    call->body_depth = calls->frames.count - 1;
    call->body_frame = top_frame(calls)->identity;
    call->stack_from = from_here.stack_from;
    call->last_object = from_here.last_object;
    store_call(m, call);
    update_watch(m);
    machine_jump(m, constant(call->body));
}

/* ---- The contract in its place ---- */

/* Whether the call is of the shape that a proof gives it. */
static bool has_separate_ranges(machine *m, const contract_call *call)
{
    value unusual = constant(false);
    for (uint64_t i = 0; i < call->range_count; i++) {
        contract_range r = load_range(m, call, i);
        if (!r.is_part)
            unusual = either(
                m, unusual,
                either(m, is_zero(m, untagged(r.start)), meets_range(m, call, i, r.start, r.size)));
    }
    if (!machine_branch(m, unusual))
        return true;
    char warning[MESSAGE_BYTES];
    snprintf(warning, sizeof warning,
             "the real body of %s ran where its contract's ranges overlap or are null",
             name_of_call(m, call));
    findings_add_warning(m->path->shared->findings, warning);
    return false;
}

static void note_use(machine *m, const contract_call *call)
{
    const char *name = name_of_call(m, call);
    char text[MESSAGE_BYTES];
    snprintf(text, sizeof text, "the contract of %s is too weak", name);
    path_overapproximate(m->path, text);
    if (call->use == USED_ON_TRUST) {
        snprintf(text, sizeof text, "the contract of %s holds, which was not proved", name);
        path_note_assumption(m->path, text);
    }
    if (call->function == load_state(m).proved_function) {
        snprintf(text, sizeof text, "the recursion of %s ends, within the stack", name);
        path_note_assumption(m->path, text);
    }
    if (options_of(m)->check[FAULT_UNINITIALIZED] != CHECK_OFF) {
        snprintf(text, sizeof text,
                 "%s is given no unwritten bytes to read, and leaves none in "
                 "what it may write",
                 name);
        path_note_assumption(m->path, text);
    }
}

static value arbitrary_word(machine *m) { return value_of(m->pool, path_arbitrary(m->path, 64)); }

static void make_arbitrary(machine *m, value start, value size)
{
    tagged source =
        path_arbitrary_object(prepare_question(executor_of(m)), value_term(m->pool, size, 64));
    stop_if_dead(executor_of(m));
    machine_copy(m, start, value_of_tagged(m->pool, source), size);
}

/* Callers that clang compiled expect a narrow result to be extended. */
static void make_up_result(machine *m, const contract_call *call)
{
    if (call->result_kind == SX_GIVES_LONG_DOUBLE_)
        machine_give_up(m, "the contract of %s cannot be used, as its result is a long double",
                        name_of_call(m, call));
    if (call->result_size > LARGEST_RESULT_IN_REGISTERS) {
        machine_set_result(m, abi_argument(m, 0));
        return;
    }
    abi_fill_result(m, arbitrary_word);
    unsigned bits = call->result_kind == SX_GIVES_BOOL_ ? 1 : 8 * (unsigned)call->result_size;
    if (bits >= 32)
        return;
    value result = low_bits(m, machine_result(m), bits);
    machine_set_result(m, call->result_kind == SX_GIVES_SIGNED_ ? sign_extended(m, result, bits)
                                                                : widened(m, result));
}

static void leave_body_out(machine *m, contract_call *call)
{
    note_use(m, call);
    call->stage = BODY_IS_LEFT_OUT;
    store_call(m, call);
    bool is_in_proof = load_state(m).proved_function;
    for (uint64_t i = 0; i < call->range_count; i++) {
        contract_range r = load_range(m, call, i);
        if (is_in_proof)
            machine_show_access(m, r.start, r.size, USE_READ);
        if (r.is_written)
            make_arbitrary(m, r.start, r.size);
    }
    make_up_result(m, call);
}

void enter_body(machine *m)
{
    contract_state state = load_state(m);
    contract_call call = state.calls ? load_call(m, state.calls) : (contract_call){0};
    if (call.stage != BODY_IS_NEXT)
        machine_give_up(m, "a contract's body is called outside SX_BODY()");
    if (call.result_size > LARGEST_RESULT_IN_REGISTERS)
        add_range(m, &call,
                  (contract_range){machine_argument(m, 0), constant(call.result_size), true, true});
    if (call.use != NOT_IN_USE && has_separate_ranges(m, &call))
        leave_body_out(m, &call);
    else
        run_body(m, &call);
}
