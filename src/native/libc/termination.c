/* The ways in which a process ends: by a fault, or by exit() and its handlers. */
#include <signal.h>

#include "native/libc/callers.h"
#include "native/libc/own_allocator.h"
#include "native/libc/process.h"
#include "native/libc/streams.h"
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

typedef enum { AT_EXIT, AT_QUICK_EXIT, AT_THREAD_EXIT } occasion;

static value handler_list(machine *m, occasion when)
{
    static const char *const names[] = {
        [AT_EXIT] = "atexit", [AT_QUICK_EXIT] = "at_quick_exit", [AT_THREAD_EXIT] = "thread exit"};
    return machine_static(m, names[when], WORD + MOST_HANDLERS * sizeof(handler));
}

static uint64_t handler_count(machine *m, value list)
{
    return machine_enumerate(m, machine_load(m, list, WORD));
}

static value handler_field(machine *m, value list, uint64_t index, size_t offset)
{
    return plus(m, list, WORD + index * sizeof(handler) + offset);
}

static void add_handler(machine *m, occasion when, value argument, bool takes_status)
{
    value list = handler_list(m, when);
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

static void model_cxa_atexit(machine *m) { add_handler(m, AT_EXIT, machine_argument(m, 1), false); }
static void model_on_exit(machine *m) { add_handler(m, AT_EXIT, machine_argument(m, 1), true); }
static void model_cxa_at_quick_exit(machine *m)
{
    add_handler(m, AT_QUICK_EXIT, constant(0), false);
}

static void model_cxa_thread_atexit(machine *m)
{
    add_handler(m, AT_THREAD_EXIT, machine_argument(m, 1), false);
}

/* A handler may register more, or call exit() itself, so each leaves the list before it runs. */
static void run_handlers(machine *m, occasion when, value status)
{
    value list = handler_list(m, when);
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
}

static _Noreturn void end_with(machine *m, value status)
{
    note_own_malloc(m);
    machine_exit(m, status);
}

static void end_process(machine *m) { end_with(m, machine_argument(m, 0)); }

static _Noreturn void end_after_handlers(machine *m, occasion when, value status)
{
    if (when == AT_EXIT)
        run_handlers(m, AT_THREAD_EXIT, status);
    run_handlers(m, when, status);
    path_note_assumption(m->path, "exit handlers and destructors from before the run do not fail");
    if (when == AT_EXIT)
        flush_every_stream(m);
    end_with(m, status);
}

static void model_exit(machine *m) { end_after_handlers(m, AT_EXIT, machine_argument(m, 0)); }

static void model_quick_exit(machine *m)
{
    end_after_handlers(m, AT_QUICK_EXIT, machine_argument(m, 0));
}

/* The end of the only thread is exit(0), once its stack is unwound and its keys are destroyed. Code
 * that has work to do there must import one of these. */
static void model_pthread_exit(machine *m)
{
    static const char *const signs[] = {
        "__pthread_register_cancel", "__pthread_register_cancel_defer",
        "__gcc_personality_v0",      "__gxx_personality_v0",
        "pthread_key_create",        "tss_create"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (callers_import(m, signs[i]))
            machine_give_up(m, "%s may run cleanup handlers or destructors, which is not supported",
                            machine_model_name(m));
    end_after_handlers(m, AT_EXIT, constant(0));
}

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
    MODEL("__cxa_thread_atexit_impl", model_cxa_thread_atexit),
    MODEL("on_exit", model_on_exit),
    MODEL("exit", model_exit),
    MODEL("quick_exit", model_quick_exit),
    MODEL("_exit", end_process),
    MODEL("_Exit", end_process),
    MODEL("pthread_exit", model_pthread_exit),
    MODEL("thrd_exit", model_pthread_exit),
    END_OF_MODELS,
};
