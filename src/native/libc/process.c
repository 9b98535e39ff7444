/* The process's identity and environment. */
#include "native/image/gnu.h"

#include "native/libc/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "native/libc/locales.h"
#include "native/libc/tables.h"
#include "support/text.h"

enum { LARGEST_PROCESS_ID = 1 << 22, LARGEST_ERROR_NUMBER = EHWPOISON };

static value lasting_value(machine *m, const char *name, uint32_t least, uint32_t most)
{
    value kept = machine_static(m, name, 5), known = plus(m, kept, 4);
    if (!machine_enumerate(m, machine_load(m, known, 1))) {
        value number = machine_outside_value(m, name, SX_U32);
        machine_assume(m, between(m, 32, number, least, most));
        machine_store(m, kept, 4, number);
        machine_store(m, known, 1, constant(true));
    }
    return machine_load(m, kept, 4);
}

value process_id(machine *m) { return lasting_value(m, "getpid", 1, LARGEST_PROCESS_ID); }

static void model_getpid(machine *m) { return_int(m, process_id(m)); }

static void model_related_id(machine *m)
{
    /* A parent outside the namespace is 0. */
    uint32_t least = strcmp(machine_model_name(m), "getppid") != 0;
    return_int(m, lasting_value(m, machine_model_name(m), least, LARGEST_PROCESS_ID));
}

static void model_owner_id(machine *m)
{
    return_int(m, lasting_value(m, machine_model_name(m), 0, UINT32_MAX - 1));
}

static bool defines(machine *m, value entry, const char *name)
{
    for (size_t i = 0;; i++) {
        value byte = machine_load(m, plus(m, entry, i), 1);
        if (!machine_branch(m, equals(m, 8, byte, name[i] ? (uint8_t)name[i] : '=')))
            return false;
        if (!name[i])
            return true;
    }
}

/* It reads the path's own `environ`, which setenv() may have changed. */
static value find_variable(machine *m, const char *name)
{
    value slot = machine_load(m, host_address(&environ), sizeof environ);
    if (!*name || machine_branch(m, is_zero(m, slot)))
        return constant(0);
    for (;; slot = plus(m, slot, sizeof *environ)) {
        value entry = machine_load(m, slot, sizeof *environ);
        if (machine_branch(m, is_zero(m, entry)))
            return constant(0);
        if (defines(m, entry, name))
            return plus(m, entry, strlen(name) + 1);
    }
}

static bool chooses_zone_or_locale(const char *name)
{
    return strcmp(name, "TZ") == 0 || strcmp(name, "LANG") == 0 || strcmp(name, "LANGUAGE") == 0 ||
           strncmp(name, "LC_", strlen("LC_")) == 0;
}

/* Libraries look for debugging switches that nobody sets. That they are unset is a premise which
 * the report can state in full; a value that happens to be set here is one input of many. The
 * time zone and the locale are nearly always set, and are premises too. */
static void model_getenv(machine *m)
{
    const char *name = pinned_text(m, machine_argument(m, 0), "the name for getenv was pinned");
    value found = find_variable(m, name);
    const char *inherited = getenv(name);
    if (is_true(equal(m, 64, found, host_address(inherited)))) {
        char note[256];
        snprintf(note, sizeof note, "the environment variable %.128s %s", name,
                 inherited ? "was pinned to its value in this process" : "is not set");
        if (!inherited && strncmp(name, "LC_", strlen("LC_")) == 0)
            snprintf(note, sizeof note, "no environment variable LC_* is set but those listed");
        bool is_premise = !inherited || chooses_zone_or_locale(name);
        if (inherited && is_premise)
            snprintf(note, sizeof note, "the environment variable %.64s is \"%.128s\"", name,
                     excerpt_of(inherited).text);
        if (!is_premise || options_of(m)->strict)
            machine_note_gap(m, note);
        else
            path_note_assumption(m->path, note);
    }
    machine_set_result(m, found);
}

value error_text(machine *m, value number)
{
    bool listed = machine_branch(m, between(m, 32, number, 0, LARGEST_ERROR_NUMBER));
    uint64_t chosen = listed ? machine_enumerate(m, number)
                             : machine_pin(m, number, "an unknown error number was pinned");
    if (has_set_locale(m))
        path_note_assumption(m->path, "the locale that the code sets translates no error's text");
    char unknown[128];
    const char *text = strerror_r((int)chosen, unknown, sizeof unknown);
    if (text != unknown)
        return host_address(text);
    value kept = machine_static(m, "strerror", sizeof unknown);
    store_bytes(m, kept, text, strlen(text) + 1);
    return kept;
}

static void model_strerror(machine *m) { machine_set_result(m, error_text(m, int_argument(m, 0))); }

const model_entry process_models[] = {
    MODEL("getpid", model_getpid),
    MODEL("getppid", model_related_id),
    MODEL("gettid", model_related_id),
    MODEL("getuid", model_owner_id),
    MODEL("geteuid", model_owner_id),
    MODEL("getgid", model_owner_id),
    MODEL("getegid", model_owner_id),
    MODEL("getenv", model_getenv),
    MODEL("secure_getenv", model_getenv),
    MODEL("strerror", model_strerror),
    END_OF_MODELS,
};
