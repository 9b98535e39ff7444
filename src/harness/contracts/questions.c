/* What plain C may ask about its pointers. */
#include "harness/contracts/models.h"
#include "native/machine/extent.h"

/* The objects of a proof are as small, and as far apart, as the clauses allow. A precondition that
 * asked for more would leave out of the proof calls that meet it. */
static void refuse_in_precondition(machine *m)
{
    contract_state state = load_state(m);
    contract_call call = state.calls ? load_call(m, state.calls) : (contract_call){0};
    if (call.is_proof && call.stage == BEFORE_BODY)
        machine_give_up(m,
                        "the contract of %s asks with %s about memory that no earlier "
                        "sx_reads() or sx_writes() names",
                        name_of_call(m, &call), machine_model_name(m));
}

/* A real call would say yes, and so cannot confirm what follows from a no. */
static void answer_about_bounds(machine *m, value yes)
{
    if (machine_may(m, negated(m, yes))) {
        refuse_in_precondition(m);
        machine_note_effect(m);
    } else {
        yes = constant(true);
    }
    machine_set_result(m, widened(m, yes));
}

value is_usable(machine *m, value pointer, value size, pointer_use use)
{
    return either(m, is_zero(m, size), machine_can_access(m, pointer, size, use));
}

static void ask_about_access(machine *m, pointer_use use)
{
    answer_about_bounds(m, is_usable(m, machine_argument(m, 0), abi_argument(m, 1), use));
}

void ask_can_read(machine *m) { ask_about_access(m, USE_READ); }
void ask_can_write(machine *m) { ask_about_access(m, USE_WRITE); }

void ask_same_object(machine *m)
{
    pointer_reach first = machine_reach(m, machine_argument(m, 0));
    pointer_reach second = machine_reach(m, machine_argument(m, 1));
    answer_about_bounds(m, value_of(m->pool, reach_is_shared(m->pool, first, second)));
}

void ask_overlap(machine *m)
{
    term words[4];
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        words[i] = value_term(m->pool, abi_argument(m, i), 64);
    term meet = bytes_overlap(m->pool, words[0], words[1], words[2], words[3]);
    machine_set_result(m, widened(m, value_of(m->pool, meet)));
}
