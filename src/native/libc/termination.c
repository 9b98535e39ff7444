/* The ways in which a process ends: by a fault, or by exit() and its handlers. */
#include <signal.h>

#include "native/libc/process.h"
#include "native/libc/tables.h"

static void model_abort(machine *m) { machine_fault(m, FAULT_ABORT, "abort() was called"); }

static void model_assert_fail(machine *m)
{
    value expression = machine_argument(m, 0);
    machine_fault(m, FAULT_ASSERTION, pinned_text(m, expression, "an assertion's text was pinned"));
}

static void model_stack_chk_fail(machine *m)
{
    machine_fault(m, FAULT_OUT_OF_BOUNDS_WRITE, "the stack protector detected a buffer overflow");
}

static void model_chk_fail(machine *m) { check_fortified(m, constant(1), constant(0)); }

static void send_to_self(machine *m, value number)
{
    machine_check(m, FAULT_ABORT, equals(m, 32, number, SIGABRT), "SIGABRT was raised");
    if (!machine_branch(m, equals(m, 32, number, 0)))
        machine_give_up(m, "%s sends a signal, and signals are not supported",
                        machine_model_name(m));
    return_zero(m);
}

static void model_raise(machine *m) { send_to_self(m, int_argument(m, 0)); }

static void model_kill(machine *m)
{
    if (!machine_branch(m, equal(m, 32, int_argument(m, 0), process_id(m))))
        machine_give_up(m, "kill sends a signal to another process");
    send_to_self(m, int_argument(m, 1));
}

/* A list of handlers is a count and then the records, in the path's static memory. */
typedef struct {
    uint64_t function, argument, takes_status;
} handler;

enum { MOST_HANDLERS = 1024, WORD = sizeof(uint64_t) };

static value handler_list(machine *m, bool quick)
{
    return machine_static(m, quick ? "at_quick_exit" : "atexit",
                          WORD + MOST_HANDLERS * sizeof(handler));
}

static uint64_t handler_count(machine *m, value list)
{
    return machine_enumerate(m, machine_load(m, list, WORD));
}

static value handler_field(machine *m, value list, uint64_t index, size_t offset)
{
    return plus(m, list, WORD + index * sizeof(handler) + offset);
}

static void add_handler(machine *m, bool quick, value argument, bool takes_status)
{
    value list = handler_list(m, quick);
    uint64_t count = handler_count(m, list);
    if (count == MOST_HANDLERS)
        machine_give_up(m, "more than %d exit handlers were registered", MOST_HANDLERS);
    machine_store(m, handler_field(m, list, count, offsetof(handler, function)), WORD,
                  machine_argument(m, 0));
    machine_store(m, handler_field(m, list, count, offsetof(handler, argument)), WORD, argument);
    machine_store(m, handler_field(m, list, count, offsetof(handler, takes_status)), WORD,
                  constant(takes_status));
    machine_store(m, list, WORD, constant(count + 1));
    return_zero(m);
}

static void model_cxa_atexit(machine *m) { add_handler(m, false, machine_argument(m, 1), false); }
static void model_on_exit(machine *m) { add_handler(m, false, machine_argument(m, 1), true); }
static void model_cxa_at_quick_exit(machine *m) { add_handler(m, true, constant(0), false); }

/* A handler may register more, or call exit() itself, so each leaves the list before it runs. */
static _Noreturn void run_handlers_and_finish(machine *m, bool quick)
{
    value list = handler_list(m, quick), status = machine_argument(m, 0);
    for (uint64_t count; (count = handler_count(m, list)) > 0;) {
        machine_store(m, list, WORD, constant(--count));
        value function =
            machine_load(m, handler_field(m, list, count, offsetof(handler, function)), WORD);
        value argument =
            machine_load(m, handler_field(m, list, count, offsetof(handler, argument)), WORD);
        value takes_status =
            machine_load(m, handler_field(m, list, count, offsetof(handler, takes_status)), 1);
        value arguments[] = {status, argument};
        size_t skipped = machine_enumerate(m, takes_status) ? 0 : 1;
        machine_run_function(m, function, arguments + skipped, COUNT_OF(arguments) - skipped);
    }
    path_note_assumption(m->path, "exit handlers and destructors from before the run do not fail");
    machine_finish(m);
}

static void model_exit(machine *m) { run_handlers_and_finish(m, false); }
static void model_quick_exit(machine *m) { run_handlers_and_finish(m, true); }

const model_entry termination_models[] = {
    MODEL("abort", model_abort),
    MODEL("__assert_fail", model_assert_fail),
    MODEL("__assert", model_assert_fail),
    MODEL("__stack_chk_fail", model_stack_chk_fail),
    MODEL("__chk_fail", model_chk_fail),
    MODEL("raise", model_raise),
    MODEL("kill", model_kill),
    /* atexit and at_quick_exit are linked into their callers, and call these. */
    MODEL("__cxa_atexit", model_cxa_atexit),
    MODEL("__cxa_at_quick_exit", model_cxa_at_quick_exit),
    MODEL("on_exit", model_on_exit),
    MODEL("exit", model_exit),
    MODEL("quick_exit", model_quick_exit),
    MODEL("_exit", machine_finish),
    MODEL("_Exit", machine_finish),
    END_OF_MODELS,
};
