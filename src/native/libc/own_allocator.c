#include "native/libc/own_allocator.h"

#include <string.h>

#include "native/libc/callers.h"
#include "support/hash.h"

typedef struct {
    const char *name, *next;
    uint8_t arguments[2]; /* the indexes of those that `next` gets */
} delegation;

static const delegation delegations[] = {
    {"malloc", NULL, {0}},
    {"calloc", NULL, {0}},
    {"realloc", NULL, {0}},
    {"free", NULL, {0}},
    {"aligned_alloc", NULL, {0}},
    {"_Znwm", "malloc", {0}},
    {"_Znam", "_Znwm", {0}},
    {"_ZnwmRKSt9nothrow_t", "_Znwm", {0}},
    {"_ZnamRKSt9nothrow_t", "_Znam", {0}},
    {"_ZnwmSt11align_val_t", "aligned_alloc", {1, 0}},
    {"_ZnamSt11align_val_t", "_ZnwmSt11align_val_t", {0, 1}},
    {"_ZdlPv", "free", {0}},
    {"_ZdaPv", "_ZdlPv", {0}},
    {"_ZdlPvm", "_ZdlPv", {0}},
    {"_ZdaPvm", "_ZdaPv", {0}},
    {"_ZdlPvRKSt9nothrow_t", "_ZdlPv", {0}},
    {"_ZdaPvRKSt9nothrow_t", "_ZdaPv", {0}},
    {"_ZdlPvSt11align_val_t", "free", {0}},
    {"_ZdaPvSt11align_val_t", "_ZdlPvSt11align_val_t", {0, 1}},
    {"_ZdlPvmSt11align_val_t", "_ZdlPvSt11align_val_t", {0, 2}},
    {"_ZdaPvmSt11align_val_t", "_ZdaPvSt11align_val_t", {0, 2}},
};

enum { SURVEYED = 1, OWN_FUNCTIONS = 2, OWN_OPERATORS = 4 };

static bool is_operator(const char *name) { return name[0] == '_'; }

/* Once for each set of modules, so that a program with no allocator of its own pays for no search.
 */
static uint64_t survey(machine *m)
{
    static const char key;
    const uint64_t *known = map_find(machine_code_notes(m), (uintptr_t)&key);
    if (known)
        return *known;
    uint64_t found = SURVEYED;
    for (size_t i = 0; i < COUNT_OF(delegations); i++)
        if (any_module_exports(m, delegations[i].name))
            found |= is_operator(delegations[i].name) ? OWN_OPERATORS : OWN_FUNCTIONS;
    map_set(&m->path->shared->heap, machine_code_notes(m), (uintptr_t)&key, found);
    return found;
}

bool has_own_operators(machine *m) { return survey(m) & OWN_OPERATORS; }

/* Outside the engine, the C library has the command's allocator. */
void note_own_malloc(machine *m)
{
    if (survey(m) & OWN_FUNCTIONS)
        path_note_assumption(m->path, "nothing depends on whether the C library has used the "
                                      "program's own malloc before the run");
}

static const delegation *delegation_of(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(delegations); i++)
        if (strcmp(delegations[i].name, name) == 0)
            return &delegations[i];
    return NULL;
}

bool run_own_allocator(machine *m, const char *name, const value arguments[3], value *result)
{
    if (survey(m) == SURVEYED)
        return false;
    /* A program's malloc() that wraps the library's reaches it by its address. */
    if (!is_called_by_name(m) && strcmp(name, machine_model_name(m)) == 0)
        return false;
    note_own_malloc(m);
    value passed[3] = {arguments[0], arguments[1], arguments[2]};
    for (const delegation *d = delegation_of(name); d; d = delegation_of(d->next)) {
        uint64_t own = callers_export(m, d->name);
        if (own) {
            *result = machine_run_function(m, constant(own), passed, COUNT_OF(passed));
            return true;
        }
        value first = passed[d->arguments[0]];
        passed[1] = passed[d->arguments[1]];
        passed[0] = first;
    }
    return false;
}
