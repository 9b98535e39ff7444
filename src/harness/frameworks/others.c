/* What serves with any other framework, or with none: sx_expect(), a declared failure counter, and
 * a list of the variables that could be an undeclared one. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "harness/changes.h"
#include "harness/frameworks/models.h"
#include "harness/models.h"
#include "native/executor/locate.h"
#include "report/print.h"

void check_expectation(machine *m)
{
    value fails = negated(m, low_bits(m, machine_argument(m, 0), 1));
    if (!is_false(fails))
        fail_if(m, source_line_at(m, 2), fails, "%s", macro_text(m, machine_argument(m, 1)));
    machine_set_result(m, constant(true));
}

enum { WORD = sizeof(uint64_t), MOST_COUNTERS = 16 };
enum { ADDRESS, SIZE, FIRST_VALUE, DECLARED_AT, FIELD_COUNT };

/* A counter that is not in use has the size 0. */
static value counter_field(machine *m, size_t index, size_t field)
{
    value list = machine_static(m, "failure counters", (size_t)MOST_COUNTERS * FIELD_COUNT * WORD);
    return plus(m, list, (index * FIELD_COUNT + field) * WORD);
}

static uint64_t counter_number(machine *m, size_t index, size_t field)
{
    return machine_enumerate(m, machine_load(m, counter_field(m, index, field), WORD));
}

/* The index of the counter that holds the address, or else of the first that is not in use. */
static size_t find_counter(machine *m, uint64_t address)
{
    size_t i = 0;
    while (i < MOST_COUNTERS && counter_number(m, i, SIZE) &&
           address - counter_number(m, i, ADDRESS) >= counter_number(m, i, SIZE))
        i++;
    return i;
}

static bool is_counter(machine *m, size_t index)
{
    return index < MOST_COUNTERS && counter_number(m, index, SIZE);
}

void watch_failures(machine *m)
{
    executor *ex = executor_of(m);
    uint64_t address = machine_enumerate(m, machine_argument(m, 0));
    uint64_t size = machine_enumerate(m, machine_argument(m, 1));
    if (!is_observed(m))
        machine_give_up(m, "sx_watch_failures() can only be used in a property or a fuzz target");
    if (size < 1 || size > WORD)
        machine_give_up(m, "sx_watch_failures() is given %" PRIu64 " bytes, and not 1 to 8", size);
    if (in_stack(address))
        machine_give_up(m, "sx_watch_failures() is given a local variable, which would have ended "
                           "before the property does");
    note_use(m, USED_COUNTER);
    size_t index = find_counter(m, address);
    if (index == MOST_COUNTERS)
        machine_give_up(m, "there are more than %d failure counters", MOST_COUNTERS);
    if (is_counter(m, index))
        return;
    const value fields[FIELD_COUNT] = {
        [ADDRESS] = constant(address),
        [SIZE] = constant(size),
        [FIRST_VALUE] = widened(m, machine_load(m, machine_argument(m, 0), (unsigned)size)),
        [DECLARED_AT] = constant(user_instruction(ex))};
    for (size_t field = 0; field < FIELD_COUNT; field++)
        machine_store(m, counter_field(m, index, field), WORD, fields[field]);
}

void check_failure_counters(machine *m)
{
    executor *ex = executor_of(m);
    for (size_t i = 0; is_counter(m, i); i++) {
        uint64_t address = counter_number(m, i, ADDRESS);
        ex->blamed = counter_number(m, i, DECLARED_AT);
        value now = machine_load(m, constant(address), (unsigned)counter_number(m, i, SIZE));
        value first = machine_load(m, counter_field(m, i, FIRST_VALUE), WORD);
        image_global global = {0};
        bool is_named = image_global_at(ex->engine->image, address, &global);
        char text[MESSAGE_BYTES];
        snprintf(text, sizeof text, "the failure counter%s%s has changed", is_named ? " " : "",
                 is_named ? global.name : "");
        machine_note_effect(m); /* a real call would not crash */
        machine_check(m, FAULT_ASSERTION, negated(m, equal(m, 64, widened(m, now), first)), text);
    }
    ex->blamed = 0;
}

/* The variables of the run-time libraries, of this library's headers and of the frameworks that
 * have models. */
static bool is_understood(executor *ex, uint64_t address, const char *name)
{
    static const char *const prefixes[] = {"std::", "guard variable for ", "testing::", "Catch::"};
    machine *m = &ex->machine;
    for (size_t i = 0; name && i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return (name && strstr(name, "sx_cmocka_")) || role_at(ex, address) == MODULE_RUNTIME ||
           image_in_command(ex->engine->image, address) ||
           address - (uintptr_t)&errno < sizeof errno ||
           (!name && is_used(m, USED_CATCH2)) || /* its pool of streams is on the heap */
           (is_used(m, USED_COUNTER) && is_counter(m, find_counter(m, address)));
}

static bool note_changed_variable(executor *ex, const host_change *c, void *unused)
{
    (void)unused;
    if (is_understood(ex, c->address, c->name))
        return false;
    char text[MESSAGE_BYTES];
    snprintf(text, sizeof text, CHANGED_ASSUMPTION "%s", c->name ? c->name : "memory with no name");
    path_note_assumption(executor_path(ex), text);
    return true;
}

void note_changed_variables(machine *m)
{
    if (!m->path->replay)
        visit_host_changes(executor_of(m), note_changed_variable, NULL);
}
