#include "native/world/signals.h"

#include <signal.h>

#include "native/layout.h"

/* The kernel's struct sigaction is the handler and three more words. */
enum { ACTION_BYTES = 4 * WORD_BYTES, LAST_SIGNAL = 64 };

static value action_of(machine *m, int number)
{
    value all = machine_static(m, "signal handlers", (uint64_t)LAST_SIGNAL * ACTION_BYTES);
    return plus(m, all, (uint64_t)(number - 1) * ACTION_BYTES);
}

bool signal_is_ignored(machine *m, int number)
{
    value handler = machine_load(m, action_of(m, number), WORD_BYTES);
    return machine_branch(m, equals(m, 64, handler, (uintptr_t)SIG_IGN));
}

static bool comes_from_faults(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGTRAP || number == SIGABRT;
}

static value call_sigaction(machine *m, const value *a)
{
    int number = selector(m, a[0]);
    bool changes = !is_null(m, a[1]);
    if (number < 1 || number > LAST_SIGNAL || (changes && (number == SIGKILL || number == SIGSTOP)))
        return failure(EINVAL);
    path_note_assumption(m->path, "no signal arrives, and each has its default action at first");
    value earlier = machine_static(m, "an earlier signal handler", ACTION_BYTES);
    machine_copy(m, earlier, action_of(m, number), constant(ACTION_BYTES));
    if (changes) {
        value handler = machine_load(m, a[1], WORD_BYTES);
        if (comes_from_faults(number) &&
            machine_branch(m, below(m, constant((uintptr_t)SIG_IGN), handler)))
            path_note_assumption(m->path, "a fault is one even where the code handles its signal");
        machine_copy(m, action_of(m, number), a[1], constant(ACTION_BYTES));
    }
    if (!is_null(m, a[2]))
        machine_copy(m, a[2], earlier, constant(ACTION_BYTES));
    return SUCCESS;
}

static value call_sigprocmask(machine *m, const value *a)
{
    const uint64_t unblockable = 1U << (SIGKILL - 1) | 1U << (SIGSTOP - 1);
    uint64_t earlier = variable_named(m, "blocked signals");
    if (!is_null(m, a[1])) {
        int how = selector(m, a[0]);
        uint64_t given =
            machine_pin(m, machine_load(m, a[1], WORD_BYTES), "a set of signals was pinned");
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
            return failure(EINVAL);
        uint64_t next = how == SIG_BLOCK     ? earlier | given
                        : how == SIG_UNBLOCK ? earlier & ~given
                                             : given;
        set_variable_named(m, "blocked signals", next & ~unblockable);
    }
    if (!is_null(m, a[2]))
        machine_store(m, a[2], WORD_BYTES, constant(earlier));
    return SUCCESS;
}

/* No handler runs, so its stack is never used. */
static value call_sigaltstack(machine *m, const value *a)
{
    if (!is_null(m, a[1]))
        machine_give_up(m, "asking for the stack of signal handlers is not modelled");
    machine_check_access(m, a[0], constant(sizeof(stack_t)), USE_READ);
    return SUCCESS;
}

const system_call_entry signal_calls[] = {
    CALL(sigaltstack, call_sigaltstack),
    CALL(rt_sigaction, call_sigaction),
    CALL(rt_sigprocmask, call_sigprocmask),
    END_OF_CALLS,
};
