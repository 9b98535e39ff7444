/* The questions that instructions and models put to the path, and the ways in which they end it. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "native/executor/locate.h"
#include "native/executor/snapshot.h"
#include "native/image/module.h"
#include "path/check.h"
#include "path/decide.h"
#include "path/few_values.h"
#include "path/inputs.h"
#include "path/seed.h"
#include "support/types.h"

static uint64_t if_alive(machine *m, uint64_t result)
{
    stop_if_dead(executor_of(m));
    return result;
}

static path *ask(machine *m) { return prepare_question(executor_of(m)); }

bool machine_branch(machine *m, value condition)
{
    if (is_constant(condition))
        return condition.bits;
    return if_alive(m, path_branch(ask(m), condition.symbolic));
}

uint64_t machine_enumerate(machine *m, value x)
{
    return is_constant(x) ? x.bits : if_alive(m, path_enumerate(ask(m), x.symbolic));
}

void machine_assume(machine *m, value condition)
{
    if (!is_constant(condition) || !condition.bits)
        if_alive(m, path_assume(ask(m), value_term(m->pool, condition, 1)));
}

bool machine_may(machine *m, value condition)
{
    if (is_constant(condition))
        return condition.bits;
    return if_alive(m, path_query(ask(m), condition.symbolic) != ANSWER_IMPOSSIBLE);
}

interval machine_range(machine *m, value x)
{
    if (is_constant(x))
        return (interval){x.bits, x.bits};
    interval range = path_range(ask(m), x.symbolic);
    stop_if_dead(executor_of(m));
    return range;
}

uint64_t machine_pin(machine *m, value x, const char *reason)
{
    enum { FEW_VALUES = 1 << 16 };
    if (is_constant(x))
        return x.bits;
    /* An instruction may have changed a register by now, and so can no longer fork. */
    if (m->path->shared->exhausts && m->path->drive == DRIVE_EXPLORE && executor_of(m)->model &&
        path_has_few_values(ask(m), x.symbolic, FEW_VALUES))
        return machine_enumerate(m, x);
    return if_alive(m, path_pin(ask(m), x.symbolic, reason));
}

void machine_check(machine *m, fault_kind kind, value fails, const char *message)
{
    if (!is_constant(fails) || fails.bits)
        if_alive(m, path_check_for(ask(m), kind, value_term(m->pool, fails, 1), message));
}

void machine_fault(machine *m, fault_kind kind, const char *message)
{
    machine_check(m, kind, constant(1), message);
    machine_give_up(m, "nothing can follow this %s, though check.%s asks to go on: %s",
                    fault_kind_name(kind), fault_kind_name(kind), message);
}

void machine_note_gap(machine *m, const char *reason)
{
    const char *function = library_function(executor_of(m));
    if (!function) {
        path_note_gap(m->path, reason);
        return;
    }
    char placed[2 * MESSAGE_BYTES];
    snprintf(placed, sizeof placed, "%s, inside %s", reason, function);
    path_note_gap(m->path, placed);
}

void machine_give_up(machine *m, const char *format, ...)
{
    char reason[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const char *function = library_function(executor_of(m));
    if (function && length >= 0 && (size_t)length < sizeof reason)
        snprintf(reason + length, sizeof reason - (size_t)length, ", inside %s", function);
    if (m->path->seed && m->path->seed->may_give_up)
        m->path->alive = false;
    else
        path_give_up(m->path, reason);
    executor_stop(executor_of(m));
}

code_builder machine_builder_of(machine *m, uint64_t address, const char **name)
{
    image *im = executor_of(m)->engine->image;
    const module *holder = module_at(im, address);
    const char *file = holder ? holder->path : "generated code", *slash = strrchr(file, '/');
    *name = slash ? slash + 1 : file;
    if (image_module_role(im, address) == MODULE_RUNTIME)
        return BUILT_WITH_SYSTEM;
    bool installed = strncmp(file, "/usr/lib", 8) == 0 || strncmp(file, "/lib", 4) == 0;
    return holder && !installed && image_has_debug_information(im, address) ? BUILT_BY_USER
                                                                            : BUILT_ELSEWHERE;
}

void machine_note_effect(machine *m) { m->path->now.unrepeatable = true; }

bool machine_world_is_fixed(const machine *m)
{
    return m->path->seed && m->path->seed->is_only_data;
}

value machine_outside_value(machine *m, const char *name, sx_type type)
{
    /* Small numbers that rise are fit for clocks and ids, and end a wait for one that differs. */
    if (machine_world_is_fixed(m)) {
        machine_note_effect(m);
        return constant(++m->path->seed->outside_values &
                        low_mask(8 * number_type_of(type)->bytes));
    }
    term symbol = path_symbol(ask(m), name, type);
    machine_note_effect(m);
    stop_if_dead(executor_of(m));
    return value_of(m->pool, symbol);
}
