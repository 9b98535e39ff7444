/* strtok and strsep. They fork on where a token ends, so that the caller's pointers are constants.
 */
#include "native/libc/scan.h"
#include "native/libc/tables.h"

static value skip(machine *m, value string, value delimiters, bool inside)
{
    return plus(m, string, machine_enumerate(m, string_span(m, string, delimiters, inside)));
}

static bool at_end(machine *m, value string)
{
    return machine_branch(m, equals(m, 8, machine_load(m, string, 1), 0));
}

/* Terminates the token, and moves `rest` past it. Returns whether a delimiter ended it. */
static bool cut_token(machine *m, value *rest, value delimiters)
{
    *rest = skip(m, *rest, delimiters, false);
    if (at_end(m, *rest))
        return false;
    machine_store(m, *rest, 1, constant(0));
    *rest = plus(m, *rest, 1);
    return true;
}

static void next_token(machine *m, value saved)
{
    value rest = machine_argument(m, 0), delimiters = machine_argument(m, 1), token = constant(0);
    if (machine_branch(m, is_zero(m, rest)))
        rest = machine_load(m, saved, sizeof(char *));
    rest = skip(m, rest, delimiters, true);
    if (!at_end(m, rest)) {
        token = rest;
        cut_token(m, &rest, delimiters);
    }
    machine_store(m, saved, sizeof(char *), rest);
    machine_set_result(m, token);
}

static void model_strtok(machine *m) { next_token(m, machine_static(m, "strtok", sizeof(char *))); }
static void model_strtok_r(machine *m) { next_token(m, machine_argument(m, 2)); }

static void model_strsep(machine *m)
{
    value saved = machine_argument(m, 0), token = machine_load(m, saved, sizeof(char *));
    if (!machine_branch(m, is_zero(m, token))) {
        value rest = token;
        bool more = cut_token(m, &rest, machine_argument(m, 1));
        machine_store(m, saved, sizeof(char *), more ? rest : constant(0));
    }
    machine_set_result(m, token);
}

const model_entry token_models[] = {
    MODEL("strtok", model_strtok),
    MODEL("strtok_r", model_strtok_r),
    MODEL("strsep", model_strsep),
    END_OF_MODELS,
};
