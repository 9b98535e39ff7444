#include "native/world/failures.h"

#include <inttypes.h>
#include <stdio.h>

#include "native/world/nodes.h"

#define FAILURES "failures so far"

static const struct {
    const char *error_input, *shortfall_input;
    int errors[2];
} calls[] = {
    [FAILING_OPEN] = {"open.errno", NULL, {EACCES, EMFILE}},
    [FAILING_READ] = {"read.errno", "read.shortfall", {EIO, EINTR}},
    [FAILING_WRITE] = {"write.errno", "write.shortfall", {ENOSPC, EINTR}},
    [FAILING_CLOSE] = {"close.errno", NULL, {EIO, EIO}},
};

static bool may_fail(machine *m)
{
    uint64_t most = m->path->shared->options.io_failures;
    if (most && !machine_world_is_fixed(m) && variable_named(m, FAILURES) < most)
        return true;
    char text[MESSAGE_BYTES] = "calls on files and sockets neither fail nor stop short by chance";
    if (most)
        snprintf(text, sizeof text,
                 "at most %" PRIu64 " of the calls on files and sockets fail or stop short", most);
    path_note_assumption(m->path, text);
    return false;
}

/* Whether the number is not zero, which uses up a failure. */
static bool strikes(machine *m, value number)
{
    if (machine_branch(m, is_zero(m, number)))
        return false;
    set_variable_named(m, FAILURES, variable_named(m, FAILURES) + 1);
    return true;
}

value injected_failure(machine *m, failing_call call)
{
    if (!may_fail(m))
        return SUCCESS;
    value error = widened(m, machine_outside_value(m, calls[call].error_input, SX_U8));
    if (!strikes(m, error))
        return SUCCESS;
    machine_assume(m, either(m, equals(m, 64, error, (uint64_t)calls[call].errors[0]),
                             equals(m, 64, error, (uint64_t)calls[call].errors[1])));
    return failure((int)machine_enumerate(m, error));
}

value shortened(machine *m, failing_call call, value count)
{
    if (!may_fail(m) || !machine_branch(m, below(m, constant(1), count)))
        return count;
    value shortfall = widened(m, machine_outside_value(m, calls[call].shortfall_input, SX_U32));
    if (!strikes(m, shortfall))
        return count;
    machine_assume(m, below(m, shortfall, count));
    return constant_if_few(m, difference(m, count, shortfall));
}
