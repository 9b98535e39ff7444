/* The guard of a C++ static variable that is initialised on first use, in a program with one
 * thread. libc++abi's own asks the kernel for the thread's id. */
#include "native/libc/call.h"
#include "native/libc/models.h"

/* The ABI fixes the first byte, which compiled code tests for itself. */
enum { IS_DONE, IS_UNDER_WAY };

static bool has_flag(machine *m, unsigned byte)
{
    return !machine_branch(
        m, equals(m, 8, machine_load(m, plus(m, machine_argument(m, 0), byte), 1), 0));
}

static void set_flag(machine *m, unsigned byte, bool on)
{
    machine_store(m, plus(m, machine_argument(m, 0), byte), 1, constant(on));
}

static void begin_initializing(machine *m)
{
    bool must_initialize = !has_flag(m, IS_DONE);
    if (must_initialize && has_flag(m, IS_UNDER_WAY))
        machine_give_up(m, "a static variable is used while it is being initialised");
    if (must_initialize)
        set_flag(m, IS_UNDER_WAY, true);
    machine_set_result(m, constant(must_initialize));
}

static void abandon_initializing(machine *m) { set_flag(m, IS_UNDER_WAY, false); }

static void finish_initializing(machine *m)
{
    set_flag(m, IS_UNDER_WAY, false);
    set_flag(m, IS_DONE, true);
}

const model_entry guard_models[] = {
    MODEL("__cxa_guard_acquire", begin_initializing),
    MODEL("__cxa_guard_release", finish_initializing),
    MODEL("__cxa_guard_abort", abandon_initializing),
    END_OF_MODELS,
};
