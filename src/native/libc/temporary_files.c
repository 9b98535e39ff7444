/* mkstemp() and its relatives. glibc's own spell the clock, which is an input, into the name. */
#include "native/world/calls.h"

#include <stdio.h>
#include <sys/stat.h>

#include "native/libc/scan.h"
#include "native/libc/tables.h"
#include "native/world/world.h"

#define NAMES_MADE "temporary names"

enum { PLACEHOLDERS = 6 };

static bool find_placeholders(machine *m, value suffix_length, value *start)
{
    value name = machine_argument(m, 0), length = string_length(m, name, NARROW, NO_LIMIT);
    value needed = plus(m, widened(m, suffix_length), PLACEHOLDERS);
    if (machine_branch(m, below(m, length, needed)))
        return false;
    *start = sum(m, name, difference(m, length, needed));
    for (size_t i = 0; i < PLACEHOLDERS; i++)
        if (!machine_branch(m, equals(m, 8, machine_load(m, plus(m, *start, i), 1), 'X')))
            return false;
    return true;
}

/* Makes the call, openat or mkdirat, with one name after another. Returns its result, or -1. */
static value make_named(machine *m, value suffix_length, uint64_t call, value flags_or_mode)
{
    value start, result = failure(EINVAL);
    path_note_assumption(m->path, "the letters of a temporary file's name do not matter");
    for (bool goes_on = find_placeholders(m, suffix_length, &start); goes_on;) {
        char letters[sizeof "sx4294967295"];
        uint64_t count = variable_named(m, NAMES_MADE) + 1;
        set_variable_named(m, NAMES_MADE, count);
        snprintf(letters, sizeof letters, "sx%04u", (unsigned)count);
        store_bytes(m, start, letters, PLACEHOLDERS);
        const value arguments[SYSTEM_CALL_ARGUMENTS] = {WORKING_FOLDER, machine_argument(m, 0),
                                                        flags_or_mode, constant(S_IRUSR | S_IWUSR)};
        result = world_system_call(m, call, arguments);
        goes_on = same_value(result, failure(EEXIST));
    }
    if (!is_failure(result))
        return result;
    set_errno(m, (int)-result.bits);
    return constant(UINT32_MAX);
}

static void make_file(machine *m, value suffix_length, value flags)
{
    int all = (selector(m, flags) & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL;
    machine_set_result(m, make_named(m, suffix_length, SYS_openat, constant((uint32_t)all)));
}

static void model_mkstemp(machine *m) { make_file(m, constant(0), constant(0)); }
static void model_mkostemp(machine *m) { make_file(m, constant(0), machine_argument(m, 1)); }
static void model_mkstemps(machine *m) { make_file(m, int_argument(m, 1), constant(0)); }
static void model_mkostemps(machine *m)
{
    make_file(m, int_argument(m, 1), machine_argument(m, 2));
}

static void model_mkdtemp(machine *m)
{
    value result = make_named(m, constant(0), SYS_mkdirat, constant(S_IRWXU));
    machine_set_result(m, result.bits ? constant(0) : machine_argument(m, 0));
}

#define WITH_LARGE_FILES(name) MODEL(#name, model_##name), MODEL(#name "64", model_##name)

const model_entry temporary_file_models[] = {
    WITH_LARGE_FILES(mkstemp),   WITH_LARGE_FILES(mkostemp),      WITH_LARGE_FILES(mkstemps),
    WITH_LARGE_FILES(mkostemps), MODEL("mkdtemp", model_mkdtemp), END_OF_MODELS,
};
