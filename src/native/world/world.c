#include "native/world/calls.h"

#include <linux/futex.h>
#include <string.h>

#include "native/executor/executor.h"
#include "native/world/system_call_names.h"
#include "native/world/world.h"

bool is_for_c_library(machine *m)
{
    executor *ex = executor_of(m);
    return role_at(ex, top_frame(&ex->state.calls)->return_address) == MODULE_RUNTIME;
}

void note_premise(machine *m, const char *premise)
{
    if (m->path->shared->options.strict)
        machine_note_gap(m, premise);
    else
        path_note_assumption(m->path, premise);
}

static _Noreturn void refuse(machine *m, uint64_t number)
{
    static const char *const names[] = {SYSTEM_CALL_NAMES};
    if (number < COUNT_OF(names) && names[number])
        machine_give_up(m, "the system call %s is not modelled", names[number]);
    machine_give_up(m, "the system call %u has no name, and is not modelled", (unsigned)number);
}

static const system_call_entry *find_call(uint64_t number)
{
    static const system_call_entry *const families[] = {
        transfer_calls, descriptor_calls, naming_calls,   status_calls,
        mapping_calls,  folder_calls,     socket_calls,   signal_calls,
        waiting_calls,  epoll_calls,      sleeping_calls, computer_calls};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const system_call_entry *entry = families[i]; entry->answer; entry++)
            if (entry->number == number)
                return entry;
    return NULL;
}

value world_system_call(machine *m, uint64_t number, const value arguments[SYSTEM_CALL_ARGUMENTS])
{
    if (number == SYS_exit || number == SYS_exit_group)
        machine_exit(m, arguments[0]);
    /* With one thread there is nobody to wake. */
    if (number == SYS_futex && (selector(m, arguments[1]) & FUTEX_CMD_MASK) == FUTEX_WAKE)
        return SUCCESS;
    const system_call_entry *entry = find_call(number);
    if (!entry)
        refuse(m, number);

    /* Printing is no effect: nothing that follows can depend on it, and the faults that come after
     * a message are the very ones to confirm by a real call. */
    bool prints = (number == SYS_write || number == SYS_writev) &&
                  world_drops_output(m, low_bits(m, arguments[0], 32));
    if (!prints) {
        /* Sides that differ in their files are better kept apart. */
        machine_assume(m, constant(!path_leaves_attempt(m->path)));
        machine_note_effect(m);
    }
    if (!entry->starts_in_working_folder)
        return entry->answer(m, arguments);
    value shifted[SYSTEM_CALL_ARGUMENTS] = {WORKING_FOLDER};
    memcpy(shifted + 1, arguments, sizeof shifted - sizeof *shifted);
    return entry->answer(m, shifted);
}
