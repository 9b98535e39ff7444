/* The start and end of a contract's call, and what each clause means in each way of calling. */
#include <string.h>

#include <symexe/contract.h>

#include "harness/contracts/models.h"
#include "harness/frameworks/site.h"
#include "native/executor/snapshot.h"
#include "native/libc/scan.h"
#include "native/machine/extent.h"
#include "path/question.h"

/* C++ may qualify the name, or give it a template's arguments. */
static bool is_same_name(const char *given, const char *own)
{
    size_t end = strcspn(given, "<"), length = strlen(own);
    return end >= length && strncmp(given + end - length, own, length) == 0 &&
           (end == length || given[end - length - 1] == ':');
}

void begin_contract(machine *m)
{
    contract_call call = {.function = machine_enumerate(m, abi_argument(m, 0)),
                          .name = machine_enumerate(m, abi_argument(m, 1)),
                          .depth = executor_of(m)->state.calls.frames.count};
    const char *name = name_of_call(m, &call), *own = macro_text(m, machine_argument(m, 2));
    if (!is_same_name(name, own))
        machine_give_up(m, "SX_CONTRACT(%s) is in another function, %s", name, own);

    contract_state state = load_state(m);
    while (state.calls && load_call(m, state.calls).depth > call.depth)
        state.calls--;
    call.number = ++state.calls;
    call.is_proof = call.function == state.proved_function && !state.has_met_contract &&
                    call.depth == state.proof_depth + 1;
    state.has_met_contract |= call.is_proof;
    /* A replay runs every body: that is what confirms a fault. */
    if (!call.is_proof && !path_follows_seed(m->path) && !m->path->seeks_real_fault)
        call.use = use_of_contract(m, call.function);
    store_call(m, &call);
    store_state(m, &state);
    machine_set_result(m, constant(call.number));
}

void end_contract(machine *m)
{
    uint64_t number = machine_enumerate(m, machine_load(m, machine_argument(m, 0), sizeof(int)));
    contract_state state = load_state(m);
    state.calls = lesser(state.calls, number - 1);
    store_state(m, &state);
    update_watch(m);
}

void check_contract(machine *m, check *c)
{
    if (c->fails == TERM_FALSE)
        return;
    path *p = prepare_question(executor_of(m));
    size_t known = findings_fault_count(p->shared->findings);
    /* A replay is for one fault, which a broken clause on the way to it makes no less real. */
    c->goes_on = p->replay;
    path_check(p, c);
    if (findings_fault_count(p->shared->findings) > known)
        machine_note_effect(m);
    stop_if_dead(executor_of(m));
}

static void check_precondition(machine *m, const contract_call *call, value holds, const char *text)
{
    if (is_true(holds))
        return;
    char message[MESSAGE_BYTES], subject[2 * MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s requires %s", name_of_call(m, call), text);
    sx_frame frames[2] = {{0}};
    path_frames(m->path, frames, COUNT_OF(frames));
    snprintf(subject, sizeof subject, "%s:%u:%llx %s", frames[1].file ? frames[1].file : "",
             frames[1].line, frames[1].line ? 0 : (unsigned long long)frames[1].address, message);
    check_contract(m, &(check){.fails = value_term(m->pool, negated(m, holds), 1),
                               .own_kind = "precondition",
                               .message = message,
                               .subject = subject,
                               .skipped_frames = 1});
}

static void check_postcondition(machine *m, const contract_call *call, value holds,
                                const char *text)
{
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s does not ensure %s", name_of_call(m, call), text);
    check_contract(m, &(check){.fails = value_term(m->pool, negated(m, holds), 1),
                               .own_kind = "postcondition",
                               .message = message});
}

static void confine_proof(machine *m, const contract_call *call, value holds, const char *text)
{
    if (call->is_proof) {
        machine_assume(m, holds);
    } else if (call->use == USED_WITH_PROOF && machine_may(m, negated(m, holds))) {
        char assumption[2 * MESSAGE_BYTES];
        snprintf(assumption, sizeof assumption,
                 "the contract of %s holds beyond what it was proved for: %s",
                 name_of_call(m, call), text);
        path_note_assumption(m->path, assumption);
    }
}

static void require_order(machine *m, const contract_call *call, int kind, const char *text)
{
    if (kind != SX_ENSURES_ && call->stage != BEFORE_BODY)
        machine_give_up(m, "in the contract of %s, the clause on %s must come before SX_BODY()",
                        name_of_call(m, call), text);
}

void state_clause(machine *m)
{
    contract_call call = named_call(m);
    int kind = (int)machine_enumerate(m, int_argument(m, 1));
    const char *text = macro_text(m, machine_argument(m, 2));
    value holds = low_bits(m, abi_argument(m, 3), 1);
    require_order(m, &call, kind, text);
    if (kind == SX_PROVED_FOR_)
        confine_proof(m, &call, holds, text);
    else if (kind == SX_REQUIRES_ ? call.is_proof : call.stage == BODY_IS_LEFT_OUT)
        machine_assume(m, holds);
    else if (kind == SX_REQUIRES_)
        check_precondition(m, &call, holds, text);
    else
        check_postcondition(m, &call, holds, text);
}

static void require_range(machine *m, const contract_call *call, int kind, const char *text,
                          contract_range *r)
{
    char clause[MESSAGE_BYTES];
    if (kind == SX_READS_STRING_) {
        snprintf(clause, sizeof clause, "a string at %s", text);
        term room = machine_reach(m, r->start).room;
        value length = string_length(m, r->start, NARROW, value_of(m->pool, room));
        check_precondition(m, call, below(m, length, value_of(m->pool, room)), clause);
        snprintf(clause, sizeof clause, "the length that it gives for %s", text);
        confine_proof(m, call, negated(m, below(m, r->size, length)), clause);
        r->size = plus(m, length, 1);
        return;
    }
    snprintf(clause, sizeof clause, "that all of %s can be %s", text,
             r->is_written ? "written" : "read");
    check_precondition(
        m, call, is_usable(m, r->start, r->size, r->is_written ? USE_WRITE : USE_READ), clause);
}

void state_range(machine *m)
{
    contract_call call = named_call(m);
    int kind = (int)machine_enumerate(m, int_argument(m, 1));
    const char *text = macro_text(m, machine_argument(m, 2));
    contract_range r = {machine_argument(m, 3), untagged(abi_argument(m, 4)),
                        kind == SX_WRITES_ || kind == SX_WRITES_PART_, kind == SX_WRITES_PART_};
    require_order(m, &call, kind, text);
    if (call.is_proof) {
        provide_range(m, &call, kind, text, &r);
        return;
    }
    require_range(m, &call, kind, text, &r);
    add_range(m, &call, r);
}
